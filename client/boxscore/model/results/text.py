"""Answers as plain-text tables."""

import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from decimal import ROUND_FLOOR, Context
from typing import Any

_TIMES = {"start", "end", "time", "since", "until", "created", "updated"}
_SHOWN_IF_ANY = ("file_name", "keypoints", "corners")
_HEADER = {"revision", "settings", "images", "notices", "oldest"}
_ACRONYMS = "TP FP FN TN F1 AP mAP mAP50 IoU AUC PR MAE MSE RMSE ECE MCE"
_WORDS = {word.lower(): word for word in _ACRONYMS.split()}


def cell(value: Any) -> str:
    """A value as text that cannot move the cursor or recolour a terminal."""
    if value is None:
        return "n/a"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.3f}" if abs(value) < 100 else f"{value:,.1f}"
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, list):
        shown = [f"{item:g}" if isinstance(item, float) else cell(item) for item in value[:20]]
        return (", " if value and isinstance(value[0], str) else " ").join(shown) + (
            " ..." if len(value) > 20 else ""
        )
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(value))


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(
        1 + (unicodedata.east_asian_width(c) in "WF") - bool(unicodedata.combining(c)) for c in text
    )


def table(headings: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    """Text to the left, numbers to the right."""
    rows = list(rows)
    lines = [list(map(cell, row)) for row in (headings, *rows)]
    widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]
    is_text = [any(isinstance(row[n], (str, list)) for row in rows) for n in range(len(headings))]

    def pad(n: int, text: str) -> str:
        space = " " * (widths[n] - _width(text))
        return text + space if is_text[n] else space + text

    return "\n".join(
        "  ".join(pad(n, text) for n, text in enumerate(line)).rstrip() for line in lines
    )


def threshold_text(score: float) -> str:
    """Rounded down, so that the printed number keeps the detection that it came from."""
    return f"{Context(6, ROUND_FLOOR).create_decimal(repr(score)):f}"


def _shown(name: str, value: Any) -> Any:
    if name.endswith("score_threshold") and value is not None:
        return threshold_text(value)
    if name in ("width", "height") and value is not None:
        return f"{value:g}"
    if name in _TIMES and isinstance(value, float) and 0 <= value < 1e11:
        return f"{datetime.fromtimestamp(value):%Y-%m-%d %H:%M:%S}"
    return value


def overlap_name(settings: Mapping[str, Any]) -> str:
    """What the thresholds are of."""
    turned = "ProbIoU" if settings["protocol"].startswith("yolo") else "polygon IoU"
    names = {"mask": "mask IoU", "boundary": "Boundary IoU", "keypoints": "OKS", "oriented": turned}
    return names.get(settings["geometry"], "IoU")


def _heading(answer: Mapping[str, Any]) -> str:
    """What an answer is about, and the settings that produced it."""
    images, settings = answer["images"], answer["settings"]
    about = [f"{images['scored']:,} image{'s' * (images['scored'] != 1)} scored"]
    for side, name in (("detections", "detections"), ("truth", "ground truth")):
        if waiting := images[f"waiting_for_{side}"]:
            about.append(f"{waiting:,} waiting for {name}")
    if answer["oldest"] is not None:
        about.append(f"kept from {_shown('time', answer['oldest'])}")
    how = "; ".join([*_scoring(answer), *_classes_and_sizes(settings), *_filters(settings)])
    return f"{', '.join(about)} (revision {answer['revision']:,})\n{how}".rstrip()


def _scoring(answer: Mapping[str, Any]) -> Iterator[str]:
    """Only the settings that this kind of answer, known by its fields, depends on."""

    def has(*fields: str) -> bool:
        return not answer.keys().isdisjoint(fields)

    settings = answer["settings"]
    if has("stages", "tags") and not has("objects"):
        return
    scores = "any score" if has("background_iou", "best_f1", "curve") else _scores_counted(settings)
    if has("accuracy", "top_k", "reference"):
        yield scores
        return
    iou, measure = settings["iou"], overlap_name(settings)
    grid = f"{iou[0]:g}" + (f" to {iou[-1]:g}" if len(iou) > 1 else "")
    has_ap = has("map", "groups", "windows")
    yield f"{settings['protocol']} AP at {measure} {grid}" if has_ap else settings["protocol"]
    yield f"counts at {measure} {settings['operating_iou']:g}, {scores}"


