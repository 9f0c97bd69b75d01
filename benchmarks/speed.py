"""From file to answer on one thread, beside two peers: python benchmarks/speed.py PHOTO_OR_FOLDER...

The peers have MobileNetV3-small's shape and random weights and latents, which do not change their speed.
"""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import onnxruntime
import timm
import torch
from PIL import Image, ImageOps
from sklearn.neighbors import KNeighborsClassifier

from sawah import Identifier
from sawah.lab.report import table
from sawah.walk import find_photos

RUNS = 60
LARGE_PIXELS = 8_000_000
LATENTS, K = 8859, 166
MEAN, DEVIATION = np.float32([0.485, 0.456, 0.406]), np.float32([0.229, 0.224, 0.225])


def peers():
    network = timm.create_model("mobilenetv3_small_100", num_classes=0)
    network.conv_head, network.act2, network.classifier = (
        torch.nn.Identity(),
        torch.nn.Identity(),
        torch.nn.Linear(576, 16),
    )
    network.eval()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    graph = torch.onnx.export(network, (torch.zeros(1, 3, 224, 224),), input_names=["x"], verbose=False)
    session = onnxruntime.InferenceSession(graph.model_proto.SerializeToString(), options)
    rng = np.random.default_rng(0)
    latents, labels = rng.normal(size=(LATENTS, 16)).astype(np.float32), rng.integers(6, size=LATENTS)
    knn = KNeighborsClassifier(K, metric="correlation", algorithm="brute").fit(latents, labels)

    def pixels(path):
        image = ImageOps.exif_transpose(Image.open(path)).convert("RGB").resize((224, 224))
        return ((np.asarray(image, np.float32) / 255 - MEAN) / DEVIATION).transpose(2, 0, 1)[None]

    def script(path):
        (latent,) = session.run(None, {"x": pixels(path)})[0]
        return np.bincount(labels[np.argpartition(-latents @ latent, K)[:K]]).argmax()

    def paper_stack(path):
        with torch.inference_mode():
            return knn.predict(network(torch.from_numpy(pixels(path))).numpy())

    return {"script": script, "paper's stack": paper_stack}


def measure(contestants, photos):
    """They take turns on each photo, so that a change in the machine's speed falls on all alike."""
    times = {name: [] for name in contestants}
    for run in range(-2, RUNS):
        for name, answer in contestants.items():
            started = time.perf_counter()
            answer(photos[run * max(1, len(photos) // RUNS) % len(photos)])
            times[name].append((time.perf_counter() - started) * 1000)
    return {name: np.array(each[2:]) for name, each in times.items()}


def main():
    photos = list(find_photos(map(Path, sys.argv[1:])))
    if not photos:
        sys.exit(__doc__)
    torch.set_num_threads(1)
    contestants = peers() | {
        "sawah": Identifier(threads=1).identify,
        "sawah --fast": Identifier(threads=1, fast=True).identify,
    }
    large = {photo for photo in photos if np.prod(Image.open(photo).size) > LARGE_PIXELS}
    rows = []
    for size, chosen in (("large", sorted(large)), ("small", [each for each in photos if each not in large])):
        times = measure(contestants, chosen) if chosen else {}
        for name, each in times.items():
            milliseconds = [
                f"{value:.1f}" for value in (np.median(each), each.mean(), np.quantile(each, 0.95))
            ]
            ratios = [
                f"{np.median(times[peer]) / np.median(each):.2f}×" for peer in ("script", "paper's stack")
            ]
            rows.append([size, name, *milliseconds, *ratios])
    print(
        table(["photos", "program", "median ms", "mean", "95th", "over script", "over paper's stack"], rows)
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["SAWAH_HOME"]:
        main()
