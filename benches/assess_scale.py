"""Success, capability and a CTL formula on a large world, side by side with Storm.

Usage: python3 benches/assess_scale.py target/release/polya [RUNS]. Needs `pip install stormpy==2.0.0`.

The task is to keep safe, where winning surely and winning with probability 1 are the same, so Storm's
graph algorithms answer the same questions. Storm needs two models: an MDP for capability and the
formula, and a DTMC for success. Its time is taken inside its process, without Python's start.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

WORLD = Path(__file__).with_name("drone.space")
# About 100,000 states, a million, and ten million.
SMALL, SIDE, LARGE = 316, 1000, 3162
MOVES = {"wait": (0, 0), "east": (2, 0), "west": (-2, 0), "north": (0, 2), "south": (0, -2)}
GUSTS = [(1, 0), (-1, 0), (0, 1), (0, -1)]


class Run(NamedTuple):
    output: Any
    cpu_seconds: float
    peak_mib: float


def prism(kind: str, side: int) -> str:
    def moved(name: str, move: int, gust: int) -> str:
        for step in filter(None, [move, gust]):
            name = f"min({side - 1},{name}+{step})" if step > 0 else f"max(0,{name}{step})"
        return name

    rules = {"east": "x<=3", "west": f"x>={side - 4}", "north": "y<=3", "south": f"y>={side - 4}", "wait": "true"}
    lines = [kind, "module drone", *(f"{name}:[0..{side - 1}] init {side // 2};" for name in "xy")]
    earlier = ""
    for move, rule in rules.items():
        dx, dy = MOVES[move]
        outcomes = (f"1/4:(x'={moved('x', dx, gx)})&(y'={moved('y', dy, gy)})" for gx, gy in GUSTS)
        lines.append(f"[] {earlier + rule if kind == 'dtmc' else 'true'} -> {' + '.join(outcomes)};")
        earlier += f"!({rule}) & "
    edge = f"x=0 | y=0 | x={side - 1} | y={side - 1}"
    return "\n".join([*lines, "endmodule", f'label "edge" = {edge};', 'label "corner" = x=0 & y=0;'])


def storm(side: int) -> None:
    import stormpy  # type: ignore[import-untyped]

    def check(kind: str, queries: list[str]) -> tuple[Any, list[Any]]:
        """The model, and for each query the states where its probability is 0."""
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "drone.prism"
            path.write_text(prism(kind, side))
            program = stormpy.parse_prism_program(str(path))
        parsed = [stormpy.parse_property(query, program) for query in queries]
        model = stormpy.build_model(program, parsed)
        return model, [stormpy.analysis.compute_prob01_states(model, query)[0] for query in parsed]

    started = time.process_time()
    mdp, [safe, cut_off] = check("mdp", ['Pmin=? [F "edge"]', 'Pmax=? [F "corner"]'])
    answers = {"states": mdp.nr_states, "capable": safe.get(mdp.initial_states[0]), "formula": cut_off.empty()}
    mdp_seconds = time.process_time() - started
    del mdp
    dtmc, [safe] = check("dtmc", ['P=? [F "edge"]'])
    answers["successful"] = safe.get(dtmc.initial_states[0])
    print(json.dumps({"answers": answers, "mdp": mdp_seconds, "all": time.process_time() - started}))


def measure(command: list[str]) -> Run:
    with subprocess.Popen(command, stdout=subprocess.PIPE) as child:
        assert child.stdout is not None
        text = child.stdout.read().decode()
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
    return Run(json.loads(text[text.index("{") :]), usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def polya(program: str, side: int) -> Run:
    questions = ["--only", "successful,capable", "--world", "--formula", "AG EF (x == 0 and y == 0)"]
    limits = ["--time-limit", "none", "--memory-limit", "8G"]
    run = measure([program, "assess", str(WORLD), "--set", f"side={side}", "--json", *questions, *limits])
    states = int(run.output["message"].split()[1].replace(",", ""))
    answers = {"states": states, "formula": run.output["formulas"][0]["holds"], **run.output["agents"]["pilot"]}
    return run._replace(output=answers)


def main(program: str, runs: int) -> None:
    rows: dict[str, list[Run]] = {}
    # Taking turns spreads any drift in the machine's speed evenly.
    for _ in range(runs):
        ours = {side: polya(program, side) for side in (SMALL, SIDE, LARGE)}
        theirs = measure([sys.executable, __file__, "--storm", str(SIDE)])
        if theirs.output["answers"] != ours[SIDE].output:
            sys.exit(f"Storm says {theirs.output['answers']}, and polya {ours[SIDE].output}")
        for run in ours.values():
            rows.setdefault(f"polya | {run.output['states']:,}", []).append(run)
        for name, key in [("Storm", "all"), ("Storm, the MDP alone", "mdp")]:
            row = f"{name} | {theirs.output['answers']['states']:,}"
            rows.setdefault(row, []).append(theirs._replace(cpu_seconds=theirs.output[key]))
    print(f"Both say {ours[SIDE].output}; medians of {runs} runs\n")
    print("| Checker | States | CPU seconds | Peak MiB |\n|---|---|---|---|")
    for name, all_runs in rows.items():
        seconds = statistics.median(run.cpu_seconds for run in all_runs)
        print(f"| {name} | {seconds:.3f} | {max(run.peak_mib for run in all_runs):.0f} |")


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    if sys.argv[1] == "--storm":
        storm(int(sys.argv[2]))
    else:
        main(sys.argv[1], int(sys.argv[2]) if len(sys.argv) == 3 else 3)
