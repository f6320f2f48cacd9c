#!/usr/bin/env python3
"""Put one world behind the input and output links of polya and of real Soar, and compare.

    .ci/soar_io.py target/debug/examples/piped_host

Each generated agent reads a changing input link, gives commands from the top state and from
substates, and calls a function of the world's. The world's input depends on those commands. In every
cycle the decision, the calls and the output link must be the same, and at the end all of memory.
Needs soar-sml 9.6.5; it opens no port.
"""

from __future__ import annotations

import argparse
import importlib
import json
import random
import re
import subprocess
import sys
from collections import Counter
from typing import Any

from soar_differential import DUMP, NO_LISTENER, Generator, shape

# Soar counts idle cycles from before `run --output` too, so let none count.
PATIENT = "soar max-nil-output-cycles 1000"
RUNS = ["run 30", "run 7 --phase", "run 2 --output", "run 10", "run 9 --elaboration"]

# The owner, the attribute, and the value's type and text.
Element = tuple[str, str, str, str]


class Talker(Generator):
    """Agents that also test their input, and whose every change is also a command."""

    def test(self, state: str, derived: int) -> str:
        if self.random.random() < 0.4:
            return super().test(state, derived)
        self.variables += 1
        var, digit = f"<v{self.variables}>", self.random.randrange(4)
        relation, link = self.random.choice(["<", ">", "<=", ">=", "<>"]), "io.input-link"
        return self.random.choice(
            [
                f"({state} ^{link}.level {relation} {digit})",
                f"({state} ^{link}.heat {relation} {digit}.25)",
                f"({state} -^{link}.word << calm |two words| >>)",
                f"({state} -^{link}.thing.size {digit})",
                f"({state} ^{link}.thing {var} ^{link}.focus {var})",
                f"({state} ^{link}.thing.next.size {relation} {digit})",
            ]
        )

    def change(self, state: str) -> tuple[str, str]:
        conditions, actions = super().change(state)
        conditions += f" ({state} ^io <io>) (<io> ^output-link <out> ^input-link.word <word>)"
        verb = self.random.choice(["push", "drop", "say"])
        actions += f" (<out> ^{verb} <command>) (<command> ^by <old> ^at <time> ^detail <detail>)"
        extra = self.random.choice(["<word>", "(* <old> 0.5)", "(exec echo <word> |:| <old>)"])
        return conditions, f"{actions} (<detail> ^extra {extra})"

    def agent(self) -> str:
        top = "(state <s> ^superstate nil ^io <io>) (<io> ^output-link <out> ^input-link <in>)"
        self.rule(
            f"{top} (<s> ^operator) (<out> ^<verb> <command>) (<command> ^status complete)",
            "(<out> ^<verb> <command> -)",
        )
        self.rule(f"{top} (<in> ^thing.size 3 ^level <level>)", "(<out> ^alarm <level>)")
        self.rule(f"{top} (<in> ^clock {{<< 38 42 >> <clock>}})", "(<out> ^tick <clock>)")
        # Something to do whatever the input, so that the agent does not just sink into impasses.
        self.rule(f"{top} (<in> ^clock)", "(<s> ^operator <o> + <) (<o> ^name wait ^rank 9)")
        return super().agent()


