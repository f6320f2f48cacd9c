#!/usr/bin/env python3
"""Times polya's AgentSpeak and Jason side by side, and measures the memory of 10,000 agents.

    benches/agentspeak_speed.py target/release/polya jason.jar

A rate is the extra iterations of a long run over a short one, by the extra time. That leaves out
the JVM's start and its warming up. Jason is given the lesser of its CPU time and its elapsed time.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from agentspeak_conformance import jason_command

TARGET = 3.0
END = '.print("done"); .stopMAS'
RING = """!start.
+!start : .my_name(a1) <- !pass(0).
+!start.
+!pass(N) : N < LIMIT & next(A) <- .send(A, achieve, pass(N + 1)).
+!pass(_) <- END.
"""
CROWD = """!start.
+!start <- .my_name(Me); +name(Me); .send(hub, tell, here); .wait(go); .send(hub, achieve, count).
"""
HUB = """n(0). m(0).
@[atomic] +here <- -n(N); +n(N + 1); .abolish(here); if (N + 1 == 10000) { .broadcast(tell, go) }.
@[atomic] +!count <- -m(M); +m(M + 1); if (M + 1 == 10000) { END }.
"""


@dataclass
class Workload:
    name: str
    program: str
    iterations: int
    agents: str = "a;"


WORKLOADS = [
    Workload(
        "counting goal",
        "!count(0).\n+!count(N) : N < LIMIT <- !count(N + 1).\n+!count(_) <- END.\n",
        6_000_000,
    ),
    Workload(
        "belief counter",
        "c(0).\n!run.\n+!run : c(N) & N < LIMIT <- -+c(N + 1); !run.\n+!run <- END.\n",
        2_000_000,
    ),
    Workload(
        "token ring",
        RING,
        1_000_000,
        " ".join(f'a{n} a.asl [beliefs="next(a{n % 50 + 1})"];' for n in range(1, 51)),
    ),
]


def measure(command: list[str], folder: Path) -> tuple[float, float, int]:
    """CPU seconds, elapsed seconds and peak kilobytes."""
    log = folder / "output.txt"
    start = time.perf_counter()
    with log.open("w") as output:
        process = subprocess.Popen(command, cwd=folder, stdout=output, stderr=subprocess.STDOUT)
        _, _, usage = os.wait4(process.pid, 0)
    elapsed = time.perf_counter() - start
    if "] done" not in log.read_text():
        sys.exit(f"{command[0]} did not finish:\n{log.read_text()}")
    return usage.ru_utime + usage.ru_stime, elapsed, usage.ru_maxrss


def rate(command: list[str], folder: Path, workload: Workload, repeats: int, is_jason: bool) -> float:
    short, long = workload.iterations // 4, workload.iterations + workload.iterations // 4
    best = []
    for limit in (short, long):
        (folder / "a.asl").write_text(workload.program.replace("LIMIT", str(limit)).replace("END", END))
        runs = [measure(command, folder) for _ in range(repeats)]
        best.append((min(run[0] for run in runs), min(run[1] for run in runs)))
    cpu, elapsed = best[1][0] - best[0][0], best[1][1] - best[0][1]
    return (long - short) / (min(cpu, elapsed) if is_jason else cpu)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("polya", type=Path)
    parser.add_argument("jar", type=Path, nargs="?", help="Jason 3.3; without it, polya runs alone")
    parser.add_argument("--java", default="java", help="Java 21 or later")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    is_met = True
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        project = folder / "bench.mas2j"
        polya = [str(arguments.polya.resolve()), "act", project.name]
        for workload in WORKLOADS:
            project.write_text(f"MAS bench {{ agents: {workload.agents} }}\n")
            ours = rate(polya, folder, workload, arguments.repeats, is_jason=False)
            line = f"{workload.name:15} polya {ours:12,.0f} a second"
            if arguments.jar:
                jason = jason_command(arguments.java, arguments.jar, project)
                theirs = rate(jason, folder, workload, arguments.repeats, is_jason=True)
                line += f"   Jason {theirs:10,.0f}   ratio {ours / theirs:.1f}"
                is_met &= ours >= TARGET * theirs
            print(line, flush=True)
        project.write_text("MAS crowd { agents: hub; a #10000; }\n")
        (folder / "a.asl").write_text(CROWD)
        (folder / "hub.asl").write_text(HUB.replace("END", END))
        cpu, _, peak = measure(polya, folder)
        print(f"10,000 agents   {peak / 1024:.0f} MB, {cpu:.2f} s")
    return 0 if is_met and peak < 1 << 20 else 1


if __name__ == "__main__":
    sys.exit(main())
