#!/usr/bin/env python3
"""Seeds each fuzz target from the project's own files, runs it, and prints what it tried.

    cargo install cargo-fuzz
    python3 fuzz/run.py SECONDS [TARGET...]

libFuzzer's inputs are short, so each target is also given long ones: seeds with a part, or two
parts that may nest, repeated many thousands of times. A run goes on after a fault, whose input is
left in fuzz/artifacts/TARGET.
"""

import argparse
import hashlib
import json
import random
import re
import subprocess
import sys
from collections.abc import Callable, Iterable
from itertools import pairwise
from pathlib import Path

FUZZ = Path(__file__).resolve().parent
ROOT = FUZZ.parent
LIMITS = ["-timeout=5", "-rss_limit_mb=1024"]
LONG = 200_000
TESTS = "*/tests/**/*.rs"
PLANS = [
    "(transfer 1 2)\n(clean 1)\n; cost = 65 (general cost)",
    "1. patch({ash, elm})\n2. hand_over(birch)  # then\n(patch {ash,dune})",
    'compress("app.log")\n- (archive trace.log)\n| 3 | archive(f="audit.log") |',
    "My plan:\n```\n| # | Step |\n|---|---|\n| Step 1: | **`clean(1½)`** |\n* compress(“app.log”)",
    "step 0: POST NOTE\n0.001: (unlock bike) [1.0]\nwheel(bike), post(box)",
]
STRING = re.compile(r'r#"(.*?)"#|"((?:[^"\\]|\\.)*)"', re.DOTALL)


def texts(*patterns: str) -> list[str]:
    folders = [ROOT / name for name in ["crates", "examples", "benches", "docs"]]
    paths = [path for folder in folders for one in patterns for path in folder.glob(one)]
    return [path.read_text(errors="replace") for path in sorted(paths)]


def strings(*patterns: str) -> list[str]:
    """The string literals of some Rust files."""
    found = [match for text in texts(*patterns) for match in STRING.finditer(text)]
    return [m[1] or (m[2] or "").replace('\\"', '"').replace("\\n", "\n") for m in found]


def lines(found: Iterable[str]) -> list[str]:
    return [line.strip() for text in found for line in text.splitlines()]


def blocks(pattern: str) -> list[str]:
    return [b for text in texts(pattern) for b in re.findall(r"```\w*\n(.*?)```", text, re.DOTALL)]


def tasks() -> list[str]:
    files = texts("**/*.pddl")
    written = strings("pddl/tests/**/*.rs", "polya/tests/cli/pddl.rs")
    return [a + b for a, b in zip(files[::2], files[1::2], strict=True)] + written


def puzzles() -> list[str]:
    rows = map(json.loads, lines(texts("reader/tests/data/known.jsonl")))
    return [f"{row['family']}:{row['text']}" for row in rows]


def exchanges() -> list[str]:
    """Each transcript without its prompts, which are long and never read."""
    found = []
    for text in texts("**/transcripts/**/*.jsonl", "analyst/replies/*.jsonl"):
        rows = [json.loads(line) for line in text.splitlines()]
        kept = [{k: v for k, v in row.items() if k not in ("system", "prompt")} for row in rows]
        found.append("\n".join(map(json.dumps, kept)))
    return found


# For each target: the longest input, and its seeds.
TARGETS: dict[str, tuple[int, Callable[[], list[str]]]] = {
    "notation": (
        3000,
        lambda: texts("**/*.space") + [s for s in strings(TESTS) + blocks("*.md") if "{" in s],
    ),
    "pddl": (4000, tasks),
    "plan": (300, lambda: PLANS),
    "soar": (2500, lambda: texts("**/*.soar") + strings("soar/tests/**/*.rs") + blocks("soar*.md")),
    "agentspeak": (2000, lambda: texts("**/*.asl", "**/*.mas2j") + strings("agentspeak/tests/**/*.rs")),
    "formula": (200, lambda: strings("logic/tests/**/*.rs", "polya/tests/cli/assess.rs")),
    "tables": (2500, lambda: lines(texts("assess/tests/*.jsonl")) + texts("worlds/*.json")),
    "dialogue": (
        200,
        lambda: [s.split(" => ")[0] for s in lines(strings("dialogue/tests/**/*.rs"))],
    ),
    "reader": (900, puzzles),
    "transcript": (16000, exchanges),
}


