"""`boxscore eval` and `boxscore metrics`: the same answer for files and for a session."""

from pathlib import Path

import click

from .. import gates, remote
from ..flags import Bundle, Flags, command, flag, json_flag, query_flags, read_flags, server_flags
from ..sources import FileSource, SessionSource, Source
from ..spreadsheet import write_csv
from ..terminal import progress, say, show

_FILE = click.Path(dir_okay=False, path_type=Path)
_FOLDER = click.Path(file_okay=False, path_type=Path)
_COUNTS = ("tp", "fp", "fn", "precision", "recall", "f1")
_CLASS_COLUMNS = ("label", "name", "objects", "ap", "ap50", "ap75", *_COUNTS, "f_beta")
_GROUP_FIGURES = ("map", "map50", "map75", *_COUNTS)

beta_flag = flag("--beta", float, "B", "Also give F-beta, where recall weighs B times precision.")
group_flag = flag("--group-by", str, "TAG", "A row for each value of a tag, not for each class.")
_outputs = (
    beta_flag,
    flag("--csv", _FILE, "FILE", "Write the table's rows."),
    flag("--plots", _FOLDER, "DIR", "Write PR, F1 and ROC curves and the confusion matrix."),
    flag("--report", _FILE, "FILE", "Write the dashboard's view as one HTML file."),
    flag(
        "--fail-under",
        gates.minimum,
        "NAME=VALUE",
        "Exit with 3 if a figure is lower or undefined: map=0.4. Repeatable.",
        multiple=True,
    ),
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
    CSV or plain text.
    """
    _score(FileSource(truth, detections, reading), as_json, output, query)


@command("metrics", Bundle("output", "Options", group_flag, *_outputs), query_flags, server_flags)
@click.argument("session")
@json_flag
def metrics(session: str, as_json: bool, output: Flags, query: Flags, server: Flags) -> None:
    """Print a session's AP, precision and recall."""
    if "group_by" in output:
        for path, _ in output.get("fail_under", ()):
            if path[0] not in _GROUP_FIGURES:
                raise click.UsageError(f"--group-by gives no {'.'.join(path)} to fail under")
    _score(SessionSource(remote.join(remote.connect(server), session)), as_json, output, query)


def beta_of(flags: Flags) -> Flags:
    """The `beta` keyword, if it was given."""
    if "beta" in flags and "group_by" in flags:
        raise click.UsageError("--beta does not go with --group-by")
    return {"beta": flags["beta"]} if "beta" in flags else {}


def _score(source: Source, as_json: bool, output: Flags, query: Flags) -> None:
    columns: tuple[str, ...]
    beta = beta_of(output)
    if "group_by" in output:
        result = source.ask("group_by", output["group_by"], **query)
        rows, columns = "groups", ("value", "scored", "waiting", *_GROUP_FIGURES)
    else:
        result = source.ask("metrics", **beta, **query)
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
        _write_report(source, path, query)
        written.append(str(path))

    show(result, as_json)
    for files in written:
        say(f"wrote {files}")
    if minimums := output.get("fail_under"):
        gates.require_minimums(result.to_dict(), minimums)


def _write_plots(source: Source, folder: Path, query: Flags) -> list[str]:
    with progress("Plotting"):
        from ..plots import write_plots

        answers = (source.ask(name, **query) for name in ("curves", "thresholds", "confusion"))
        return write_plots(folder, *answers)


def _write_report(source: Source, path: Path, query: Flags) -> None:
    from boxscore_server.web import write_report

    from ..local import user_errors

    evaluator = source.evaluator()
    path.parent.mkdir(parents=True, exist_ok=True)
    with progress("Writing the report"), user_errors():
        write_report(evaluator, path, title=source.title, **query)
