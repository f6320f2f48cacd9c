"""Python's values as the native part takes them."""

from __future__ import annotations

import json
import math
import os
import re
from collections.abc import Callable, Mapping
from typing import Any

Path = str | os.PathLike[str]
#: A model's spec, such as "ollama:NAME"; or a function from a prompt to the reply.
Model = str | Callable[[str], str]


def source(value: Path | None) -> dict[str, str] | None:
    """A mistyped file name is an error, and never a problem in English."""
    if value is None:
        return None
    if isinstance(value, os.PathLike):
        return {"file": os.fspath(value)}
    is_name = len(value.split()) < 4 or re.search(r"\.(space|pddl|txt|json)$", value) or os.path.exists(value)
    return {"file" if is_name and not re.search(r"[\n{(]", value) or os.path.isfile(value) else "text": value}


def notation(value: object) -> str:
    """A value as a problem would write it. A string is notation already."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{notation(key)}: {notation(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list | tuple | set | frozenset):
        items = [notation(each) for each in value]
        if isinstance(value, tuple):
            return f"({', '.join(items)},)"
        return f"[{', '.join(items)}]" if isinstance(value, list) else "{" + ", ".join(sorted(items)) + "}"
    return str(value)


def encode(arguments: Mapping[str, Any]) -> str:
    given = {name: value for name, value in arguments.items() if value is not None}
    if "set" in given:
        given["set"] = [f"{name}={notation(value)}" for name, value in given["set"].items()]
    if "time_limit" in given:
        given["time_limit"] = "none" if given["time_limit"] == math.inf else str(given["time_limit"])
    if isinstance(given.get("memory_limit"), int):
        given["memory_limit"] = f"{given['memory_limit']}B"
    if callable(given.get("model")):
        del given["model"]
        given["has_own_model"] = True
    return json.dumps(given, default=os.fspath)


def handler(callbacks: Mapping[str, Callable[[Any], object]]) -> Callable[[str, str], str]:
    return lambda name, request: json.dumps(callbacks[name](json.loads(request)), allow_nan=False)
