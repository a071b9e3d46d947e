"""Read one side: a file, a folder, a data.yaml, or data in memory."""

from pathlib import Path
from typing import Any

from boxscore.formats.annotations import Annotations, Category
from boxscore.formats.box_layout import settle_units
from boxscore.formats.class_names import name_categories, read_names
from boxscore.formats.errors import FormatError, examples
from boxscore.formats.files import File
from boxscore.formats.folders import Listing, list_folder, twin_pictures
from boxscore.formats.outlines import NOUNS, column_of
from boxscore.formats.readers import splits
from boxscore.formats.readers.contents import choose_format, note_unread, possible_data
from boxscore.formats.readers.memory import as_json_file, is_frame
from boxscore.formats.readers.pictures import attach_pictures
from boxscore.formats.readers.reader import Reader, Spread
from boxscore.formats.readers.recognition import not_recognised, recognise
from boxscore.formats.readers.ultralytics import find_description, list_split
from boxscore.formats.source import Source


def read_side(source: Source, data: Any = None) -> Annotations:
    """`data` is for a source that has no path."""
    if source.path is not None:
        side = _read_path(source, source.path)
    elif is_frame(data):
        from boxscore.formats.readers.table_files import read_frame

        side = read_frame(source, data)
    else:
        side = _read_file(source, as_json_file(source, data))
    if not source.scored and not side.images:
        raise FormatError(f"{source} holds no images")
    _require_shapes(side)
    _apply_stated_names(side)
    if source.options.hierarchy or source.options.image_labels:
        from boxscore.formats.readers.open_images import apply_labels_and_hierarchy

        apply_labels_and_hierarchy(side)
    settle_units(side)
    return side


def _require_shapes(side: Annotations) -> None:
    geometry = side.source.geometry
    if geometry == "box" or side.outlines is not None:
        return
    if len(side.boxes):
        raise FormatError(
            f"{side.source} is read as {side.format}, and gives no {NOUNS[geometry]}; "
            "without --geometry, its boxes are scored"
        )
    side.outlines = column_of(side.source, [])


def _read_path(source: Source, path: Path) -> Annotations:
    if not path.exists():
        raise FormatError(f"{source}: no such file or folder")
    source.description = find_description(source, path)
    if source.description:
        return _read_described(source, list_split(source, source.description))
    return _read_folder(source, path) if path.is_dir() else _read_file(source, File(path))


def _read_file(source: Source, file: File) -> Annotations:
    if (reader := recognise(source, [file])) is None:
        raise not_recognised(source, file)
    return _run(reader, source, [file])


def _read_described(source: Source, listing: Listing) -> Annotations:
    from boxscore.formats.readers.text import YOLO

    if source.use_own("format") not in (None, "yolo", "text"):
        raise not_recognised(source, File(str(source.description)))
    if source.options.split is None and source.path != source.description:
        source.note(f"read the val split of {source.description}")
    possible, others = possible_data(source, listing.files)
    labels = [file for file in possible if file.suffix == ".txt"]
    others += [file for file in possible if file.suffix != ".txt"]
    if others and not labels:
        raise FormatError(
            f"{source} has no YOLO label files, only {examples(f.name for f in others)}"
        )
    note_unread(source, [file.name for file in others] + listing.passed_over)
    side = _run(YOLO, source, labels)
    if listing.pictures:
        attach_pictures(side, listing.pictures)
    return side


def _read_folder(source: Source, folder: Path) -> Annotations:
    listing = list_folder(folder)
    files, others = possible_data(source, listing.files)
    unread = [file.name for file in others] + listing.passed_over
    if not files:
        return _read_nothing(source, folder, listing, others)
    listed = None if source.scored else splits.chosen_list(source, folder)
    if listed is None:
        in_folders = [splits.split_of_folder(source, file.name) for file in files]
        files = splits.files_of_chosen_split(source, files, in_folders)
    reader, own = choose_format(source, files)
    note_unread(source, unread + [file.name for file in set(files) - set(own)])
    if reader.spread is not Spread.NAMED_FILES and len(own) > 1:
        in_names = [splits.split_of_file(source, file.name) for file in own]
        if all(in_names) or source.options.split:
            own = splits.files_of_chosen_split(source, own, in_names)
    if reader.spread is Spread.ONE_FILE and len(own) > 1:
        raise FormatError(
            f"{source} holds several files ({examples(f.name for f in own)}); name one of them"
        )
    side = _run(reader, source, own)
    is_text = own[0].suffix == ".txt" and reader.spread is Spread.NAMED_FILES
    if is_text and not side.framed and (pictures := _pictures(source, folder, listing, own)):
        attach_pictures(side, pictures)
    if listed:
        splits.keep_listed(side, listed)
    return side


def _pictures(source: Source, folder: Path, listing: Listing, files: list[File]) -> dict[str, str]:
    """Those in the twin of a folder of labels, or else in itself, of the labels' splits."""
    pictures = twin_pictures(folder) or listing.pictures
    # Beside an "images" folder, other pictures are plots and previews.
    pictures = {
        name: path for name, path in pictures.items() if "/images/" in f"/{name}"
    } or pictures
    read = {None, *(splits.split_of_folder(source, file.name) for file in files)}
    return {n: path for n, path in pictures.items() if splits.split_of_folder(source, n) in read}


def _read_nothing(
    source: Source, folder: Path, listing: Listing, others: list[File]
) -> Annotations:
    from boxscore.formats.readers.text import YOLO

    if others:
        raise not_recognised(source, others[0])
    # A model that finds nothing saves nothing; Ultralytics then leaves "labels" empty.
    only_pictures = listing.pictures and not (folder / "labels").is_dir()
    if not source.scored or listing.passed_over or only_pictures:
        found = examples(
            [*listing.passed_over, *listing.pictures, *(f.name for f in listing.files)]
        )
        raise FormatError(f"{source} holds no annotation files (other files: {found})")
    source.note(f"{source} holds no files of detections")
    return _run(YOLO, source, [])


def _run(reader: Reader, source: Source, files: list[File]) -> Annotations:
    side = reader.read(source, files)
    side.format = side.format or reader.name
    return side


def _apply_stated_names(side: Annotations) -> None:
    """The detections' names apply in the join, where their numbering is settled."""
    source = side.source
    if (
        side.classless
        and source.options.names
        and len(names := read_names(Path(source.options.names))) == 1
    ):
        source.use("names")
        side.categories = [Category(*entry) for entry in names.items()]
    elif not source.scored and not any(c.name for c in side.categories) and source.use("names"):
        path = Path(source.use("names"))
        name_categories(side, read_names(path), path)
