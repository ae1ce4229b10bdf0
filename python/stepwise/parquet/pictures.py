"""Cameras whose pictures lie inside Parquet, as video files that hold the same bytes."""

import hashlib
import os
import struct
from collections.abc import Iterator
from fractions import Fraction
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from pyarrow import parquet

_CODECS = {b"\x89P": b"MPNG", b"\xff\xd8": b"MJPG"}
_LARGEST = 2**32 - 2**26  # of an AVI file, with room for its index
_BATCH = 64


def place_in(cache: Path, table: Path, camera: str, episode: int, fps: float) -> Path:
    """Pictures are too large to compare at every run; the table's size and date stand for them."""
    status = table.stat()
    known_by = (table.resolve(), status.st_size, status.st_mtime_ns, camera, episode, fps)
    key = hashlib.sha256(repr(known_by).encode()).hexdigest()[:32]
    return cache / "lerobot" / key[:2] / f"{key}.avi"


def _chunk(name: bytes, content: bytes) -> bytes:
    return name + struct.pack("<I", len(content)) + content + b"\0" * (len(content) % 2)


def _header(codec: bytes, fps: float, frames: int, sizes: tuple[int, int]) -> bytes:
    """The pictures say their own width and height."""
    rate = Fraction(fps).limit_denominator(1001)
    main = struct.pack("<7I28x", round(1e6 / fps), 0, 0, 0x10, frames, 0, 1)
    stream = b"vids" + codec + struct.pack("<12x4I20x", rate.denominator, rate.numerator, 0, frames)
    picture = struct.pack("<I8x2H4s20x", 40, 1, 24, codec)
    streams = _chunk(b"LIST", b"strl" + _chunk(b"strh", stream) + _chunk(b"strf", picture))
    head = _chunk(b"LIST", b"hdrl" + _chunk(b"avih", main) + streams)
    whole = 16 + len(head) + sum(sizes)
    return b"RIFF%bAVI %bLIST%bmovi" % (
        struct.pack("<I", whole),
        head,
        struct.pack("<I", sizes[0] + 4),
    )


def _write_avi(file: BinaryIO, pictures: Iterator[tuple[int, bytes | None]], fps: float) -> bool:
    """False without any picture. A missing one is an empty chunk, so the one before it stays."""
    start = file.write(_header(b"none", fps, 0, (0, 0)))
    codec, entries = None, list[bytes]()
    for frame, picture in pictures:
        if not picture or frame < len(entries):
            continue
        if (own := _CODECS.get(picture[:2])) is None or own != (codec := codec or own):
            raise ValueError("its pictures are neither all PNG nor all JPEG")
        for content in [b""] * (frame - len(entries)) + [picture]:
            at = file.tell() - start + 4
            if at + len(content) > _LARGEST:
                raise ValueError("an episode has over 4 GB of pictures; store them as videos")
            entries.append(b"00dc" + struct.pack("<3I", 0x10 * bool(content), at, len(content)))
            file.write(_chunk(b"00dc", content))
    if not codec:
        return False
    sizes = file.tell() - start, file.write(_chunk(b"idx1", b"".join(entries)))
    file.seek(0)
    file.write(_header(codec, fps, len(entries), sizes))
    return True


def _cells(table: Path, camera: str) -> Iterator[tuple[int, bytes | None]]:
    for batch in parquet.ParquetFile(table).iter_batches(_BATCH, columns=["frame_index", camera]):
        for frame, cell in zip(
            batch["frame_index"].to_pylist(), batch[camera].to_pylist(), strict=True
        ):
            yield frame, cell["bytes"] if isinstance(cell, dict) else cell


def unpack(table: Path, camera: str, episodes: list[tuple[Path, int]], fps: float) -> None:
    """`episodes` has each one's video and its number of rows, in the table's order."""
    if all(video.exists() for video, _ in episodes):
        return
    cells = _cells(table, camera)
    for video, rows in episodes:
        video.parent.mkdir(parents=True, exist_ok=True)
        aside = video.with_name(f".{os.getpid()}.avi")
        try:
            with aside.open("wb") as file:
                has_pictures = _write_avi(file, islice(cells, rows), fps)
            if has_pictures and not video.exists():
                aside.replace(video)
        finally:
            aside.unlink(missing_ok=True)
