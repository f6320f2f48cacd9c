#!/usr/bin/env python3
"""Time retrievals from a million facts and from 100,000 episodes, in polya and in real Soar.

    benches/soar_retrieval.py "target/release/polya soar --json"

Both kernels keep the memory in RAM and give one answer a decision. The time of the same decisions
without a cue is taken off, and the answers must add up to the same sum. Real Soar fills each memory
once, which takes most of the time. Needs soar-sml 9.6.5; it opens no port.
"""

from __future__ import annotations

import argparse
import importlib
import json
import re
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

NO_LISTENER = 0
LOOP = """
sp {start (state <s> ^superstate nil -^n) --> (<s> ^operator.name start)}
sp {begin (state <s> ^operator.name start) --> (<s> ^n 0 ^sum 0)}
sp {step (state <s> ^n <n>) --> (<s> ^operator.name step)}
sp {count (state <s> ^operator.name step ^n <n>) --> (<s> ^n <n> - (+ <n> 1))}
sp {add (state <s> ^operator.name step ^sum <sum> ^MEMORY.result.retrieved.n <n>)
  --> (<s> ^sum <sum> - (+ <sum> <n> 1))}
"""
# Twenty things, one of which moves at each step.
WORLD = """
sp {things (state <s> ^operator.name start) --> THINGS}
sp {weather (state <s> ^n <n>) --> (<s> ^turn (mod <n> 20) ^weather (mod (div <n> 50) 7))}
sp {move (state <s> ^operator.name step ^n <n> ^turn <k> ^thing <t>) (<t> ^k <k> ^x <x> ^y <y>)
  --> (<t> ^x <x> - (mod (* <n> <n> 31) 47) ^y <y> - (mod (+ (* <n> 17) <x>) 43))}
"""


class Workload(NamedTuple):
    name: str
    decisions: int
    command: str


class Memory(NamedTuple):
    name: str
    agent: str
    fill: list[str]
    workloads: list[Workload]


def pick(below: int) -> str:
    return f"(mod (* <n> 7919) {below})"


def semantic(facts: int) -> Memory:
    count = facts // 5
    objects = [
        f"(@{n + 1} ^n {n} ^kind {n % 7} ^row {n % 499} ^column {n % 401} ^next @{n * 31 % count + 1})"
        for n in range(count)
    ]
    adds = ["\n".join(objects[at : at + 1000]) for at in range(0, count, 1000)]
    agent = "smem --enable\n" + "".join(f"smem --add {{{add}}}\n" for add in adds)
    query = "(<c> ^query <q>)"
    workloads = [
        Workload("a value of one object", 20000, f"{query} (<q> ^n {pick(count)})"),
        Workload("a value of a seventh of all", 20000, f"{query} (<q> ^kind {pick(7)})"),
        Workload("two values", 2000, f"{query} (<q> ^row {pick(499)} ^column {pick(401)})"),
        Workload("a maximum", 500, f"{query} (<q> ^row {pick(499)}) (<c> ^math-query.n.max <m>)"),
    ]
    return Memory("smem", agent, ["run 2"], workloads)


def episodic(episodes: int) -> Memory:
    things = " ".join(f"(<s> ^thing <t{k}>) (<t{k}> ^k {k} ^x 0 ^y 0)" for k in range(20))
    agent = "epmem --enable\nepmem --set exclusions sum\n" + WORLD.replace("THINGS", things)
    query = "(<c> ^query <q>)"
    thing = f"{query} (<q> ^thing <t>) (<t> ^k {pick(20)} ^x {pick(47)} ^y {pick(43)})"
    workloads = [
        Workload("by number", 2000, f"(<c> ^retrieve (+ 1 {pick(episodes)}))"),
        Workload("a recent value", 2000, f"{query} (<q> ^weather {pick(7)})"),
        Workload("a value of one episode", 2000, f"{query} (<q> ^n {pick(episodes)})"),
        Workload("a structure", 30, thing),
        Workload("no full match", 10, f"{query} (<q> ^turn {pick(20)} ^weather {pick(7)} ^n -1)"),
    ]
    return Memory("epmem", agent, [f"run {episodes}", "epmem --set trigger none"], workloads)


def cue(memory: Memory, workload: Workload) -> str:
    return f"sp {{cue (state <s> ^n <n> ^{memory.name}.command <c>) --> {workload.command}}}"


def total(state: str) -> str:
    return str(re.findall(r"\^sum (\d+)", state)[0])


def in_soar(path: Path, memory: Memory) -> list[tuple[float, str]]:
    """The CPU seconds of each workload, and the sum after it."""
    sml = importlib.import_module("soar_sml")
    kernel = sml.Kernel.CreateKernelInCurrentThread(True, NO_LISTENER)
    agent = kernel.CreateAgent("agent")

    def execute(command: str) -> str:
        reply: str = agent.ExecuteCommandLine(command)
        return reply if agent.GetLastCommandLineResult() else sys.exit(reply)

    for command in ["trace 0", "soar timers off", f'source "{path}"', *memory.fill]:
        execute(command)
    results = []
    for workload in memory.workloads:
        execute(cue(memory, workload))
        start = time.process_time()
        execute(f"run {workload.decisions}")
        results.append((time.process_time() - start, total(execute("print s1"))))
    kernel.Shutdown()
    return results


def in_polya(program: list[str], path: Path, memory: Memory) -> list[tuple[float, str]]:
    """Likewise. Each run repeats the earlier workloads, untimed, since they change activations."""
    results, before = [], list(memory.fill)
    for workload in memory.workloads:
        before.append(cue(memory, workload))
        flags = [word for command in before for word in ("--before", command)]
        flags += ["--decisions", str(workload.decisions), "--after", "print s1"]
        done = subprocess.run([*program, str(path), *flags], capture_output=True, check=True)
        report = json.loads(done.stdout)
        results.append((report["cpu_seconds"], total(report["after"][0])))
        before.append(f"run {workload.decisions}")
    return results


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", type=shlex.split, help="runs an agent in polya and prints JSON")
    parser.add_argument("--facts", type=int, default=1_000_000)
    parser.add_argument("--episodes", type=int, default=100_000)
    args = parser.parse_args()

    passed = True
    print("| Memory | Cue | Soar, µs | polya, µs | Ratio |\n|---|---|---|---|---|")
    for memory in (semantic(args.facts), episodic(args.episodes)):
        idle = Workload("none", 20000, "(<s> ^idle <n>)")
        memory.workloads.insert(0, idle)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "agent.soar"
            path.write_text(memory.agent + LOOP.replace("MEMORY", memory.name))
            runs = in_soar(path, memory), in_polya(args.command, path, memory)
        for at, workload in enumerate(memory.workloads[1:], 1):
            each = (run[at][0] / workload.decisions - run[0][0] / idle.decisions for run in runs)
            theirs, ours = (1e6 * seconds for seconds in each)
            agrees = runs[0][at][1] == runs[1][at][1] != runs[1][at - 1][1]
            ratio = f"{theirs / ours:.1f}" if agrees else "the answers differ"
            print(f"| {memory.name} | {workload.name} | {theirs:.0f} | {ours:.1f} | {ratio} |")
            passed &= agrees and ours <= theirs
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
