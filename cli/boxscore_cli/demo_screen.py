"""What the demo draws on a terminal."""

from rich.text import Text

import boxscore
from boxscore.results import Groups, cell, table

from .simulation import CAMERAS

_BLOCKS = "▁▂▃▄▅▆▇█"
_HISTORY_LENGTH = 28
_BEST_MAP = 0.8  # fills a block
_WORRYING_SHARE = 0.75  # of the best camera's mAP


class Screen:
    def __init__(self, session: boxscore.Session) -> None:
        self._session = session
        self._history: dict[str, dict[int, float]] = {camera: {} for camera in CAMERAS}

    def frame(self, recent: Groups, done: float) -> Text:
        overall = self._session.metrics(omit_per_class=True)
        images = overall.images
        frame = Text.assemble(
            f"\n{done:.0%} streamed: {images.scored:,} images scored, ",
            f"{images.waiting_for_truth:,} waiting for labels\n",
            (f"mAP {cell(overall.map)}   mAP50 {cell(overall.map50)}   ", "bold"),
            (f"precision {cell(overall.precision)}   recall {cell(overall.recall)}\n\n", "bold"),
            f"The last {recent.images.scored:,} scored images\n",
        )
        cameras = {str(name): group for name, group in recent.groups.items()}
        rows = [
            [
                name,
                group.map,
                group.precision,
                group.recall,
                group.latency and group.latency.p95,
                self._sparkline(name, group.map, done),
            ]
            for name, group in cameras.items()
        ]
        headings = ["camera", "mAP", "precision", "recall", "p95 ms", "mAP over time"]
        heading, *lines = table(headings, rows).splitlines()
        frame.append(f"{heading}\n", "dim")
        best = max((group.map or 0 for group in cameras.values()), default=0)
        for line, group in zip(lines, cameras.values(), strict=True):
            worrying = group.map is not None and group.map < _WORRYING_SHARE * best
            frame.append(f"{line}\n", "red" if worrying else "")
        return frame

    def _sparkline(self, camera: str, value: float | None, done: float) -> str:
        history = self._history[camera]
        if value is not None:
            history[round(done * _HISTORY_LENGTH)] = value
        top = len(_BLOCKS) - 1
        return "".join(_BLOCKS[min(top, round(v / _BEST_MAP * top))] for v in history.values())
