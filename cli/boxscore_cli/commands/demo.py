"""`boxscore demo`."""

from __future__ import annotations

import sys
import time
from contextlib import closing, suppress
from typing import TYPE_CHECKING

import click

from ..failures import Failure
from ..flags import json_flag, values
from ..kernels import compile_if_needed
from ..terminal import redraw, say, show
from .watch import log_line

if TYPE_CHECKING:
    import boxscore

_SESSION = "demo"
_RECENT_IMAGES = 400
_LOG_LINES = 15


@click.command()
@click.option(
    "--seconds",
    "--duration",
    type=values.Between(0, 3_600, min_open=True),
    metavar="S",
    default=20,
    show_default=True,
    help="How long the cameras stream.",
)
@click.option(
    "--http-port",
    type=click.IntRange(0, 65535),
    metavar="N",
    default=0,
    help="For the dashboard. Default: any free port.",
)
@json_flag
def demo(seconds: float, http_port: int, as_json: bool) -> None:
    """Watch a simulated detector stream into a temporary server.

    On a terminal the server and its dashboard then stay up until Ctrl-C. Nothing is kept.
    """
    import boxscore
    import boxscore_server

    from ..simulation import CAMERAS, CLASSES, FAILING_CAMERA

    compile_if_needed()
    keep = click.get_current_context().with_resource
    try:
        address = keep(boxscore_server.embedded(http_port=http_port))
    except boxscore_server.StartupError as error:
        raise Failure(str(error)) from None
    client = keep(boxscore.connect(address, tls=False))
    session = client.session(_SESSION, box_format="xywh", classes=CLASSES)

    tell = say if as_json else click.echo
    tell(f"A simulated detector streams from {len(CAMERAS)} cameras, and its labels arrive late.")
    tell(f"Watch the {FAILING_CAMERA} camera: night is falling there.")
    tell(f"Dashboard: {address.dashboard}")
    with suppress(KeyboardInterrupt):
        if as_json or not sys.stdout.isatty():
            _log(session, seconds, as_json)
            return
        _draw(session, seconds)
        tell("The dashboard stays up until Ctrl-C. In another terminal, try:")
        tell(f"  export BOXSCORE_ADDRESS={address}")
        tell(f"  boxscore errors {_SESSION} --where camera={FAILING_CAMERA}")
        while True:
            time.sleep(60)


def _draw(session: boxscore.Session, seconds: float) -> None:
    from ..cameras import stream_cameras
    from ..demo_screen import Screen

    screen = Screen(session)
    with closing(stream_cameras(session, seconds)) as steps:
        redraw(screen.frame(session.group_by("camera", last=_RECENT_IMAGES), s) for s in steps)


def _log(session: boxscore.Session, seconds: float, as_json: bool) -> None:
    from ..cameras import stream_cameras

    tell, logged = say if as_json else click.echo, 0
    with closing(stream_cameras(session, seconds)) as steps:
        for done in steps:
            if int(done * _LOG_LINES) > logged:
                logged = int(done * _LOG_LINES)
                tell(log_line(session.group_by("camera", last=_RECENT_IMAGES)))
    tell("")
    show(session.metrics(), as_json)
