"""Hold random expressions and statements of the notation to the values that Python gives them.

Usage: python3 .ci/expressions.py POLYA [CASES [SEED]]

The interpreter and the compiled search share one front end, so neither can catch its mistakes.
Here Python and polya each parse the same text. Every case runs twice: on givens, which the
compiler folds, and on state variables, for which it must emit code.
"""

import ast
import json
import math
import random
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

# A capital letter is a hole: Int, Number, Bool, List of ints, Set of ints, or Tuple of two ints.
# Sets are never gone through where their order would show.
TEMPLATES = {
    "I": """
        I + I; I - I; I * I; I - I - I; I // I; I % I; N // N; -I; abs(I); I ** (I % 3)
        -I ** 2; 2 ** (I % 2) ** 2; I if B else I; B + B; I * B; int(N); floor(N); ceil(N)
        len(L); len(S); sum(L); sum(S); sum(L, I); min(L); max(S); min(I, I); max(I, I, I)
        max(L, default=I); L[I]; L[-1]; L[I % 2]; T[0]; T[-1]; L.index(I); L.count(I)
        sum(i * I for i in L if B); sum(i > I for i in S); next(i for i in L if i > I)
        next((i for i in L if i % 2 == 0), I); [L, L][I % 2][I]; max((i, -i) for i in L)[1]
    """,
    "N": """
        I; N + N; N - N; N * N; N / N; I / I / I; N % N; -N; abs(N); N ** (I % 4 - 2)
        N if B else N; min(N, N); max(N, N); sum(i / 3 for i in L)
    """,
    "B": """
        not B; B and B; B or B; B or B and B; B if B else B; B ^ B; B | B; B & B; B == B
        N == N; I != I; N < N; I <= I; I > I; N >= N; I < I <= I; I == I != I; I > N < I
        I in L; I not in S; I in range(I % 5); I in T; L == L; L < L; L >= L; T == T; T < T
        S == S; S <= S; S < S; S >= S; S > S; any(i > I for i in L); all(I // i > 0 for i in L)
        any([B, B]); all([i != I for i in S]); (I if B else None) is None
        (I if B else None) == I; (I if B else None) < I; T in list(zip(L, L))
    """,
    "L": """
        [I, I]; L + L; L * (I % 3); (I % 3) * L; L if B else L; L[I:]; L[:I]; L[I:I]; L[::-1]
        L[I::2]; L[I:I:-1]; L[:I:-2]; sorted(L); sorted(S); sorted(L, reverse=True); list(T)
        list(reversed(L)); list(range(I % 4)); list(range(I % 4, I % 5))
        list(range(I % 5, I % 3 - 2, I % 4 - 2)); [i + I for i in L]; [i for i in L if i < I]
        [i * j for i in L for j in range(i % 3)]; [i - j for i, j in zip(L, L)]
        [i * j for i, j in enumerate(L)]; [i for i, j in enumerate(L, I) if j != I]; max(L, L)
    """,
    "S": "{I, I}; set(L); S | S; S & S; S - S; S ^ S; S if B else S; {i % 3 for i in S}",
    "T": "(I, I); T if B else T; min(T, T)",
}
LEAVES = {
    "I": "x; y; x; y; 0; 1; 2; 3; -2; 5",
    "N": "q; q; x; 0.5; -1.25; 2 / 3",
    "B": "p; p; True; False; x < y",
    "L": "xs; xs; [3, 1, 2]; [x, y]",
    "S": "zs; zs; {1, 2}",
    "T": "(x, y); (1, 2)",
}
# Lists are copied wherever Python would share one.
STATEMENTS = """
    n = I; n += I; n -= I; n *= I; n //= I; n %= I; n, m = m, n + I; n, m = T; n, m = L
    ys = list(L); ys += L; ys.append(I); ys.extend(L); ys.insert(I, n); ys.remove(I); ys[I] = m
    ys[I] += I; ys[0], ys[-1] = ys[-1], ys[0]; n, ys[n] = I, I; n = ys.pop(); m = ys.pop(I)
    ys.append(ys.pop(0)); ys.reverse(); ys.sort(); ys.clear(); n = len(ys) + m; m = sum(ws)
    ws.add(n); ws.discard(I); ws.remove(I); ws.update(L); ws ^= S; ws -= S; ws &= S
"""
OPENING = ["n = x", "m = 0", "ys = list(xs)", "ws = set(zs)"]
DOMAINS = {
    "x": "-4..4",
    "y": "int",
    "q": "number",
    "p": "bool",
    "xs": "list[-4..4, 4]",
    "zs": "set[-4..4]",
}
LARGEST = 10**6


