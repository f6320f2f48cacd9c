"""Holds CTL* verdicts on seeded random models to pyModelChecking's.

Usage: assess_ctl.py POLYA [SEEDS]. Needs `pip install pyModelChecking==1.3.4`.

That version is wrong on some formulas outside CTL: it denies A G F p of one state that follows itself
and has p. So a textbook tableau here, unlike polya's automata, is a third opinion. polya must always
agree with it, and pyModelChecking's departures from both are counted.
"""

import itertools
import json
import random
import subprocess
import sys
from typing import Any, NamedTuple

from pyModelChecking import CTLS, Kripke  # type: ignore[import-untyped]

UNARY = {"not": CTLS.Not, "X": CTLS.X, "F": CTLS.F, "G": CTLS.G, "A": CTLS.A, "E": CTLS.E}
BINARY = {"and": CTLS.And, "or": CTLS.Or, "->": CTLS.Imply, "U": CTLS.U, "R": CTLS.R}


class Formula(NamedTuple):
    head: str
    parts: tuple["Formula", ...] = ()

    def __str__(self) -> str:
        words = [*map(str, self.parts[:-1]), self.head, *map(str, self.parts[-1:])]
        return f"({' '.join(words)})" if self.parts else self.head

    def theirs(self) -> Any:
        if not self.parts:
            return CTLS.AtomicProposition(self.head)
        return (UNARY | BINARY)[self.head](*(part.theirs() for part in self.parts))

    def temporal(self) -> list["Formula"]:
        """The temporal operators in it that are under no quantifier."""
        inner = [each for part in self.parts if self.head not in "AE" for each in part.temporal()]
        return [self, *inner] if self.head in "XFGUR" else inner

    def is_ctl(self) -> bool:
        is_simple = self.head not in "AE" or self.parts[0].temporal() in ([], [self.parts[0]])
        return is_simple and all(part.is_ctl() for part in self.parts)


def prefixed(operators: str, inner: Formula) -> Formula:
    for operator in reversed(operators.split()):
        inner = Formula(operator, (inner,))
    return inner


def formula(rng: random.Random, depth: int) -> Formula:
    if depth == 0:
        return Formula(rng.choice("pq"))
    if rng.random() < 0.6:
        return prefixed(rng.choice(["not", "X", "F", "G", "A F", "E G", "E X"]), formula(rng, depth - 1))
    return Formula(rng.choice(list(BINARY)), (formula(rng, depth - 1), formula(rng, rng.randrange(depth))))


def tableau(whole: Formula, edges: list[list[int]], labels: list[set[str]]) -> set[int]:
    """Where a quantified formula holds, after Lichtenstein and Pnueli. A node is a state with a guess
    at which temporal subformulas are true there."""
    path, nested = whole.parts[0], dict[Formula, set[int]]()
    guessed = list(dict.fromkeys(path.temporal()))
    nodes = list(itertools.product(range(len(edges)), itertools.product([False, True], repeat=len(guessed))))

    def value(f: Formula, node: int) -> bool:
        state, guess = nodes[node]
        if f.head in "AE":
            if f not in nested:
                nested[f] = tableau(f, edges, labels)
            return state in nested[f]
        if f in guessed or not f.parts:
            return guess[guessed.index(f)] if f.parts else f.head in labels[state]
        a, b = value(f.parts[0], node), value(f.parts[-1], node)
        return {"not": not a, "and": a and b, "or": a or b, "->": not a or b}[f.head]

    def unfolds(f: Formula, node: int, to: int) -> bool:
        a, b, later = value(f.parts[0], node), value(f.parts[-1], node), value(f, to)
        steps = {"F": b or later, "G": b and later, "U": b or a and later, "R": b and (a or later)}
        return value(f, node) == steps.get(f.head, value(f.parts[0], to))

    def follows(node: int, to: int) -> bool:
        return nodes[to][0] in edges[nodes[node][0]] and all(unfolds(f, node, to) for f in guessed)

    live = set(range(len(nodes)))
    sources = [{node for node in live if follows(node, to)} for to in sorted(live)]
    # A true F or U, and a false G or R, must come to a place where its last operand agrees.
    duties = [{n for n in live if value(f, n) != (f.head in "FU") or value(f, n) == value(f.parts[-1], n)}
              for f in guessed if f.head != "X"]
    before: set[int] = set()
    while before != live:
        before = live
        for duty in [live, *duties]:
            leading, fresh = set[int](), duty & live
            while fresh := set[int]().union(*(sources[to] for to in fresh)) & live - leading:
                leading |= fresh
            live = leading
    found = {nodes[node][0] for node in live if value(path, node) == (whole.head == "E")}
    return found if whole.head == "E" else set(range(len(edges))) - found


