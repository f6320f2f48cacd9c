#!/usr/bin/env python3
"""Run generated agents that use the long-term memories and activation in polya and in real Soar.

    .ci/soar_memory.py "target/debug/polya soar --json"

Each agent follows a script of random changes and commands, and keeps every answer. The final working
memory must be the same up to the names of identifiers, and so must every activation. Exported
knowledge must survive a trip through real Soar. Needs soar-sml 9.6.5; it opens no port.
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
from collections.abc import Callable
from pathlib import Path

from soar_differential import NO_LISTENER, shape

DUMP = "print --depth 1000 --internal s1"
ATTRIBUTES = ["a", "b", "c"]


class Script:
    """An agent whose operators are numbered steps."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.lines = [
            "sp {start (state <s> ^superstate nil -^step) --> (<s> ^operator.name start)}",
            "sp {begin (state <s> ^operator.name start) --> (<s> ^step 0 ^log <l> ^kept <k>)}",
            "sp {step (state <s> ^step <n>) --> (<s> ^operator <o> +) (<o> ^name step ^step <n>)}",
            "sp {count (state <s> ^operator.step <n>) --> (<s> ^step <n> - (+ <n> 1))}",
        ]
        self.steps = self.names = 0

    def set(self, module: str, name: str, *values: str) -> None:
        self.lines.append(f"{module} --set {name} {self.random.choice(values)}")

    def name(self) -> str:
        self.names += 1
        return f"x{self.names}x"

    def rule(self, conditions: str, actions: str) -> None:
        test = f"(state <s> ^operator.step {self.steps} ^kept <k> ^log <l>)"
        self.lines.append(f"sp {{{self.name()} {test} {conditions} --> {actions}}}")

    def step(self, conditions: str, actions: str) -> None:
        self.rule(conditions, actions)
        self.steps += 1

    def ask(self, memory: str, conditions: str, command: str) -> None:
        """Two steps: gives a command, then logs the answer and takes the command back."""
        link = f"(<s> ^{memory}.command <c>)"
        self.step(f"{link} {conditions}", command)
        # Which of several graph matches is reported is left open.
        result = f"(<s> ^{memory}.result <r>) (<r> ^{{<a> <> mapping <> bad-cmd}} <v>)"
        entry = f"(<l> ^answer <e>) (<e> ^to {self.steps} ^<a> <v>)"
        self.rule(result, entry)
        self.rule(f"(<s> ^{memory}.result.mapping.node.cue <v>)", "(<l> ^mapped <v>)")
        self.rule(f"(<s> ^{memory}.result.retrieved <v>)", f"(<k> ^got-{self.steps} <v>)")
        self.step(f"{link} (<c> ^<a> <v>)", "(<c> ^<a> <v> -)")

    def feature(self) -> str:
        return f"^{self.random.choice(ATTRIBUTES)} {self.random.choice(['0', '1', '2', '1.5', 'x'])}"

    def tree(self, root: str, depth: int, shared: list[str]) -> str:
        parts = []
        for _ in range(self.random.randint(1, 2)):
            attr, child, chance = self.random.choice("ab"), f"<{self.name()}>", self.random.random()
            if depth == 0 or chance < 0.4:
                parts.append(f"({root} {self.feature()})")
            elif chance < 0.55 and shared:
                parts.append(f"({root} ^{attr} {self.random.choice(shared)})")
            else:
                below = self.tree(child, depth - 1, shared) if chance < 0.9 else ""
                parts.append(f"({root} ^{attr} {child}) {below}")
                shared.append(child)
        return " ".join(parts)

    def change(self) -> None:
        """Adds a structure to the state, or removes one."""
        attr = self.random.choice(ATTRIBUTES)
        if self.random.random() < 0.7:
            self.rule(f"(<s> ^{attr} <old>)", f"(<s> ^{attr} <old> -)")
        self.step("", self.tree("<s>", 2, []))

    def text(self) -> str:
        self.rule("", "(halt)")
        return "\n".join(self.lines) + "\n"


