"""`boxscore eval` and `boxscore metrics`: the same answer for files and for a session."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from .. import gates, remote
from ..flags import Bundle, Flags, command, flag, json_flag, query_flags, read_flags, server_flags
from ..outputs import require_safe_outputs
from ..sources import evaluator_of_files, evaluator_of_session
from ..spreadsheet import write_csv
from ..terminal import counted, note, progress, say, show

if TYPE_CHECKING:
    from boxscore import Metrics, Session
    from boxscore.results import Classification, Groups, Settings
    from boxscore_core import Evaluator

_FILE = click.Path(dir_okay=False, path_type=Path)
_FOLDER = click.Path(file_okay=False, path_type=Path)
_COUNTS = ("tp", "fp", "fn", "precision", "recall", "f1")
_CLASS_COLUMNS = ("label", "name", "objects", "ap", "ap50", "ap75", *_COUNTS, "f_beta")
_GROUP_FIGURES = {"detection": ("map", "map50", "map75"), "classification": ("top1_accuracy",)}

beta_flag = flag("--beta", float, "B", "Also give F-beta, where recall weighs B times precision.")
group_flag = flag("--group-by", str, "TAG", "A row for each value of a tag, not for each class.")
_images_flag = flag(
    "--images", click.Path(exists=True, file_okay=False), "DIR", "Pictures for the report."
)
_outputs = (
    beta_flag,
    flag("--csv", _FILE, "FILE", "Write the table's rows."),
    flag("--plots", _FOLDER, "DIR", "Write PR, F1 and ROC curves and the confusion matrix."),
    flag("--report", _FILE, "FILE", "Write the dashboard's view as one HTML file."),
    *gates.gate_flags,
)


@command("eval", Bundle("output", "Options", *_outputs), query_flags, read_flags)
@click.argument("truth")
@click.argument("detections")
@json_flag
def evaluate(
    truth: str, detections: str, as_json: bool, output: Flags, query: Flags, reading: Flags
) -> None:
    """Score detections against ground truth, with no server.

    TRUTH and DETECTIONS are each a file or a folder: COCO JSON, YOLO, Pascal VOC, CVAT, LabelMe,
    a table, plain text, or another format that --truth-format lists.
    """
    output["gates"] = gates.gates_of("metrics", output)
    require_safe_outputs(output, [truth, detections, *reading.values()])
    evaluator = evaluator_of_files(
        truth, detections, reading, shows_images="report" in output, sizes_by_masks=True
    )
    query.setdefault("geometry", reading.get("geometry", "box"))
    if "report" in output:
        evaluator.finish()  # files are whole
    output = output | {"images": reading.get("images")}
    _score(evaluator, Path(detections).resolve().name, as_json, output, query)


@command(
    "metrics",
    Bundle("output", "Options", group_flag, *_outputs, _images_flag),
    query_flags,
    server_flags,
)
@click.argument("session")
@json_flag
def metrics(session: str, as_json: bool, output: Flags, query: Flags, server: Flags) -> None:
    """Print a session's AP, precision and recall."""
    output["gates"] = gates.gates_of(query_of(output), output)
    require_safe_outputs(output, [])
    source = remote.join(remote.connect(server), session)
    # A report needs a copy. Asking that copy everything keeps all the outputs in agreement.
    _score(
        evaluator_of_session(source) if "report" in output else source,
        session,
        as_json,
        output,
        query,
    )


def query_of(flags: Flags) -> str:
    return "group_by" if "group_by" in flags else "metrics"


def beta_of(flags: Flags) -> Flags:
    """The `beta` keyword, if it was given."""
    if "beta" in flags and "group_by" in flags:
        raise click.UsageError("--beta does not go with --group-by")
    return {"beta": flags["beta"]} if "beta" in flags else {}


def _score(
    source: Evaluator | Session, title: str, as_json: bool, output: Flags, query: Flags
) -> None:
    result: Metrics | Groups | Classification
    columns: tuple[str, ...]
    beta = beta_of(output)
    if "group_by" in output:
        result = source.group_by(output["group_by"], **query)
        figures = _GROUP_FIGURES[source.settings.task]
        rows, columns = "groups", ("value", "scored", "waiting", *figures, *_COUNTS)
    elif source.settings.task == "classification" and "report" in output:
        result = source.classification(**query)
        rows, columns = "per_class", ("label", "name", *_COUNTS)
    else:
        result = source.metrics(**beta, **query)
        rows, columns = "per_class", _CLASS_COLUMNS

    # Files come first: neither a failed gate nor a closed pipe should lose them.
    written = []
    if path := output.get("csv"):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_csv(path, columns, result.to_dict()[rows].values())
        written.append(str(path))
    if folder := output.get("plots"):
        written.append(f"{', '.join(_write_plots(source, folder, query))} in {folder}")
    if path := output.get("report"):
        _write_report(source, title, path, output.get("images"), query)
        written.append(str(path))

    if as_json or "group_by" in output or source.settings.task == "classification":
        show(result, as_json)
    else:
        click.echo(_with_best_f1(source, str(result), result.settings, query))
    for files in written:
        say(f"wrote {files}")
    allow_waiting = "allow_waiting" in output
    gates.judge(
        output["gates"], source, query, query_of(output), result, allow_waiting=allow_waiting
    )


def _with_best_f1(source: Evaluator | Session, text: str, settings: Settings, query: Flags) -> str:
    """With no threshold, precision counts every faint detection and says little of the model."""
    if settings.score_threshold is not None or settings.class_thresholds:
        return text
    if (best := source.thresholds(**query).best_f1) is None:
        return text
    heading, headline, *rest = text.split("\n\n")
    return "\n\n".join([heading, f"{headline}\nAt the best F1, {best}", *rest])


def _write_plots(source: Evaluator | Session, folder: Path, query: Flags) -> list[str]:
    with progress("Plotting"):
        from ..plots import write_plots

        answers = source.curves(**query), source.thresholds(**query), source.confusion(**query)
        return write_plots(folder, *answers)


def _write_report(evaluator: Any, title: str, path: Path, images: str | None, query: Flags) -> None:
    from boxscore_server.web import write_report

    path.parent.mkdir(parents=True, exist_ok=True)
    with progress("Writing the report"):
        lacking = write_report(evaluator, path, title=title, images=images, **query)
    if lacking:
        note(f"the report lacks {counted(len(lacking), 'picture')}: {lacking[0]}")
