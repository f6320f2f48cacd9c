#!/usr/bin/env python3
"""Run polya and other planners side by side, check every answer, and print the table.

    benches/planners.py target/release/polya TASKS/reference.py TASKS/tasks.jsonl --results runs.jsonl

Each run is one process under the longest CPU limit; it counts for a shorter limit if it ended within
it, as no planner is told its limit. Results are appended as they come, so the same command carries
on after an interruption. The exit code is 1 if polya gave a wrong answer. The Python that runs this
needs up-fast-downward and up-enhsp, and for --confirm unified-planning. Linux only.
"""

from __future__ import annotations

import argparse
import importlib
import json
import math
import multiprocessing
import re
import signal
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

TRACKS = ["optimal", "satisficing", "numeric"]
FAMILIES = {"fd": "Fast Downward", "enhsp": "ENHSP", "ferroplan": "ferroplan"}
DECIDED = ("solved", "unsolvable")


@dataclass(frozen=True)
class Task:
    name: str
    domain: Path
    problem: Path
    track: str
    peers: list[str]  # The most promising first.
    optimal_cost: float | None
    unsolvable: bool

    def seeks_cheapest(self) -> bool:
        return self.track == "optimal"

    def plan_file(self, results: Path) -> Path:
        return results.with_suffix(".plans") / re.sub(r"\W", "_", self.name)


@dataclass
class Run:
    task: str
    planner: str
    status: str
    cpu_s: float
    peak_rss_kb: int
    cost: float | None = None
    optimal: bool = False
    fault: str | None = None


Runs = dict[tuple[str, str], Run]


def read_tasks(path: Path) -> list[Task]:
    def task(row: dict[str, Any]) -> Task:
        features = " ".join(row["features"])
        is_plain = not re.search("conditional|derived|axiom", features)
        peers = {
            "optimal": ["fd-blind", "fd-lmcut"] if is_plain else ["fd-blind"],
            "satisficing": ["fd-lama-first"],
            "numeric": ["enhsp-sat", "enhsp-helpful"],
        }[row["track"]]
        recorded = row.get("peers", {})

        def promise(peer: str) -> float:
            earlier = recorded.get(peer, {})
            return float(earlier["cpu_s"]) if earlier.get("status") in DECIDED else math.inf

        files = [(path.parent / row[part]).resolve() for part in ("domain", "problem")]
        return Task(
            f"{row['track']}:{row['problem']}",
            files[0],
            files[1],
            row["track"],
            sorted(sorted({*peers, *recorded}, reverse=True), key=promise),
            row.get("optimal_cost"),
            bool(row.get("unsolvable")),
        )

    return [task(json.loads(line)) for line in path.read_text().splitlines() if line.strip()]


def measure(command: list[str], limit: int) -> tuple[str, float, int]:
    """Output, CPU seconds and peak kilobytes."""
    launcher = [sys.executable, "-S", str(Path(__file__).with_name("usage.py")), str(limit)]
    done = subprocess.run([*launcher, *command], input=b"", capture_output=True, check=True)
    cpu_s, peak = done.stderr.split()
    return done.stdout.decode(errors="replace"), float(cpu_s), int(peak)


def as_object(text: str) -> dict[str, Any]:
    try:
        return dict(json.loads(text))
    except ValueError:
        return {}


def confirm(task: Task, plan: Path) -> str:
    """unified-planning's verdict on a plan."""
    reader = importlib.import_module("unified_planning.io").PDDLReader()
    validators = importlib.import_module("unified_planning.engines.plan_validator")
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.alarm(15)
    try:
        problem = reader.parse_problem(str(task.domain), str(task.problem))
        steps = reader.parse_plan_string(problem, plan.read_text().lower())
        result = validators.SequentialPlanValidator().validate(problem, steps)
    except KeyboardInterrupt:
        return "out of time"
    except Exception:  # noqa: BLE001 (it has many ways to refuse a task)
        return "cannot read the task"
    finally:
        signal.alarm(0)
    return "valid" if result.status.name == "VALID" else "invalid"


def check_plan(polya: str, task: Task, steps: list[str], run: Run) -> None:
    """Replays the steps, and notes in the run what is wrong with them."""
    with tempfile.NamedTemporaryFile("w") as plan:
        print(*steps, sep="\n", file=plan, flush=True)
        files = [str(task.domain), str(task.problem)]
        command = [polya, "validate", *files, "--plan", plan.name, "--json", "--time-limit", "600"]
        report = as_object(measure(command, 600)[0])
    if report.get("status") != "ok":
        run.fault = f"invalid plan: {report.get('message')}"
    elif run.cost is not None and not math.isclose(run.cost, report["cost"]):
        run.fault = f"reported cost {run.cost}, but the plan costs {report['cost']}"
    run.cost = report.get("cost")


