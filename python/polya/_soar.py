"""Soar agents."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from . import _native
from ._arguments import Path, encode, handler


@dataclass(frozen=True)
class SoarRun:
    #: "halt", "interrupt", "limit" (of decisions), "goal-depth" or "overrun" (of memory).
    stop: str
    #: Since the last `soar init`.
    decisions: int
    text: str
    warnings: list[str]


class SoarAgent:
    """An agent on polya's Soar kernel.

    `input` gives the whole input link at each cycle, as nested dicts; a list is several values of one
    attribute. `output` is called once with each new command's name and contents. It may return the
    `^status` to add, which is otherwise `complete`. `functions` are for right-hand sides.
    """

    def __init__(
        self,
        file: Path | None = None,
        *,
        input: Callable[[], Mapping[str, Any]] | None = None,
        output: Callable[[str, dict[str, Any]], str | None] | None = None,
        functions: Mapping[str, Callable[[str], object]] | None = None,
        seed: int = 1,
        memory_limit: int | str | None = None,
    ) -> None:
        self.input, self.output, self.functions = input, output, dict(functions or {})
        self._agent = _native.Agent(seed, encode({"memory_limit": memory_limit}))
        if file is not None:
            self.execute(f"source {{{os.fspath(file)}}}")

    def _callbacks(self) -> tuple[Callable[[str, str], str], list[bool]]:
        def call(request: list[str]) -> str | None:
            name, arguments = request
            return str(self.functions[name](arguments)) if name in self.functions else None

        callbacks = {
            "input": lambda _: self.input and dict(self.input()),
            "output": lambda command: self.output and self.output(*command),
            "call": call,
        }
        return handler(callbacks), [self.input is not None, self.output is not None]

    def execute(self, commands: str) -> str:
        """Carries out Soar commands, `sp` among them, and gives what they print. Bad ones raise ValueError."""
        result = json.loads(self._agent.execute(commands, *self._callbacks()))
        return "\n".join(part for part in [result["text"], *result["warnings"], result["reply"]] if part)

    def run(self, decisions: int | None = None) -> SoarRun:
        """Runs for some decisions, or until the agent stops."""
        return SoarRun(**json.loads(self._agent.run(decisions, *self._callbacks())))
