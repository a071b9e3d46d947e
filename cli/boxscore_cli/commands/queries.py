"""A command for each of the SDK's other queries."""

from collections.abc import Callable
from functools import partial
from typing import Any

import click

from .. import gates, remote
from ..flags import (
    Bundle,
    Flags,
    bootstrap_flags,
    command,
    flag,
    json_flag,
    query_flags,
    read_flags,
    server_flags,
    values,
)
from ..flags.shared import TAGS
from ..sources import open_source
from ..terminal import note, progress, show


def _answer(
    reach: Callable[[], Any], name: str, as_json: bool, *subject: str, own: Flags, query: Flags
) -> None:
    """`reach` gives the session or reads the files, which waits until the gates make sense."""
    name, allow_waiting = name.replace("-", "_"), own.pop("allow_waiting", False)
    wanted = gates.gates_of(name, own)
    source = reach()
    with progress("Working"):
        result = getattr(source, name)(*subject, **own, **query)
    show(result, as_json)
    if not as_json and (token := getattr(result, "next_page_token", "")):
        note(f"for the next page, add --page-token {token}")
    gates.judge(wanted, source, query, name, result, allow_waiting=allow_waiting)


def _of_either(
    name: str, summary: str, *options: click.Option, subject: str | None = None
) -> click.Command:
    """A query of a session or of files. `subject` names an argument that follows them."""
    own = Bundle("own", "Options", *options, *gates.gate_flags)
    bundles = own, query_flags, server_flags, read_flags

    def ask(
        words: tuple[str, ...],
        as_json: bool,
        own: Flags,
        query: Flags,
        server: Flags,
        reading: Flags,
        **subjects: str,
    ) -> None:
        reach = partial(open_source, words, reading, server)
        _answer(reach, name, as_json, *subjects.values(), own=own, query=query)

    arguments = [click.Argument(["words"], nargs=-1, metavar="(SESSION | TRUTH DETECTIONS)")]
    arguments += [click.Argument([subject])] if subject else []
    return command(name, *bundles, help=summary, params=arguments)(json_flag(ask))


def _of_session(name: str, summary: str, *options: click.Option) -> click.Command:
    """A query of what files do not hold: times, tags, or labels without boxes."""
    own = Bundle("own", "Options", *options, *gates.gate_flags)

    @command(name, own, query_flags, server_flags, help=summary)
    @click.argument("session")
    @json_flag
    def ask(session: str, as_json: bool, own: Flags, query: Flags, server: Flags) -> None:
        client = remote.connect(server)
        if "other" in own:
            own["other"] = remote.join(client, own["other"])
        _answer(partial(remote.join, client, session), name, as_json, own=own, query=query)

    return ask


_paging = (
    flag("--page-size", int, "N", "Rows a page. Default: 20."),
    flag("--page-token", str, "TOKEN", "From the page before."),
)
_classes = click.Option(
    ["--class", "classes"], metavar="NAME", multiple=True, help="Only this one. Repeatable."
)
_curves = (
    _classes,
    flag("--points", int, "N", "The most points a curve. Default: 200."),
)

COMMANDS = [
    _of_either(
        "errors",
        "Errors by kind, with the AP that fixing each would regain.",
        flag("--background-iou", float, "T", "Less overlap is background. Default: 0.1."),
    ),
    _of_either(
        "worst-images",
        "The images with the most errors.",
        flag("--by", click.Choice(["errors", "misses", "false_alarms"]), None, "What to count."),
        _classes,
        flag("--error", str, "KIND", "Count one kind of `boxscore errors`, such as duplicate."),
        *_paging,
    ),
    _of_either(
        "examples",
        "Single errors, by kind, class or cell of the confusion matrix.",
        flag("--error", str, "KIND", "One kind of `boxscore errors`, such as duplicate."),
        _classes,
        flag("--cell", str, "TRUTH PREDICTED", "Or one cell; '' is the background.", nargs=2),
        *_paging,
    ),
    _of_either("find-images", "Images by a part of their name or id.", *_paging, subject="text"),
    _of_either("image", "One image's boxes, with their verdicts.", subject="image_id"),
    _of_either(
        "label-errors",
        "Confident detections that the labels contradict.",
        flag("--min-score", float, "S", "Default: the threshold or the best F1's, up to 0.8."),
        _classes,
        flag("--kind", click.Choice(["unlabelled", "wrong_class"]), None, "Only this kind."),
        *_paging,
    ),
    _of_either(
        "thresholds",
        "The score thresholds to deploy.",
        flag("--min-precision", float, "P", "Also find the best recall at this precision."),
        flag("--min-recall", float, "R", "Also find the best precision at this recall."),
    ),
    _of_either("confusion", "Which classes are taken for which."),
    _of_either("curves", "Areas under the PR and ROC curves; with --json, the points.", *_curves),
    _of_either(
        "calibration",
        "Whether scores are honest probabilities.",
        flag("--bins", int, "N", "Default: 10."),
    ),
    _of_either("uncertainty", "How far mAP could move on other such images.", *bootstrap_flags),
    _of_either("localization", "How tightly the true positives fit."),
    _of_either("counting", "Errors in the number of objects an image."),
    _of_either(
        "presence",
        "Whether each class is in the picture: accuracy and AUC.",
        *_curves,
        flag("--include-curves", bool, None, "Put each class's curve in the JSON."),
    ),
    _of_session(
        "classification",
        "Top-1 and top-k accuracy of a classification session.",
        flag("--top-k", int, "K", "Default: 5."),
    ),
    _of_session(
        "latency",
        "A session's milliseconds by stage.",
        flag("--warmup", int, "N", "Leave out the first N images."),
    ),
    _of_session(
        "trend",
        "A session's headline figures over consecutive windows.",
        flag("--window-images", int, "N", "Images a window."),
        flag("--window-seconds", values.duration, "TIME", "Or its length: 90, 15m, 2h."),
        flag("--windows", int, "N", "How many of the latest to give. Default: 20."),
    ),
    _of_session(
        "drift",
        "How far a session's detections have moved from a reference, with no labels.",
        flag("--reference-since", values.moment, "TIME", "Default: all before --since or --last."),
        flag("--reference-until", values.moment, "TIME", "The reference ends before this time."),
        flag("--reference-where", values.tag, "TAG=VALUE", "Or it has this tag.", **TAGS),
        click.Option(["--reference", "other"], metavar="SESSION", help="Or it is in this session."),
        flag("--tag", str, "TAG", "Compare each value of this tag. Default: camera."),
        flag("--top", int, "N", "How many classes and values to list. Default: 10."),
    ),
    _of_session("tags", "A session's tags, with their commonest values."),
]