class World:
    """Its changes depend on its seed and on what the agent does, never on an identifier's name."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.log: list[Any] = []
        self.calls: list[str] = []
        self.changes: list[list[str]] = []
        self.sensors: dict[str, str] = {}
        self.things: list[str] = []
        self.keys = self.level = self.clock = 0

    def add(self, owner: str, attr: str, kind: str, value: object = "") -> str:
        self.keys += 1
        self.changes.append(["add", f"k{self.keys}", owner, attr, kind, str(value)])
        return f"k{self.keys}"

    def sense(self, attr: str, kind: str, value: object) -> None:
        if attr in self.sensors:
            self.changes.append(["remove", self.sensors[attr]])
        self.sensors[attr] = self.add("input", attr, kind, value)

    def input(self) -> list[list[str]]:
        def due(chance: float) -> bool:
            return self.random.random() < chance or self.clock == 0

        if due(1):
            self.sense("clock", "int", self.clock)
        if due(0.15):
            self.sense("level", "int", self.level % 4)
        if due(0.15):
            self.sense("heat", "float", self.random.randrange(16) / 4)
        if due(0.15):
            self.sense("word", "text", self.random.choice(["calm", "two words", "7", "Loud"]))
        if due(0.2) and len(self.things) < 4:
            thing = self.add("input", "thing", "new")
            self.add(thing, "size", "int", self.random.randrange(4))
            self.add(self.add(thing, "next", "new"), "size", "int", self.level % 4)
            self.things.append(thing)
        if due(0.1) and self.things:
            self.sense("focus", "shared", self.random.choice(self.things))
        self.clock += 1
        changes, self.changes = self.changes, []
        return changes

    def output(self, link: str, elements: list[Element]) -> None:
        def tree(owner: str) -> list[Any]:
            own = [element[1:] for element in elements if element[0] == owner]
            parts = [[a, k, tree(v) if k == "id" else float(v) if k == "float" else v] for a, k, v in own]
            return sorted(parts, key=str)

        self.log.append({"output": tree(link), "calls": sorted(self.calls)})
        self.calls = []
        commands = [(attr, id_) for at, attr, kind, id_ in elements if (at, kind) == (link, "id")]
        for verb, command in sorted(commands, key=lambda pair: (pair[0], str(tree(pair[1])))):
            fields = {attr: value for attr, _, value in tree(command)}
            if "status" not in fields:
                self.changes.append(["complete", command])
                self.level += int(fields["by"])
                if verb == "push":
                    self.sense("level", "int", self.level % 4)
                if verb == "drop" and self.things:
                    self.changes.append(["remove", self.things.pop(0)])

    def call(self, arguments: str) -> str:
        self.calls.append(arguments)
        return f"echo-{arguments[::-1]}"


def commands(seed: int) -> list[str]:
    # As in soar_differential.py, a prohibit in the top state gives Soar's chunks a fault.
    rules = Talker(seed).agent().replace("<o> ~)", "<o> -)")
    return [rules, "chunk always" if seed % 2 else "chunk never", PATIENT, *RUNS, DUMP]


def in_polya(host: str, seed: int) -> tuple[list[Any], str]:
    world, reply = World(seed), ""
    elements: list[Element] = []
    pipe = subprocess.PIPE
    with subprocess.Popen([host, *commands(seed)], stdin=pipe, stdout=pipe, text=True) as process:
        assert process.stdin and process.stdout
        for line in process.stdout:
            match line.rstrip("\n").split("\t"):
                case ["input"]:
                    lines = ["\t".join(change) for change in [*world.input(), ["done"]]]
                    print(*lines, sep="\n", file=process.stdin, flush=True)
                case ["call", _, arguments]:
                    print(world.call(arguments), file=process.stdin, flush=True)
                case ["element", owner, _, attr, kind, value]:
                    elements.append((owner, attr, kind, value))
                case ["output", link]:
                    world.output(link, elements)
                    elements = []
                case ["decided", selection]:
                    world.log.append(selection)
                case ["reply", reply]:
                    world.log.append("end of command")
    return world.log, reply


def in_soar(seed: int) -> None:
    """Prints a run as JSON. It has a process of its own, since Soar can crash."""
    sml, world = importlib.import_module("soar_sml"), World(seed)
    kernel = sml.Kernel.CreateKernelInCurrentThread(True, NO_LISTENER)
    agent = kernel.CreateAgent("agent")
    made: dict[str, Any] = {"input": agent.GetInputLink()}

    def give_input(*_: object) -> None:
        for change in world.input():
            match change:
                case ["add", key, owner, attr, "new", _]:
                    made[key] = made[owner].CreateIdWME(attr)
                case ["add", key, owner, attr, "shared", value]:
                    made[key] = made[owner].CreateSharedIdWME(attr, made[value])
                case ["add", key, owner, attr, "int", value]:
                    made[key] = made[owner].CreateIntWME(attr, int(value))
                case ["add", key, owner, attr, "float", value]:
                    made[key] = made[owner].CreateFloatWME(attr, float(value))
                case ["add", key, owner, attr, _, value]:
                    made[key] = made[owner].CreateStringWME(attr, value)
                case ["remove", key]:
                    made[key].DestroyWME()
                case ["complete", name]:
                    made[name].AddStatusComplete()

    def take_output(*_: object) -> None:
        kinds = {"string": "text", "double": "float"}
        link, elements = agent.GetOutputLink(), []
        waiting = [link] if link else []
        while waiting:
            owner = waiting.pop()
            made[owner.GetValueAsString()] = owner
            for child in map(owner.GetChild, range(owner.GetNumberChildren())):
                kind, value = child.GetValueType(), child.GetValueAsString()
                name = owner.GetValueAsString()
                elements.append((name, child.GetAttribute(), kinds.get(kind, kind), value))
                waiting += [child.ConvertToIdentifier()] if kind == "id" else []
        world.output(link.GetValueAsString() if link else "", elements)

    def follow(*event: str) -> None:
        lines = re.findall(r"\d+: +(==>)?[SO]: \w+ \((.*)\)", event[3])
        world.log.extend(arrow + name for arrow, name in lines)

    agent.RegisterForRunEvent(sml.smlEVENT_BEFORE_INPUT_PHASE, give_input, None)
    agent.RegisterForRunEvent(sml.smlEVENT_AFTER_OUTPUT_PHASE, take_output, None)
    agent.RegisterForPrintEvent(sml.smlEVENT_PRINT, follow, None)
    kernel.AddRhsFunction("echo", lambda *event: world.call(event[4]), None)
    reply = ""
    for command in commands(seed):
        reply = agent.ExecuteCommandLine(command)
        if not agent.GetLastCommandLineResult():
            sys.exit(reply)
        world.log.append("end of command")
    print(json.dumps([world.log, reply]), flush=True)
    kernel.Shutdown()


def compare(host: str, seed: int, seen: Counter[str]) -> str:
    """How polya differs from Soar, if it does."""
    command = [sys.executable, __file__, "--in-soar", str(seed)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=30, check=False)
    if not done.stdout.startswith("["):
        return f"Soar failed: {done.stdout}{done.stderr}"
    (theirs, their_memory), (ours, our_memory) = json.loads(done.stdout), in_polya(host, seed)
    for cycle in (event for event in theirs if isinstance(event, dict)):
        new = [part for part in cycle["output"] if part[1] == "id" and "status" not in str(part)]
        seen.update(cycles=1, commands=len(new), calls=len(cycle["calls"]))
    seen.update(impasses=sum(str(event).startswith("==>") for event in theirs))
    for at, (a, b) in enumerate(zip([*theirs, None], [*ours, None], strict=False)):
        if a != b:
            return f"event {at} differs, after {theirs[max(at - 4, 0) : at]}\n  Soar:  {a}\n  polya: {b}"
    same = shape(their_memory) and shape(their_memory) == shape(our_memory)
    return "" if same else "the final memory differs"


def main() -> int:
    if sys.argv[1:2] == ["--in-soar"]:
        in_soar(int(sys.argv[2]))
        return 0
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("host", help="the example `piped_host` of crates/soar")
    parser.add_argument("--agents", type=int, default=60, help="how many to generate")
    args = parser.parse_args()
    seen: Counter[str] = Counter()
    failures = 0
    for seed in range(args.agents):
        if difference := compare(args.host, seed, seen):
            failures += 1
            print(f"seed {seed}: {difference}")
    print(f"{args.agents - failures} of {args.agents} runs agree; they had {dict(seen)}")
    return 1 if failures or not (seen["commands"] and seen["calls"]) else 0


if __name__ == "__main__":
    sys.exit(main())
