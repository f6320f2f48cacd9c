#!/usr/bin/env python3
"""Hold polya's Soar kernel to what real Soar 9.6.5 did on other people's agents.

    benches/soar_conformance.py "target/release/polya soar --json" CASES.jsonl REPOSITORIES

REPOSITORIES holds a checkout of each repository that the cases name, as NAME or OWNER/NAME.
"""

from __future__ import annotations

import argparse
import hashlib
import json
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

Json = dict[str, Any]

MODULES = {"rl", "smem", "epmem", "wma"}
COUNTERS = ["firings", "elaboration_cycles", "wme_additions", "wme_removals", "wm_size"]
TARGET = 0.97


def checkout(folder: Path, repository: str) -> Path:
    for place in (folder / repository, folder / repository.split("/")[1]):
        if place.is_dir():
            return place.absolute()
    sys.exit(f"{folder} has no checkout of {repository}")


def run(command: list[str], arguments: list[str], seconds: float = 120) -> Json:
    """The JSON object that a kernel prints; a crash or a hang becomes an error."""
    try:
        # Some agents write files where they run.
        with tempfile.TemporaryDirectory() as cwd:
            words = [str(Path(w).absolute()) if Path(w).is_file() else w for w in command]
            done = subprocess.run(
                words + arguments, cwd=cwd, capture_output=True, text=True, timeout=seconds, check=False
            )
        result: Json = json.loads(done.stdout)
    except subprocess.TimeoutExpired:
        return {"error": f"no answer in {seconds} seconds"}
    except json.JSONDecodeError:
        return {"error": done.stderr.strip()[-300:] or f"exit code {done.returncode}"}
    return result


def case_arguments(case: Json, folder: Path, seed: int) -> list[str]:
    root = checkout(folder, case["repo"])
    arguments = [str(root / case["path"]), "--seed", str(seed)]
    arguments += ["--decisions", str(case["decisions"])]
    for flag in ("before", "after"):
        for command in case.get(flag, []):
            arguments += [f"--{flag}", command]
    if "expected_rules" in case:
        arguments += ["--expected-rules", str(root / case["expected_rules"])]
    return arguments


def observe(command: list[str], arguments: list[str]) -> Json:
    """A run's facts, under the names that the cases use."""
    result = run(command, [*arguments, "--trace", "--firing-counts"])
    if "error" in result:
        return result
    result["replies"] = result.get("after", [])
    digest = hashlib.sha256("\n".join(result["selections"]).encode())
    result["selections_sha256"] = digest.hexdigest()[:16]
    # Which rules halt is read from their text, so that the kernel is not asked for a verdict.
    listing = run(command, [arguments[0], "--decisions", "0", "--after", "print --full --all"])
    texts = {text.split()[0]: text for text in listing["after"][0].split("sp {")[1:]}
    fired = {name: texts.get(name, "") for name in result["firing_counts"]}
    calls = ("(halt)", "(succeeded)", "(failed)")
    result["halted_by"] = sorted(n for n, text in fired.items() if any(c in text for c in calls))
    for verdict in ("succeeded", "failed"):
        if any(f"({verdict})" in text for text in fired.values()):
            result["verdict"] = verdict
    return result


def differences(expect: Json, seen: Json) -> dict[str, str]:
    if "error" in seen:
        return {"error": seen["error"].splitlines()[0]}
    found = {}
    for key, wanted in expect.items():
        got = seen.get(key)
        if key == "text_contains":
            if missing := [line for line in wanted if line not in seen["text"]]:
                found[key] = f"lacks {missing[0]!r}"
        elif key == "selections" and got != wanted:
            pairs = enumerate(zip([*wanted, None], [*seen[key], None], strict=False))
            at, (ours, theirs) = next((i, (b, a)) for i, (a, b) in pairs if a != b)
            found[key] = f"decision {at + 1} is {ours}, not {theirs}"
        elif got != (sorted(wanted) if key == "halted_by" else wanted):
            found[key] = f"{got}, not {wanted}"
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", type=shlex.split, help="runs an agent and prints JSON")
    parser.add_argument("cases", type=Path)
    parser.add_argument("repositories", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", default="", help="only cases whose name contains this")
    parser.add_argument("--counters", action="store_true", help="list each counter that differs")
    args = parser.parse_args()

    cases = [json.loads(line) for line in args.cases.read_text().splitlines()]
    cases = [case for case in cases if args.only in case["name"]]
    agreed = []
    counted = {counter: [0, 0] for counter in COUNTERS}
    for case in cases:
        seen = observe(args.command, case_arguments(case, args.repositories, args.seed))
        found = differences(case["expect"], seen)
        for counter in counted.keys() & case["expect"].keys():
            counted[counter][0] += counter not in found and "error" not in found
            counted[counter][1] += 1
        agrees = found.keys() <= set(COUNTERS)
        agreed.append(agrees)
        shown = [f"{k}: {v}" for k, v in found.items() if args.counters or k not in COUNTERS]
        if shown:
            print(f"{'counter' if agrees else 'DIFFERS'} {case['name']}: {'; '.join(shown)}")
    core = [ok for case, ok in zip(cases, agreed, strict=True) if not MODULES & set(case["uses"])]
    groups = {"cases": agreed, "cases with no RL, long-term memory or activation": core}
    for name, group in groups.items():
        print(f"{sum(group)} of {len(group)} {name} agree ({sum(group) / max(len(group), 1):.1%})")
    for counter, (same, recorded) in counted.items():
        print(f"{counter}: {same} of {recorded} agree")
    return 0 if cases and all(sum(g) >= TARGET * len(g) for g in groups.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
