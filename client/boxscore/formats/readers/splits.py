"""Choosing one split, wherever a layout has several: in folders, file names, lists or a column."""

import os
import re
from collections.abc import Collection, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from boxscore.formats.annotations import Annotations, Image
from boxscore.formats.class_names import starts_with_box
from boxscore.formats.errors import FormatError, counted, examples, shown
from boxscore.formats.files import File
from boxscore.formats.folders import has_subfolders
from boxscore.formats.image_names import match_names
from boxscore.formats.source import Source
from boxscore.formats.values import Mask

EVERY_SPLIT = "all"
_SYNONYMS = {"valid": "val", "validation": "val", "training": "train", "testing": "test"}
_WORD = r"train(ing|val)?|val(id|idation)?|test(ing|-dev|-challenge)?"
# val, val2017, instances_val2017, VisDrone2019-DET-val, val-00000-of-00002, validation-annotations
_NAMED_FOLDER = re.compile(rf"(?:.*[-_.])?(?P<split>{_WORD})\d{{0,4}}", re.IGNORECASE)
_NAMED_FILE = re.compile(rf"(?:.*[-_.])?(?P<split>{_WORD})\d{{0,4}}(?:[-_.].*)?", re.IGNORECASE)
LIST_NAME = re.compile(rf"({_WORD})\d{{0,4}}\.txt", re.IGNORECASE)
_LIST_FOLDERS = ("ImageSets/Main", "ImageSets")


def canonical(split: str) -> str:
    return _SYNONYMS.get(split.strip().lower(), split.strip().lower())


def choose(source: Source, splits: Collection[str]) -> str | None:
    """The one to read of a layout's splits, as `canonical` spells it; None for all of them."""
    wanted = source.options.split
    if not splits or (wanted is None and (len(splits) == 1 or source.scored)):
        return None
    listed = examples(sorted(splits), 8)
    if wanted is None:
        raise FormatError(
            f"{source} holds several splits ({listed}); choose one with --split, "
            f"or pass --split {EVERY_SPLIT}"
        )
    source.use("split")
    if wanted == EVERY_SPLIT:
        return None
    if canonical(wanted) not in splits:
        raise FormatError(f"{source} has no {shown(wanted)} split; --split may be {listed}")
    source.splits = sorted(splits)
    return canonical(wanted)


def in_chosen_split(source: Source, stated: Sequence[str]) -> Mask:
    """For files that give each image's split. Such a column may mean something else, so without
    --split it counts only if it holds the usual words."""
    splits = [canonical(split) for split in stated]
    named = {s for s in set(splits) if s and (source.options.split or _NAMED_FOLDER.fullmatch(s))}
    chosen = None if source.splits else choose(source, named)
    if chosen and "" in splits:
        source.note(f"left out what has no split in {source}: {splits.count(''):,} in all")
    return np.array([chosen in (None, split) for split in splits], np.bool_)


def split_of_folder(source: Source, name: str) -> str | None:
    """From the folders in a name such as "labels/val/a.txt"."""
    return _split_of_folder(name.rpartition("/")[0], source.options.split)


@lru_cache(maxsize=256)
def _split_of_folder(folder: str, wanted: str | None) -> str | None:
    parts = folder.split("/")
    found = [wanted] if wanted in parts else [_split_in(_NAMED_FOLDER, part) for part in parts]
    return next((canonical(split) for split in found if split), None)


def split_of_file(source: Source, name: str) -> str | None:
    """From a name such as "instances_val2017.json"."""
    wanted, name = source.options.split, name.rpartition("/")[2]
    is_wanted = wanted and re.search(rf"(^|[-_.]){re.escape(wanted)}[-_.]", name)
    split = wanted if is_wanted else _split_in(_NAMED_FILE, name)
    return split and canonical(split)


def files_of_chosen_split(
    source: Source, files: list[File], splits: list[str | None]
) -> list[File]:
    chosen = None if source.splits else choose(source, {split for split in splits if split})
    kept = [file for file, split in zip(files, splits, strict=True) if chosen in (None, split)]
    if len(kept) < len(files):
        others = examples(f.name for f, split in zip(files, splits, strict=True) if split != chosen)
        source.note(f"not read, as they are not in the {chosen} split of {source}: {others}")
    return kept


def _split_in(pattern: re.Pattern[str], name: str) -> str | None:
    match = pattern.fullmatch(name)
    return match["split"] if match else None


def chosen_list(source: Source, folder: Path) -> Path | None:
    """The list of the chosen split's images: VOC's and KITTI's ImageSets, or Darknet's lists."""
    wanted = source.options.split
    places = [folder / inside for inside in _LIST_FOLDERS]
    # Python's glob would first hold an entry for every label file.
    if has_subfolders(folder) and len(devkits := list(folder.glob(f"*/{_LIST_FOLDERS[0]}"))) == 1:
        places += devkits
    # Other lists count only when a split is asked for: CVAT's train.txt lists all that it exports.
    if wanted:
        places += [folder / up / inside for up in ("..", "../..") for inside in _LIST_FOLDERS]
        places += [folder, folder / ".."]
    for place in places:
        if lists := _lists_in(place, wanted):
            if len(lists) == 1 and wanted is None:
                source.note(f"the images are those that {Path(*lists.values())} lists")
                return Path(*lists.values())
            chosen = choose(source, lists)
            return lists[chosen] if chosen else None
    return None


def _lists_in(folder: Path, wanted: str | None) -> dict[str, Path]:
    named = [
        p for p in sorted(folder.glob("*.txt")) if LIST_NAME.fullmatch(p.name) or p.stem == wanted
    ]
    files = {path: File(path) for path in named if path.is_file()}
    return {
        canonical(path.stem): Path(os.path.normpath(path))
        for path, file in files.items()
        if file.head.strip() and not starts_with_box(file)
    }


def listed_images(path: Path) -> list[Image]:
    lines = [line.strip() for line in File(path).text().splitlines() if line.strip()]
    if "_" in path.stem:  # VOC's list for one class marks each image with 1, 0 or -1.
        lines = [re.sub(r"\s+(1|0|-1)$", "", line) for line in lines]
    return [Image(name=line) for line in dict.fromkeys(lines)]


def keep_listed(side: Annotations, path: Path) -> None:
    """A listed image with no file has no objects only in formats that omit such files."""
    listed = listed_images(path)
    found = match_names(listed, side.images)
    missing = [image for image, position in zip(listed, found, strict=True) if position < 0]
    if missing and (side.lists_images or len(missing) == len(listed)):
        names = examples(image.name for image in missing)
        raise FormatError(f"{path} lists images that {side.source} does not have: {names}")
    side.keep_images(np.isin(np.arange(len(side.images)), found))
    side.drop_unused_categories()
    if missing:
        side.images += missing
        images = counted(len(missing), "image")
        side.source.note(f"{images} in {path} with no label file, so with no objects")
