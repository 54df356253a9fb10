import math
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
from safetensors.numpy import load_file
from scenes import one_hand
from scipy.special import erf, softmax

from skin_detection_ros.detection import follower_graph, weights
from skin_detection_ros.detection.encoder import Encoder, EncoderWeights
from skin_detection_ros.detection.exemplars import Exemplars
from skin_detection_ros.geometry.crops import Crop
from skin_detection_ros.runtime.litert import Graph, unit_rgb


def test_convolution_agrees_with_a_naive_one():
    rng = np.random.default_rng(0)
    x, filters = rng.random((7, 9, 3), np.float32), rng.random((4, 3, 3, 3), np.float32)
    padded = np.pad(x, ((1, 1), (1, 1), (0, 0)))
    naive = [
        [np.tensordot(filters, padded[y : y + 3, c : c + 3], 3) + 1 for c in range(0, 9, 2)]
        for y in range(0, 7, 2)
    ]
    graph = Graph(7, 9, 3)
    (ours,) = graph.compile(graph.convolve(graph.input, filters, np.ones(4), 2))(x)
    np.testing.assert_allclose(ours, naive, rtol=1e-5)


def naive_encoder(arrays, bgr):
    """A plain vision transformer in floats, less its last gain and offset."""

    def standardized(x):
        return (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-6)

    def layer(name, x):
        matrix, bias = (arrays[f"{block}.{name}.{part}"] for part in ("weight", "bias"))
        return (standardized(x) * matrix if matrix.ndim == 1 else x @ matrix.T) + bias

    rgb = (bgr[..., ::-1] / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
    projection, positions = "embeddings.patch_embeddings.projection", "position_embeddings"
    x = np.einsum("aybxc,ocyx->abo", rgb.reshape(7, 14, 7, 14, 3), arrays[f"{projection}.weight"])
    first, *grid = arrays[f"embeddings.{positions}"][0]
    planes = np.transpose(grid).reshape(384, 37, 37).copy()
    x += np.dstack([cv2.resize(plane, (7, 7), interpolation=cv2.INTER_CUBIC) for plane in planes])
    x = (x + arrays[f"{projection}.bias"]).reshape(49, 384)
    x = np.vstack([arrays["embeddings.cls_token"][0] + first, x])
    for block in (f"encoder.layer.{n}" for n in range(12)):
        query, key, value = (
            layer(f"attention.attention.{name}", layer("norm1", x)).reshape(50, 6, 64)
            for name in ("query", "key", "value")
        )
        attention = softmax(np.einsum("ihd,jhd->hij", query, key) / 8, axis=2)
        mixed = np.einsum("hij,jhd->ihd", attention, value).reshape(50, 384)
        x = x + layer("attention.output.dense", mixed) * arrays[f"{block}.layer_scale1.lambda1"]
        hidden = layer("mlp.fc1", layer("norm2", x))
        hidden *= (1 + erf(hidden / math.sqrt(2))) / 2
        x = x + layer("mlp.fc2", hidden) * arrays[f"{block}.layer_scale2.lambda1"]
    return standardized(x)


def test_the_encoder_in_eight_bits_agrees_with_a_naive_one():
    path = weights.weights_folder() / weights.ENCODER
    bgr = Crop(320, 220, 280).network_input(one_hand().bgr, 98)
    *_, ours = Encoder(EncoderWeights(path), 7, stages=4).steps(bgr)
    assert (ours * naive_encoder(load_file(path), bgr)).mean(axis=1).min() > 0.97


def test_the_follower_runs_as_it_is_trained(tmp_path, monkeypatch):
    torch = pytest.importorskip("torch")
    monkeypatch.setattr(sys, "path", [str(Path(__file__).parents[1] / "training"), *sys.path])
    from fit_follower import Trainee, save

    palm = weights.read_weights(weights.weights_folder(), weights.PALM)
    save(trainee := Trainee(follower_graph.palm_layers(palm)), tmp_path / "follower.npz")
    layers = follower_graph.follower_layers(palm, np.load(tmp_path / "follower.npz"))
    rgb = unit_rgb(Crop(320, 220, 330).network_input(one_hand().bgr, 96))
    outputs = follower_graph.compile_follower(layers, 96)(rgb)
    for ours, trained in zip(outputs, trainee(torch.from_numpy(rgb[None])), strict=True):
        np.testing.assert_allclose(ours.squeeze(), trained.detach()[0], atol=0.01)


def test_exemplars_speak_only_for_what_is_like_them():
    glove, robot, stranger = np.eye(3, 384, dtype=np.float32)
    exemplars = Exemplars(np.array([glove, robot]), np.array([True, False]))
    assert exemplars.logit(glove) > 5 > -5 > exemplars.logit(robot)
    assert exemplars.logit(0.5 * robot + 0.87 * stranger) == Exemplars().logit(glove) == 0


def test_nothing_is_read_from_disk_once_frames_flow(pipeline):
    pipeline.warm_up()
    opened, is_watching = [], True
    sys.addaudithook(lambda event, args: is_watching and event == "open" and opened.append(args[0]))
    for index, bgr in enumerate([*[one_hand().bgr] * 9, 0 * one_hand().bgr, one_hand(x=0.2).bgr]):
        pipeline.process(bgr, index / 30)
    is_watching = False
    assert opened == []
