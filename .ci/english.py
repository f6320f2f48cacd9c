"""Scores polya, with no model, on files of English problems with known answers.

Usage: python3 .ci/english.py POLYA PROBLEMS.jsonl...

A wrong answer fails, and so does a `paper-*` problem that is not solved. Declining does not.
"""

import json
import os
import subprocess
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

VERDICTS = ["right", "declined", "wrong"]


def judge(polya: str, problem: dict[str, Any]) -> tuple[str, float]:
    environment = {name: value for name, value in os.environ.items() if not name.startswith("POLYA_")}
    started = time.monotonic()
    done = subprocess.run(
        [polya, "solve", "-", "--json"], input=problem["text"].encode(), capture_output=True, env=environment, check=False
    )
    seconds = time.monotonic() - started
    report, expected = json.loads(done.stdout), problem["expect"]
    if report["status"] == "declined":
        return "declined", seconds
    right = report["status"] == expected["status"] and report["cost"] == expected.get("cost")
    if not right:
        print(f"WRONG {problem['id']}: expected {expected}, got {report['status']} {report['cost']}")
    return "right" if right else "wrong", seconds


def main(polya: str, paths: list[str]) -> int:
    passed = failed = 0
    for path in paths:
        tally: dict[str, Counter[str]] = defaultdict(Counter)
        slowest = 0.0
        for line in Path(path).read_text(encoding="utf-8").splitlines():
            problem = json.loads(line)
            verdict, seconds = judge(polya, problem)
            tally[problem["kind"]][verdict] += 1
            slowest = max(slowest, seconds)
            missed = verdict == "declined" and problem["id"].startswith("paper-")
            if missed:
                print(f"DECLINED {problem['id']}")
            failed += verdict == "wrong" or missed
            passed += verdict != "wrong" and not missed
        print(f"\n{Path(path).name}; slowest {slowest:.2f} s\n\n| Kind | {' | '.join(VERDICTS)} |\n|---|---|---|---|")
        for kind, counts in tally.items():
            print(f"| {kind} | {' | '.join(str(counts[verdict]) for verdict in VERDICTS)} |")
    print(f"\n{passed} passed, {failed} failed")
    return 1 if failed or not passed else 0


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    sys.exit(main(sys.argv[1], sys.argv[2:]))
