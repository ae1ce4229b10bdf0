"""Tiny ONNX models as backbones, against the same arithmetic in NumPy."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from support import CLI, read_rows, stepwise

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
onnx = pytest.importorskip("onnx")
onnxruntime = pytest.importorskip("onnxruntime")
pytestmark = pytest.mark.skipif(not CLI, reason="STEPWISE_CLI names the tool")

LIBRARY = str(next(Path(onnxruntime.__file__).parent.glob("capi/libonnxruntime.so*")))
COUNT, HEIGHT, WIDTH, PATCH, CHANNELS = 40, 32, 64, 8, 5
RANDOM = np.random.default_rng(0)
FRAMES = RANDOM.integers(0, 256, (COUNT, HEIGHT, WIDTH, 3), np.uint8)
WEIGHTS = RANDOM.normal(size=(CHANNELS, 3, PATCH, PATCH)).astype(np.float32) / PATCH
SCALE = {"image_mean": [0.2, 0.5, 0.7], "image_std": [0.5, 0.25, 0.4]}
PIXELS = (FRAMES / 255 - SCALE["image_mean"]) / SCALE["image_std"]
PICTURE = [1, 3, HEIGHT, WIDTH]

# A layer is an operator, its further inputs and its attributes.
PATCHES = ("Conv", [WEIGHTS], {"strides": [PATCH, PATCH]})


def turn(*order):
    return ("Transpose", [], {"perm": order})


def shape(*sides):
    return ("Reshape", [np.array(sides)], {})


def cast(kind):
    return ("Cast", [], {"to": onnx.helper.np_dtype_to_tensor_dtype(np.dtype(kind))})


TOKENS = [PATCHES, shape(1, CHANNELS, -1), turn(0, 2, 1)]
PREFIXED = ("Pad", [np.array([0, 3, 0, 0, 0, 0]), np.float32(7)], {})


def write_model(path, sides, layers, notes=SCALE, kind=np.float32, outputs=(-1,), **saving):
    make, nodes, constants = onnx.helper, [], []
    for index, (operator, arrays, attributes) in enumerate(layers):
        names = [f"constant{index}.{number}" for number in range(len(arrays))]
        constants += map(onnx.numpy_helper.from_array, map(np.asarray, arrays), names)
        nodes.append(
            make.make_node(operator, [f"x{index}", *names], [f"x{index + 1}"], **attributes)
        )
    given = make.make_tensor_value_info("x0", make.np_dtype_to_tensor_dtype(np.dtype(kind)), sides)
    results = [onnx.ValueInfoProto(name=nodes[index].output[0]) for index in outputs]
    graph = make.make_graph(nodes, "tiny", [given], results, constants)
    model = make.make_model(graph, ir_version=8, opset_imports=[make.make_opsetid("", 17)])
    onnx.save(model, path, **saving)
    if notes:
        path.with_suffix(".json").write_text(json.dumps(notes))


def maps(pixels=PIXELS):
    """Frame, down, across, channel."""
    patches = pixels.reshape(-1, HEIGHT // PATCH, PATCH, WIDTH // PATCH, PATCH, 3)
    return np.einsum("nypxqc,kcpq->nyxk", patches, WEIGHTS)


def pooled(values, first=None):
    cells = values.reshape(len(values), 4, 1, 4, 2, CHANNELS).mean((2, 4))
    whole = values.mean((1, 2)) if first is None else np.full((len(values), CHANNELS), first)
    return np.hstack([whole, cells.reshape(len(values), -1)])


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    path = tmp_path_factory.mktemp("onnx") / "take.mkv"
    raw = f"-f rawvideo -pix_fmt rgb24 -s {WIDTH}x{HEIGHT} -r 16 -i - -c:v png"
    subprocess.run(
        ["ffmpeg", "-v", "error", *raw.split(), path], input=FRAMES.tobytes(), check=True
    )
    return path


def run(folder, *arguments, status=0, library=LIBRARY):
    return stepwise(folder, *arguments, status=status, STEPWISE_ONNXRUNTIME=library)


def features(folder, video, *flags, **how):
    done = run(folder, "features", video, "-o", ".", "--backbone=m.onnx", "--fps=16", *flags, **how)
    return done.stderr if done.returncode else np.load(folder / "take.npy")


PICTURE_MODELS = {
    "map": (PICTURE, [PATCHES], np.float32, pooled(maps())),
    "vector": (PICTURE, [PATCHES, ("GlobalAveragePool", [], {})], np.float32, maps().mean((1, 2))),
    "tokens": (PICTURE, TOKENS, np.float32, pooled(maps())),
    "class token and registers": (PICTURE, [*TOKENS, PREFIXED], np.float32, pooled(maps(), 7)),
    "halves": (PICTURE, [cast("f4"), PATCHES, cast("f2")], np.float16, pooled(maps())),
    "bytes, channels last": (
        ["n", HEIGHT, WIDTH, 3],
        [cast("f4"), turn(0, 3, 1, 2), PATCHES, turn(0, 2, 3, 1)],
        np.uint8,
        pooled(maps(FRAMES)),
    ),
}


@pytest.mark.parametrize("name", PICTURE_MODELS)
def test_each_kind_of_picture_model_gives_its_own_numbers(video, tmp_path, name):
    sides, layers, kind, expected = PICTURE_MODELS[name]
    write_model(tmp_path / "m.onnx", sides, layers, None if kind == np.uint8 else SCALE, kind)
    within = (2e-3 if kind == np.float16 else 1e-5) * np.abs(expected).max()
    assert np.abs(features(tmp_path, video) - expected).max() < within


@pytest.mark.parametrize("time_first", [True, False])
@pytest.mark.parametrize("rate", [16, 8])
def test_a_clip_is_centred_on_its_sample_and_in_order(video, tmp_path, time_first, rate):
    length = 5 if rate == 16 else 6
    ramp = np.arange(length, dtype=np.float32)[:, None, None, None]
    layers = [shape(length, *PICTURE[1:]), PATCHES, ("Mul", [ramp], {}), turn(0, 2, 3, 1)]
    layers.append(shape(1, -1, CHANNELS))
    sides = [1, length, 3] if time_first else [1, 3, length]
    layers = layers if time_first else [turn(0, 2, 1, 3, 4), *layers]
    write_model(tmp_path / "m.onnx", [*sides, HEIGHT, WIDTH], layers, SCALE | {"patch_size": PATCH})
    taken = np.arange(0, COUNT, 16 // rate)[:, None] + np.arange(length) - 2
    expected = pooled((maps()[taken.clip(0, COUNT - 1)] * ramp).mean(1))
    assert features(tmp_path, video, f"--fps={rate}") == pytest.approx(expected, abs=1e-4)


def test_the_hubs_files_give_the_scale_and_an_open_size(video, tmp_path):
    (tmp_path / "onnx").mkdir()
    layers = [PATCHES, ("GlobalAveragePool", [], {}), shape(1, -1)]
    write_model(tmp_path / "onnx/m.onnx", list("nchw"), layers, None, outputs=(2, 0))
    notes = SCALE | {"size": {"shortest_edge": 99}, "crop_size": {"height": HEIGHT, "width": WIDTH}}
    (tmp_path / "preprocessor_config.json").write_text(json.dumps(notes))
    flag = "--backbone=onnx/m.onnx"
    assert features(tmp_path, video, flag) == pytest.approx(pooled(maps()), abs=1e-4)
    assert features(tmp_path, video, flag, "--size=16x16").shape == (COUNT, 5 * CHANNELS)
    (tmp_path / "onnx/m.json").write_text('{"output": "x3"}')
    assert features(tmp_path, video, flag) == pytest.approx(maps().mean((1, 2)), abs=1e-4)


@pytest.mark.parametrize(
    ("sides", "layers", "notes", "flag", "complaint"),
    [
        (PICTURE, [PATCHES], None, "--quiet", "m.onnx want its pixels?"),
        ([1, 10], [("Relu", [], {})], SCALE, "--quiet", "takes the shape [1, 10]"),
        ([4, *PICTURE[1:]], [PATCHES], SCALE, "--quiet", "takes the shape [4, 3, 32, 64]"),
        (PICTURE, [PATCHES, shape(5, 32)], SCALE, "--quiet", "gives the shape [5, 32]"),
        (PICTURE, [("Log", [], {}), PATCHES], SCALE, "--quiet", "not finite"),
        (PICTURE, [PATCHES], SCALE | {"output": "y"}, "--quiet", "name one of 'x1'"),
        (PICTURE, [PATCHES], SCALE, "--size=8x8", "takes only pictures of 64x32"),
        ([1, 3, "h", "w"], [PATCHES], SCALE, "--size=4x4", "fails on pictures of shape"),
        (PICTURE, [PATCHES], SCALE, "--device=cuda", "cannot use CUDA here"),
    ],
)
def test_a_wrong_model_is_explained(video, tmp_path, sides, layers, notes, flag, complaint):
    write_model(tmp_path / "m.onnx", sides, layers, notes)
    assert complaint in features(tmp_path, video, flag, status=2)


def test_a_missing_file_or_library_is_explained(video, tmp_path):
    assert "m.onnx is missing" in features(tmp_path, video, status=2)
    (tmp_path / "m.onnx").write_text("no model")
    assert "cannot load it" in features(tmp_path, video, status=2)
    assert "cannot load ONNX Runtime" in features(tmp_path, video, status=2, library="/none.so")
    assert "is not ONNX Runtime" in features(tmp_path, video, status=2, library="libm.so.6")
    refusal = features(tmp_path, video, "--backbone=basic", "--device=cuda", status=2)
    assert "runs only on the processor" in refusal


def test_a_procedure_follows_its_model_and_notices_any_change(video, tmp_path):
    def save(weights, notes=SCALE, name="m.onnx"):
        (tmp_path / "m.data").unlink(missing_ok=True)
        outside = {"save_as_external_data": True, "location": "m.data"}
        write_model(tmp_path / name, PICTURE, [("Conv", [weights], PATCHES[2])], notes, **outside)

    save(WEIGHTS)
    takes = video, shutil.copy(video, tmp_path / "twin.mkv")
    run(tmp_path, "learn", *takes, "-o", "procedure", "--backbone=m.onnx", "--steps=2", "--fps=16")
    again = "segment", "procedure", video, "-o", "again.csv"
    for change in ((WEIGHTS * 2, SCALE), (WEIGHTS, {"do_normalize": False})):
        save(*change)
        assert "is not the one" in run(tmp_path, *again, status=2).stderr
    (tmp_path / "m.data").unlink()
    assert "m.data, which is missing" in run(tmp_path, *again, status=2).stderr
    save(WEIGHTS, name="moved.onnx")
    run(tmp_path, *again, "--backbone=moved.onnx", "--cache=empty")
    assert read_rows(tmp_path / "again.csv")