def episodic(script: Script) -> None:
    chance = script.random
    script.lines += ["epmem --enable", "epmem -s exclusions log", "epmem -s exclusions kept"]
    script.set("epmem", "balance", "1", "1", "0")
    script.set("wma", "activation", "on" if script.lines[-1].endswith("0") else "off")
    script.set("epmem", "graph-match", "on", "on", "off")
    script.set("epmem", "phase", "output", "output", "selection")
    for _ in range(70):
        if chance.random() < 0.7:
            script.change()
            continue
        time = chance.randint(1, script.steps + 1)
        command = chance.choice([f"^retrieve {time}", "^next <n>", "^previous <p>", "", "", "", ""])
        if command:
            script.ask("epmem", "", f"(<c> {command})")
            continue
        command = "(<c> ^query <q>) " + script.tree("<q>", 2, [])
        for extra in (f"before {time}", f"after {chance.randint(0, time)}", f"prohibit {time}"):
            command += f" (<c> ^{extra})" if chance.random() < 0.25 else ""
        if chance.random() < 0.3:
            command += " (<c> ^neg-query <n>) " + script.tree("<n>", 1, [])
        script.ask("epmem", "", command)


def semantic(script: Script) -> None:
    chance = script.random
    script.lines.append("smem --enable")
    script.set("smem", "activation-mode", "recency", "frequency", "base-level", "base-level")
    if script.lines[-1].endswith("base-level"):
        script.set("smem", "base-update-policy", "stable", "incremental")
        script.set("smem", "base-inhibition", "off", "on")
    script.set("smem", "activate-on-add", "off", "on")
    count = chance.choice([8, 80])
    for number in chance.sample(range(1, count + 1), count):
        features = " ".join(script.feature() for _ in range(chance.randint(1, 4)))
        link = f"^link @{chance.randint(1, count)}" if chance.random() < 0.5 else ""
        script.lines.append(f"smem --add {{(@{number} ^number {number} {features} {link})}}")
    asked: list[int] = []
    for _ in range(30):
        old = f"(<k> ^got-{chance.choice(asked or [0])} <old>)"
        query = f"(<c> ^query <q> ^depth {chance.randint(1, 3)}) (<q> {script.feature()})"
        bound = f"{chance.choice(['less', 'greater-or-equal'])} {chance.randint(1, count)}"
        conditions, command = chance.choice(
            [
                ("", query),
                ("", f"{query} (<q> {script.feature()})"),
                ("", f"{query} (<q> ^link <any>) (<c> ^neg-query <n>) (<n> {script.feature()})"),
                ("", f"{query} (<c> ^math-query.number.{bound})"),
                ("", f"{query} (<c> ^math-query.a.{chance.choice(['max', 'min'])} <m>)"),
                ("", f"(<c> ^store <new>) (<new> {script.feature()} {script.feature()})"),
                (old, f"{query} (<c> ^prohibit <old>)"),
                (old, "(<c> ^query.link <old>)"),
                (old, "(<c> ^retrieve <old>)"),
                (old, f"(<c> ^store <old>) (<old> {script.feature()})"),
            ]
        )
        script.ask("smem", conditions, command)
        asked.append(script.steps - 1)


def spreading(script: Script) -> None:
    chance = script.random
    script.lines += ["smem --enable", "smem --set activation-mode base-level"]
    script.set("smem", "base-update-policy", "naive")
    script.set("smem", "base-inhibition", "on")
    script.set("smem", "spreading-depth-limit", "1", "2", "3")
    script.set("smem", "spreading", "on")
    for number in range(1, 31):
        links = " ".join(f"@{to} ({chance.random():.4f})" for to in chance.sample(range(1, 31), 3))
        features = f"^number {number} ^kind {number % 3} ^link {links}"
        script.lines.append(f"smem --add {{(@{number} {features})}}")
    for _ in range(12):
        script.ask("smem", "", f"(<c> ^query.number {chance.randint(1, 30)})")
        script.ask("smem", "", f"(<c> ^query.kind {chance.randrange(3)})")


def activation(script: Script) -> None:
    chance = script.random
    script.set("wma", "forgetting", "off", "on", "naive", "bsearch")
    script.set("wma", "petrov-approx", "off", "on")
    script.set("wma", "decay-rate", "0.5", "0.8")
    script.set("wma", "decay-thresh", "0.5", "1")
    script.set("wma", "activation", "on")
    # One firing supports each, since the order of firings would decide which of several counts.
    for index in range(3):
        test = f"(state <s> ^superstate nil {script.feature()} {'^derived 0' * (index == 2)})"
        script.lines.append(f"sp {{derive*{index} {test} --> (<s> ^derived {index})}}")
    for _ in range(80):
        tests = ["", "", f"(<s> {script.feature()})", f"(<s> ^derived {chance.randrange(3)})"]
        made = chance.choice([f"(<s> {script.feature()})", f"(<s> ^made {script.steps})"])
        script.step(chance.choice(tests), made)


