"""Files, the command line and the dashboard."""

import json
import os
import subprocess
import sys
import tempfile
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image

from boxscore import Client, formats
from boxscore_cli.local import evaluate_files

from . import inputs, peers, workloads
from .context import Case, Cases, fastest_of, fresh_session, serving
from .measure import Row, require_equal, side_by_side, timed, timing
from .processes import ServerProcess

_PEER_PROCESS = """
import sys, {peer} as peer
truth = peer.COCO(sys.argv[1])
run = peer.COCOeval(truth, truth.loadRes(sys.argv[2]), "bbox")
run.evaluate(), run.accumulate(), run.summarize()
"""


@contextmanager
def _coco_files(case: Case) -> Iterator[tuple[Path, Path]]:
    with tempfile.TemporaryDirectory() as folder:
        workloads.write_coco(case.workload, Path(folder))
        yield Path(folder, "gt.json"), Path(folder, "dt.json")


def _python(*arguments: object, **variables: str) -> str:
    command, env = [sys.executable, *map(str, arguments)], os.environ | variables
    env.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    return subprocess.run(command, check=True, capture_output=True, text=True, env=env).stdout


def _boxscore(*arguments: object, **variables: str) -> str:
    return _python("-m", "boxscore_cli", *arguments, **variables)


def _first_run(paths: tuple[Path, Path]) -> None:
    with tempfile.TemporaryDirectory() as cache:
        _boxscore("eval", *paths, NUMBA_CACHE_DIR=cache)


def _coco_rows(name: str, repeats: int, truth: Path, detections: Path) -> Iterator[Row]:
    peer = fastest_of({peer: peers.from_files(peer, truth.parent) for peer in peers.FAST}, repeats)
    ours = timing(lambda: evaluate_files(truth, detections).coco_stats)
    yield peer.race("Files to statistics, in a running process", name, ours, repeats, 1)
    if name in ("coco", "dense") and peer.name != "vernier":
        program = _PEER_PROCESS.format(peer=peer.name.replace("-", "_"))
        whole, process = side_by_side(
            timing(lambda: _boxscore("eval", truth, detections, "--json")),
            timing(lambda: _python("-c", program, truth, detections)),
        )
        statistics = list(json.loads(whole.result)["coco_stats"].values())
        require_equal(statistics, peer.measure(1).result)
        what = "The whole `boxscore eval` process"
        yield Row(what, name, whole.seconds, f"{peer.name}'s", process.seconds, 1)


def _yolo_row(case: Case, root: Path) -> Row:
    import globox
    import supervision

    w, images, labels = case.workload, root / "images", root / "labels"
    images.mkdir(), labels.mkdir()
    Image.new("1", (workloads.WIDTH, workloads.HEIGHT)).convert("RGB").save(root / "blank.jpg")
    for ids, _, truth in inputs.batches(w, 1):
        centred = np.hstack([truth.boxes[:, :2] + truth.boxes[:, 2:] / 2, truth.boxes[:, 2:]])
        rows = np.column_stack(
            [truth.labels - 1, centred / ([workloads.WIDTH, workloads.HEIGHT] * 2)]
        )
        np.savetxt(labels / f"{ids[0]}.txt", rows, "%d %.6f %.6f %.6f %.6f")
        (images / f"{ids[0]}.jpg").hardlink_to(root / "blank.jpg")
    (root / "data.yaml").write_text(json.dumps({"names": [f"class_{n}" for n in range(w.classes)]}))

    peer = fastest_of(
        {
            "supervision": lambda: supervision.DetectionDataset.from_yolo(
                str(images), str(labels), str(root / "data.yaml")
            ),
            "globox": lambda: globox.AnnotationSet.from_yolo_v5(labels, image_folder=images),
        }
    )
    options = formats.ReadOptions(images=images)
    ours, theirs = side_by_side(
        timing(lambda: formats.load(labels, None, options)), peer.measure, 3
    )
    if len(ours.result.truth.labels) != len(w.gt_class) or ours.result.sizes is None:
        raise AssertionError("the YOLO labels were not all read")
    return Row(
        "5,000 YOLO label files, with image sizes",
        case.name,
        ours.seconds,
        peer.name,
        theirs.seconds,
        1,
    )


def files(cases: Cases) -> Iterator[Row]:
    for case in cases.values():
        with _coco_files(case) as paths:
            yield from _coco_rows(case.name, case.repeats, *paths)
    for case in cases.among("coco"):
        with _coco_files(case) as paths:
            first = timed(lambda paths=paths: _first_run(paths), repeats=2)
        yield Row("`boxscore eval`, the first run ever", case.name, first.seconds)
        with tempfile.TemporaryDirectory() as folder:
            yield _yolo_row(case, Path(folder))


def real(pairs: list[list[Path]]) -> Iterator[Row]:
    """COCO files that a person names."""
    for truth, detections in pairs:
        with tempfile.TemporaryDirectory() as folder:
            links = Path(folder, "gt.json"), Path(folder, "dt.json")
            for link, path in zip(links, (truth, detections), strict=True):
                link.symlink_to(path.resolve())
            yield from _coco_rows(truth.name, 15, *links)


def _fetch(url: str, body: object = None) -> bytes:
    data = None if body is None else json.dumps(body).encode()
    with urllib.request.urlopen(
        urllib.request.Request(url, data, {"Content-Type": "application/json"})
    ) as response:
        return response.read()


def commands(cases: Cases) -> Iterator[Row]:
    """No peer has these, so they stand alone."""
    yield Row("`boxscore --help`", "none", timed(lambda: _boxscore("--help")).seconds)
    for case in cases.among("small", "coco"):
        with serving(http=True) as (server, client), _coco_files(case) as paths:
            yield from _command_rows(case, server, client, paths)


def _command_rows(
    case: Case, server: ServerProcess, client: Client, paths: tuple[Path, Path]
) -> Iterator[Row]:
    session, address = fresh_session(client), ("--address", server.address)
    with session.stream() as stream:
        for call in case.calls:
            stream.add_batch(*call, **inputs.with_attributes(call))
    names, folder = iter("abcdefgh"), paths[0].parent
    runs = {
        "`boxscore push`": lambda: _boxscore(
            "push", next(names), "--truth", paths[0], "--detections", paths[1], *address
        ),
        "`boxscore metrics`": lambda: _boxscore("metrics", session.name, *address),
        "`boxscore export`": lambda: _boxscore(
            "export", session.name, folder / next(names), *address
        ),
        "`boxscore eval --plots --report`": lambda: _boxscore(
            "eval", *paths, "--plots", folder / "plots", "--report", folder / "report.html"
        ),
        "Prometheus scrape": lambda: _fetch(f"http://127.0.0.1:{server.http_port}/metrics"),
    }
    for method in ("GetMetrics", "GetTrend", "GetCurves", "GetErrors"):
        runs[f"Dashboard, `{method}`"] = lambda m=method: _fetch(
            f"http://127.0.0.1:{server.http_port}/api/{m}", {"session": session.name}
        )
    for what, run in runs.items():
        yield Row(what, case.name, timed(run, repeats=2).seconds)
