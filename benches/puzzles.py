#!/usr/bin/env python3
"""Times two spaces of the library, which have no `estimate`, on hard problems.

    benches/puzzles.py target/release/polya
"""

import json
import random
import resource
import subprocess
import sys

# The two arrangements that are 31 moves from the goal.
HARDEST = [[[8, 6, 7], [2, 5, 4], [3, 0, 1]], [[6, 4, 7], [8, 5, 0], [3, 2, 1]]]
BLOCKS = [f"b{number}" for number in range(30)]


def seconds(space: str, body: str, cost: int | None, *flags: str) -> float:
    text = f'use "{space}"\nproblem p: {space} {{ {body} }}'
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    printed = subprocess.check_output([sys.argv[1], "solve", "-", "--json", *flags], input=text, text=True)
    after, report = resource.getrusage(resource.RUSAGE_CHILDREN), json.loads(printed)
    assert cost is None or (report["cost"], report["optimal"]) == (cost, True), report["message"]
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def towers(chance: random.Random) -> str:
    """Each block is on the one before it, or one time in five on the table."""
    order = chance.sample(BLOCKS, len(BLOCKS))
    under = ["None"] + [block if chance.random() < 0.8 else "None" for block in order[:-1]]
    return "{" + ", ".join(f"{a}: {b}" for a, b in zip(order, under, strict=True)) + "}"


def main() -> None:
    tiles = "rows = 3; columns = 3; board = {}; target = [[1, 2, 3], [4, 5, 6], [7, 8, 0]]"
    slowest = max(seconds("tiles", tiles.format(board), 31) for board in HARDEST)
    print(f"The hardest 8-puzzles, proved optimal: at most {slowest:.2f} s")
    chance = random.Random(1)
    problems = [f"Block = {BLOCKS}; on = {towers(chance)}; goal on == {towers(chance)}" for _ in range(20)]
    slowest = max(seconds("blocks", problem, None, "--any") for problem in problems)
    print(f"20 random problems of 30 blocks, with --any: at most {slowest:.2f} s")


if __name__ == "__main__":
    main()