def _scores_counted(settings: Mapping[str, Any]) -> str:
    score, by_class = settings["score_threshold"], settings["class_thresholds"]
    overall = "any score" if score is None else f"score >= {float(threshold_text(score)):g}"
    return f"own thresholds for {len(by_class):,} classes, else {overall}" if by_class else overall


def _classes_and_sizes(settings: Mapping[str, Any]) -> Iterator[str]:
    if settings["only_classes"]:
        yield f"only {cell(settings['only_classes'])}"
    for name, members in settings["merge_classes"].items():
        yield f"{cell(name)} = {cell(members)}"
    if settings["class_agnostic"]:
        yield "all classes as one"
    if settings["area"]:
        yield "area {:g} to {:g}".format(*settings["area"])
    if settings["include_difficult"]:
        yield "difficult objects count"


def _filters(settings: Mapping[str, Any]) -> Iterator[str]:
    for name, value in settings["where"].items():
        yield f"{cell(name)}={cell(value)}"
    if settings["image_ids"]:
        yield f"{len(settings['image_ids']):,} listed images"
    for name in ("since", "until", "last"):
        if settings[name] is not None:
            yield f"{name} {cell(_shown(name, settings[name]))}"


def page(answer: Mapping[str, Any], *blocks: str) -> str:
    """An answer's heading, some tables, and its notices."""
    notices = "\n".join(f"Notice: {cell(notice['message'])}" for notice in answer["notices"])
    return "\n\n".join(filter(None, [_heading(answer), *blocks, notices]))


def _title(name: str, *, is_class: bool = False) -> str:
    words = ["class"] if is_class and name == "name" else name.split("_")
    return " ".join(_WORDS.get(word, word) for word in words)


def rows_table(rows: Iterable[Mapping[str, Any]], /, *columns: str, **headed: str) -> str:
    """Named columns of some rows, or else all that hold a plain value. `a.b` reaches inside."""
    rows = list(rows)
    if not rows:
        return ""
    if not columns and not headed:
        columns = tuple(n for n in rows[0] if not any(isinstance(row[n], dict) for row in rows))
        unused = (name for name in _SHOWN_IF_ANY if not any(row.get(name) for row in rows))
        hidden = {"label", "curve", "mask", *unused}
        columns = tuple(name for name in columns if name not in hidden)
    paths = {_title(name, is_class="label" in rows[0]): name for name in columns}
    paths |= headed

    def read(row: Any, path: str) -> Any:
        for name in [path] if path in row else path.split("."):
            row = None if row is None else row[name]
        return _shown(path, row)

    return table(list(paths), ([read(row, path) for path in paths.values()] for row in rows))


def describe(answer: Mapping[str, Any]) -> str:
    """Any result: its plain values, then a table for each group of like fields or list of rows."""
    is_answer = answer.keys() >= _HEADER
    plain, blocks = {}, []
    alike: dict[tuple[str, ...], list[dict[str, Any]]] = {}
    for name, value in answer.items():
        if (
            (is_answer and name in _HEADER)
            or name in ("curve", "next_page_token")
            or value in ("", [], {})
        ):
            continue
        items = list(value.values()) if isinstance(value, dict) else value
        if isinstance(items, list) and all(isinstance(item, dict) for item in items):
            blocks.append(rows_table(items))
        elif isinstance(value, dict):
            alike.setdefault(tuple(value), []).append({"": _title(name), **value})
        else:
            plain[name] = value
    blocks = [rows_table([plain]) if plain else "", *map(rows_table, alike.values()), *blocks]
    return page(answer, *blocks) if is_answer else "\n\n".join(filter(None, blocks))
