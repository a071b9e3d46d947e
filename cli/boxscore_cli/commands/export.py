"""`boxscore export`."""

from pathlib import Path

import click

from .. import remote
from ..flags import Flags, command, json_flag, server_flags
from ..terminal import counted, emit, note, printable, progress


@command("export", server_flags)
@click.argument("name", metavar="SESSION")
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--include-waiting", is_flag=True, help="Also write the images that lack a side.")
@json_flag
def export(name: str, folder: Path, include_waiting: bool, as_json: bool, server: Flags) -> None:
    """Write a session as COCO JSON that pycocotools can check.

    FOLDER gets gt.json and dt.json, holding the images that are scored.
    """
    from boxscore.formats import write_coco

    from ..download import download

    data = download(remote.join(remote.connect(server), name), include_waiting)
    note(*data.notes)
    with progress("Writing"):
        write_coco(data, folder)
    truth, detections, images = folder / "gt.json", folder / "dt.json", len(data.image_ids)
    emit(
        {"truth": str(truth), "detections": str(detections), "images": images},
        printable(f"Wrote {counted(images, 'image')} to {truth} and {detections}"),
        as_json,
    )
