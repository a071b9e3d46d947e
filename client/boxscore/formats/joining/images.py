"""Which image of the truth each detection is on, and what that image is called."""

from collections import Counter

import numpy as np

from boxscore.formats.annotations import Annotations, Image
from boxscore.formats.errors import FormatError, counted, examples, shown
from boxscore.formats.image_names import (
    Key,
    folders_and_stem,
    full_name,
    is_plain_integer,
    match_names,
    namesakes,
    relative_name,
    stem,
)
from boxscore.formats.joining.overlaps import SAMPLED_IMAGES, count_hits
from boxscore.formats.joining.sizes import stated_listings

# One reading is clearly better when it puts this many boxes on objects, and this many times more.
_FEWEST_HITS = 3
_CLEAR_RATIO = 3


def join_images(truth: Annotations, detections: Annotations) -> list[int]:
    """Each detection image's position among the truth's, or -1 if it is to be skipped.

    `truth.images` gains what only the detections know of them, and any images without objects
    that only the options list.
    """
    detections.source.use("skip_unknown_images")
    found = _match(truth, detections)
    if -1 in found and not truth.lists_images:
        _add_listed_images(truth, detections, found)
    if -1 in found:
        _check_unknown(truth, detections, found)
    for image, position in zip(detections.images, found, strict=True):
        if position >= 0 and (image.size or image.file_name or image.video):
            known = truth.images[position]
            truth.images[position] = known._replace(
                size=known.size or image.size,
                file_name=known.file_name or image.file_name,
                video=known.video or image.video,
            )
    if len(set(found)) < len(found):
        _refuse_merges(truth, detections, found)
    if 2 * (covered := len(set(found) - {-1})) < len(truth.images):
        detections.source.note(
            f"the detections mention only {covered} of the truth's {len(truth.images)} images; "
            "the objects of the others count as missed"
        )
    return found


def image_ids(side: Annotations) -> list[int] | list[str]:
    """The file's own ids where it has them; or else the shortest names that tell images apart."""
    images, key = side.images, side.source.use("image_key")
    keys: list[Key] = [folders_and_stem if side.framed else stem, relative_name, full_name]
    if key != "name" and all(image.id is not None for image in images):
        integers = [image.id for image in images if isinstance(image.id, int)]
        if len(set(integers)) == len(images) and max(map(abs, integers), default=0) < 2**63:
            return integers
        # Ultralytics' ids are stems, and must come out as the stems of label files do.
        if side.format != "ultralytics":
            images, keys = [Image(image.id) for image in images], keys[1:]
    elif key == "id" and images:
        raise FormatError(f"--image-key is 'id', and the images of {side.source} have only names")
    for key in keys:
        names = [key(image) for image in images]
        if len(set(names)) == len(names):
            plain = all(is_plain_integer(name) for name in names)
            return [int(name) for name in names] if plain else names
    repeated = [name for name, count in Counter(names).items() if count > 1]
    raise FormatError(f"{side.source}: several images are called {examples(repeated)}")


def _match(truth: Annotations, detections: Annotations) -> list[int]:
    source = detections.source
    key = source.use("image_key")
    position = {str(image.id): n for n, image in enumerate(truth.images) if image.id is not None}
    by_id = (
        [position.get(_id_text(image), -1) for image in detections.images]
        if position
        else [-1] * len(detections.images)
    )
    both_named = all(any(image.name for image in side.images) for side in (truth, detections))
    has_ids = any(image.id is not None for image in detections.images)
    if key == "id" or not (
        key or both_named or -1 in by_id or _names_resemble_ids(truth, position)
    ):
        return by_id
    by_name = match_names(
        detections.images, truth.images, folders_count=_same_videos(truth, detections)
    )
    if key == "name" or not position or by_name == by_id:
        return by_name
    if both_named and has_ids:  # Two data sets number their images as they please.
        source.note("images are joined by file name, as the two sides' ids disagree")
        return by_name
    readings = {"file name": by_name, "id": by_id}
    usual, other = readings if both_named else reversed(readings)
    if _is_better(truth, detections, readings[other], readings[usual], may_guess=not both_named):
        source.note(
            f"images are joined by {other}, which fits the detections where the {usual} does not"
        )
        return readings[other]
    return readings[usual]


