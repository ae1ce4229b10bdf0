"""What a call raises. Each message names the file, the cause and the way out."""

import warnings


class StepwiseError(Exception):
    """Any failure of the library."""


class UsageError(StepwiseError, ValueError):
    """The call or one of its options is wrong."""


class InputError(StepwiseError, ValueError):
    """A file's content is wrong."""


class FileError(StepwiseError, OSError):
    """A file cannot be read or written."""


class LimitError(StepwiseError, ValueError):
    """Input is past a documented limit."""


class OutOfMemoryError(StepwiseError, MemoryError):
    """The work does not fit in memory."""


class NetworkError(StepwiseError, OSError):
    """The backbone's weights cannot be fetched."""


class StepwiseWarning(UserWarning):
    """The call went on, but its result deserves a look."""


BY_STATUS: dict[int, type[StepwiseError]] = {
    1: UsageError,
    2: InputError,
    3: FileError,
    4: LimitError,
    5: OutOfMemoryError,
    6: NetworkError,
}


def warn_of_untimed_frames() -> None:
    warnings.warn(
        "frames carry no times, so they are taken as one a second, or at the rate of the pictures"
        " that the procedure was learned from; give rate=",
        StepwiseWarning,
        stacklevel=4,
    )
