"""python -m stepwise.parquet ANSWER COMMAND PATH...: writes the result, or the fault, to ANSWER."""

import importlib
import json
import signal
import sys
from pathlib import Path
from typing import Any


def answer(command: str, paths: list[Path]) -> dict[str, Any]:
    try:
        import pyarrow
    except ImportError:
        return {"needs_pyarrow": True}
    try:
        return importlib.import_module(f".{command}", __package__).run(*paths)
    except KeyError as error:
        return {"fault": f"{paths[0]} lacks {error}; download it again"}
    except (OSError, ValueError, TypeError, pyarrow.ArrowException) as error:
        return {"fault": str(error)}


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    result = answer(sys.argv[2], [Path(path) for path in sys.argv[3:]])
    Path(sys.argv[1]).write_text(json.dumps(result), encoding="utf-8")
