"""Drive the system's Firefox over WebDriver BiDi. Playwright drives only its own build of it."""

import asyncio
import itertools
import json
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import aiohttp

from benchmarks.processes import wait_until

from ..support import require_program

_VIEWPORT = {"width": 1300, "height": 2000}  # the live page loads only the panels on screen


def evaluate_in_firefox(urls, script):
    """Open each of `urls`, and return the JSON that `script`'s promise resolves to in each."""
    with tempfile.TemporaryDirectory() as profile:
        flags = ["--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with subprocess.Popen([require_program("firefox-esr"), *flags], **quiet) as firefox:
            try:
                note = Path(profile, "WebDriverBiDiServer.json")
                wait_until(lambda: note.exists() and note.stat().st_size, what="Firefox")
                address = "ws://{ws_host}:{ws_port}/session".format(**json.loads(note.read_text()))
                with ThreadPoolExecutor() as thread:  # Playwright holds this thread's event loop
                    return thread.submit(asyncio.run, _evaluate(address, urls, script)).result()
            finally:
                firefox.terminate()


async def _evaluate(address, urls, script):
    numbers = itertools.count()
    async with aiohttp.ClientSession() as client, client.ws_connect(address) as socket:

        async def command(method, **parameters):
            await socket.send_json({"id": next(numbers), "method": method, "params": parameters})
            reply = await socket.receive_json(timeout=60)
            assert reply["type"] == "success", reply
            return reply["result"]

        async def evaluate_at(url):
            tab = (await command("browsingContext.create", type="tab"))["context"]
            await command("browsingContext.setViewport", context=tab, viewport=_VIEWPORT)
            await command("browsingContext.navigate", context=tab, url=url, wait="complete")
            outcome = await command(
                "script.evaluate",
                expression=f"({script}).then(JSON.stringify)",
                target={"context": tab},
                awaitPromise=True,
            )
            assert outcome["type"] == "success", outcome
            return json.loads(outcome["result"]["value"])

        await command("session.new", capabilities={})
        return [await evaluate_at(url) for url in urls]
