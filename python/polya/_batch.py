"""Batches, on this machine or on Ray."""

from __future__ import annotations

import importlib
import itertools
import os
import sys
from typing import Any

from . import _native
from ._arguments import Path, encode
from ._reports import BatchReport

#: How often a job is sent again after the loss of its worker.
RETRIES = 5
#: Jobs that Ray holds at once, so that a huge batch does not flood it.
MOST_SENT = 2000


def batch(
    jobs: Path,
    output: Path | None = None,
    *,
    ray: bool = False,
    workers: int = 0,
    model: str | None = None,
    library: Path | None = None,
    time_limit: float | None = None,
    memory_limit: int | str | None = None,
) -> BatchReport:
    """Runs a file of jobs as `polya batch` does, each in a process of its own. Call it again to resume.

    With `ray`, they run on the cluster that `ray.init` has joined. Every node needs this package, and
    the jobs' files at the same paths.
    """
    cluster = importlib.import_module("ray") if ray else None
    if cluster and not cluster.is_initialized():
        raise RuntimeError("call ray.init first: polya starts no cluster of its own")
    defaults = {"model": model, "library": library, "time_limit": time_limit, "memory_limit": memory_limit}
    opened = _native.Batch(os.fspath(jobs), None if output is None else os.fspath(output), encode(defaults))
    if not cluster:
        return BatchReport(*opened.run(workers, sys.executable))
    try:
        _spread(cluster, opened)
    finally:
        report = opened.finish()
    return BatchReport(*report)


def _run_job(job: str) -> str:
    return _native.run_job(job, sys.executable)


def _spread(ray: Any, opened: _native.Batch) -> None:
    """Only this process writes results, and it keeps one row a job, so a job run twice counts once."""
    remote = ray.remote(max_retries=RETRIES)(_run_job)
    waiting, sent = iter(opened.pending()), dict[Any, str]()
    try:
        while True:
            sent.update((remote.remote(job), job) for job in itertools.islice(waiting, MOST_SENT - len(sent)))
            if not sent:
                return
            for ready in ray.wait(list(sent))[0]:
                job = sent.pop(ready)
                try:
                    opened.record(ray.get(ready))
                except ray.exceptions.RayError as error:
                    opened.lose(job, f"Ray could not run the job: {error}")
    finally:
        for unfinished in sent:
            ray.cancel(unfinished)