def as_json(edges: list[list[int]], labels: list[set[str]]) -> str:
    names = [f"w{at}" for at in range(len(edges))]
    return json.dumps({
        "worlds": names,
        "initial": names,
        "atoms": ["p", "q", *names],
        "next": {name: [names[to] for to in row] for name, row in zip(names, edges)},
        "labels": {name: [*sorted(own), name] for name, own in zip(names, labels)},
    })


def as_space(edges: list[list[int]], labels: list[set[str]]) -> str:
    last = len(edges) - 1
    lines = [f"given edges: list[(int, int)] = {[(at, to) for at, row in enumerate(edges) for to in row]}"]
    lines += [f"state at: 0..{last} = one of {list(range(last + 1))}", "goal at == 0"]
    lines += [f"operator go(to: 0..{last}) {{ require (at, to) in edges; at = to }}"]
    lines += [f"def {atom} = at in {[-1] + [at for at, own in enumerate(labels) if atom in own]}" for atom in "pq"]
    lines += [f"def w{at} = at == {at}" for at in range(last + 1)]
    return "problem graph {\n" + "\n".join(lines) + "\n}"


def main(polya: str, seeds: int) -> None:
    tally, differences = {kind: [0, 0] for kind in ["CTL", "A F G p", "other CTL*"]}, 0
    for seed in range(seeds):
        rng = random.Random(seed)
        states = range(rng.randint(3, 6))
        edges = [sorted({rng.choice(states), rng.choice([at, rng.choice(states)])}) for at in states]
        labels = [{atom for atom in "pq" if rng.random() < 0.6} for _ in states]
        if seed == 0:
            states, edges, labels = range(3), [[0, 1], [2], [2]], [{"p"}, set(), {"p"}]
        formulas = [prefixed("A F G", Formula("p")), prefixed("A F A G", Formula("p"))]
        formulas += [prefixed(rng.choice("AE"), formula(rng, rng.randint(1, 2))) for _ in range(10)]
        # Every state is initial, so a formula guarded by a state's name gives its value there.
        flags = [f"--formula=w{at} -> {each}" for each in formulas for at in states]
        model = (as_space if seed % 2 else as_json)(edges, labels)
        command = [polya, "assess", "-", "--json", *flags]
        done = subprocess.run(command, input=model, capture_output=True, text=True, check=False)
        holds = {checked["formula"]: checked["holds"] for checked in json.loads(done.stdout)["formulas"]}
        ours = {each: {at for at in states if holds[f"w{at} -> {each}"] is True} for each in formulas}
        differences += ours[formulas[0]] != ours[formulas[1]]
        kripke = Kripke(R=[(at, to) for at in states for to in edges[at]], L=dict(enumerate(labels)))
        for each, truth in ours.items():
            agrees = truth == set(CTLS.modelcheck(kripke, each.theirs()))
            if truth != tableau(each, edges, labels) or each.is_ctl() and not agrees:
                sys.exit(f"seed {seed}: polya has {each} true at {sorted(truth)}, in {model}")
            tally["CTL" if each.is_ctl() else "A F G p" if each == formulas[0] else "other CTL*"][agrees] += 1
    assert differences, "no model told A F G p from A F A G p"
    print(f"The tableau agrees on every formula; A F G p and A F A G p differ in {differences} of {seeds} models")
    print("pyModelChecking agrees on " + ", ".join(f"{n[1]} of {sum(n)} {kind}" for kind, n in tally.items()))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 30)
