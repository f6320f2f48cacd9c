#!/usr/bin/env python3
"""Tables 7 and 8 of Wray, Kirk and Laird (2024), from the library's spaces as Soar agents.

Each problem is solved with no learning, during learning and after it. The agents leave nothing to
chance, so one run gives each cell. The exit code is 1 if a cell is above the paper's, a plan is
not of the least length, or the run after learning searches.
"""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / ".ci"))

# The paper's failure states: every jug is empty, or every jug is full.
FAILURES = """
  avoid all(amount[j] == 0 for j in Jug)
  avoid all(amount[j] == capacity[j] for j in Jug)"""
CONDITIONS = ["no learning", "during", "after"]
Row = tuple[int | None, ...]


@dataclass(frozen=True)
class Case:
    title: str
    space: str
    settings: str
    steps: int
    # The paper's cells: the three conditions with failure detection, then without.
    decisions: Row = ()
    states: Row = ()
    is_long: bool = False


def jugs(sizes: list[str], target: str) -> str:
    names = "abc"[: len(sizes)]
    return f"Jug = [{', '.join(names)}]; capacity = [{', '.join(sizes)}]; target = {target}"


JUGS = [
    Case(
        "4, 9 → 6",
        "jugs",
        jugs(["4 quart", "9 quart"], "6 quart"),
        8,
        (20657, 1357, 9, 80434, 2126, 9),
        (5104, 332, 0, 19055, 556, 0),
    ),
    Case(
        "3, 5 → 4",
        "jugs",
        jugs(["3 gallon", "5 gallon"], "4 gallon"),
        6,
        (3355, 548, 7, 8072, 1087, 7),
        (841, 89, 0, 1916, 193, 0),
    ),
    Case(
        "9, 17 → 5",
        "jugs",
        jugs(["9 gallon", "17 gallon"], "5 gallon"),
        20,
        (86_900_000, 8201, 21, 600_000_000, 7147, 21),
        (21_400_000, 1254, 0, None, 1114, 0),
        is_long=True,
    ),
    Case(
        "4 qt, 9 gal → 6 gal",
        "jugs",
        jugs(["4 quart", "9 gallon"], "6 gallon"),
        6,
        (3422, 526, 7, 8071, 801, 7),
        (862, 97, 0, 1929, 136, 0),
    ),
    Case(
        "2, 3, 5 → 4",
        "jugs",
        jugs(["2 gallon", "3 gallon", "5 gallon"], "4 gallon"),
        4,
        (1599, 908, 5, 1890, 860, 5),
        (363, 212, 0, 421, 199, 0),
    ),
]
OTHERS = [
    Case("Hanoi, 3 discs", "hanoi", "Peg = [a, b, c]; discs = 3; peg = a; target = c", 7),
    Case("3 missionaries", "missionaries", "", 11),
]


@dataclass(frozen=True)
class Cell:
    decisions: int
    states: int
    steps: int


def polya(program: str, *arguments: str | Path) -> dict[str, Any]:
    command = [program, *map(str, arguments), "--json"]
    report = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
    if report["status"] not in ("solved", "ok"):
        sys.exit(f"{' '.join(command)}: {report['message']}")
    return dict(report)


def on_polya(program: str, space: Path, plain: bool) -> list[Cell | None]:
    def solve(*flags: str | Path) -> Cell:
        # --any leaves out the second agent, which would prove the plan cheapest without advice.
        flags += ("--method", "soar", "--any", "--time-limit", "3600")
        report = polya(program, "solve", space, *flags)
        return Cell(report["decisions"], report["expanded"], len(report["plan"]))

    learning = ("--knowledge", space.with_suffix(".knowledge"))
    return [solve() if plain else None, solve(*learning), solve(*learning)]


def on_real_soar(program: str, space: Path, plain: bool) -> list[Cell | None]:
    from soar_export import run  # Only this needs soar-sml.

    def solve(runs: int, *flags: str) -> list[Cell | None]:
        written = polya(program, "export", space, "--to", "soar", "-o", space.parent, *flags)
        cells: list[Cell | None] = []
        for each in run(Path(written["files"][0]), runs):
            space.with_suffix(".plan").write_text(each.text)
            report = polya(program, "validate", space, "--plan", space.with_suffix(".plan"))
            cells.append(Cell(each.decisions, each.states, len(report["steps"])))
        return cells

    return (solve(1) if plain else [None]) + solve(2, "--learn")


def measure(case: Case, advice: str, options: argparse.Namespace) -> list[Cell | None]:
    with tempfile.TemporaryDirectory() as folder:
        space = Path(folder, "case.space")
        space.write_text(f'use "{case.space}"\nproblem case: {case.space} {{\n  {case.settings}{advice}\n}}\n')
        kernel = on_real_soar if options.real_soar else on_polya
        return kernel(options.polya, space, options.all or not case.is_long)


def table(title: str, field: str, heads: list[str], rows: dict[Case, list[Cell | None]]) -> bool:
    """Prints one table, and says whether all its cells are as they should be."""
    print(f"\n{title}\n\n| Case | Steps | {' | '.join(heads)} |\n|---|{'--:|' * (len(heads) + 1)}")
    sound = True
    for case, cells in rows.items():
        texts = []
        for at, cell in enumerate(cells):
            paper = (getattr(case, field) or [None] * len(cells))[at]
            text = "–" if cell is None else f"{getattr(cell, field):,}"
            if cell is not None:
                is_above = paper is not None and getattr(cell, field) > paper
                searches = at % 3 == 2 and (cell.states, cell.decisions) != (0, case.steps + 1)
                if is_above or searches or cell.steps != case.steps:
                    sound, text = False, text + " FAILED"
            texts.append(text if paper is None else f"{text} ({paper:,})")
        print(f"| {case.title} | {case.steps} | {' | '.join(texts)} |")
    return sound


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("polya", help="the program")
    parser.add_argument("--real-soar", action="store_true", help="needs soar-sml")
    parser.add_argument("--all", action="store_true", help="also 9, 17 → 5 with no learning")
    options = parser.parse_args()
    paper = {case: measure(case, FAILURES, options) + measure(case, "", options) for case in JUGS}
    others = {case: measure(case, "", options) for case in OTHERS}
    heads = [f"{kind}, {each}" for kind in ("With", "Without") for each in CONDITIONS]
    note = "with and without failure detection (the paper's in brackets)"
    sound = [
        table(f"Table 7. Decisions, {note}", "decisions", heads, paper),
        table(f"Table 8. States explored, {note}", "states", heads, paper),
        table("Decisions in other spaces", "decisions", CONDITIONS, others),
        table("States explored in other spaces", "states", CONDITIONS, others),
    ]
    return 0 if all(sound) else 1


if __name__ == "__main__":
    sys.exit(main())