def in_soar(path: str, *commands: str) -> None:
    """Prints the replies as JSON. It has a process of its own, since Soar can crash."""
    sml = importlib.import_module("soar_sml")
    kernel = sml.Kernel.CreateKernelInCurrentThread(True, NO_LISTENER)
    agent = kernel.CreateAgent("agent")
    replies = []
    for command in [f'source "{path}"', "trace 0", *commands]:
        replies.append(agent.ExecuteCommandLine(command))
        if not agent.GetLastCommandLineResult():
            sys.exit(replies[-1])
    print(json.dumps({"after": replies[2:]}))
    kernel.Shutdown()


def replies(command: list[str]) -> list[str]:
    done = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
    try:
        return list(json.loads(done.stdout)["after"])
    except (json.JSONDecodeError, KeyError):
        sys.exit(f"{shlex.join(command)} failed:\n{done.stdout}{done.stderr}")


def soar(path: Path, *commands: str) -> list[str]:
    return replies([sys.executable, __file__, "--in-soar", str(path), *commands])


def polya(program: list[str], path: Path, *commands: str) -> list[str]:
    flags = [word for command in commands for word in ("--after", command)]
    return replies([*program, str(path), "--decisions", "0", *flags])


def plain(dump: str) -> str:
    """With each element's activation as part of its attribute, and no mention of objects."""
    return re.sub(r"(\^\S+) (\S+) (\[\S+\])", r"\1\3 \2", re.sub(r" \(@\d+\)", "", dump))


def compare(program: list[str], path: Path, seen: Counter[str]) -> str:
    commands = ["run 300", DUMP] + ["print @"] * path.name.startswith("semantic")
    theirs, ours = soar(path, *commands), polya(program, path, *commands)
    seen.update(re.findall(r"\^(success|failure|graph-match \d|status)", theirs[1]))
    if not shape(plain(theirs[1])) or shape(plain(theirs[1])) != shape(plain(ours[1])):
        a, b = (Counter(re.findall(r"\^\S+ [^A-Z)]*", plain(it[1]))) for it in (theirs, ours))
        return f"memory differs: only Soar has {[*(a - b)][:9]}, only polya {[*(b - a)][:9]}"
    a, b = (Counter(re.findall(r"\((@\d+) .*(\[.*\])", "".join(it[2:]))) for it in (theirs, ours))
    return f"activations differ: Soar has {[*(a - b)]}, polya {[*(b - a)]}" if a != b else ""


def round_trip(program: list[str], folder: Path) -> str:
    first, out, back = (folder / f"{name}.soar" for name in ("first", "out", "back"))
    values = r"|two words| |7| |1.5| |@3| |<v>| |a\|b| |b1| |x.y| || -4 2.5 9223372036854775807"
    first.write_text(f"smem --add {{(@home ^odd {values} ^7 <r>) (<r> ^in @home ^next.size 3)}}\n")
    before = polya(program, first, f'smem --export "{out}"', "print @")[1]
    soar(out, f'smem --export "{back}"')
    after = polya(program, back, "print @")[0]
    return "" if sorted(after.split()) == sorted(before.split()) else f"{before} became {after}"


def main() -> int:
    if sys.argv[1:2] == ["--in-soar"]:
        in_soar(*sys.argv[2:])
        return 0
    kinds: dict[str, Callable[[Script], None]] = {
        kind.__name__: kind for kind in (episodic, semantic, spreading, activation)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", type=shlex.split, help="runs an agent in polya and prints JSON")
    parser.add_argument("--agents", type=int, default=12, help="how many of each kind")
    parser.add_argument("--only", choices=kinds, help="one kind of agent")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="where to leave the agents")
    args = parser.parse_args()

    differences: dict[str, str] = {}
    seen: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as temporary:
        folder = args.keep or Path(temporary)
        for kind in [args.only] if args.only else kinds:
            for seed in range(args.agents):
                script, path = Script(seed), folder / f"{kind}-{seed}.soar"
                kinds[kind](script)
                path.write_text(script.text())
                differences[path.name] = compare(args.command, path, seen)
        differences["export"] = round_trip(args.command, folder)
    failures = [f"{name}: {difference}" for name, difference in differences.items() if difference]
    agreed = f"{len(differences) - len(failures)} of {len(differences)} runs agree"
    print(*failures, f"{agreed}; the answers had {dict(seen)}", sep="\n")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
