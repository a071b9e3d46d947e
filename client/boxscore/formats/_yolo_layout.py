"""Where a YOLO data set keeps its labels, its images and its description."""

from pathlib import Path

from boxscore.formats._errors import FormatError
from boxscore.formats._files import IMAGE_SUFFIXES, files_under, read_text, suffix, without_suffix
from boxscore.formats._names import NAMES_FILES, read_yaml

_NOT_LABELS = frozenset((*NAMES_FILES, "train.txt", "val.txt", "valid.txt", "test.txt"))


def label_files(files: dict[str, str]) -> dict[str, str]:
    """Leave out the text files that exports put beside the labels."""
    return {
        name: path
        for name, path in files.items()
        if (base := name.rpartition("/")[2].lower()) not in _NOT_LABELS
        and not base.startswith(("readme", "license"))
    }


def nearby_folders(path: Path) -> list[Path]:
    """Where files that describe these labels may be, nearest first."""
    folder = (path if path.is_dir() else path.parent).absolute()
    # labels/val and valid/labels are both two levels below the data set.
    deep = "labels" in (folder.name, folder.parent.name)
    return [folder, *folder.parents[: 1 + deep]]


def images_beside(labels: Path) -> Path:
    """The folder of images for a folder of labels: its twin, or else itself."""
    twin = _swap(labels.absolute(), "labels", "images")
    return twin if twin.is_dir() else labels


def split_labels(description: Path, split: str) -> tuple[dict[str, str], list[Path]]:
    """The label files of one split of a data.yaml, and the folders of its images."""
    document, here = read_yaml(description), description.parent
    entries = document.get(split)
    if not entries:
        raise FormatError(f"{description} has no {split!r} split; choose one with --split")
    roots = [here / str(document.get("path", "")), here]
    files: dict[str, str] = {}
    folders = []
    for entry in map(str, entries if isinstance(entries, list) else [entries]):
        found = _resolve(entry, roots)
        if found is None:
            raise FormatError(
                f"{description}: the labels for {split}: {entry} were not found; "
                "pass their folder in place of this file"
            )
        if found.is_file():
            images = [found.parent / line.strip() for line in read_text(found).splitlines()]
            labels = [_label_of(path) for path in images if suffix(path.name) in IMAGE_SUFFIXES]
            listed = {label.name: str(label) for label in labels if label.is_file()}
        else:
            listed = label_files(files_under(found, (".txt",)))
            folders.append(images_beside(found))
        files |= {(path if name in files else name): path for name, path in listed.items()}
    return files, folders


def _resolve(entry: str, roots: list[Path]) -> Path | None:
    """The list of images, or the folder of labels, that an entry means.

    Exports keep paths from the machine they were made on, so leading folders may be dropped.
    """
    parts = Path(entry.replace("\\", "/")).parts
    tails = (Path(*parts[start:]) for start in range(len(parts)))
    for path in (root / tail for tail in tails for root in roots):
        labels = path if path.is_file() else _swap(path, "images", "labels")
        if labels.exists():
            return labels
    return None


def _label_of(image: Path) -> Path:
    return _swap(image.parent, "images", "labels") / f"{without_suffix(image.name)}.txt"


def _swap(path: Path, old: str, new: str) -> Path:
    """Replace the last folder called `old`."""
    parts = list(path.parts)
    if old in parts:
        parts[len(parts) - 1 - parts[::-1].index(old)] = new
    return Path(*parts)
