"""Jobs for each command whose input, and whose honest work, is proportional to a size."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


@dataclass
class Job:
    arguments: list[str]
    files: dict[str, str] = field(default_factory=dict)
    typed: str = ""


def each(n: int, template: str, between: str = "\n") -> str:
    """The template for each `$i` below n, where `$j` is the next."""
    return between.join(template.replace("$i", str(i)).replace("$j", str(i + 1)) for i in range(n))


def road(n: int) -> dict[str, str]:
    space = f"""use "routes"
problem road: routes {{
  Place = [{each(n + 1, "p$i", ", ")}]
  road = {{{each(n, "(p$i, p$j): 3 km", ", ")}}}
  at = p0
  destination = p{n}
}}
"""
    return {"a.space": space}


def stages(n: int) -> dict[str, str]:
    steps = each(n, "operator step$i() { require done$i; done$j = True }")
    state = each(n, "state done$j: bool = False")
    return {"a.space": f"problem p {{\nstate done0: bool = True\n{state}\n{steps}\ngoal done{n}\n}}\n"}


def counter(n: int) -> dict[str, str]:
    up = f"operator up() {{ require n < {n}; n += 1 }}"
    return {"a.space": f"problem p {{ state n: 0..{n} = 0; {up}; goal n == {n} }}"}


def task(n: int) -> dict[str, str]:
    domain = """(define (domain d) (:predicates (at ?x) (road ?x ?y))
      (:action go :parameters (?x ?y) :precondition (and (at ?x) (road ?x ?y))
        :effect (and (not (at ?x)) (at ?y))))"""
    problem = f"""(define (problem p) (:domain d) (:objects {each(n + 1, "p$i", " ")})
      (:init (at p0) {each(n, "(road p$i p$j)")}) (:goal (at p{n})))"""
    return {"d.pddl": domain, "p.pddl": problem}


def data(n: int) -> Job:
    roads = {f"p{i}": {f"p{i + 1}": 3} for i in range(n)}
    settings = {"Place": [f"p{i}" for i in range(n + 1)], "road": roads, "destination": f"p{n}"}
    return Job(["solve", "a.space", "--data", "a.json"], road(1) | {"a.json": json.dumps(settings)})


def productions(n: int) -> Job:
    rule = """sp {propose*$i (state <s> ^at $i) --> (<s> ^operator <o>) (<o> ^name step$i)}
sp {apply*$i (state <s> ^operator.name step$i) --> (<s> ^at $i - $j)}"""
    ends = f"""sp {{start (state <s> ^superstate nil -^at) --> (<s> ^operator.name start)}}
