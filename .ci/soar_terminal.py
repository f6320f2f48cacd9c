#!/usr/bin/env python3
"""Type into the Soar shell through a pseudo-terminal: completion, pasting, Ctrl-C and history.

.ci/soar_terminal.py target/debug/polya
"""

import os
import pty
import select
import sys
import tempfile

PATIENCE = 20
PROMPT = "soar> "
# What to type, and what must then appear, in order.
FIRST = [
    ("", [PROMPT]),
    ("soar max-el\t\r", ["100", PROMPT]),
    ("sp {hi\r(state <s> ^type state)\r--> (write (* 6 7) (crlf))}\rfc\r", ["0:  hi", PROMPT]),
    ("trace 0; waitsnc on; run\r", ["42"]),
    ("\x03", ["Stopped: the run was interrupted.", PROMPT]),
    ("run 2\r", ["2 decisions made", PROMPT]),
    ("\x04", []),
]
SECOND = [("", [PROMPT]), ("\x1b[A\r", ["2 decisions made", PROMPT]), ("exit\r", [])]


def session(polya: str, folder: str, script: list[tuple[str, list[str]]]) -> None:
    child, terminal = pty.fork()
    if child == 0:
        os.execve(polya, [polya, "soar"], {"TERM": "xterm", "XDG_STATE_HOME": folder})
    screen = b""
    for keys, replies in script:
        os.write(terminal, keys.encode())
        for reply in replies:
            while reply.encode() not in screen:
                if not select.select([terminal], [], [], PATIENCE)[0]:
                    os.kill(child, 9)
                    sys.exit(f"after {keys!r}, no {reply!r} in {screen!r}")
                screen += os.read(terminal, 4096)
            screen = screen.split(reply.encode(), 1)[1]
    if status := os.waitpid(child, 0)[1]:
        sys.exit(f"the shell ended with the wait status {status}")


with tempfile.TemporaryDirectory() as state:
    for keystrokes in (FIRST, SECOND):
        session(sys.argv[1], state, keystrokes)
print("the Soar shell works at a terminal")