def choices(text: str) -> list[str]:
    return [part.strip() for part in re.split("[;\n]", text) if part.strip()]


def fill(rng: random.Random, template: str, depth: int) -> str:
    def hole(match: re.Match[str]) -> str:
        table = TEMPLATES if depth > 0 and rng.random() < 0.75 else LEAVES
        return f"({fill(rng, rng.choice(choices(table[match[0]])), depth - 1)})"

    return re.sub(r"\b[INBLST]\b", hole, template)


def code(rng: random.Random, template: str, depth: int) -> str:
    """Fills the holes, and keeps only the brackets that Python needs."""
    return ast.unparse(ast.parse(fill(rng, template, depth)))


def block(rng: random.Random, depth: int) -> list[str]:
    lines = []
    for _ in range(rng.randint(1, 3)):
        headings = []
        if depth > 0 and rng.random() < 0.2:
            headings = [f"for k{depth} in {code(rng, 'list(L)', 1)}:"]
        elif depth > 0 and rng.random() < 0.3:
            headings = [f"if {code(rng, 'B', 1)}:", f"elif {code(rng, 'n < I', 1)}:", "else:"]
        else:
            lines.append(code(rng, rng.choice(choices(STATEMENTS)), 1))
        for heading in headings[: rng.randint(1, 3)]:
            uses = [f"m += k{depth}"] if heading.startswith("for") else []
            lines += [heading, *("  " + line for line in uses + block(rng, depth - 1))]
    return lines


def with_braces(lines: list[str]) -> str:
    text, depth = "", 0
    for line in [*lines, ""]:
        indent = (len(line) - len(line.lstrip())) // 2
        joiner = " " if line.lstrip().startswith(("elif ", "else:")) else "\n"
        text += "\n}" * (depth - indent) + joiner + re.sub(":$", " {", line)
        depth = indent + line.endswith(":")
    return text


class Exact(ast.NodeTransformer):
    """Makes decimals, `/` and `**` give fractions instead of floats."""

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        if isinstance(node.value, float):
            return ast.parse(f"Fraction('{node.value}')", mode="eval").body
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        if not isinstance(node.op, (ast.Div, ast.Pow)):
            return node
        node.left = ast.Call(ast.Name("Fraction", ast.Load()), [node.left], [])
        return ast.Call(ast.Name("simplest", ast.Load()), [node], [])


def simplest(number: Fraction) -> Fraction | int:
    return number.numerator if number.denominator == 1 else number


def literal(value: object) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, set):
        return f"set({literal(sorted(value))})"
    if isinstance(value, tuple):
        return f"({', '.join(map(literal, value))})"
    return str(value)


def another(value: object) -> object:
    """A different value of the same type."""
    if isinstance(value, list):
        return [*value, 0]
    if isinstance(value, set):
        return value ^ {0}
    if isinstance(value, tuple):
        return (another(value[0]), *value[1:])
    assert isinstance(value, (int, Fraction))
    return not value if isinstance(value, bool) else value + 1


@dataclass
class Case:
    text: str
    raises: bool


