"""A real server inside the calling process."""

import asyncio
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from .options import Options
from .server import running


class Address(str):
    """The gRPC address. `dashboard` is the page's URL, if the server has an `http_port`."""

    dashboard: str | None = None


@cache
def _loop() -> asyncio.AbstractEventLoop:
    """One loop for all embedded servers: grpc.aio wakes the wrong one when there are several."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="boxscore-server", daemon=True).start()
    return loop


@contextmanager
def embedded(data_dir: str | Path | None = None, **options: Any) -> Iterator[Address]:
    """Serve on a free loopback port. Without `data_dir`, the sessions end with the block.

    `options` are the fields of `Options`.
    """
    with ExitStack() as stack:
        folder = Path(
            data_dir or stack.enter_context(tempfile.TemporaryDirectory(prefix="boxscore-"))
        )
        server = running(Options(**{"port": 0, "http_port": None, **options}, data_dir=folder))
        addresses = asyncio.run_coroutine_threadsafe(server.__aenter__(), _loop()).result()
        try:
            address = Address(addresses.grpc)
            address.dashboard = addresses.dashboard
            yield address
        finally:
            if not sys.is_finalizing():  # by then the loop's thread has stopped
                asyncio.run_coroutine_threadsafe(
                    server.__aexit__(None, None, None), _loop()
                ).result()