def run_planner(args: argparse.Namespace, task: Task, planner: str, limit: int) -> Run:
    files = [str(task.domain), str(task.problem)]
    if planner not in ("polya", "ferroplan"):
        command = [sys.executable, args.reference, "--peer", planner, "--timeout", str(limit)]
        row = json.loads(subprocess.check_output([*command, *files]))
        optimal = planner in ("fd-blind", "fd-lmcut")
        figures = row["status"], row["cpu_s"], row["peak_rss_kb"], row["cost"]
        return Run(task.name, planner, *figures, optimal)
    if planner == "polya":
        command = [args.polya, "solve", *files, "--json", "--threads", "1", "--time-limit", "none"]
        command += [] if task.seeks_cheapest() else ["--any"]
    else:
        command = [args.ferroplan, "-o", files[0], "-f", files[1], "--json", "--threads", "1"]
        command += ["--mode", "optimal"] if task.seeks_cheapest() else ["--satisfice"]
    output, cpu_s, peak = measure(command, limit)
    report = as_object(output)
    run = Run(task.name, planner, "timeout", cpu_s, peak)
    if cpu_s > limit or not report and cpu_s > 0.9 * limit:
        return run
    if planner == "polya":
        run.status, run.cost = report.get("status", "error"), report.get("cost")
        run.optimal, steps = bool(report.get("optimal")), report.get("plan")
    else:
        run.status = "solved" if report.get("solved") else "gave-up"
        run.optimal = task.seeks_cheapest()
        found = (report.get("plan") or {}).get("steps", [])
        steps = [f"({' '.join([step['action'], *step.get('args', [])])})" for step in found]
    if run.status == "solved":
        check_plan(args.polya, task, steps or [], run)
        if planner == "polya":
            task.plan_file(args.results).write_text("".join(f"{step}\n" for step in steps or []))
    return run


def run_task(args: argparse.Namespace, task: Task, runs: Runs) -> None:
    for planner in ["polya", *task.peers, *(["ferroplan"] if args.ferroplan else [])]:
        if (task.name, planner) in runs:
            continue
        # Only a peer's fastest configuration counts, so none needs longer than the best so far.
        best = best_of(task, planner.split("-")[0], max(args.limits), runs)
        run = run_planner(args, task, planner, math.ceil(best.cpu_s) if best else max(args.limits))
        print(f"{task.name} {planner}: {run.status}, {run.cpu_s:.3f} s", file=sys.stderr)
        runs[task.name, planner] = run
        with args.results.open("a") as results:
            results.write(json.dumps(asdict(run)) + "\n")


def fault(task: Task, run: Run, runs: Runs) -> str | None:
    """What is wrong with polya's answer, going by the known one and by the other planners'."""
    others = [other for other in runs.values() if other.task == task.name and not other.fault]
    plans = [other for other in others if other.status == "solved"]
    # ENHSP's costs are those of its search, which need not be the metric.
    costs = [p.cost for p in plans if p.cost is not None and not p.planner.startswith("enhsp")]
    proved = [p.cost for p in plans if p.optimal and p.cost is not None and p.planner.startswith("fd")]
    least = task.optimal_cost if task.optimal_cost is not None else min(proved, default=None)
    if run.fault or run.status == "error":
        return run.fault or "error"
    if run.status == "unsolvable" and (plans or least is not None):
        return "false `unsolvable`"
    if run.status != "solved" or run.cost is None:
        return None
    if task.unsolvable or least is not None and run.cost < least - 1e-6:
        return f"a plan of cost {run.cost}, which is known to be impossible"
    best = min([*costs, run.cost if least is None else least])
    return f"optimal cost {run.cost}, not {best}" if run.optimal and run.cost > best + 1e-6 else None


def counts(task: Task, run: Run | None) -> bool:
    if run is None or run.fault or run.status not in DECIDED:
        return False
    if run.status == "unsolvable":
        return task.unsolvable or not run.planner.startswith("enhsp")
    return run.optimal or not task.seeks_cheapest()


