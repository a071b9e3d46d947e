"""How soon the page is usable in Chromium: `python -m benchmarks.page`. There is no peer."""

import shutil
import statistics
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.sync_api import Browser, sync_playwright

import boxscore

from . import workloads
from .context import ingest, serving
from .inputs import batches
from .processes import wait_until

SESSIONS, REPEATS, TILES = 5000, 5, 24

_UNTIL = """([selector, count]) =>
    document.querySelectorAll(selector).length >= count && performance.now()"""


def milliseconds_until(browser: Browser, url: str, *stages: tuple[str, int]) -> list[float]:
    """From opening the URL, with nothing cached, until each selector has so many elements."""
    runs = []
    for _ in range(REPEATS):
        with browser.new_context() as context:
            page = context.new_page()
            page.goto(url, wait_until="commit")
            runs.append([page.wait_for_function(_UNTIL, arg=s).json_value() for s in stages])
    return [statistics.median(times) for times in zip(*runs, strict=True)]


def add_run(client: boxscore.Client, number: int) -> None:
    metadata = {"model": f"model-{number % 5}", "epoch": number // 5}
    session = client.session(f"run-{number}", box_format="xywh", metadata=metadata)
    with session.stream() as stream:
        found = boxscore.Detections([[0, 0, 60 + number % 40, 100]], [0.9], [0])
        stream.add(0, found, boxscore.GroundTruth([[0, 0, 100, 100]], [0]))
    session.finish()


def draw_pictures(session: boxscore.Session, folder: Path) -> None:
    """Noise, which is slower than a photograph to decode and to send."""
    shape = (workloads.HEIGHT, workloads.WIDTH, 3)
    noise = Image.fromarray(np.random.default_rng(0).integers(0, 256, shape, np.uint8))
    for example in session.examples(page_size=TILES).rows:
        noise.save(folder / f"{example.image_id}.jpg")


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        serving("--data-dir", f"{folder}/data", "--images", folder, http=True) as (server, client),
    ):
        coco = client.session("coco", box_format="xywh")
        ingest(coco, batches(workloads.generate("coco"), 500))
        draw_pictures(coco, Path(folder))
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda number: add_run(client, number), range(SESSIONS - 1)))
        wait_until(lambda: sum(not one.figures for one in client.sessions()) <= 1, 120, "figures")
        url = f"http://127.0.0.1:{server.http_port}/"
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            gallery = f"{url}#session=coco&tab=Gallery"
            tiles, pictures = milliseconds_until(
                browser, gallery, (".tile", 1), (".tile image", TILES)
            )
            (rows,) = milliseconds_until(browser, url, ("#sessions tbody tr", 1))
    print(f"The list of {SESSIONS:,} sessions: {rows:.0f} ms")
    print(f"The gallery on coco: {tiles:.0f} ms, and {pictures:.0f} ms with all {TILES} pictures")


if __name__ == "__main__":
    main()
