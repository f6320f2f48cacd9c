"""An environment for `polya act`: four local processes, of which one is made to fail.

After the fourth action, the server `dune` is killed, and the first attempt to start it again fails.
FOLDER keeps what is installed, what should be running and what came of each action, so that a run
can be killed and resumed. The servers end when this program does. Remove FOLDER to begin again.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

SERVERS = ["ash", "birch", "cedar", "dune"]
VICTIM, CRASH_AFTER = "dune", 4
# It says its version on starting and whenever it is asked, and it ends with its input.
SERVER = """
import sys
if sys.argv[2] == "locked":
    sys.exit("a stale lock file was in the way")
print(sys.argv[1], flush=True)
for _ in sys.stdin:
    print(sys.argv[1], flush=True)
"""


class Cluster:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.file = folder / "cluster.json"
        self.saved: dict[str, Any] = {
            "installed": dict.fromkeys(SERVERS, 1),
            "running": SERVERS,
            "locked": None,
            "actions": {},
        }
        if self.file.exists():
            self.saved = json.loads(self.file.read_text())
        self.processes: dict[str, subprocess.Popen[str]] = {}
        for name in self.saved["running"]:
            self.start(name)

    def save(self) -> None:
        self.saved["running"] = [name for name in SERVERS if self.is_up(name)]
        self.file.with_suffix(".new").write_text(json.dumps(self.saved))
        os.replace(self.file.with_suffix(".new"), self.file)

    def is_up(self, name: str) -> bool:
        return name in self.processes and self.processes[name].poll() is None

    def start(self, name: str) -> str | None:
        """Each operator gives None, or why it failed."""
        if self.is_up(name):
            return f"{name} is running already"
        lock = "locked" if self.saved["locked"] == name else "free"
        if lock == "locked":
            self.saved["locked"] = None
        command = [sys.executable, "-c", SERVER, str(self.saved["installed"][name]), lock]
        pipe = subprocess.PIPE
        process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, text=True)
        self.processes[name] = process
        assert process.stdout
        return None if process.stdout.readline() else process.communicate()[1].strip()

    def stop(self, name: str) -> str | None:
        if not self.is_up(name):
            return f"{name} is not running"
        self.processes[name].communicate()
        return None

    def install(self, name: str) -> str | None:
        if self.is_up(name):
            return f"{name} is still running"
        self.saved["installed"][name] = 2
        return None

    def version(self, name: str) -> int:
        """What the process itself says, if there is one."""
        if not self.is_up(name):
            return int(self.saved["installed"][name])
        process = self.processes[name]
        assert process.stdin and process.stdout
        print(file=process.stdin, flush=True)
        return int(process.stdout.readline())

    def act(self, request: dict[str, Any], pause: float) -> None:
        actions = self.saved["actions"]
        # If this program dies in the middle, "unknown" is the truth.
        actions[request["id"]] = {"status": "unknown"}
        self.save()
        time.sleep(pause)
        operator = {"start": self.start, "stop": self.stop, "install": self.install}
        fault = operator[request["operator"]](*request["args"])
        actions[request["id"]] = {"status": "failed", "message": fault} if fault else {"status": "done"}
        if len(actions) == CRASH_AFTER and self.is_up(VICTIM):
            self.processes[VICTIM].kill()
            self.processes[VICTIM].wait()
            self.saved["locked"] = VICTIM
        self.save()

    def answer(self, request: dict[str, Any], pause: float) -> dict[str, Any]:
        if request["type"] == "observe":
            up = {name: self.is_up(name) for name in SERVERS}
            return {"state": {"up": up, "version": {name: self.version(name) for name in SERVERS}}}
        if request["type"] == "act":
            self.act(request, pause)
        outcome = self.saved["actions"].get(request["id"], {"status": "not-started"})
        return {"id": request["id"], **outcome}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--pause", type=float, default=0.2, help="seconds that each action takes")
    arguments = parser.parse_args()
    cluster = Cluster(arguments.folder)
    for line in sys.stdin:
        print(json.dumps(cluster.answer(json.loads(line), arguments.pause)), flush=True)


if __name__ == "__main__":
    main()
