"""Reach a server and its sessions. Nothing here loads numba."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from .failures import Failure
from .flags import Flags

if TYPE_CHECKING:
    import boxscore


def connect(server: Flags) -> boxscore.Client:
    """A client that closes when the command ends. The SDK reads the environment itself."""
    import boxscore

    patience = {name: server["timeout"] for name in ("timeout", "retry_for") if "timeout" in server}
    client = boxscore.connect(
        server.get("address"),
        token=server.get("token"),
        tls=server.get("tls_ca") or server.get("tls"),
        **patience,
    )
    return click.get_current_context().with_resource(client)


def find_session(client: boxscore.Client, name: str) -> boxscore.Session | None:
    import boxscore

    try:
        return client.session(name)
    except boxscore.NotFound:
        return None


def join(client: boxscore.Client, name: str) -> boxscore.Session:
    if (session := find_session(client, name)) is None:
        advice = "`boxscore sessions` lists them"
        if Path(name).suffix and Path(name).exists():
            advice = "to score files, run `boxscore eval TRUTH DETECTIONS`"
        raise Failure(f"there is no session {name!r}; {advice}")
    return session
