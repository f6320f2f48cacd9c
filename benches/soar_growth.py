#!/usr/bin/env python3
"""Check that long runs without learning leave the Soar kernel's memory flat.

    benches/soar_growth.py "target/release/polya soar --json"

Each agent runs twice, for a tenth of the decisions and for all of them. The peak memory of the long
run may be at most a fifth above that of the short one.
"""

from __future__ import annotations

import argparse
import shlex
import sys
import tempfile
from pathlib import Path

from soar_conformance import run

ALLOWED = 1.2

COUNT = """
sp {start (state <s> ^%s nil -^count) --> (<s> ^operator.name start)}
sp {apply*start (state <s> ^operator.name start) --> (<s> ^count 0 ^label none)}
sp {step (state <s> ^count <n>) --> (<s> ^operator.name step)}
"""
IN_PLACE = """
sp {apply*step (state <s> ^operator.name step ^count <n> ^label <l>)
    --> (<s> ^count <n> - (+ <n> 1.5) ^label <l> - (concat label- <n>))}
"""
IN_A_SUBSTATE = """
sp {note (state <s> ^superstate <ss>) (<ss> ^count) --> (<s> ^busy yes)}
sp {seen (state <s> ^superstate <ss>) (<ss> ^superstate nil) --> (<ss> ^seen yes)}
sp {return (state <s> ^busy yes ^superstate <ss>)
    (<ss> ^operator.name step ^count <n> ^label <l> -^stop <n>)
    --> (<ss> ^count <n> - (+ <n> 1) ^label <l> - <new>) (<new> ^text (concat label- <n>) ^self <new>)}
"""
AGENTS = {
    "new operators, numbers and texts": COUNT % "superstate" + IN_PLACE,
    "a substate for each step": COUNT % "superstate" + IN_A_SUBSTATE,
    "one substate for the whole run": COUNT % "superstate.superstate" + IN_PLACE,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("polya", type=shlex.split, help="runs an agent and prints JSON")
    parser.add_argument("--decisions", type=int, default=10_000_000)
    args = parser.parse_args()

    counts = [args.decisions // 10, args.decisions]
    print(f"| Agent | MB after {counts[0]:,} | MB after {counts[1]:,} |\n|---|---|---|")
    flat = True
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "agent.soar"
        for name, rules in AGENTS.items():
            path.write_text(rules)
            peaks = []
            for count in counts:
                result = run(args.polya, [str(path), "--quiet", "--decisions", str(count)], 600)
                if result.get("decisions") != count:
                    sys.exit(f"{name}: {result.get('error') or result.get('message')}")
                peaks.append(result["peak_rss_kb"] / 1024)
            print(f"| {name} | {peaks[0]:.1f} | {peaks[1]:.1f} |", flush=True)
            flat &= peaks[1] <= ALLOWED * peaks[0]
    return 0 if flat else 1


if __name__ == "__main__":
    sys.exit(main())