def seed(target: str) -> Path:
    longest, seeds = TARGETS[target]
    corpus = FUZZ / "corpus" / target
    if not corpus.exists():
        corpus.mkdir(parents=True)
        for data in {text.encode() for text in seeds()}:
            if 8 < len(data) <= longest:
                (corpus / hashlib.sha1(data).hexdigest()).write_bytes(data)
    return corpus


def stretched(text: bytes, chance: random.Random) -> bytes:
    """`text` with a run of its tokens repeated, and perhaps a later run as often."""
    tokens = re.findall(rb"\s*(?:\w+|\S)", text)
    a = chance.randrange(len(tokens) + 1)
    b = a + chance.choice([1, 1, 2, 2, 3, 4, 6, 9, 14])
    c = b + chance.choice([0, 1, 1, 2, 3, 5, 8])
    d = c + chance.choice([0, 0, 0, 1, 1, 2])
    head, opening, middle, closing, tail = (
        b"".join(tokens[start:end]) for start, end in pairwise([0, a, b, c, d, len(tokens)])
    )
    times = LONG // max(4, len(opening + closing))
    return head + opening * times + middle + closing * times + tail


def stretch(program: Path, corpus: Path, artifacts: Path, count: int) -> int:
    """How many of `count` long inputs found a fault."""
    chance, seeds, faults = random.Random(1), sorted(corpus.iterdir()), 0
    for number in range(count):
        path = artifacts / f"long-{number}"
        path.write_bytes(stretched(chance.choice(seeds).read_bytes(), chance))
        command = [str(program), str(path), *LIMITS, f"-exact_artifact_path={path}"]
        if subprocess.run(command, capture_output=True, check=False).returncode:
            faults += 1
        else:
            path.unlink()
    return faults


def mutate(program: Path, corpus: Path, artifacts: Path, seconds: int) -> tuple[int, int]:
    """How many inputs libFuzzer tried, and how many found a fault."""
    command = [
        *[str(program), str(corpus), f"-artifact_prefix={artifacts}/", *LIMITS],
        *[f"-max_total_time={seconds}", f"-max_len={TARGETS[program.name][0]}", "-len_control=0"],
        *["-fork=1", "-ignore_crashes=1", "-ignore_timeouts=1", "-ignore_ooms=1"],
    ]
    log = subprocess.run(command, capture_output=True, check=False).stderr.decode(errors="replace")
    rows = re.findall(r"^#(\d+): .* oom/timeout/crash: (\d+)/(\d+)/(\d+)", log, re.MULTILINE)
    if not rows:
        sys.exit(log)
    tried, *faults = map(int, rows[-1])
    return tried, sum(faults)


def build() -> Path:
    command = ["cargo", "fuzz", "build", "--sanitizer", "none", "--codegen-units", "16"]
    subprocess.run([*command, "--target-dir", str(FUZZ / "target")], cwd=ROOT, check=True)
    return next(FUZZ.glob("target/*/release/notation")).parent


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seconds", type=int)
    parser.add_argument("targets", nargs="*", default=list(TARGETS))
    parser.add_argument("--long", type=int, default=500, help="long inputs for each target")
    parser.add_argument("--built", type=Path, help="a folder of targets that are built already")
    arguments = parser.parse_args()
    built, all_faults = arguments.built or build(), 0
    print("| Parser | Mutated inputs | Long inputs | Faults |\n|---|--:|--:|--:|")
    for target in arguments.targets:
        artifacts = FUZZ / "artifacts" / target
        artifacts.mkdir(parents=True, exist_ok=True)
        job = (built / target, seed(target), artifacts)
        tried, faults = mutate(*job, arguments.seconds) if arguments.seconds else (0, 0)
        faults += stretch(*job, arguments.long)
        all_faults += faults
        print(f"| {target} | {tried:,} | {arguments.long:,} | {faults} |", flush=True)
    return int(all_faults > 0)


if __name__ == "__main__":
    sys.exit(main())
