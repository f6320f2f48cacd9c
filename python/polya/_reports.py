"""Results. Their attributes are the fields of the program's JSON."""

from __future__ import annotations

import json
from dataclasses import dataclass
from html import escape
from typing import Any


class Record(dict[str, Any]):
    """A JSON object, whose members are attributes too."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None


@dataclass(frozen=True)
class Action:
    """One command to an environment. No other action has its `id`."""

    id: str
    operator: str
    args: list[Any]


class Result:
    status: str
    message: str
    limit: str | None = None
    diagnostics: list[Record]

    def __init__(self, fields: str, text: str) -> None:
        self._fields, self._text = fields, text
        self.__dict__.update(json.loads(fields, object_hook=Record))

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return dict(json.loads(self._fields))

    def __str__(self) -> str:
        return "\n\n".join([*(each.rendered for each in self.diagnostics), self._text])

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.status}: {self.message}>"

    def _repr_html_(self) -> str:
        return f"<pre>{escape(str(self))}</pre>"


class Report(Result):
    """From `solve`, `formulate`, `check` and `validate`."""

    cost: float | None
    cost_unit: str | None
    cost_exact: str | None = None
    optimal: bool | None
    plan: list[str] | None
    steps: list[Record] | None
    expanded: int
    understood: list[str]
    doubts: list[str]
    method: str | None = None
    space: str | None = None
    question: str | None = None
    failed_step: int | None = None
    calls: int | None = None
    tokens: int | None = None
    start: list[str]
    evidence: list[str]
    scenario: list[str]
    trace: list[Record]
    tests: list[Record]

    def __init__(self, fields: str, text: str) -> None:
        self.start, self.evidence, self.scenario, self.trace, self.tests = [], [], [], [], []
        super().__init__(fields, text)

    def _repr_html_(self) -> str:
        if not self.steps:
            return super()._repr_html_()

        def listed(title: str, lines: list[str]) -> str:
            items = "".join(f"<li>{escape(line)}</li>" for line in lines)
            return f"<b>{title}</b><ul>{items}</ul>" if lines else ""

        def row(tag: str, *cells: object) -> str:
            return "<tr>" + "".join(f'<{tag} style="text-align: left">{escape(str(it))}</{tag}>' for it in cells) + "</tr>"

        rows = [row("th", "", "Step", "Cost", "Changes")]
        for number, step in enumerate(self.steps, 1):
            changes = ", ".join(f"{change.variable} = {change.to}" for change in step.changes)
            rows.append(row("td", number, step.text, step.cost, changes))
        before = listed("Understood", self.understood) + listed("Start from", self.start)
        return f"{before}<table>{''.join(rows)}</table>{listed('Doubts', self.doubts)}<p>{escape(self.message)}</p>"


class Run(Result):
    """From `act`."""

    time: int
    actions: list[str]
    achieved: list[str]
    unmet: list[str]
    intentions: list[str]
    value: float | None
    reward: float | None
    state: Record
    trace: list[Record]
    warnings: list[str]
    unconfirmed: Record | None = None


class Assessment(Result):
    """From `assess`."""

    diagnosis: Record
    task: Record
    agents: Record
    at_least_as: Record
    formulas: list[Record]
    evidence: list[Record]
    doubts: list[str]


class Conversation(Result):
    """From `talk`."""

    turns: list[Record]


class BatchReport(Result):
    """From `batch`."""

    jobs: int
    ran: int
    reused: int
    left: int
    statuses: Record
    files: list[str]
