"""The blocking client."""

from __future__ import annotations

from collections.abc import Callable, Generator
from contextlib import ExitStack
from datetime import datetime
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec

from .model import pending
from .model.asking import Request
from .model.columns import Layout
from .model.pieces import Piece
from .model.queries import QUERIES
from .model.results import Comparison, Metrics, SessionInfo
from .model.session_settings import Changes, Declarations
from .model.settings import Query
from .model.signatures import described_by, spelling_out
from .transport import calls
from .transport.handles import ClientHandle, Export, SessionHandle, StreamHandle, closing
from .transport.link import Link
from .transport.sender import Sender
from .transport.watch import Watcher

if TYPE_CHECKING:
    from typing_extensions import Unpack

P = ParamSpec("P")


def _adding(
    describe: Callable[Concatenate[Layout, P], Piece],
) -> Callable[Concatenate[Stream, P], None]:
    @described_by(describe)
    def add(self: Stream, /, *args: P.args, **kwargs: P.kwargs) -> None:
        self._put(self._pieces(describe, *args, **kwargs), may_sleep=True)

    return add


def _close(sender: Sender, timeout: float | None, error: BaseException | None) -> None:
    with closing(sender, timeout, error) as wait:
        sender.wait(wait)


class Stream(StreamHandle):
    """Sends images in the background, in order, and again if need be. Threads may share one."""

    add = _adding(pending.one_image)
    add_batch = _adding(pending.many_images)

    def flush(self, timeout: float | None = None) -> None:
        """Return once everything added so far is stored."""
        wait = self._sender.start_wait(timeout, close=False)
        self._sender.wait(wait)
        self._end_flush(wait)

    def close(self, timeout: float | None = None) -> None:
        """Flush, and take no more. What is not stored within `timeout` seconds is NotStored."""
        _close(self._sender, timeout, None)

    def __enter__(self) -> Stream:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        _close(self._sender, None, error)


class Session(SessionHandle[Stream]):
    """A handle on a session."""

    _stream_class = Stream

    def _ask(self, request: Request) -> Any:
        return self._connection.run(calls.ask(self._link.opened(), request))

    def info(self) -> SessionInfo:
        """The session's settings and how many images it has."""
        return self._link.learn(self._connection.run(calls.info(self._link.opened())))

    @spelling_out(Changes)
    def update(self, **changes: Unpack[Changes]) -> SessionInfo:
        """Change the settings that are named. None clears one."""
        return self._link.learn(self._connection.run(calls.update(self._link.opened(), changes)))

    def finish(self) -> SessionInfo:
        """Seal the session. Images that never got detections then count as all missed."""
        return self._connection.run(calls.finish(self._link.opened()))

    def delete(self) -> None:
        """Delete the session and all its data."""
        self._connection.run(calls.delete(self._link.opened()))

    @spelling_out(Query)
    def watch(
        self,
        *,
        interval: float | None = None,
        beta: float = 1.0,
        omit_per_class: bool = False,
        **settings: Unpack[Query],
    ) -> Generator[Metrics, None, None]:
        """The metrics now and as data lands, at most every `interval` seconds, until `finish`."""
        request = QUERIES["metrics"].request(beta=beta, omit_per_class=omit_per_class, **settings)
        watcher = Watcher(self._connection, calls.watch(self._link.opened(), request, interval))
        try:
            yield from iter(watcher.take, None)
        finally:
            watcher.stop()

    def export(self) -> Export:
        """One snapshot of the stored images, as batches in order of arrival."""
        return self._export()


class Client(ClientHandle):
    """A connection to a server. Threads may share one."""

    @spelling_out(Declarations)
    def session(
        self,
        name: str,
        *,
        truth_from: str | SessionHandle[Any] | None = None,
        created: float | datetime | None = None,
        lazy: bool = False,
        **settings: Unpack[Declarations],
    ) -> Session:
        """Create a session, or join it. Joining with another fixed setting is an error.

        With no settings the session must exist. `classes` is a list of names, or names by label.
        `truth_from` starts a new session with another's ground truth and settings. With `lazy`,
        the server is not needed until the first image is sent or the first question asked.
        `created` keeps the time of a session that is copied.
        """
        link = Link(self._connection, name, truth_from, created, lazy, settings)
        if not lazy:
            link.opened()
        return Session(self, link)

    def compare(
        self, first: str | SessionHandle[Any], second: str | SessionHandle[Any], **options: Any
    ) -> Comparison:
        """`first.compare(second)`, for sessions or their names."""
        request = QUERIES["compare"].request(second, **options)
        answer: Comparison = self._connection.run(
            calls.ask(calls.SessionKey.of(first, "first"), request)
        )
        return answer

    def delete(self, name: str) -> None:
        """Delete whichever session has that name, even one too damaged to join."""
        self._connection.run(calls.delete(calls.SessionKey.of(name, "name")))

    def sessions(self) -> list[SessionInfo]:
        """Every session, in order of name."""
        sessions, token = self._connection.run(calls.list_sessions(""))
        while token:
            page, token = self._connection.run(calls.list_sessions(token))
            sessions += page
        return sessions

    def close(self, timeout: float | None = None) -> None:
        """Close the streams that are still open, and then the connection."""
        self._close(timeout, None)

    def _close(self, timeout: float | None, error: BaseException | None) -> None:
        with ExitStack() as stack:
            stack.callback(self._connection.close)
            for sender, wait in self._closing_streams(stack, timeout, error):
                sender.wait(wait)

    def __enter__(self) -> Client:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self._close(None, error)


connect = Client
