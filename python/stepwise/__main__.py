"""The `stepwise` command, which is the C program that the package carries."""

import os
import signal
import sys

from .library import NATIVE, share_environment


def main() -> None:
    # Python ignores this signal, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    share_environment()
    os.execv(NATIVE / "stepwise", ["stepwise", *sys.argv[1:]])


if __name__ == "__main__":
    main()
