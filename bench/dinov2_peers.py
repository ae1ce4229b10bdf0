"""DINOv2 in `transformers` and ONNX Runtime, and the two clips on which the backbone is timed."""

import logging
import subprocess
import warnings
from functools import cache
from pathlib import Path

import numpy as np
import onnxruntime
import torch
import transformers
from numpy.typing import NDArray
from onnxruntime.quantization import QuantType, quantize_dynamic

from timing import Bench

SIDE = 224
GRID = 4
MEAN = np.array([0.485, 0.456, 0.406], np.float32)
DEVIATION = np.array([0.229, 0.224, 0.225], np.float32)

# Each clip's source, FFmpeg filter, and the samples a second that `learn` takes of its set.
PAN_AND_SHAKE = "crop=512:384:64+50*sin(t/2)+8*sin(23*t):48+36*cos(t/3)+8*sin(31*t),scale=640:480"
CAMERAS = {"fixed": ("handwash", "null", 2), "moving": ("robot-can", PAN_AND_SHAKE, 16)}


def clip(bench: Bench, camera: str, samples: int) -> tuple[Path, int]:
    """An H.264 video that is long enough for that many samples, and their rate."""
    folder, effect, rate = CAMERAS[camera]
    path = bench.keep / f"{camera}-{samples}.mp4"
    if not path.exists():
        source = min((bench.data / "videos" / folder / "recordings").iterdir())
        aside = path.with_suffix(".part.mp4")
        flags = ["-t", str(samples / rate), "-vf", effect, "-an", "-preset", "veryfast"]
        subprocess.run(["ffmpeg", "-v", "error", "-y", "-i", source, *flags, aside], check=True)
        aside.rename(path)
    return path, rate


def sampled_frames(
    path: Path, rate: int, threads: int, width: int = SIDE, height: int = SIDE
) -> NDArray[np.uint8]:
    command = ["ffmpeg", "-v", "error", "-threads", str(threads), "-i", str(path), "-vf"]
    command += [f"fps={rate},scale={width}:{height}", "-f", "rawvideo", "-pix_fmt", "rgb24", "-"]
    return np.frombuffer(subprocess.check_output(command), np.uint8).reshape(-1, height, width, 3)


def pixel_values(frames: NDArray[np.uint8]) -> NDArray[np.float32]:
    normal = (frames.astype(np.float32) / 255 - MEAN) / DEVIATION
    return np.ascontiguousarray(normal.transpose(0, 3, 1, 2), np.float32)


class Pooled(torch.nn.Module):
    """The class token and the grid of mean patch tokens, as stepwise makes them."""

    def __init__(self) -> None:
        super().__init__()
        self.model = transformers.AutoModel.from_pretrained("facebook/dinov2-small")

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        tokens = self.model(pixels).last_hidden_state
        down, across = (int(side) // 14 for side in pixels.shape[2:])
        shape = len(pixels), self.model.config.hidden_size, down, across
        maps = tokens[:, 1:].transpose(1, 2).reshape(shape)
        cells = (  # only the first can be exported
            torch.nn.functional.avg_pool2d(maps, (down // GRID, across // GRID))
            if down % GRID == across % GRID == 0
            else torch.nn.functional.adaptive_avg_pool2d(maps, GRID)
        )
        return torch.cat([tokens[:, :1], cells.flatten(2).transpose(1, 2)], 1)


@cache
def pooled_model() -> Pooled:
    transformers.logging.disable_progress_bar()
    return Pooled().eval()


def torch_features(frames: NDArray[np.uint8]) -> NDArray[np.float32]:
    with torch.inference_mode():
        return pooled_model()(torch.from_numpy(pixel_values(frames))).numpy()


def onnx_session(bench: Bench, batch: int, int8: bool) -> onnxruntime.InferenceSession:
    """For one batch size, so that all that depends on shapes is folded into constants."""
    floats, bytes_ = (bench.keep / f"dinov2-{batch}-{kind}.onnx" for kind in ("float32", "int8"))
    if not bytes_.exists():
        with warnings.catch_warnings(action="ignore"), torch.no_grad():
            example = (torch.zeros(batch, 3, SIDE, SIDE),)
            torch.onnx.export(pooled_model(), example, floats, input_names=["x"], dynamo=False)
        logging.getLogger().setLevel(logging.ERROR)  # keeps its advice out of our table
        quantize_dynamic(floats, bytes_, ["MatMul"], per_channel=True, weight_type=QuantType.QInt8)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = bench.threads
    # Its threads then spin during a run, but not into our turn.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return onnxruntime.InferenceSession(bytes_ if int8 else floats, options)