def best_of(task: Task, family: str, limit: int, runs: Runs) -> Run | None:
    """The fastest run that solves the task, among the planners whose names start so."""
    own = [runs.get((task.name, name)) for name in [*task.peers, "polya", "ferroplan"]]
    solved = [run for run in own if run and run.planner.startswith(family) and counts(task, run)]
    return min((r for r in solved if r.cpu_s <= limit), key=lambda r: r.cpu_s, default=None)


def table(tasks: list[Task], limit: int, runs: Runs) -> str:
    best = {
        family: {task.name: run for task in tasks if (run := best_of(task, family, limit, runs))}
        for family in ["polya", *FAMILIES]
    }
    lines = [f"| Solved in {limit} s | Tasks | polya | {' | '.join(FAMILIES.values())} | Any peer |"]
    lines.append("|---" + "|---:" * 6 + "|")
    for track in TRACKS:
        names = {task.name for task in tasks if task.track == track}
        tried = {run.planner.split("-")[0] for run in runs.values() if run.task in names}
        cells = [str(len(names & set(best[f]))) if f in tried else "-" for f in best]
        anyone = names & {name for family in FAMILIES for name in best[family]}
        lines.append(f"| {track} | {len(names)} | {' | '.join(cells)} | {len(anyone)} |")
    lines += ["", "| polya over | Both solve | CPU time | Peak memory | Highest memory |"]
    lines.append("|---" + "|---:" * 4 + "|")
    rows = [(label, family, 0) for family, label in FAMILIES.items()]
    for label, family, floor in [*rows, ("Fast Downward, where it needs over 1 s", "fd", 1)]:
        theirs = {name: run for name, run in best[family].items() if run.cpu_s > floor}
        pairs = [(run, theirs[name]) for name, run in best["polya"].items() if name in theirs]
        if pairs:
            time = statistics.geometric_mean(max(a.cpu_s, 1e-4) / max(b.cpu_s, 1e-4) for a, b in pairs)
            sizes = [a.peak_rss_kb / b.peak_rss_kb for a, b in pairs]
            memory = f"{statistics.geometric_mean(sizes):.2f} | {max(sizes):.2f}"
            lines.append(f"| {label} | {len(pairs)} | {time:.3f} | {memory} |")
    return "\n".join(lines) + "\n"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("polya")
    parser.add_argument("reference", help="the script that runs Fast Downward and ENHSP")
    parser.add_argument("tasks", type=Path, help="one task a line, with its known answer")
    parser.add_argument("--results", type=Path, required=True, help="where runs are kept")
    parser.add_argument("--ferroplan", help="its program, `ff`")
    parser.add_argument("--limits", type=int, nargs="+", default=[5, 30], help="in CPU seconds")
    parser.add_argument("--jobs", type=int, default=1, help="tasks run at once")
    parser.add_argument("--only", default="", help="a pattern for `TRACK:PROBLEM`")
    parser.add_argument("--again", action="store_true", help="forget polya's earlier runs")
    parser.add_argument("--confirm", action="store_true", help="ask unified-planning too")
    args = parser.parse_args()

    tasks = [task for task in read_tasks(args.tasks) if re.search(args.only, task.name)]
    kept = args.results.read_text().splitlines() if args.results.exists() else []
    earlier = [Run(**row) for row in map(as_object, kept) if row]
    runs = {(r.task, r.planner): r for r in earlier if not (args.again and r.planner == "polya")}
    args.results.with_suffix(".plans").mkdir(exist_ok=True)
    with ThreadPoolExecutor(args.jobs) as pool:
        list(pool.map(lambda task: run_task(args, task, runs), tasks))

    ours = [(task, runs[task.name, "polya"]) for task in tasks]
    faults = [f"- {task.name}: {wrong}" for task, run in ours if (wrong := fault(task, run, runs))]
    print(*(table(tasks, limit, runs) for limit in sorted(args.limits)), sep="\n")
    print("Ratios are geometric means, but for the highest, against the peer's fastest configuration.")
    if args.confirm:
        solved = [task for task, run in ours if run.status == "solved"]
        # unified-planning keeps global state, so each plan gets a process of its own.
        importlib.import_module("unified_planning.io")
        with multiprocessing.get_context("fork").Pool(1, maxtasksperchild=1) as judge:
            verdicts = {t.name: judge.apply(confirm, (t, t.plan_file(args.results))) for t in solved}
        faults += [f"- {name}: rejected" for name, verdict in verdicts.items() if verdict == "invalid"]
        print(f"unified-planning on polya's plans: {dict(Counter(verdicts.values()))}")
    print(f"Wrong answers: {len(faults)}.")
    print(*faults, sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
