#!/usr/bin/env python3
"""Time polya's Soar kernel and real Soar side by side, in CPU seconds of running.

    benches/soar_speed.py "target/release/polya soar --json" "python3 reference.py" \\
        WORKLOADS.jsonl REPOSITORIES

Where the two take different paths by chance, their firings per second are compared. A workload
whose firings differ by more than twofold gets no ratio, and fails the run, as does a missed
target or more memory than Soar takes.
"""

from __future__ import annotations

import argparse
import json
import shlex
import statistics
import sys
from dataclasses import dataclass
from pathlib import Path

from soar_conformance import Json, case_arguments, run

TARGET_LEAST = 2.0
TARGET_MEAN = 4.0


@dataclass
class Total:
    seconds: float = 0.0
    firings: int = 0
    peak_kb: int = 0


def measure(commands: list[list[str]], workload: Json, folder: Path, repeats: int) -> list[Total]:
    """For each kernel, the sum over the workload's seeds of each one's fastest run.

    The kernels take turns, so that a machine whose speed drifts treats them alike.
    """
    totals = [Total() for _ in commands]
    for seed in range(1, workload["seeds"] + 1):
        arguments = [*case_arguments(workload, folder, seed), "--quiet"]
        turns = [[run(command, arguments, 600) for command in commands] for _ in range(repeats)]
        for command, total, results in zip(commands, totals, zip(*turns, strict=True), strict=True):
            for result in results:
                if "error" in result:
                    sys.exit(f"{shlex.join(command)} cannot run {workload['name']}: {result['error']}")
            total.seconds += min(result["cpu_seconds"] for result in results)
            total.firings += results[0]["firings"]
            total.peak_kb = max(total.peak_kb, results[0].get("peak_rss_kb") or 0)
    return totals


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("polya", type=shlex.split, help="runs an agent in polya and prints JSON")
    parser.add_argument("soar", type=shlex.split, help="the same for real Soar")
    parser.add_argument("workloads", type=Path)
    parser.add_argument("repositories", type=Path)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", default="", help="only workloads whose name contains this")
    args = parser.parse_args()

    print("| Workload | Soar s | polya s | Soar firings | polya firings | Soar MB | polya MB | Ratio |")
    print("|---|---|---|---|---|---|---|---|")
    ratios = []
    failed = False
    for workload in map(json.loads, args.workloads.read_text().splitlines()):
        if args.only not in workload["name"]:
            continue
        ours, theirs = measure([args.polya, args.soar], workload, args.repositories, args.repeats)
        failed |= ours.peak_kb > theirs.peak_kb
        if max(ours.firings, theirs.firings) > 2 * min(ours.firings, theirs.firings):
            print(f"| {workload['name']} | not the same work: {theirs.firings:,} firings in Soar, {ours.firings:,} in polya |")
            failed = True
            continue
        ratios.append(ours.firings / ours.seconds / (theirs.firings / theirs.seconds))
        print(
            f"| {workload['name']} | {theirs.seconds:.3f} | {ours.seconds:.3f} "
            f"| {theirs.firings:,} | {ours.firings:,} "
            f"| {theirs.peak_kb / 1024:.0f} | {ours.peak_kb / 1024:.0f} | {ratios[-1]:.1f} |",
            flush=True,
        )
    if not ratios:
        sys.exit("no workload could be compared")
    mean = statistics.geometric_mean(ratios)
    print(f"\nGeometric mean {mean:.1f}, least {min(ratios):.1f}")
    failed |= min(ratios) < TARGET_LEAST or (mean < TARGET_MEAN and not args.only)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
