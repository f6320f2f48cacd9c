#!/usr/bin/env python3
"""Run generated reinforcement learners in polya and in real Soar, and compare what they learn.

    .ci/soar_reinforcement.py "target/debug/polya soar --json"

They choose greedily among values that never tie, so the selections must be the same, and each rule
must end with the same value. Needs soar-sml 9.6.5; it opens no port.
"""

from __future__ import annotations

import argparse
import json
import math
import random
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from soar_differential import in_soar

PLACES = 4
VALUES = "print --full --rl"


def settings(dice: random.Random) -> list[str]:
    choices = {
        "learning-rate": ["0.1", "0.3", "0.55"],
        "discount-rate": ["0.5", "0.9", "1"],
        "learning-policy": ["sarsa", "q-learning"],
        "eligibility-trace-decay-rate": ["0", "0", "0.4", "0.9"],
        "eligibility-trace-tolerance": ["0.001", "0.2"],
        "temporal-extension": ["on", "on", "off"],
        "temporal-discount": ["on", "on", "off"],
        "hrl-discount": ["on", "off"],
        "decay-mode": ["normal", "normal", "exp", "log"],
    }
    return [
        "rl --set learning on",
        "decide indifferent-selection --epsilon-greedy",
        "decide indifferent-selection --epsilon 0",
        *(f"rl --set {name} {dice.choice(values)}" for name, values in choices.items()),
    ]


def agent(seed: int) -> str:
    """A walk over a few places. Some have no choice (a gap); some moves take a substate."""
    dice = random.Random(seed)
    rules: list[str] = []

    def rule(conditions: str, actions: str) -> None:
        rules.append(f"sp {{rule*{len(rules)} {conditions} --> {actions}}}")

    def offer(situation: str, name: str, valued: bool) -> None:
        rule(situation, f"(<s> ^operator <o> +) (<o> ^name {name})")
        for extra in ["", "(<s> ^type state)"][: dice.randint(1, 2) if valued else 0]:
            conditions = f"{situation} (<s> ^operator <o> +) (<o> ^name {name}) {extra}"
            rule(conditions, f"(<s> ^operator <o> = {dice.uniform(-1, 1):.6f})")

    def reward(situation: str) -> None:
        if dice.random() < 0.7:
            value = dice.choice([dice.randint(-3, 3), round(dice.uniform(-2, 2), 3)])
            rule(f"{situation} (<s> ^reward-link <r>)", f"(<r> ^reward.value {value})")

    rule("(state <s> ^superstate nil -^time)", "(<s> ^operator.name start)")
    rule("(state <s> ^operator.name start)", "(<s> ^time 0 ^place 0)")
    rule(f"(state <s> ^time {dice.choice([12, 1000])})", "(halt)")
    for place in range(PLACES):
        here, valued = f"(state <s> ^place {place} ^time <t>)", place == 0 or dice.random() < 0.7
        reward(here)
        for move in range(dice.randint(1, 3) if valued else 1):
            name = f"go-{place}-{move}"
            offer(here, name, valued)
            tests = "(<top> ^place <p> ^time <t>)"
            go = f"(<top> ^place <p> - {dice.randrange(PLACES)} ^time <t> - (+ <t> 1))"
            if dice.random() < 0.6:
                rule(f"(state <top> ^operator.name {name}) {tests}", go)
                continue
            inside = f"(state <s> ^superstate.operator.name {name})"
            rule(inside, f"(<s> ^in {name})")
            steps = dice.randint(1, 3)
            for step in range(steps):
                ready = f"(state <s> ^in {name} -^done {step} {f'^done {step - 1}' if step else ''})"
                inner = dice.random() < 0.8
                reward(ready)
                for way in range(2 if inner else 1):
                    offer(ready, f"{name}-{step}-{way}", inner)
                    applied = f"(state <s> ^operator.name {name}-{step}-{way} ^superstate <top>)"
                    last = step == steps - 1
                    rule(f"{applied} {tests}", go if last else f"(<s> ^done {step})")
    return "\n".join(settings(dice) + rules) + "\n"


def outcome(command: list[str]) -> tuple[list[str], dict[str, float]]:
    done = subprocess.run(command, capture_output=True, text=True, timeout=30, check=False)
    try:
        result = json.loads(done.stdout)
        found = re.findall(r"sp \{(\S+).*?= (-?[\d.e+-]+)", result["after"][0], re.DOTALL)
    except (json.JSONDecodeError, KeyError):
        sys.exit(f"{shlex.join(command)} failed:\n{done.stdout}{done.stderr}")
    return result["selections"], {name: float(value) for name, value in found}


def difference(polya: list[str], path: str) -> str | None:
    chosen, theirs = outcome([sys.executable, __file__, "--in-soar", path])
    selections, ours = outcome([*polya, path, "--decisions", "60", "--trace", "--after", VALUES])
    if selections != chosen:
        return f"selections differ\n  Soar:  {chosen}\n  polya: {selections}"
    if not theirs or ours.keys() != theirs.keys():
        return f"Soar tunes {sorted(theirs)}, and polya {sorted(ours)}"
    apart = [name for name in theirs if not math.isclose(ours[name], theirs[name], abs_tol=1e-5)]
    return "; ".join(f"{name} is {ours[name]}, not {theirs[name]}" for name in apart) or None


def main() -> int:
    if sys.argv[1:2] == ["--in-soar"]:
        in_soar(sys.argv[2], "60", "chunk never", VALUES)
        return 0
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", type=shlex.split, help="runs an agent in polya and prints JSON")
    parser.add_argument("--agents", type=int, default=60, help="how many to generate")
    parser.add_argument("--show", type=int, metavar="SEED", help="only print one generated agent")
    args = parser.parse_args()
    if args.show is not None:
        print(agent(args.show))
        return 0

    failures = 0
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(args.agents):
            path = Path(folder, f"seed-{seed}.soar")
            path.write_text(agent(seed))
            if why := difference(args.command, str(path)):
                failures += 1
                print(f"{path.name}: {why}")
    print(f"{args.agents - failures} of {args.agents} learners agree")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
