"""What a query is about: a session on a server, or two paths. Both answer the same queries."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from . import files, remote
from .flags import Flags
from .kernels import compile_if_needed
from .terminal import note

if TYPE_CHECKING:
    import boxscore
    from boxscore_core import Evaluator


def evaluator_of_files(truth: str, detections: str, reading: Flags, **fit: Any) -> Evaluator:
    return evaluators_of_files(truth, [detections], reading, **fit)[0]


def evaluators_of_files(
    truth: str, models: Sequence[str], reading: Flags, **fit: Any
) -> list[Evaluator]:
    """One for each model's detections. A flag need apply to only one of them."""
    loaded = files.read_to_score(truth, models, reading, **fit)
    from boxscore.formats import ReadOptions

    from . import local

    evaluators = []
    for data in loaded:
        told = len(data.notes)
        evaluators.append(local.from_dataset(data, ReadOptions(**reading)))
        note(*data.notes[told:])
    return evaluators


def evaluator_of_session(session: boxscore.Session) -> Evaluator:
    """A copy of all that the session holds, as it is at one moment."""
    from boxscore_core import Evaluator

    compile_if_needed()
    export = session.export()
    return Evaluator.from_export(export.info, export)


def open_source(
    words: Sequence[str], reading: Flags, server: Flags
) -> Evaluator | boxscore.Session:
    """One word names a session, and two are the paths of truth and detections."""
    if len(words) == 2:
        truth, detections = words
        return evaluator_of_files(truth, detections, reading)
    if len(words) != 1:
        raise click.UsageError("give a SESSION, or the paths TRUTH and DETECTIONS")
    refuse_read_flags(reading)
    return remote.join(remote.connect(server), *words)


def refuse_read_flags(reading: Flags) -> None:
    if given := [option for option in reading if option != "geometry"]:  # a query's too
        name = given[0].replace("_", "-")
        raise click.UsageError(f"--{name} is for files, not for a session")
