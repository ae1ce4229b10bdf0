"""Exports real models to ONNX, and compares `stepwise features` on them with PyTorch's output."""

import os
import subprocess
import tempfile
import warnings
from collections.abc import Iterator
from importlib.machinery import PathFinder
from pathlib import Path

import numpy as np
import torch
import transformers
from huggingface_hub import hf_hub_download

from common import Tool, argument_parser, print_table

SIDE, COUNT, RATE = 224, 4, 16
MEAN, DEVIATION = torch.tensor([0.485, 0.456, 0.406]), torch.tensor([0.229, 0.224, 0.225])
LARGEST_ERROR = 1e-3  # as a share of the largest feature


class Output(torch.nn.Module):
    def __init__(self, model: torch.nn.Module, name: str) -> None:
        super().__init__()
        self.model, self.name = model, name

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        return self.model(pixels)[self.name]


def cells(maps: torch.Tensor, grid: int) -> torch.Tensor:
    """Each patch is first cut into grid x grid, so that cells share it by area."""
    fine = maps.repeat_interleave(grid, 2).repeat_interleave(grid, 3)
    return torch.nn.functional.adaptive_avg_pool2d(fine, grid).permute(0, 2, 3, 1).flatten(1)


def patch_maps(tokens: torch.Tensor, side: int) -> torch.Tensor:
    return tokens.reshape(len(tokens), -1, side, side, tokens.shape[-1]).mean(1).permute(0, 3, 1, 2)


# A model's name, the Hub's repository of its preprocessing, itself, its input, and its features.
Case = tuple[str, str, Output, torch.Tensor, torch.Tensor]


def cases(pixels: torch.Tensor) -> Iterator[Case]:
    name = "microsoft/resnet-50"
    resnet = transformers.AutoModel.from_pretrained(name)
    vector, maps = Output(resnet, "pooler_output"), Output(resnet, "last_hidden_state")
    yield "ResNet-50, vector", name, vector, pixels, vector(pixels).flatten(1)
    out = maps(pixels)
    yield "ResNet-50, map", name, maps, pixels, torch.cat([cells(out, 1), cells(out, 2)], 1)

    name = "facebook/dinov2-small"
    dino = Output(transformers.AutoModel.from_pretrained(name), "last_hidden_state")
    out = dino(pixels)
    rows = torch.cat([out[:, 0], cells(patch_maps(out[:, 1:], 16), 4)], 1)
    yield "DINOv2 small, tokens", name, dino, pixels, rows

    shape = {"hidden_size": 48, "intermediate_size": 96, "num_hidden_layers": 2, "num_frames": 4}
    mae = transformers.VideoMAEModel(transformers.VideoMAEConfig(**shape)).eval()
    clips = pixels[(torch.arange(COUNT)[:, None] + torch.arange(4) - 1).clamp(0, COUNT - 1)]
    out = patch_maps(mae(clips).last_hidden_state, 14)
    rows = torch.cat([cells(out, 1), cells(out, 4)], 1)
    yield "VideoMAE with random weights, clips", name, Output(mae, "last_hidden_state"), clips, rows


def main() -> None:
    options = argument_parser(__doc__).parse_args()
    tool = Tool(options.cli, options.threads)
    package = PathFinder.find_spec("onnxruntime")
    if package and package.origin:
        for library in Path(package.origin).parent.glob("capi/libonnxruntime.so*"):
            os.environ.setdefault("STEPWISE_ONNXRUNTIME", str(library))
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()

    def lines(folder: Path) -> Iterator[list[str]]:
        source = options.data / "videos/handwash/recordings/wash-1.mp4"
        video, raw = folder / "take.mkv", folder / "frames.rgb"
        scaling = f"fps=0.1,scale={SIDE}:{SIDE},format=rgb24,trim=end_frame={COUNT}"
        subprocess.run(
            ["ffmpeg", "-v", "error", "-i", source, "-vf", scaling, "-f", "rawvideo", raw],
            check=True,
        )
        flags = f"-f rawvideo -pix_fmt rgb24 -s {SIDE}x{SIDE} -r {RATE} -i {raw} -c:v png {video}"
        subprocess.run(["ffmpeg", "-v", "error", *flags.split()], check=True)
        frames = torch.from_numpy(np.fromfile(raw, np.uint8).reshape(COUNT, SIDE, SIDE, 3))
        pixels = ((frames / 255 - MEAN) / DEVIATION).permute(0, 3, 1, 2)
        for name, repository, model, given, expected in cases(pixels):
            path = folder / "model.onnx"
            torch.onnx.export(model.eval(), (given[:1],), path, dynamo=False)
            notes = Path(hf_hub_download(repository, "preprocessor_config.json"))
            (folder / notes.name).write_bytes(notes.read_bytes())
            recipe = "--backbone", path, "--fps", RATE, "--cache", folder / "cache"
            tool.run("features", video, "-o", folder, *recipe)
            ours = np.load(folder / "take.npy")
            error = np.abs(ours - expected.numpy()).max() / expected.abs().max().item()
            yield [name, f"{ours.shape[1]:,}", f"{error:.0e}"]
            if error > LARGEST_ERROR:
                raise SystemExit(f"{name} differs from PyTorch")

    with tempfile.TemporaryDirectory() as scratch, torch.no_grad():
        warnings.simplefilter("ignore")
        print_table(["model", "columns", "largest error / largest feature"], lines(Path(scratch)))


if __name__ == "__main__":
    main()