def _names_resemble_ids(truth: Annotations, position: dict[str, int]) -> bool:
    """Ultralytics writes an image's stem as its id, and the stem may be another image's id."""
    sample = truth.images[:: len(truth.images) // SAMPLED_IMAGES + 1]
    return any((name := stem(image)) in position and name != str(image.id) for image in sample)


def _same_videos(truth: Annotations, detections: Annotations) -> bool:
    """Whether the two sides' videos must match by name. A tracker's one file may have any name."""
    if not (truth.framed and detections.framed):
        return False
    ours, theirs = ({image.video for image in side.images} for side in (detections, truth))
    if (
        "mot" in (truth.format, detections.format)
        and len(ours) == len(theirs) == 1
        and ours != theirs
    ):
        detections.source.note(
            f"the video {examples(ours)} is taken to be the truth's {examples(theirs)}"
        )
        return False
    return True


def _is_better(
    truth: Annotations, detections: Annotations, other: list[int], usual: list[int], may_guess: bool
) -> bool:
    """Whether to join by the other key. With `may_guess`, it is enough that only it fits."""
    if max(other) < 0:
        return False
    disputed = [
        n for n, (ours, theirs) in enumerate(zip(other, usual, strict=True)) if ours != theirs
    ]
    fits_more = may_guess and other.count(-1) < usual.count(-1)
    if fits_more and all(usual[n] < 0 for n in disputed):
        return True
    sample = disputed[:: len(disputed) // SAMPLED_IMAGES + 1]
    hits, usual_hits = (
        count_hits(truth, detections, {n: found[n] for n in sample}) for found in (other, usual)
    )
    if hits >= max(_FEWEST_HITS, _CLEAR_RATIO * usual_hits):
        return True
    # A few boxes may lean to the other key without settling it.
    leans = hits > _CLEAR_RATIO * usual_hits and other.count(-1) <= usual.count(-1)
    if leans or (fits_more and usual_hits < max(_FEWEST_HITS, _CLEAR_RATIO * hits)):
        raise FormatError(
            f"the images of {detections.source} match the truth's by id and by file name, in "
            "different ways; pass --image-key id or --image-key name"
        )
    return False


def _id_text(image: Image) -> str:
    return stem(image) if image.id is None else str(image.id)


def _add_listed_images(truth: Annotations, detections: Annotations, found: list[int]) -> None:
    before = len(truth.images)
    for option, listed, _ in stated_listings(truth.source):
        labelled = set(match_names(truth.images, listed))
        shared_stems = namesakes(truth.images)
        for n, position in enumerate(match_names(detections.images, listed)):
            is_new = (
                position >= 0
                and position not in labelled
                and stem(listed[position]) not in shared_stems
            )
            if found[n] < 0 and is_new:
                truth.source.use(option)
                found[n] = len(truth.images)
                truth.images.append(listed[position])
    if added := len(truth.images) - before:
        truth.source.note(f"{counted(added, 'listed image')} not in the truth, so with no objects")


def _check_unknown(truth: Annotations, detections: Annotations, found: list[int]) -> None:
    source = detections.source
    counts = np.bincount(detections.image, minlength=len(found))
    unknown = [n for n, position in enumerate(found) if position < 0 and counts[n]]
    if not unknown:
        return
    shared_stems = namesakes(truth.images)
    for image in (detections.images[n] for n in unknown):
        if "/" not in full_name(image) and stem(image) in shared_stems:
            raise FormatError(
                f"{source}: the image {shown(_shown(image))} is ambiguous, as the truth has "
                f"{examples(map(_shown, shared_stems[stem(image)]))}; give the detections the "
                "same folders or videos, or rename the images"
            )
    names = examples(_shown(detections.images[n]) for n in unknown)
    any_known = max(found) >= 0
    if source.options.skip_unknown_images and any_known:
        skipped = counted(int(counts[unknown].sum()), "detection")
        source.note(f"skipped {skipped} on images not in the truth: {names}")
        return
    if any_known:
        advice = "drop them with --skip-unknown-images"
        if not truth.lists_images:
            advice += ", or count them as empty images by listing them with --images or --sizes"
    elif detections.format == "text":
        advice = "if each file holds one class, pass --detections-format voc"
    else:
        advice = "check that the files belong together, or choose what to join with --image-key"
    if len(truth.source.splits) > 1:
        splits = ", ".join(truth.source.splits)
        choice = f"if they are for another split, choose it with --split ({splits})"
        advice = f"{choice}, or {advice}" if any_known else choice
    raise FormatError(
        f"{source} has detections on images that are not in the truth: {names} "
        f"(the truth has {examples(map(_shown, truth.images))}); {advice}"
    )


def _refuse_merges(truth: Annotations, detections: Annotations, found: list[int]) -> None:
    first: dict[int, Image] = {}
    for image, position in zip(detections.images, found, strict=True):
        other = first.setdefault(position, image)
        if position >= 0 and folders_and_stem(other) != folders_and_stem(image):
            raise FormatError(
                f"{detections.source}: both {_shown(other)!r} and {_shown(image)!r} "
                f"match the truth's {_shown(truth.images[position])!r}; keep one of them"
            )


def _shown(image: Image) -> int | str | None:
    if image.id is None or image.name is None:
        return image.name or image.id
    return f"{image.name} (id {image.id})"
