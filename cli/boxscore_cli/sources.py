"""What a query is about: a session on a server, or two paths. Both give the SDK's results."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from . import files, remote
from .flags import Flags
from .kernels import compile_if_needed

if TYPE_CHECKING:
    import boxscore
    from boxscore_core import Evaluator


class SessionSource:
    def __init__(self, session: boxscore.Session) -> None:
        self.title, self._session = session.name, session

    def ask(self, query: str, /, *subject: Any, **options: Any) -> Any:
        return getattr(self._session, query)(*subject, **options)

    def evaluator(self) -> Evaluator:
        from . import local

        compile_if_needed()
        return local.from_session(self._session)


class FileSource:
    def __init__(self, truth: str, detections: str, reading: Flags) -> None:
        data = files.read(truth, detections, reading)
        from . import local  # after reading, so that a wrong path is reported at once

        compile_if_needed()
        self.title, self._evaluator = Path(detections).resolve().name, local.from_dataset(data)

    def ask(self, query: str, /, *subject: Any, **options: Any) -> Any:
        from . import local

        return local.ask(self._evaluator, query, *subject, **options)

    def evaluator(self) -> Evaluator:
        return self._evaluator


Source = SessionSource | FileSource


def open_source(words: Sequence[str], reading: Flags, server: Flags) -> Source:
    """One word names a session, and two are the paths of truth and detections."""
    if len(words) == 2:
        return FileSource(words[0], words[1], reading)
    if len(words) != 1:
        raise click.UsageError("give a SESSION, or the paths TRUTH and DETECTIONS")
    refuse_read_flags(reading)
    return SessionSource(remote.join(remote.connect(server), words[0]))


def refuse_read_flags(reading: Flags) -> None:
    if reading:
        name = next(iter(reading)).replace("_", "-")
        raise click.UsageError(f"--{name} is for files, not for a session")
