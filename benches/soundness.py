#!/usr/bin/env python3
"""Measures how each command grows with its input, and how closely it keeps to its limits.

    benches/soundness.py POLYA growth [NAME...]
    benches/soundness.py POLYA limits [NAME...]
"""

import json
import math
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from workloads import WORKLOADS, Job, counter, each, plans, productions, road, stages, table, task

USAGE = Path(__file__).resolve().parent / "usage.py"
SECONDS, MEGABYTES, ADDRESS_SPACE = 1.0, 200, 600 << 20


@dataclass
class Outcome:
    status: str
    seconds: float
    cpu: float
    megabytes: float


def run(polya: str, job: Job, flags: list[str], address_space: int | None = None) -> Outcome:
    def restrict() -> None:
        if address_space:
            resource.setrlimit(resource.RLIMIT_AS, (address_space, address_space))

    with tempfile.TemporaryDirectory() as folder:
        for name, text in job.files.items():
            Path(folder, name).write_text(text)
        command = [sys.executable, "-S", str(USAGE), "15", polya, *job.arguments, *flags, "--json"]
        with open(Path(folder, "printed"), "w+") as printed:
            start = time.monotonic()
            done = subprocess.run(
                command,
                input=job.typed,
                stdout=printed,
                stderr=subprocess.PIPE,
                text=True,
                check=True,
                cwd=folder,
                env={"HOME": folder, "HF_HUB_OFFLINE": "1"},
                preexec_fn=restrict,
            )
            seconds = time.monotonic() - start
            printed.seek(0)
            report = json.loads(printed.read() or '{"status": "DIED"}')
    cpu, kilobytes = map(float, done.stderr.split())
    return Outcome(report.get("limit") or report["status"], seconds, cpu, kilobytes / 1024)


def growth(polya: str, names: list[str]) -> None:
    print("| Command | Size | Seconds | At ten times | MiB | At ten times |\n|---|---|--:|--:|--:|--:|")
    for name in names or WORKLOADS:
        unit, n, job = WORKLOADS[name]
        usual, large = (run(polya, job(size), []) for size in (n, 10 * n))
        ending = "" if large.status == usual.status else f" ({large.status})"
        print(
            f"| `{name}` | {n:,} {unit} | {usual.cpu:.3f} | {large.cpu:.3f}{ending} "
            f"| {usual.megabytes:.0f} | {large.megabytes:.0f} |",
            flush=True,
        )


def space(command: str, body: str, *flags: str) -> Callable[[], Job]:
    return lambda: Job([*command.split(), "a.space", *flags], {"a.space": f"problem p {{ {body} }}"})


WIDE = """state x[0..5]: 0..200 = 0
  operator add(i: 0..5, n: [2, 6]) { require x[i] + n <= 200; x[i] += n }
  goal x[0] * x[1] + x[2] * x[3] + x[4] * x[5] == 777"""
JOIN = """(define (domain d) (:predicates (p ?a ?b) (q ?a))
  (:action go :parameters (?a ?b ?c ?d) :precondition (and (q ?a) (q ?b) (q ?c) (q ?d))
    :effect (and (p ?a ?b) (not (p ?c ?d)))))
(define (problem p) (:domain d) (:objects OBJECTS) (:init FACTS) (:goal (and (p o1 o2) (p o2 o3))))
""".replace("OBJECTS", each(44, "o$i", " ")).replace("FACTS", each(44, "(q o$i)"))
SPREAD = """sp {start (state <s> ^superstate nil -^n) --> (<s> ^operator.name start)}
sp {begin (state <s> ^operator.name start) --> (<s> ^n 0)}
sp {grow (state <s> ^n <n>) --> (<s> ^operator.name grow)}
sp {apply (state <s> ^operator.name grow ^n <n>) --> (<s> ^n <n> - (+ <n> 1) ^item.n <n>)}"""
# Each needs far more than the limits allow, in the phase that it is named for.
PHASES: dict[str, Callable[[], Job]] = {
    "reading a space": lambda: Job(["solve", "a.space"], stages(600_000)),
    "reading a table": lambda: Job(["solve", "a.space"], road(1_500_000)),
    "reading PDDL": lambda: Job(["solve", "d.pddl", "p.pddl"], task(1_900_000)),
    "reading a plan": lambda: Job(
        ["validate", "a.space", "--plan", "plan"], counter(9_000_000) | {"plan": "(up)\n" * 9_000_000}
    ),
    "reading Soar": lambda: productions(300_000),
    "reading AgentSpeak": lambda: plans(700_000),
    "reading JSON": lambda: table(600_000),
    "computing givens": space(
        "solve",
        each(30, "given t$i[a: 0..999, b: 0..999]: int = a * b + $i") + "\nstate n: bool = False; goal n",
    ),
    "grounding a space": space(
        "solve",
        "state x[0..1999]: 0..9 = 0; goal x[7] == 1\n"
        "operator go(a: 0..1999, b: 0..1999) { x[a] = (x[b] + a) % 10 }",
    ),
    "grounding PDDL": lambda: Job(["solve", "a.pddl"], {"a.pddl": JOIN}),
    "searching": space("solve", WIDE),
    "replaying a plan": lambda: Job(["solve", "a.space"], counter(2_000_000)),
    "reporting a plan": lambda: Job(["solve", "a.space"], counter(700_000)),
    "a Soar method": space("solve", WIDE, "--method", "soar", "--learn"),
    "checking": space("check", WIDE),
    "comparing": space("check", WIDE, "--against", "a.space"),
    "exporting": lambda: Job(["export", "a.pddl", "--to", "soar", "-o", "out"], {"a.pddl": JOIN}),
    "acting": space("act", WIDE, "--effort", "1000000000"),
    "assessing": space("assess", WIDE, "--formula", "AG EF goal"),
    "running Soar": lambda: Job(["soar", "a.soar"], {"a.soar": SPREAD}),
    "running AgentSpeak": lambda: Job(["act", "a.asl"], {"a.asl": "!g(0). +!g(N) <- +b(N); !g(N + 1)."}),
}


def limits(polya: str, names: list[str]) -> None:
    launch = run(polya, Job(["man"]), []).seconds
    print(f"| Phase | Seconds, of {SECONDS:g} | MiB, of {MEGABYTES} | Under `ulimit -v` |\n|---|--:|--:|---|")
    for name in names or PHASES:
        job = PHASES[name]()
        timed = run(polya, job, ["--time-limit", str(SECONDS), "--memory-limit", "8G"])
        bounded = run(polya, job, ["--memory-limit", f"{MEGABYTES}M", "--time-limit", "5"])
        confined = run(polya, job, ["--time-limit", "5"], ADDRESS_SPACE)
        notes = [
            "" if outcome.status == wanted else f" ({outcome.status})"
            for outcome, wanted in [(timed, "time"), (bounded, "memory")]
        ]
        print(
            f"| {name} | {timed.seconds - launch:.2f}{notes[0]} "
            f"| {math.ceil(bounded.megabytes)}{notes[1]} | {confined.status} |",
            flush=True,
        )


if __name__ == "__main__":
    if len(sys.argv) < 3 or sys.argv[2] not in ("growth", "limits"):
        sys.exit(__doc__)
    {"growth": growth, "limits": limits}[sys.argv[2]](os.path.abspath(sys.argv[1]), sys.argv[3:])
