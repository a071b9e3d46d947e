"""The replacements for pycocotools and torchmetrics, against what they replace."""

import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from . import inputs, peers, workloads
from .context import Cases, fastest_of
from .measure import Row, timed, timing

_TRAINING_PYTHON = Path(__file__).parent.parent / ".venv-training" / "bin" / "python"
_IMAGES_AN_UPDATE = 8


def replacements(cases: Cases) -> Iterator[Row]:
    for case in cases.among("coco"):
        with tempfile.TemporaryDirectory() as name:
            workloads.write_coco(case.workload, folder := Path(name))
            runs = {peer: peers.from_files(peer, folder) for peer in peers.FAST}
            peer = fastest_of(runs, case.repeats)
            ours = timing(peers.from_files("boxscore_core.coco", folder))
            yield peer.race("`COCOeval`, from files", case.name, ours, case.repeats, 1.3)

        # torchmetrics needs torchvision, which has an environment of its own.
        command = [_TRAINING_PYTHON, "-m", __name__, case.name, str(cases.seed)]
        mine, others = map(float, subprocess.check_output(command, text=True).split())
        what = f"`MeanAveragePrecision`, {_IMAGES_AN_UPDATE} images an update"
        yield Row(what, case.name, mine, "torchmetrics on faster-coco-eval", others, 25)


def _time_metrics(workload: str, seed: str) -> None:
    """Print our seconds and torchmetrics', for every update and `compute`."""
    import torch
    import torchmetrics.detection

    import boxscore_core.torchmetrics

    def tensors(boxes: np.ndarray, **columns: np.ndarray) -> dict[str, torch.Tensor]:
        columns["boxes"] = np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]])
        return {key: torch.tensor(column) for key, column in columns.items()}

    images = inputs.single_images(workloads.generate(workload, int(seed)))
    preds = [tensors(d.boxes, scores=d.scores, labels=d.labels) for _, d, _ in images]
    target = [
        tensors(t.boxes, labels=t.labels, iscrowd=t.crowd.astype(int), area=t.area)
        for _, _, t in images
    ]

    def epoch(module) -> list[float]:
        metric = module.MeanAveragePrecision(backend="faster_coco_eval")
        for first in range(0, len(images), _IMAGES_AN_UPDATE):
            step = slice(first, first + _IMAGES_AN_UPDATE)
            metric.update(preds[step], target[step])
        return [value.item() for value in metric.compute().values() if not value.ndim]

    ours = timed(lambda: epoch(boxscore_core.torchmetrics))
    theirs = timed(lambda: epoch(torchmetrics.detection), repeats=1)
    np.testing.assert_allclose(ours.result, theirs.result, rtol=1e-6)
    print(ours.seconds, theirs.seconds)


if __name__ == "__main__":
    import sys

    _time_metrics(*sys.argv[1:])
