#!/usr/bin/env python3
"""Kills polya, and fills the disk, during each kind of write. What was stored before must open.

    .ci/faults.py POLYA [KIND...]

strace kills the process at each call that changes a file, one run for each, and then makes each
such call and all later ones fail for want of space. Then the same is done on a small file system
that is really full, if one can be mounted. Linux only.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
CALLS = "write,pwrite64,fsync,fdatasync,ftruncate,rename,renameat,renameat2,unlink"
PAGE = 4096
JUGS = (ROOT / "examples/basics/jugs.space").read_text()
RECORDED = ROOT / "crates/polya/tests/transcripts/fixed"
FORMULATE = ["formulate", str(RECORDED / "brewery.txt"), "--analysis", "fixed", "--model"]
REPLAY = [*FORMULATE, f"replay:{RECORDED / 'brewery.jsonl'}"]
RECORD = [*REPLAY, "--transcript", "run.jsonl"]


def polya(*arguments: str, typed: str = "") -> Any:
    """The report of a run in the current folder, which must succeed."""
    command = [POLYA, *arguments, "--json"]
    done = subprocess.run(command, input=typed, capture_output=True, text=True, check=False)
    assert done.returncode == 0, f"{arguments}: {done.stdout[:600]} {done.stderr}"
    return json.loads(done.stdout)


@dataclass
class Kind:
    files: dict[str, str]
    first: list[str]  # Stores something.
    second: list[str]  # Stores more, and meets the fault.
    holds: Callable[[], bool]
    typed: list[str] = field(default_factory=lambda: ["", ""])


def library() -> bool:
    spaces = list(Path("library").glob("*.space"))
    solved = [polya("solve", str(space), "--library", "library")["status"] for space in spaces]
    return Path("library/old.space") in spaces and set(solved) == {"solved"}


def transcript() -> bool:
    """It is the old run, or the start of the new one; here those are alike."""
    nodes = [json.loads(line).get("node") for line in Path("run.jsonl").read_text().splitlines()]
    whole = (RECORDED / "brewery.jsonl").read_text().splitlines()
    return len(nodes) > 1 and nodes == [json.loads(line).get("node") for line in whole][: len(nodes)]


LEARN = ["solve", "a.space", "--method", "soar", "--knowledge", "chunks"]
MEMORIES = """smem --set database file; smem --set path facts.db; smem --set append on; smem --enable
epmem --set database file; epmem --set path life.db; epmem --set append on; epmem --enable
soar wait-snc on
"""
REMEMBER = ["soar", "a.soar", "--decisions", "3", "--before"]


def memories() -> bool:
    after = ["--after", "print @1", "--after", "epmem --print 2"]
    fact, episode = polya("soar", "a.soar", "--decisions", "1", *after)["after"]
    return "old" in fact and "^io" in episode


STEPS = """problem steps { state at: 0..3 = 0
  operator step(to: 1..3) { require to == at + 1; at = to }; goal at == 3 }"""
# It logs outside the folder, whose disk may be full.
ENVIRONMENT = r"""while read -r line; do
  id=$(echo "$line" | sed 's/.*"id":"\([^"]*\)".*/\1/'); status=done
  case $line in
    *'"observe"'*) echo '{"state": {}}'; continue ;;
    *'"query"'*) grep -q "$id" "$HOME/log" || status=not-started ;;
    *) echo "$line" >> "$HOME/log" ;;
  esac
  echo "{\"id\": \"$id\", \"status\": \"$status\"}"
