#!/usr/bin/env python3
"""Runs Jason's own AgentSpeak tests and its Java-free projects, from a checkout of Jason.

Each assertion in a scratch copy of the tests is put between two printed markers. It passes if it is
reached, ends, and Jason's test library reports no failure in between, every time that it runs.
"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

SKIPPED = re.compile(r'"(?:\\.|[^"\\\n])*"|//[^\n]*|/\*.*?\*/', re.DOTALL)
ASSERTION = re.compile(r"!(?:assert_\w+|force_pass)")
MARKER = re.compile(r"@(begin|end) (\d+)$")
PROJECT = """MAS tests {{
  agents: test_manager [goals="create_tester_agents(\\"./{folder}\\",\\"{name}\\")",
                        beliefs="shutdown_delay(20)"];
  aslSourcePath: "src/test/jason/inc"; "src/test/jason/asl";
}}
"""
LOGGING = """handlers = java.util.logging.ConsoleHandler
.level = INFO
java.util.logging.ConsoleHandler.formatter = jason.runtime.MASConsoleLogFormatter
"""


def jason_command(java: str, jar: Path, project: Path) -> list[str]:
    """Runs `project` in Jason, with no window, no web inspector and no RMI."""
    logging = project.parent / "console.properties"
    logging.write_text(LOGGING)
    return [
        *(java, "-Djava.awt.headless=true", f"-Duser.home={project.parent}"),
        *("-cp", str(jar.resolve()), "jason.infra.local.RunLocalMAS", project.name),
        *("--no-net", "--log-conf", logging.name),
    ]


def instrument(text: str) -> tuple[str, list[int]]:
    """The text with markers, and the line of each assertion."""
    code = SKIPPED.sub(lambda found: re.sub(r"[^\n]", " ", found[0]), text)
    pieces: list[str] = []
    lines: list[int] = []
    done = 0
    for found in ASSERTION.finditer(code):
        end, depth = found.end(), 0
        while depth > 0 or code[end] == "(":
            depth += {"(": 1, ")": -1}.get(code[end], 0)
            end += 1
        number, assertion = len(lines), text[found.start() : end]
        pieces.append(text[done : found.start()])
        pieces.append(f'.print("@begin {number}"); {assertion}; .print("@end {number}") ')
        lines.append(code.count("\n", 0, found.start()) + 1)
        done = end
    return "".join(pieces) + text[done:], lines


def judge(output: str, count: int) -> list[str | None]:
    """For each assertion, why it does not pass."""
    running, reached = [0] * count, [False] * count
    failures: dict[int, str] = {}
    for line in output.splitlines():
        if marker := MARKER.search(line):
            running[int(marker[2])] += 1 if marker[1] == "begin" else -1
            reached[int(marker[2])] = True
        elif "FAILED" in line:
            failures.update((number, line) for number in range(count) if running[number])
    return [
        failures.get(n) or ("never ended" if running[n] else None if reached[n] else "never reached")
        for n in range(count)
    ]


def run_tests(arguments: argparse.Namespace) -> bool:
    passed = total = 0
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        tests = root / "src/test/jason"
        shutil.copytree(arguments.checkout / "jason-interpreter/src/test/jason", tests)
        files = sorted((tests / "asl").rglob("*.asl"))
        for path in files:
            text, lines = instrument(path.read_text(encoding="utf-8"))
            path.write_text(text, encoding="utf-8")
            project = root / "tests.mas2j"
            project.write_text(PROJECT.format(folder=path.parent.relative_to(root), name=path.name))
            command = [str(arguments.polya.resolve()), "act", project.name]
            if arguments.jason:
                command = jason_command(arguments.java, arguments.jason, project)
            run = subprocess.run(
                command, cwd=root, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False
            )
            for line, why in zip(lines, judge(run.stdout.decode(), len(lines)), strict=True):
                total += 1
                passed += why is None
                if why:
                    print(f"{path.relative_to(tests / 'asl')}:{line}: {why}")
    print(f"{passed} of {total} assertions pass, in {len(files)} files.")
    return passed >= 0.9 * total > 0


def run_projects(arguments: argparse.Namespace) -> bool:
    """A project passes if it prints something, and nothing is refused or fails unhandled."""
    results = []
    for project in sorted(arguments.checkout.glob("[de][ex]*/*/*.mas2j")):
        if not any(project.parent.rglob("*.java")):
            command = [str(arguments.polya), "act", str(project), "--steps", "100000"]
            run = subprocess.run(command, capture_output=True, text=True, check=False)
            is_good = run.returncode in (0, 3) and bool(run.stdout) and "failed:" not in run.stderr
            results.append(is_good)
            if not is_good:
                print(f"{project}: {run.stderr.strip()}")
    print(f"{sum(results)} of {len(results)} projects without Java run.")
    return all(results)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("polya", type=Path)
    parser.add_argument("checkout", type=Path, help="a checkout of jason-lang/jason")
    parser.add_argument("--jason", type=Path, metavar="JAR", help="score Jason itself instead")
    parser.add_argument("--java", default="java", help="Java 21 or later")
    arguments = parser.parse_args()
    return 0 if all([run_tests(arguments), arguments.jason or run_projects(arguments)]) else 1


if __name__ == "__main__":
    sys.exit(main())
