#!/usr/bin/env python3
"""Run generated agents and the examples in polya and in real Soar, and compare.

    .ci/soar_differential.py "target/debug/polya soar --json"

None of the agents makes a random choice, so the selections must be the same, and the final working
memory the same up to the names of identifiers. Needs soar-sml 9.6.5; it opens no port.
"""

from __future__ import annotations

import argparse
import importlib
import json
import random
import re
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parent.parent / "crates/soar/agents"
# The bottom state leads to every other, through ^superstate.
DUMP = "print --depth 1000 --internal <s>"
NO_LISTENER = 0
BASE = ["a", "b", "c"]
OPERATORS = ["north", "east", "south", "west"]

Run = tuple[list[str], str]


class Generator:
    """Agents with every kind of condition, preference and impasse, whose elaborations settle."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.rules: list[str] = []
        self.variables = 0

    def rule(self, conditions: str, actions: str) -> None:
        self.rules.append(f"sp {{rule*{len(self.rules)}\n  {conditions}\n  -->\n  {actions}}}")

    def test(self, state: str, derived: int) -> str:
        """One condition on a state's base attributes, its boxes, or its first derived ones."""
        pick, digit = self.random.choice, self.random.randrange(4)
        self.variables += 1
        var, attr, other = f"<v{self.variables}>", pick(BASE), pick(BASE)
        relation = pick(["<", ">", "<=", ">=", "<>"])
        choices = [
            f"({state} ^{attr} {relation} {digit})",
            f"({state} ^{attr} << {digit} {pick('0123')} {pick('0123')} >>)",
            f"({state} -^{attr} {digit})",
            f"({state} ^{attr} {var} ^{other} {relation} {var})",
            f"({state} ^box.size {relation} {digit})",
            f"({state} -^box.size {digit})",
            f"-{{({state} ^box {var}) ({var} -^size {relation} {digit})}}",
            f"({state} ^{{<< {attr} {other} >> {var}}} <> {digit})",
        ]
        if derived:
            name = f"derived-{self.random.randrange(derived)}"
            choices += [f"({state} ^{name})", f"({state} -^{name})"]
        return pick(choices)

    def tests(self, state: str, most: int, derived: int = 3) -> str:
        return " ".join(self.test(state, derived) for _ in range(self.random.randint(0, most)))

    def change(self, state: str) -> tuple[str, str]:
        """The conditions and actions of one change to the top state, which ends any operator."""
        attr, step = self.random.choice(BASE), self.random.randint(1, 3)
        conditions = f"({state} ^{attr} <old> ^time <time>)"
        actions = f"({state} ^time <time> - (+ <time> 1)"
        actions += f" ^{attr} <old> - (mod (+ <old> {step}) 4))"
        match self.random.randrange(4):
            case 0:
                actions += f" ({state} ^box <new>) (<new> ^size <old> ^self <new>)"
            case 1:
                conditions += f" ({state} ^shelf <shelf>)"
                actions += f" ({state} ^shelf <shelf> - <new>) (<new> ^below <shelf>)"
            case 2:
                conditions += f" ({state} ^shelf <shelf>)"
                actions += f" ({state} ^shelf <shelf> - <new>) (<new> ^at <time>)"
        return conditions, actions

    def operator(self, rank: int, name: str) -> None:
        top = "(state <s> ^superstate nil ^time <t>)"
        self.rule(
            f"{top} {self.tests('<s>', 2)} -(<s> ^banned {name})",
            f"(<s> ^wanted {name})",
        )
        self.rule(
            f"{top} (<s> ^wanted {name})", f"(<s> ^operator <o> +) (<o> ^name {name} ^rank {rank})"
        )
        if self.random.random() < 0.4:
            conditions, actions = self.change("<s>")
            self.rule(f"(state <s> ^superstate nil ^operator.name {name}) {conditions}", actions)
            return
        # Applied in a substate, after some steps there.
        steps = self.random.randint(1, 2)
        self.rule(f"(state <s> ^superstate <ss>) (<ss> ^operator.name {name})", f"(<s> ^in {name})")
        for step in range(steps):
            ready = f"^done {step - 1}" if step else ""
            self.rule(
                f"(state <s> ^in {name} {ready} -^done {step})",
                f"(<s> ^operator.name {name}-{step})",
            )
            self.rule(f"(state <s> ^operator.name {name}-{step})", f"(<s> ^done {step})")
        conditions, actions = self.change("<ss>")
        self.rule(
            f"(state <s> ^in {name} ^done {steps - 1} ^superstate <ss>)",
            f"(<s> ^operator.name {name}-end)",
        )
        self.rule(f"(state <s> ^operator.name {name}-end ^superstate <ss>) {conditions}", actions)
        self.rule(
            f"(state <s> ^in {name} ^superstate <ss>) (<ss> ^time) {self.tests('<ss>', 2)}",
            f"(<ss> ^note {name})",
        )

    def preference(self) -> None:
        first, second = self.random.sample(OPERATORS, 2)
        conditions = f"(state <s> ^superstate nil ^operator <o> +) (<o> ^name {first})"
        sign = self.random.choice(["!", "-", "~", ">", "<", ">", "<"] + ["> <p>", "< <p>"] * 3)
        if "<p>" in sign:
            conditions += f" (<s> ^operator <p> +) (<p> ^name {second})"
        self.rule(f"{conditions} {self.tests('<s>', 2)}", f"(<s> ^operator <o> {sign})")

    def agent(self) -> str:
        start = " ".join(f"^{attr} {self.random.randrange(4)}" for attr in BASE)
        self.rule("(state <s> ^superstate nil -^time)", "(<s> ^operator.name start)")
        self.rule(
            "(state <s> ^operator.name start)",
            f"(<s> ^time 0 {start} ^shelf <shelf> ^box <box>) (<box> ^size 1)",
        )
        for index in range(3):
            self.rule(
                f"(state <s> ^superstate nil ^time) {self.tests('<s>', 3, index)}",
                f"(<s> ^derived-{index} {self.random.choice(['yes', '1', '1.0', '|1|'])})",
            )
        for rank, name in enumerate(OPERATORS):
            self.operator(rank, name)
        for _ in range(self.random.randrange(5)):
            self.preference()
        self.rule(
            "(state <s> ^impasse tie ^superstate <ss> ^item <o> <p>) (<o> ^rank <r>)"
            f" (<p> ^rank {self.random.choice('<>')} <r>)",
            "(<ss> ^operator <o> > <p>)",
        )
        self.rule(
            "(state <s> ^impasse conflict ^superstate <ss> ^item <o> <p>) (<o> ^rank <r>)"
            " (<p> ^rank < <r>)",
            "(<ss> ^operator <o> -)",
        )
        return "\n".join(self.rules) + "\n"


