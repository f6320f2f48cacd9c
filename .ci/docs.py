#!/usr/bin/env python3
"""Runs each `polya` command that the README and the manual show, and follows each link.

    .ci/docs.py POLYA

A command in an `sh` block must succeed, or end as its comment `# exit N` says. One in a `console`
block must also print what is shown, where `...` stands for any lines. In place of a named model
there is `manual:DIR`, so such a command must get as far as asking it.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PROMPT = re.compile(r"(?:you|soar)> (.*)")
COMMAND = re.compile(r"(?:\w+=\S+ )?(?:polya|cargo run --release --) (.*)")


def commands(page: str) -> Iterator[tuple[str, list[str] | None]]:
    """Each command, with the lines that a console shows after it."""
    for language, block in re.findall(r"^```(sh|console)\n(.*?)^```", page, re.DOTALL | re.MULTILINE):
        if language == "sh":
            yield from ((line, None) for line in block.replace("\\\n", "").splitlines())
        else:
            for part in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
                command, *shown = part.splitlines()
                yield command, shown


def run(line: str, shown: list[str] | None, folder: Path) -> None:
    found = COMMAND.match(line)
    assert found
    words = shlex.split(found[1], comments=True)
    wanted = re.search(r"# exit (\d)", line)
    code = int(wanted[1]) if wanted else 0
    if "--model" in words and not words[at := words.index("--model") + 1].startswith("replay:"):
        words[at], code = f"manual:{tempfile.mkdtemp(dir=folder)}", 4
    environment = {"HOME": str(folder), "PATH": os.environ["PATH"], "HF_HUB_OFFLINE": "1"}
    if words[0] == "serve":
        command = [POLYA, *words, "--port", "0"]
        with subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE) as server:
            greeting = server.stdout.readline() if server.stdout else b""
            server.terminate()
        assert b"The workbench is at" in greeting, line
        return
    typed = "".join(said[1] + "\n" for said in map(PROMPT.match, shown or []) if said)
    done = subprocess.run(
        [POLYA, *words], input=typed, cwd=folder, env=environment, capture_output=True, text=True, check=False
    )
    assert done.returncode == code, f"{line}\n{done.stdout}{done.stderr}"
    if words[0] != "eval":
        assert code != 4 or "prompt.txt" in done.stdout, f"{line}\n{done.stdout}"
    if shown:
        expected = [text.rstrip() for text in shown if not PROMPT.match(text)]
        pattern = "".join("(?:.*\n)*" if text.strip() == "..." else re.escape(text) + " *\n" for text in expected)
        assert re.fullmatch(pattern, done.stdout), f"{line} printed\n{done.stdout}"


def follow_links(page: Path) -> None:
    for path, anchor in re.findall(r"\]\(([^:)#]*)(?:#([^)]*))?\)", re.sub(r"`+[^`]*`+", "", page.read_text())):
        target = page.parent / path if path else page
        assert target.exists(), f"{page.name} links to {path}"
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            anchors = [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]
            assert anchor in anchors, f"{page.name} links to {path}#{anchor}"


if __name__ == "__main__":
    POLYA = os.path.abspath(sys.argv[1])
    count = 0
    for each in PAGES:
        follow_links(each)
        with tempfile.TemporaryDirectory() as name:
            here = Path(name)
            shutil.copytree(ROOT / "examples", here / "examples")
            for shared in ["crates", "benches"]:
                (here / shared).symlink_to(ROOT / shared)
            for typed_line, output in commands(each.read_text()):
                if typed_line.startswith("cd "):
                    here = Path(name, typed_line[3:])
                elif COMMAND.match(typed_line):
                    run(typed_line, output, here)
                    count += 1
    assert count > 20
    print(f"{count} commands of {len(PAGES)} pages work.")