done"""
ACT = ["act", "a.space", "--env", "sh env.sh", "--journal", "journal"]


def journal() -> bool:
    polya(*ACT)
    log = (Path.home() / "log").read_text().splitlines()
    return [json.loads(line)["args"] for line in log] == [[1], [2], [3]]


def jobs(*targets: int) -> str:
    job = {"file": "a.space", "expect": {"status": "solved"}}
    return "\n".join(json.dumps(job | {"id": str(n), "set": {"target": f"{n} gallon"}}) for n in targets)


BATCH = ["-o", "table.csv", "-j", "1"]


def batch() -> bool:
    """A row that was there keeps its time, so its job has not run again."""
    old = (Path.home() / "before/table.results.jsonl").read_text().splitlines()
    polya("batch", "new.jsonl", *BATCH)
    kept = "".join(path.read_text() for path in Path().glob("table.results.jsonl*"))
    return len(old) == 2 and all(row in kept for row in old)


def problems(count: int) -> str:
    text, expect = (ROOT / "examples/pails.txt").read_text(), {"status": "solved"}
    return "\n".join(json.dumps({"id": f"p{n}", "text": text, "expect": expect}) for n in range(count))


def evaluation() -> bool:
    polya("eval", "old.jsonl", "-o", "scores")
    return Path("scores").read_text().startswith((Path.home() / "before/scores").read_text())


TALK = ["talk", "warehouse", "--session", "talk.json"]
KINDS = {
    "library": Kind(
        {},
        [*REPLAY, "--library", "library", "--save=old"],
        [*REPLAY, "--library", "library", "--save=new", "-o", "library/old.space"],
        library,
    ),
    "knowledge": Kind(
        {"a.space": JUGS},
        LEARN,
        [*LEARN, "--set", "target=2 gallon"],
        lambda: polya(*LEARN)["expanded"] == 0,
    ),
    "memories": Kind(
        {"a.soar": MEMORIES},
        [*REMEMBER, "smem --add {(@1 ^name old)}"],
        [*REMEMBER, "smem --add {(@2 ^name new)}"],
        memories,
    ),
    "journal": Kind({"a.space": STEPS, "env.sh": ENVIRONMENT}, [*ACT, "--steps", "1"], ACT, journal),
    "transcript": Kind({}, RECORD, RECORD, transcript),
    "batch": Kind(
        {"a.space": JUGS, "old.jsonl": jobs(1, 2), "new.jsonl": jobs(3, 2, 4)},
        ["batch", "old.jsonl", *BATCH],
        ["batch", "new.jsonl", *BATCH],
        batch,
    ),
    "evaluation": Kind(
        {"old.jsonl": problems(1), "new.jsonl": problems(2)},
        ["eval", "old.jsonl", "-o", "scores"],
        ["eval", "new.jsonl", "-o", "scores"],
        evaluation,
    ),
    "conversation": Kind(
        {},
        TALK,
        TALK,
        lambda: "office" in polya(*TALK, typed="Where is the green crate?")["turns"][0]["reply"],
        ["Bring the green crate to the office.", "Go to the dock.\nWhere are you?"],
    ),
}


def attempt(arguments: list[str], typed: str, wrapper: list[str]) -> int:
    command = [*wrapper, POLYA, *arguments, "--json"]
    return subprocess.run(command, input=typed.encode(), capture_output=True, check=False).returncode


def faults(kind: Kind, disk: Path | None, restore: Callable[[Path], None]) -> Iterator[str]:
    """Runs the second command under each fault, and then gives the fault's sort."""
    trace = Path.home() / "trace"
    strace = ["strace", "-o", str(trace), "-e", f"trace={CALLS}"]
    restore(Path.home() / "work")
    assert attempt(kind.second, kind.typed[1], strace) == 0
    calls = Counter(line.split("(")[0] for line in trace.read_text().splitlines() if "(" in line)
    for call in calls.keys() & CALLS.split(","):
        for nth in range(1, calls[call] + 1):
            for sort, fault in [("killed", f"signal=KILL:when={nth}"), ("no space", f"error=ENOSPC:when={nth}+")]:
                restore(Path.home() / "work")
                code = attempt(kind.second, kind.typed[1], [*strace, "-e", f"inject={call}:{fault}"])
                assert code in (-9, 0, 2), f"{call}:{fault} ended with {code}"
                yield sort
    for pages in [0, 1, 2, 3, 5, 8, 13, 21] if disk else []:
        assert disk
        restore(disk / "work")
        (disk / "ballast").write_bytes(bytes(shutil.disk_usage(disk).free - pages * PAGE))
        assert attempt(kind.second, kind.typed[1], []) in (0, 2)
        (disk / "ballast").unlink()
        yield "disk full"


def test(name: str, kind: Kind, disk: Path | None) -> None:
    before, log = Path.home() / "before", Path.home() / "log"
    before.mkdir()
    os.chdir(before)
    for file, text in kind.files.items():
        Path(file).write_text(text)
    log.write_text("")
    assert attempt(kind.first, kind.typed[0], []) in (0, 3)
    logged = log.read_text()

    def restore(folder: Path) -> None:
        shutil.rmtree(folder, ignore_errors=True)
        os.chdir(shutil.copytree(before, folder))
        log.write_text(logged)

    counts: Counter[str] = Counter()
    for sort in faults(kind, disk, restore):
        counts[sort] += 1
        assert kind.holds(), f"{name}: something was lost at fault {counts[sort]} of `{sort}`"
    assert counts["killed"] > 2, f"{name} wrote nothing"
    print(f"| {name} | {counts['killed']} | {counts['no space']} | {counts['disk full']} |", flush=True)
    shutil.rmtree(before)


if __name__ == "__main__":
    POLYA = os.path.abspath(sys.argv[1])
    # Mounts in a namespace of its own end with it.
    UNSHARE = ["unshare", "--map-root-user", "--mount"]
    if "UNSHARED" not in os.environ and subprocess.run([*UNSHARE, "true"], check=False).returncode == 0:
        os.execvpe("unshare", [*UNSHARE, sys.executable, *sys.argv], os.environ | {"UNSHARED": "1"})
    with tempfile.TemporaryDirectory() as home:
        small = Path(home, "disk") if "UNSHARED" in os.environ else None
        search_path = os.environ["PATH"]
        os.environ.clear()
        os.environ.update(HOME=home, PATH=search_path, HF_HUB_OFFLINE="1")
        if small:
            small.mkdir()
            subprocess.run(["mount", "-t", "tmpfs", "-o", "size=2m", "small", small], check=True)
        print("| Writing | Killed | No space | Disk full |\n|---|--:|--:|--:|")
        try:
            for chosen in sys.argv[2:] or KINDS:
                test(chosen, KINDS[chosen], small)
        finally:
            os.chdir("/")
            if small:
                subprocess.run(["umount", small], check=True)
