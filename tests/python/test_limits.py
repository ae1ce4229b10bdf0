"""Input past a limit is refused under caps on memory and time. Sanitizers cannot run so."""

import os
import resource
import struct
import subprocess
import zlib

import numpy as np
import pytest


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (700 << 20, 700 << 20))
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))


@pytest.fixture
def refusal(tmp_path):
    def run(*arguments):
        done = subprocess.run(
            [os.environ["STEPWISE_CLI"], *map(str, arguments), "--threads", "1"],
            cwd=tmp_path,
            env=os.environ | {"XDG_CACHE_HOME": str(tmp_path), "OPENBLAS_NUM_THREADS": "1"},
            preexec_fn=cap,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 2, done.stderr
        return done.stderr

    return run


def sparse(path, start, size):
    with path.open("wb") as file:
        file.write(start)
        file.truncate(size)
    return path


@pytest.mark.parametrize(
    ("shape", "limit"), [((2_000_001, 512), "2000000"), ((65_537, 65_537), "65536")]
)
def test_rows_and_columns(refusal, tmp_path, shape, limit):
    np.lib.format.open_memmap(tmp_path / "big.npy", "w+", np.uint8, shape)
    message = refusal("features", "big.npy", "-o", "out")
    assert "big.npy" in message and limit in message


def test_a_header(refusal, tmp_path):
    sparse(tmp_path / "big.npy", b"\x93NUMPY\x02\x00" + struct.pack("<I", 2**31), 2**31 + 64)
    message = refusal("features", "big.npy", "-o", "out")
    assert "big.npy" in message and "header" in message


def test_a_text_file(refusal, tmp_path):
    sparse(tmp_path / "big.csv", b"recording,start,end,step\n", 2**30 + 1)
    message = refusal("graph", "big.csv")
    assert "big.csv" in message and "limit" in message


def test_pixels(refusal, tmp_path):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = chunk(b"IHDR" + struct.pack(">IIBBBBB", 15000, 15000, 16, 6, 0, 0, 0))
    rest = chunk(b"IDAT" + zlib.compress(bytes(1000))) + chunk(b"IEND")
    (tmp_path / "big.png").write_bytes(b"\x89PNG\r\n\x1a\n" + header + rest)
    message = refusal("features", "big.png", "-o", "out", "--backbone", "basic")
    assert "big.png" in message and "pixels" in message


def test_steps_and_horizon(refusal, tmp_path):
    rows = "".join(f"take,{i},{i + 1},step {i}\n" for i in range(20_000))
    (tmp_path / "many.csv").write_text("recording,start,end,step\n" + rows)
    assert "1000 steps" in refusal("graph", "many.csv")
    assert "1000" in refusal("learn", ".", "-o", "out", "--steps", 10**9)
    assert "32" in refusal("plan", "out", "--from-step", "a", "--to-step", "b", "--horizon", 10**9)


def test_one_step_too_many_to_score(refusal, tmp_path):
    rows = "".join(f"take,{i},{i + 1},step {i}\n" for i in range(1001))
    (tmp_path / "many.csv").write_text("recording,start,end,step\n" + rows)
    assert "limit of 1000 steps" in refusal("eval", "steps", "many.csv", "many.csv")
