#!/usr/bin/env python3
"""Hold PDDL in and out to known answers, and to other planners.

    .ci/pddl.py POLYA [TASKS]

It needs up-fast-downward, up-enhsp (with Java) and unified-planning. TASKS is a folder with a
`tasks.jsonl`, of which the first task of each domain is solved.
"""

from __future__ import annotations

import importlib
import importlib.util
import json
import math
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
# Between them: objects as values, sets, units, illegal states, numbers, and lists.
EXPORTS = [
    ("crates/library/spaces/blocks.space", "sussman_with_arm"),
    ("crates/library/spaces/bridge.space", "four"),
    ("crates/library/spaces/delivery.space", "round_trip"),
    ("crates/library/spaces/river.space", "wolf_goat_cabbage"),
    ("crates/library/spaces/tiles.space", "three_slides"),
    ("crates/library/spaces/jugs.space", "one_litre"),
    ("crates/library/spaces/missionaries.space", "three_each"),
    ("crates/library/spaces/pancakes.space", "three"),
    ("examples/brewery.space", "rotate"),
]
Check = tuple[str, bool]


def polya(*arguments: str | Path) -> dict[str, Any]:
    command = [sys.argv[1], *map(str, arguments), "--json"]
    return dict(json.loads(subprocess.run(command, capture_output=True, check=False).stdout))


def known_answers(folder: Path, listing: str, one_each: bool) -> Iterator[Check]:
    seen = set()
    for line in (folder / listing).read_text().splitlines():
        case = json.loads(line)
        family = case["problem"].split("/")[0]
        if one_each and (family in seen or "optimal_cost" not in case):
            continue
        seen.add(family)
        report = polya("solve", folder / case["domain"], folder / case["problem"], "--time-limit", "1")
        if case.get("status") == "error":
            error = report["diagnostics"][0]
            is_placed = error["file"].endswith(case["file"]) and error["line"] == case["line"]
            yield case["problem"], is_placed and case["mentions"] in error["message"]
        elif report["status"] != "limit" and report["optimal"] is not False or not one_each:
            yield case["problem"], report["cost"] == case["optimal_cost"]


def package(name: str) -> Path:
    spec = importlib.util.find_spec(name)
    if spec is None or spec.origin is None:
        sys.exit(f"{name} is missing: pip install {name.replace('_', '-')}")
    return Path(spec.origin).parent


def peer_cost(domain: Path, problem: Path) -> float | None:
    """The least cost by Fast Downward, or by ENHSP if there are numbers."""
    if ":numeric-fluents" in domain.read_text():
        jar = str(package("up_enhsp") / "ENHSP" / "enhsp.jar")
        command = ["java", "-jar", jar, "-o", str(domain), "-f", str(problem), "-s", "WAStar", "-h", "blind"]
    else:
        driver = str(package("up_fast_downward") / "downward" / "fast-downward.py")
        command = [sys.executable, driver, str(domain), str(problem), "--search", "astar(blind())"]
    run = subprocess.run(command, cwd=domain.parent, capture_output=True, text=True, timeout=60, check=False)
    found = re.search(r"(?:Plan cost: |Metric \(Search\):)([\d.]+)", run.stdout)
    return float(found[1]) if found else None


def is_valid(domain: Path, problem: Path, steps: list[str]) -> bool:
    reader = importlib.import_module("unified_planning.io").PDDLReader()
    validators = importlib.import_module("unified_planning.engines.plan_validator")
    task = reader.parse_problem(str(domain), str(problem))
    validator = validators.SequentialPlanValidator()
    # Its own check of features refuses functions that are defined only in part.
    validator.skip_checks = True
    plan = reader.parse_plan_string(task, "\n".join(steps).lower())
    return bool(validator.validate(task, plan).status.name == "VALID")


def exports() -> Iterator[Check]:
    for space, name in EXPORTS:
        source: list[str | Path] = [ROOT / space, "--problem", name]
        with tempfile.TemporaryDirectory() as folder:
            domain, problem = map(Path, polya("export", *source, "--to", "pddl", "-o", folder)["files"])
            least, again = polya("solve", *source)["cost"], polya("solve", domain, problem)
            yield f"{name}, exported", again["cost"] == least
            if shutil.which("java") or ":numeric-fluents" not in domain.read_text():
                yield f"{name}, by a peer", math.isclose(peer_cost(domain, problem) or math.nan, least)
            else:
                print(f"{name}: not given to ENHSP, as there is no Java")
            if ":derived" not in domain.read_text():
                yield f"{name}, by unified-planning", is_valid(domain, problem, again["plan"])
            (back,) = polya("export", domain, problem, "--to", "space", "-o", folder)["files"]
            yield f"{name}, and back", polya("solve", back)["cost"] == least


def main() -> int:
    checks = [*known_answers(ROOT / "crates/pddl/tests/as-typed", "expected.jsonl", False), *exports()]
    for folder in sys.argv[2:]:
        checks += known_answers(Path(folder), "tasks.jsonl", True)
    failed = [name for name, passed in checks if not passed]
    print(f"PDDL: {len(checks) - len(failed)} of {len(checks)} checks passed", *failed, sep="\nfailed: ")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
