"""The images that the rows of a table are on."""

import re

import numpy as np

from boxscore.formats.annotations import Annotations, Image, Size, image_size
from boxscore.formats.errors import FormatError
from boxscore.formats.image_names import frame_name, is_digits
from boxscore.formats.readers import arrow_columns as arrow
from boxscore.formats.readers.assembly import Labels
from boxscore.formats.readers.delimited import Table
from boxscore.formats.readers.table_columns import Roles, box_roles
from boxscore.formats.values import Indices, normal_name, renumbered, text_of, whole_number

_FILE_SUFFIX = re.compile(r"\.[A-Za-z][A-Za-z0-9]{1,4}$")


def read_images(table: Table, roles: Roles) -> tuple[list[Image], Indices, bool]:
    """The images, each row's (or -1), and whether they are named as frames of videos."""
    parts = {
        "name": _most_telling(table, roles.get("image", [])),
        "id": _most_telling(table, roles.get("image_id") or roles.get("frame", [])),
        "video": _most_telling(table, roles.get("video", [])),
        "folder": _most_telling(table, roles.get("folder", [])),
    }
    present = {part: column for part, column in parts.items() if column is not None}
    first_rows, index = arrow.combinations(list(present.values()))
    names, ids, videos, folders = (
        [_cell(column.distinct[n]) for n in column.position[first_rows].tolist()]
        if column is not None
        else [""] * len(first_rows)
        for column in parts.values()
    )
    names = [
        f"{folder}/{name}" if folder and name and "/" not in name else name
        for folder, name in zip(folders, names, strict=True)
    ]
    # An image's own id stands by itself, unless videos repeat it.
    framed = any(videos) and not ("image_id" in roles and len(set(ids)) == len(ids))
    images: list[Image] = []
    # A row that names no image has none, whatever its video.
    position: dict[tuple[object, ...], int] = {(None, None, video or None): -1 for video in videos}
    found = []
    for name, id_, video in zip(names, ids, videos, strict=True):
        image = _image(name, id_, video, framed)
        found.append(position.setdefault((image.id, image.name, image.video), len(images)))
        if found[-1] == len(images):
            images.append(image)
    return images, renumbered(index, found), framed


def _most_telling(table: Table, columns: list[int]) -> Labels | None:
    """A path tells apart the images that share a file name."""
    found = [arrow.distinct(table.columns[n]) for n in columns]
    return max(found, key=lambda column: len(column.distinct), default=None)


def _cell(value: object) -> str:
    """Data frames turn a column of ids into floats as soon as one is missing."""
    text = text_of(value)
    return text[:-2] if text.endswith(".0") and is_digits(text[:-2]) else text


def _image(name: str, id_: str, video: str, framed: bool) -> Image:
    file_name = next((text for text in (name, id_) if _FILE_SUFFIX.search(text)), None)
    number = whole_number(id_) if is_digits(id_) else None
    if framed and video and (name or id_):
        name, number = name if "/" in name else frame_name(video, name or id_), None
    elif number is None:
        name = name or id_
    return Image(number, normal_name(name) or None, file_name=file_name, video=video or None)


def attach_sizes(side: Annotations, table: Table, roles: Roles, image: Indices) -> None:
    """`image` is for every row of the table, those with no box included."""
    columns = ("image_width", "image_height")
    if "image_width" not in roles:
        # Beside another width, as in TensorFlow's CSV, width and height are the image's, unless
        # they change within an image or repeat the box.
        in_box = {roles[role][0] for role in box_roles(roles)}
        columns = ("width", "height")
        if not in_box.isdisjoint(roles.get("width", ())):
            return
    if not all(role in roles for role in columns):
        return
    widths, heights = (arrow.distinct(table.columns[roles[role][0]]) for role in columns)
    first_rows, _ = arrow.combinations([Labels([*side.images, None], image + 1), widths, heights])
    sizes: dict[int, Size] = {}
    for row in first_rows[image[first_rows] >= 0].tolist():
        width, height = (column.distinct[column.position[row]] for column in (widths, heights))
        try:
            size = image_size(width, height, "")
        except FormatError as error:
            if not side.source.scored:
                raise FormatError(f"{table.locate(row)}{error}") from None
            size = None
        if size and sizes.setdefault(int(image[row]), size) != size:
            if columns[0] == "image_width":
                place = table.locate(row)
                side.source.note(f"the image sizes are not read, as one image has two: {place}")
            return
    known = np.array([sizes.get(n, (np.nan, np.nan)) for n in range(len(side.images))])
    box_sides = side.boxes[:, 2:] - side.boxes[:, :2] * (side.box_formats == ("xyxy",))
    if (
        columns[0] == "image_width"
        or not (np.abs(known.reshape(-1, 2)[side.image] - box_sides) <= 1).all()
    ):
        side.images = [image._replace(size=sizes.get(n)) for n, image in enumerate(side.images)]
