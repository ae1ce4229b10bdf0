"""Learn a procedure from videos of people doing it. docs/library.md has the details.

>>> stepwise.learn("recordings", "procedure", steps=4)
>>> stepwise.segment("procedure", "new.mp4")["segments"]
"""

from .commands import (
    align,
    check,
    convert,
    demo,
    eval_plan,
    eval_steps,
    eval_walk,
    feature_arrays,
    features,
    find,
    graph,
    learn,
    plan,
    rename,
    report,
    segment,
    train_planner,
    version,
    walk,
)
from .errors import (
    FileError,
    InputError,
    LimitError,
    NetworkError,
    OutOfMemoryError,
    StepwiseError,
    StepwiseWarning,
    UsageError,
)

__all__ = [
    "FileError",
    "InputError",
    "LimitError",
    "NetworkError",
    "OutOfMemoryError",
    "StepwiseError",
    "StepwiseWarning",
    "UsageError",
    "align",
    "check",
    "convert",
    "demo",
    "eval_plan",
    "eval_steps",
    "eval_walk",
    "feature_arrays",
    "features",
    "find",
    "graph",
    "learn",
    "plan",
    "rename",
    "report",
    "segment",
    "train_planner",
    "version",
    "walk",
]
