"""Compiled search against a search written for one problem, side by side.

Usage: python3 benches/jugs.py target/release/polya [RUNS]
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).parent
CAPACITIES = ["97", "101", "103", "107"]


class Run(NamedTuple):
    states: int
    cpu_seconds: float
    peak_mib: float


def measure(command: list[str]) -> Run:
    with subprocess.Popen(command, stdout=subprocess.PIPE) as child:
        assert child.stdout is not None
        states = json.load(child.stdout)["expanded"]
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
    return Run(states, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def main(polya: str, runs: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        baseline = str(Path(folder) / "jugs")
        subprocess.run(["rustc", "-O", str(HERE / "jugs.rs"), "-o", baseline], check=True)
        solve = [polya, "solve", str(HERE / "jugs.space"), "--json", "--threads", "1"]
        commands = {
            "baseline": [baseline, *CAPACITIES],
            "polya": solve,
            "polya, uniform-cost": [*solve, "--method", "uniform-cost"],
        }
        # Taking turns spreads any drift in the machine's speed evenly.
        rounds = [{name: measure(command) for name, command in commands.items()} for _ in range(runs)]
    # The default races several searches and counts the states of all, so it may only have more.
    counts = {run.states for results in rounds for name, run in results.items() if name != "polya"}
    if len(counts) != 1 or any(results["polya"].states < min(counts) for results in rounds):
        sys.exit(f"the searches disagree on the number of states: {sorted(counts)}")
    print(f"{counts.pop():,} states; medians of {runs} runs\n")
    print("| Search | CPU seconds | Ratio to baseline | Peak MiB |\n|---|---|---|---|")
    for name in commands:
        seconds = statistics.median(results[name].cpu_seconds for results in rounds)
        ratio = statistics.median(results[name].cpu_seconds / results["baseline"].cpu_seconds for results in rounds)
        peak = max(results[name].peak_mib for results in rounds)
        print(f"| {name} | {seconds:.2f} | {ratio:.2f} | {peak:.0f} |")


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(sys.argv[1], int(sys.argv[2]) if len(sys.argv) == 3 else 5)