sp {{begin (state <s> ^operator.name start) --> (<s> ^at 0)}}
sp {{end (state <s> ^at {n}) --> (halt)}}\n"""
    return Job(["soar", "a.soar"], {"a.soar": ends + each(n, rule)})


def plans(n: int) -> Job:
    program = each(n, "next($i, $j).") + "\n!g0.\n" + each(n, "+!g$i : next($i, X) <- +at(X); !!g$j.")
    return Job(["act", "a.asl"], {"a.asl": program + f"\n+!g{n} <- .print(done).\n"})


def table(n: int) -> Job:
    states = [f"s{i}" for i in range(n + 1)]
    system = {
        "states": states,
        "moves": ["wait", "go"],
        "init": {"s0": 1},
        "next": {s: {"wait": s, "go": states[min(i + 1, n)]} for i, s in enumerate(states)},
        "task": {"kind": "reach", "goal": [states[n]], "avoid": []},
        "bodies": {
            "b": {"effects": {"null": "wait", "go": "go"}, "see": dict.fromkeys(states, "dark")}
        },
        "agents": {
            "a": {"body": "b", "controller": {"start": "m", "table": {"m": {"dark": ["go", "m"]}}}}
        },
    }
    return Job(["assess", "a.json", "--only", "successful,capable"], {"a.json": json.dumps(system)})


def conversation(n: int, *flags: str) -> Job:
    turns = "Put the blue block in the box.\nPut the blue block on the table.\nWhere is it?\nWhy?"
    return Job(["talk", "shrdlu", *flags], typed=each(n // 4, turns))


def jobs(n: int) -> Job:
    lines = each(n, json.dumps({"id": "job$i", "file": "a.space"}))
    return Job(["batch", "a.jsonl", "-j", "1"], counter(5) | {"a.jsonl": lines})


def problems(n: int) -> Job:
    text = (ROOT / "examples/pails.txt").read_text()
    lines = each(n, json.dumps({"id": "p$i", "text": text, "expect": {"status": "solved"}}))
    return Job(["eval", "a.jsonl", "-o", "results.jsonl"], {"a.jsonl": lines})


PDDL = ["d.pddl", "p.pddl"]
VALIDATE = ["--plan", "plan"]
# For each: what is counted, how many of them a large but ordinary job has, and the job.
WORKLOADS: dict[str, tuple[str, int, Callable[[int], Job]]] = {
    "solve, a map": ("places", 1000, lambda n: Job(["solve", "a.space"], road(n))),
    "solve, a long file": ("operators", 300, lambda n: Job(["solve", "a.space"], stages(n))),
    "solve, a long plan": ("steps", 10_000, lambda n: Job(["solve", "a.space"], counter(n))),
    "solve --data": ("places", 1000, data),
    "solve, PDDL": ("objects", 1000, lambda n: Job(["solve", *PDDL], task(n))),
    "solve --report": (
        "steps",
        10_000,
        lambda n: Job(["solve", "a.space", "--report", "a.html"], counter(n)),
    ),
    "check": ("operators", 300, lambda n: Job(["check", "a.space"], stages(n))),
    "check --against": (
        "states",
        10_000,
        lambda n: Job(["check", "a.space", "--against", "a.space"], counter(n)),
    ),
    "check, with errors": (
        "errors",
        3000,
        lambda n: Job(["check", "a.space"], {"a.space": stages(n)["a.space"].replace("e d", "e x")}),
    ),
    "validate": (
        "steps",
        1000,
        lambda n: Job(["validate", "a.space", *VALIDATE], road(n) | {"plan": each(n, "go(p$i, p$j)")}),
    ),
    "validate, PDDL": (
        "steps",
        1000,
        lambda n: Job(["validate", *PDDL, *VALIDATE], task(n) | {"plan": each(n, "(go p$i p$j)")}),
    ),
    "export --to pddl": (
        "operators",
        1000,
        lambda n: Job(["export", "a.space", "--to", "pddl", "-o", "out"], stages(n)),
    ),
    "export --to soar": (
        "operators",
        300,
        lambda n: Job(["export", "a.space", "--to", "soar", "-o", "out"], stages(n)),
    ),
    "export --to space": (
        "objects",
        1000,
        lambda n: Job(["export", *PDDL, "--to", "space", "-o", "out"], task(n)),
    ),
    "fmt": ("operators", 3000, lambda n: Job(["fmt", "a.space"], stages(n))),
    "soar": ("steps, with two rules each", 2000, productions),
    "eaters": ("games", 20, lambda n: Job(["eaters", "rl", "--episodes", str(n)])),
    "act": ("steps", 300, lambda n: Job(["act", "a.space"], counter(n))),
    "act, AgentSpeak": ("plans and beliefs", 3000, plans),
    "tileworld": (
        "holes",
        200,
        lambda n: Job(["tileworld", "--runs", "2", "--gamma", "5", "--holes", str(n)]),
    ),
    "assess, a space": (
        "states",
        30_000,
        lambda n: Job(["assess", "a.space", "--formula", "AG EF goal"], counter(n)),
    ),
    "assess, a table": ("states", 10_000, table),
    "talk": ("turns", 100, conversation),
    "talk --session": ("turns", 100, lambda n: conversation(n, "--session", "a.json")),
    "batch": ("jobs", 30, jobs),
    "eval": ("problems", 3, problems),
}