def in_soar(path: str, decisions: str, setup: str, after: str = DUMP) -> None:
    """Prints a run as JSON. It has a process of its own, since Soar can crash."""
    sml = importlib.import_module("soar_sml")
    kernel = sml.Kernel.CreateKernelInCurrentThread(True, NO_LISTENER)
    agent = kernel.CreateAgent("agent")
    for command in [f'source "{path}"', setup, "output agent-writes off", "trace 1"]:
        reply = agent.ExecuteCommandLine(command)
        if not agent.GetLastCommandLineResult():
            sys.exit(reply)
    trace: list[str] = []
    agent.RegisterForPrintEvent(sml.smlEVENT_PRINT, lambda *event: trace.append(event[3]), None)
    agent.ExecuteCommandLine(f"run {decisions}")
    lines = re.findall(r"\d+: +(==>)?[SO]: \w+ \((.*)\)", "".join(trace))
    selections = [arrow + name for arrow, name in lines]
    print(json.dumps({"selections": selections, "after": [agent.ExecuteCommandLine(after)]}))
    kernel.Shutdown()


def run(command: list[str]) -> Run:
    done = subprocess.run(command, capture_output=True, text=True, timeout=30, check=False)
    try:
        result = json.loads(done.stdout)
        return result["selections"], result["after"][0]
    except (json.JSONDecodeError, KeyError):
        sys.exit(f"{shlex.join(command)} failed:\n{done.stdout}{done.stderr}")


def shape(dump: str) -> Counter[tuple[object, ...]]:
    """The elements, with each identifier renamed after all that it is linked to and from."""
    elements = set(re.findall(r"\((\d+): (\S+) \^(\S+) (\S+?)( \+)?\)", dump))
    triples = [(owner, attr + plus, value) for _, owner, attr, value, plus in elements]
    names: dict[str, object] = {
        word: 0 for triple in triples for word in triple if re.fullmatch(r"[A-Z]\d+", word)
    }
    for _ in range(12):
        links: dict[str, list[str]] = {name: [] for name in names}
        for owner, attr, value in triples:
            links[owner].append(f"{attr} to {names.get(value, value)}")
            links.get(value, []).append(f"{attr} from {names[owner]}")
        names = {name: hash((names[name], *sorted(links[name]))) for name in names}
    return Counter((names[owner], attr, names.get(value, value)) for owner, attr, value in triples)


def compare(polya: list[str], path: Path, decisions: int, setup: str) -> tuple[list[str], str]:
    """Soar's selections, and how polya differs, if it does."""
    theirs = run([sys.executable, __file__, "--in-soar", str(path), str(decisions), setup])
    flags = ["--decisions", str(decisions), "--before", setup, "--trace", "--after", DUMP]
    ours = run([*polya, str(path), *flags])
    if ours[0] != theirs[0]:
        return theirs[0], f"selections differ\n  Soar:  {theirs[0]}\n  polya: {ours[0]}"
    if not shape(theirs[1]) or shape(ours[1]) != shape(theirs[1]):
        a, b = (Counter(re.findall(r"\^\S+ [^A-Z)]*", dump)) for _, dump in (theirs, ours))
        return theirs[0], f"memory differs: only Soar has {[*(a - b)]}, only polya {[*(b - a)]}"
    return theirs[0], ""


def main() -> int:
    if sys.argv[1:2] == ["--in-soar"]:
        in_soar(*sys.argv[2:])
        return 0
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", type=shlex.split, help="runs an agent in polya and prints JSON")
    parser.add_argument("--agents", type=int, default=60, help="how many to generate")
    parser.add_argument("--show", type=int, metavar="SEED", help="only print one generated agent")
    args = parser.parse_args()
    if args.show is not None:
        print(Generator(args.show).agent())
        return 0

    failures = 0
    seen: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        agents = [(path, 300) for path in sorted(EXAMPLES.glob("*.soar"))]
        for seed in range(args.agents):
            agents.append((Path(folder) / f"seed-{seed}.soar", 40))
            agents[-1][0].write_text(Generator(seed).agent())
        for path, decisions in agents:
            for setup in ("chunk never", "chunk always"):
                if setup == "chunk always" and path.parent != EXAMPLES:
                    # A prohibit in the top state makes Soar learn chunks that name identifiers,
                    # and so never match again. polya does not copy that, so reject instead.
                    path.write_text(path.read_text().replace("<o> ~)", "<o> -)"))
                selections, difference = compare(args.command, path, decisions, setup)
                seen.update(name if name.startswith("==>") else "operators" for name in selections)
                if difference:
                    failures += 1
                    print(f"{path.name}, {setup}: {difference}")
    print(f"{2 * len(agents) - failures} of {2 * len(agents)} runs agree; they had {dict(seen)}")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
