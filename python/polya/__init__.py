"""English in, checked plan out. Each function is a command of the `polya` program.

A function returns a report whatever the outcome, so look at its `status`.
"""

from ._batch import batch
from ._commands import act, assess, check, formulate, solve, talk, validate
from ._native import VERSION as __version__
from ._reports import Action, Assessment, BatchReport, Conversation, Report, Run
from ._soar import SoarAgent, SoarRun

__all__ = [
    "Action",
    "Assessment",
    "BatchReport",
    "Conversation",
    "Report",
    "Run",
    "SoarAgent",
    "SoarRun",
    "__version__",
    "act",
    "assess",
    "batch",
    "check",
    "formulate",
    "solve",
    "talk",
    "validate",
]
