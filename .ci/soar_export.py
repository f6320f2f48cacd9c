#!/usr/bin/env python3
"""Run exported agents in real Soar, and hold them to polya's own answers.

    .ci/soar_export.py POLYA

It needs soar-sml 9.6.5. No port is opened.
"""

from __future__ import annotations

import importlib
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
LIBRARY = ROOT / "crates/library/spaces"
ENGLISH = ROOT / "crates/polya/tests/transcripts/soar"
NO_LISTENER = 0
MOST_DECISIONS = 50_000
# Each space of the library, two problems with no plan, a hierarchy, and the other methods.
CASES = [
    (LIBRARY / "blocks.space", "sussman", "soar"),
    (LIBRARY / "bridge.space", "three_abreast", "soar"),
    (LIBRARY / "delivery.space", "round_trip", "soar"),
    (LIBRARY / "hanoi.space", "three_discs", "soar"),
    (LIBRARY / "jugs.space", "one_litre", "soar"),
    (LIBRARY / "lights.space", "ring", "soar"),
    (LIBRARY / "missionaries.space", "three_each", "soar"),
    (LIBRARY / "number.space", "double_or_add", "soar"),
    (LIBRARY / "pancakes.space", "three", "soar"),
    (LIBRARY / "river.space", "wolf_goat_cabbage", "soar"),
    (LIBRARY / "routes.space", "detour", "soar"),
    (LIBRARY / "tiles.space", "three_slides", "soar"),
    (LIBRARY / "jugs.space", "odd_from_even", "soar"),
    (LIBRARY / "river.space", "all_quarrel", "soar"),
    (ROOT / "examples/bakery.space", "morning", "soar"),
    (LIBRARY / "river.space", "wolf_goat_cabbage", "soar-depth-first"),
    (LIBRARY / "blocks.space", "sussman", "soar-means-ends"),
    (LIBRARY / "tiles.space", "three_slides", "soar-hill-climbing"),
]
Check = tuple[str, bool]


@dataclass(frozen=True)
class Run:
    text: str
    decisions: int
    states: int


def run(source: Path, times: int) -> list[Run]:
    """Runs an agent in real Soar, each time from the start but with all that it has learned."""
    sml = importlib.import_module("soar_sml")
    kernel = sml.Kernel.CreateKernelInCurrentThread(True, NO_LISTENER)
    agent = kernel.CreateAgent("agent")

    def execute(command: str) -> str:
        reply = str(agent.ExecuteCommandLine(command))
        if not agent.GetLastCommandLineResult():
            sys.exit(f"{source}: {command}: {reply}")
        return reply

    runs = []
    printed: list[str] = []
    agent.RegisterForPrintEvent(sml.smlEVENT_PRINT, lambda *event: printed.append(event[-1]), None)
    execute(f'source "{source.resolve().as_posix()}"')
    execute("trace 0")
    for _ in range(times):
        printed.clear()
        execute(f"run {MOST_DECISIONS}")
        lines = "".join(printed).splitlines()
        text = "".join(line + "\n" for line in lines if line.startswith(("(", ";")))
        decisions = int(re.findall(r"(\d+) decisions", execute("stats"))[0])
        imagined = execute("production firing-counts look-ahead*imagine")
        runs.append(Run(text, decisions, int(re.findall(r"\d+", imagined)[0])))
        execute("soar init")
    kernel.Shutdown()
    return runs


def polya(*arguments: str | Path) -> dict[str, Any]:
    command = [sys.argv[1], *map(str, arguments), "--json"]
    return dict(json.loads(subprocess.run(command, capture_output=True, check=False).stdout))


def export(folder: Path, *arguments: str | Path) -> Path:
    return Path(polya("export", *arguments, "--to", "soar", "-o", folder)["files"][0])


def holds(folder: Path, problem: list[str | Path], text: str, cheapest: bool) -> bool:
    """Whether what an agent wrote is right, by the ordinary search and the interpreter."""
    answer = polya("solve", *problem)
    if answer["status"] == "unsolvable":
        return text == "; no plan\n"
    (folder / "plan").write_text(text)
    report = polya("validate", *problem, "--plan", folder / "plan")
    is_plan = report["status"] == "ok" and text.endswith("; solved\n")
    return is_plan and (not cheapest or report["cost"] == answer["cost"])


def spaces(folder: Path) -> Iterator[Check]:
    for path, name, method in CASES:
        problem: list[str | Path] = [path, "--problem", name]
        title = f"{path.stem} {name} by {method}"
        # Without learning, look-ahead solves the same lower problems thousands of times.
        for flags in [["--learn"]] if path.stem == "bakery" else [[], ["--learn"]]:
            agent = [*problem, "--method", method, *flags]
            first, *again = run(export(folder, *agent), 1 + len(flags))
            right = holds(folder, problem, first.text, method == "soar")
            yield f"{title} {flags}: {first.decisions} decisions", right
            own = polya("solve", *agent)
            yield f"{title} {flags}: as on polya's kernel", own["decisions"] == first.decisions
            for second in again:
                right = holds(folder, problem, second.text, method == "soar")
                yield f"{title}: no search after learning", right and second.states == 0


def english(folder: Path) -> Iterator[Check]:
    """From English to real Soar, with the analyst's search control and then without it."""
    advised, bare = folder / "advised.space", folder / "bare.space"
    model = f"replay:{ENGLISH / 'four.jsonl'}"
    polya("formulate", ENGLISH / "four.txt", "--readings", "2", "--model", model, "-o", advised)
    bare.write_text(re.sub(r"(?m)^\s*(avoid|prefer|estimate) .*\n", "", advised.read_text()))
    counts = []
    for space in advised, bare:
        [only] = run(export(folder, space), 1)
        counts.append(only.decisions)
        right = holds(folder, [space], only.text, cheapest=True)
        yield f"English, {space.stem}: {only.decisions} decisions, {only.states} states", right
    yield "the analyst's search control saves decisions", counts[0] < counts[1]


def main() -> int:
    failures = 0
    with tempfile.TemporaryDirectory() as folder:
        for checks in spaces, english:
            for title, passed in checks(Path(folder)):
                print("ok    " if passed else "FAILED", title, flush=True)
                failures += not passed
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
