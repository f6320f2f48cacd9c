"""The commands. Keyword arguments are the program's flags."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Protocol

from . import _native
from ._arguments import Model, Path, encode, handler, source
from ._reports import Action, Assessment, Conversation, Report, Run

Settings = Mapping[str, object]


class Environment(Protocol):
    """A real system for `act`. It may also have `query(action)`, for a run that is resumed."""

    def observe(self) -> Mapping[str, Any]:
        """The values of whichever state variables it can see."""

    def perform(self, action: Action) -> bool | str | None:
        """Carries an action out. False, or a reason in words, says that it failed."""


def _call(command: str, arguments: dict[str, Any], **callbacks: Callable[[Any], object]) -> tuple[str, str]:
    for name in {"input", "second", "against"} & arguments.keys():
        if not isinstance(arguments[name], dict):
            arguments[name] = source(arguments[name])
    callbacks["model"] = lambda parts: arguments["model"]("\n\n".join(parts))
    return _native.call(command, encode(arguments), handler(callbacks))


def solve(
    input: Path,
    second: Path | None = None,
    *,
    any: bool = False,
    method: str | None = None,
    threads: int | None = None,
    problem: str | None = None,
    set: Settings | None = None,
    data: Path | None = None,
    format: str | None = None,
    library: Path | None = None,
    model: Model | None = None,
    analysis: str | None = None,
    readings: int | None = None,
    using: str | None = None,
    transcript: Path | None = None,
    max_calls: int | None = None,
    max_tokens: int | None = None,
    time_limit: float | None = None,
    memory_limit: int | str | None = None,
) -> Report:
    """A cheapest plan for English, a space or PDDL, each as text or a file; or a proof that there is none."""
    return Report(*_call("solve", dict(locals())))


def formulate(
    input: Path,
    model: Model | None = None,
    *,
    library: Path | None = None,
    analysis: str | None = None,
    readings: int | None = None,
    using: str | None = None,
    transcript: Path | None = None,
    max_calls: int | None = None,
    max_tokens: int | None = None,
    time_limit: float | None = None,
    memory_limit: int | str | None = None,
) -> Report:
    """English as a checked space, in the report's `space`."""
    return Report(*_call("formulate", dict(locals())))


def check(
    input: Path,
    second: Path | None = None,
    *,
    against: Path | None = None,
    problem: str | None = None,
    set: Settings | None = None,
    data: Path | None = None,
    library: Path | None = None,
    time_limit: float | None = None,
    memory_limit: int | str | None = None,
) -> Report:
    """Errors, tests and evidence; or how two spaces differ."""
    return Report(*_call("check", dict(locals())))


def validate(
    input: Path,
    second: Path | None = None,
    *,
    plan: Report | Sequence[str] | Path,
    problem: str | None = None,
    set: Settings | None = None,
    data: Path | None = None,
    library: Path | None = None,
    time_limit: float | None = None,
    memory_limit: int | str | None = None,
) -> Report:
    """Replays a plan: a report, a list of steps, or a plan's text or file."""
    arguments = dict(locals())
    if isinstance(plan, Report):
        arguments["plan"] = {"text": json.dumps(plan.to_dict())}
    elif isinstance(plan, Sequence) and not isinstance(plan, str):
        arguments["plan"] = {"text": "\n".join(plan)}
    else:
        arguments["plan"] = source(plan)
    return Report(*_call("validate", arguments))


def act(
    input: Path,
    environment: Environment | None = None,
    *,
    second: Path | None = None,
    seed: int | None = None,
    steps: int | None = None,
    agent: str | None = None,
    body: str | None = None,
    task: str | None = None,
    commitment: str | None = None,
    reconsider: str | None = None,
    journal: Path | None = None,
    problem: str | None = None,
    set: Settings | None = None,
    data: Path | None = None,
    library: Path | None = None,
    time_limit: float | None = None,
    memory_limit: int | str | None = None,
) -> Run:
    """Has a BDI agent carry a space out, on your environment or else in the space's simulated world."""
    arguments = dict(locals())
    real = arguments.pop("environment")

    def perform(action: dict[str, Any]) -> str | None:
        outcome = real.perform(Action(**action))
        if outcome is None or outcome is True:
            return None
        if isinstance(outcome, str) and outcome:
            return outcome
        if outcome is False or outcome == "":
            return "so the environment said"
        raise TypeError("`perform` must return None, a bool, or why it failed")

    def query(action: dict[str, Any]) -> object:
        return real.query(Action(**action)) if hasattr(real, "query") else "unknown"

    arguments["has_environment"] = real is not None
    return Run(*_call("act", arguments, observe=lambda _: dict(real.observe()), perform=perform, query=query))


def assess(
    input: Path,
    *,
    formulas: Sequence[str] = (),
    axioms: bool = False,
    only: Sequence[str] = (),
    agent: str | None = None,
    body: str | None = None,
    task: str | None = None,
    commitment: str | None = None,
    reconsider: str | None = None,
    problem: str | None = None,
    set: Settings | None = None,
    data: Path | None = None,
    library: Path | None = None,
    time_limit: float | None = None,
    memory_limit: int | str | None = None,
) -> Assessment:
    """Agents' properties and what to change; or whether temporal formulas hold."""
    return Assessment(*_call("assess", dict(locals())))


def talk(
    input: Path,
    lines: str | Iterable[str],
    *,
    session: Path | None = None,
    seed: int | None = None,
    model: Model | None = None,
    problem: str | None = None,
    set: Settings | None = None,
    data: Path | None = None,
    library: Path | None = None,
) -> Conversation:
    """Says some lines to the agent of a space, or of "shrdlu", "seaworld" or "warehouse"."""
    arguments = dict(locals())
    arguments["lines"] = lines.splitlines() if isinstance(lines, str) else list(lines)
    if isinstance(input, str) and input.isalpha():
        arguments["input"] = {"world": input}
    return Conversation(*_call("talk", arguments))