def cases(rng: random.Random) -> list[Case]:
    """One random program, on givens and on state variables."""
    inputs: dict[str, object] = {
        "x": rng.randint(-4, 4),
        "y": rng.randint(-3, 5),
        "q": Fraction(rng.randint(-7, 7), rng.randint(1, 4)),
        "p": rng.random() < 0.5,
        "xs": [rng.randint(-4, 4) for _ in range(rng.randint(0, 4))],
        "zs": {rng.randint(-4, 4) for _ in range(rng.randint(0, 4))},
    }
    if rng.random() < 0.25:
        lines, result = block(rng, 2), "(n, m, ys, ws)"
    else:
        template = rng.choice(choices(TEMPLATES[rng.choice("IIINBBLLS")]))
        lines, result = [], code(rng, template, rng.randint(0, 2))
    names = inputs | {"Fraction": Fraction, "simplest": simplest}
    names |= {"floor": math.floor, "ceil": math.ceil}
    program = Exact().visit(ast.parse("\n".join([*OPENING, *lines, f"value = {result}"])))
    try:
        exec(ast.unparse(program), names)  # noqa: S102 (Python is the oracle)
        value = names["value"]
        test = f"require value == {literal(value)} and value != {literal(another(value))}"
    except (ArithmeticError, LookupError, RuntimeError, StopIteration, TypeError, ValueError):
        test = ""
    if any(int(digits) > LARGEST for digits in re.findall(r"\d+", test)):
        return []
    opening = "".join(f"let {line}\n" for line in OPENING)
    body = f"{opening}{with_braces(lines)}let value = {result}\n{test}\ndone = True"
    rest = f"state done: bool = False\noperator run() {{\n{body}\n}}\ngoal done\n"
    rest += "expect cost 1\n" if test else ""

    def declarations(keyword: str) -> str:
        return "".join(f"{keyword} {n}: {DOMAINS[n]} = {literal(v)}\n" for n, v in inputs.items())

    return [Case(declarations(keyword) + rest, not test) for keyword in ("given", "state")]


def failures(polya: str, batch: list[Case]) -> list[str]:
    """Checks the cases as the problems of one file."""
    texts = [f"problem p{at} {{\n{case.text}}}\n" for at, case in enumerate(batch)]
    owners = [at for at, text in enumerate(texts) for _ in range(text.count("\n"))]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "expressions.space")
        path.write_text("".join(texts), encoding="utf-8")
        run = subprocess.run([polya, "check", path, "--json"], capture_output=True, check=False)
    report = json.loads(run.stdout)
    if report["status"] not in ("ok", "failed"):
        # One case that is refused stops the whole file, so find it.
        if len(batch) == 1:
            return [f"{texts[0]}was refused: {report['message']}"]
        half = len(batch) // 2
        return failures(polya, batch[:half]) + failures(polya, batch[half:])
    passed = {test["problem"] for test in report.get("tests", []) if test["passed"]}
    errors = {
        owners[diagnostic["line"] - 1]: diagnostic["message"]
        for diagnostic in report["diagnostics"]
        if diagnostic["severity"] == "error"
    }

    def agrees(at: int) -> bool:
        if batch[at].raises:
            return "after run()" in errors.get(at, "") and "64 bits" not in errors[at]
        return f"p{at}" in passed and at not in errors

    return [
        f"{text}{'raises in Python' if batch[at].raises else 'has that value in Python'}, "
        f"but polya says: {errors.get(at, 'nothing')}"
        for at, text in enumerate(texts)
        if not agrees(at)
    ]


def main(polya: str, count: str = "2000", seed: str = "1") -> int:
    rng = random.Random(int(seed))
    every = [case for _ in range(int(count)) for case in cases(rng)]
    batches = [every[at : at + 200] for at in range(0, len(every), 200)]
    failed = [failure for batch in batches for failure in failures(polya, batch)]
    for failure in failed[:10]:
        print(failure, end="\n\n")
    print(f"{sum(case.raises for case in every)} of the cases are errors")
    print(f"{len(every) - len(failed)} passed, {len(failed)} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    if not 2 <= len(sys.argv) <= 4:
        sys.exit(__doc__)
    sys.exit(main(*sys.argv[1:]))
