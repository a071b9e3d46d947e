"""What the user sees: answers on standard output, everything else on standard error."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from rich.text import Text


def printable(text: str) -> str:
    """One line that cannot move the cursor or recolour a terminal."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def say(line: str) -> None:
    # Looked up at each call: a progress bar swaps it to keep lines above itself.
    print(printable(line), file=sys.stderr, flush=True)


def note(*facts: str) -> None:
    for fact in facts:
        say(f"note: {fact}")


def emit(data: Any, text: object, as_json: bool) -> None:
    """`data` as one line of JSON, or else `text`."""
    click.echo(json.dumps(data) if as_json else str(text))


def show(result: Any, as_json: bool) -> None:
    emit(result.to_dict(), result, as_json)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


@contextmanager
def progress(activity: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """A bar, on a terminal only. Yields a function that takes how much more is done."""
    if not sys.stderr.isatty():
        yield lambda done: None
        return
    from rich import progress as bars
    from rich.console import Console

    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeElapsedColumn(),
    )
    console = Console(stderr=True)
    with bars.Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(activity, total=total)
        yield lambda done: bar.advance(task, done)


def redraw(frames: Iterable[Text]) -> None:
    """Draw each frame over the one before. The last stays, whole."""
    from rich.live import Live

    with Live(auto_refresh=False) as live:
        for frame in frames:
            frame.no_wrap, frame.overflow = True, "ellipsis"
            live.update(frame, refresh=True)
