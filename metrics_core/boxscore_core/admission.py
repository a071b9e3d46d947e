"""Which images of a batch may be stored: every rule on values."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from . import limits
from .batch import ABSENT, SIDES, Batch, Side
from .classes import UNKNOWN
from .duplicates import settle_duplicates
from .errors import Refusal, WrongState, quoted, require_at_most
from .kernels.inspection import FACTS, FIRST_INVERTED, FIRST_NOT_FINITE, INVERTED, inspect_images
from .kernels.layout import Array
from .store import Store
from .threads import run_all, split

Problem = tuple[int, str, str]  # position in the batch, reason, what is wrong


@dataclass(slots=True)
class Admission:
    """The verdict on a batch. Nothing is stored yet."""

    accepted: Array  # [side, image]
    facts: list[Array | None]
    new_labels: set[int]  # in accepted images, and without a class so far
    refusals: list[Refusal]


def admit(store: Store, batch: Batch, logged: Array | None = None) -> Admission:
    """`logged` is an earlier verdict to repeat: what was once accepted is never judged again."""
    if store.finished:
        raise WrongState("the session is finished and takes no more images")
    facts: list[Array | None] = [None, None]
    for number, side in enumerate(batch.sides):
        if side is not None:
            facts[number] = _inspect(side, store.config.format_code)
            side.classes = store.classes.of_all(side.labels)
    accepted, refusals = _judge(store, batch, facts) if logged is None else (logged, [])
    new_labels: set[int] = set()
    for side, images in zip(batch.sides, accepted, strict=True):
        if side is not None and side.classes is None:
            new_labels.update(store.classes.unseen(side.labels[side.rows_where(images)]))
    return Admission(accepted, facts, new_labels, refusals)


def _judge(store: Store, batch: Batch, facts: list[Array | None]) -> tuple[Array, list[Refusal]]:
    accepted = np.zeros((2, len(batch.image_ids)), np.bool_)
    found = list(_attribute_problems(batch))
    for number, (side, side_facts) in enumerate(zip(batch.sides, facts, strict=True)):
        if side is not None and side_facts is not None:
            accepted[number] = side.counts != ABSENT
            found += _box_problems(store, side, side_facts, number)
            found += _label_problems(store, side, number)
    for image in _where(~(accepted[0] | accepted[1])):
        found.append((image, "invalid", "it has neither detections nor ground truth"))
    if found:
        accepted[:, [image for image, _, _ in found]] = False
    advice = "a session whose on_duplicate is keep_first or replace allows that"
    for image, what in settle_duplicates(store, batch, facts, accepted):
        found.append((image, "changed", f"it is already stored with different {what}; {advice}"))

    first_problems = {image: (reason, text) for image, reason, text in reversed(found)}
    refusals = []
    for image, (reason, text) in sorted(first_problems.items()):
        image_id = batch.image_ids[image]
        message = f"image {quoted(image_id)} refused: {text}"
        refusals.append(Refusal(image, image_id[: limits.IMAGE_ID_LENGTH], reason, message))
    return accepted, refusals


def check_room(store: Store, batch: Batch, admission: Admission) -> None:
    """Refuse a batch that would take the session past a limit."""
    for family, names, limit in (
        ("tags", batch.tags, limits.TAGS),
        ("timings", batch.timings, limits.STAGES),
    ):
        if names:
            require_at_most(
                limit, len(names.keys() | store.named(family)), f"{family}: names in the session"
            )
    for stored, side in zip(store.sides, batch.sides, strict=True):
        if side is not None:
            require_at_most(
                limits.ROWS_PER_SESSION, stored.used + len(side.labels), "boxes in the session"
            )
    classes = len(store.classes) + len(admission.new_labels)
    require_at_most(limits.CLASSES, classes, "labels: classes in the session")


def gains(store: Store, batch: Batch, admission: Admission) -> tuple[int, int, int]:
    """How many more images will have detections, ground truth, and both."""
    ids, accepted = batch.image_ids, admission.accepted
    before = store.holds(store.image_ids.find(ids))
    if len(set(ids)) < len(ids):  # credit each side to one row of its image
        rows = {image_id: n for n, image_id in enumerate(ids)}
        sides, images = accepted.nonzero()
        accepted = np.zeros_like(accepted)
        accepted[sides, [rows[ids[n]] for n in images.tolist()]] = True
    old, new = (
        [int(np.count_nonzero(mask)) for mask in (detected, labelled, detected & labelled)]
        for detected, labelled in (before, before | accepted)
    )
    return new[0] - old[0], new[1] - old[1], new[2] - old[2]


def _where(mask: Array) -> list[int]:
    images: list[int] = mask.nonzero()[0].tolist()
    return images


def _images_of(side: Side, bad_rows: Array) -> Iterator[tuple[int, int, int]]:
    """For each image with a bad row: the image, the first such row and its position."""
    rows = bad_rows.nonzero()[0]
    if len(rows):
        images, firsts = np.unique(side.bounds.searchsorted(rows, "right") - 1, return_index=True)
        for image, row in zip(images.tolist(), rows[firsts].tolist(), strict=True):
            yield image, row, row - int(side.bounds[image])


def _attribute_problems(batch: Batch) -> Iterator[Problem]:
    ids = batch.image_ids
    if "" in ids or max(map(len, ids), default=0) > limits.IMAGE_ID_LENGTH:
        for image, image_id in enumerate(ids):
            if not image_id:
                yield image, "invalid", "its id is empty"
            elif len(image_id) > limits.IMAGE_ID_LENGTH:
                yield image, "limit", f"its id is over {limits.IMAGE_ID_LENGTH:,} characters"
    if (sizes := batch.sizes) is not None:
        for image in _where(~(((sizes > 0) & (sizes < np.inf)).all(1) | (sizes == 0).all(1))):
            yield image, "invalid", f"its size {sizes[image].tolist()} is not two positive numbers"
    if (times := batch.timestamps) is not None:
        # The bound is the year 5138: it catches milliseconds.
        for image in _where(~((times >= 0) & (times < 1e11))):
            yield image, "invalid", f"its timestamp {times[image]} is not in seconds since 1970"
    for stage, times in batch.timings.items():
        for image in _where(~(((times >= 0) & (times < 1e15)) | (times == ABSENT))):
            yield image, "invalid", f"its timing {quoted(stage)} is {times[image]} milliseconds"
    for tag, values in batch.tags.items():
        if max(map(len, values), default=0) > limits.NAME_LENGTH:
            for image in _where(np.array([len(value) > limits.NAME_LENGTH for value in values])):
                yield (
                    image,
                    "limit",
                    f"its tag {quoted(tag)} is over {limits.NAME_LENGTH} characters",
                )


def _box_problems(store: Store, side: Side, facts: Array, number: int) -> Iterator[Problem]:
    is_truth = number == 1

    def box(image: int, position: int) -> str:
        row = side.bounds[image] + position
        corners = f" {side.boxes[row].tolist()}" if len(side.boxes) else ""
        return f"{SIDES[number]} box {position}{corners}"

    for image in _where(side.counts > limits.BOXES_PER_IMAGE):
        text = f"{side.counts[image]:,} boxes are over the limit of {limits.BOXES_PER_IMAGE:,}"
        yield image, "limit", f"{SIDES[number]}: {text}"
    for image in _where(facts[:, FIRST_NOT_FINITE] >= 0):
        position = facts[image, FIRST_NOT_FINITE]
        value = side.values[side.bounds[image] + position]
        part = "a coordinate" if np.isfinite(value) else "an area" if is_truth else "a score"
        yield image, "invalid", f"{box(image, position)} has {part} that is NaN or infinite"
    for image in _where(facts[:, INVERTED]):
        # Real models emit a stray one; many mean that the boxes are in another format.
        inverted, count = facts[image, INVERTED], side.counts[image]
        if is_truth or (inverted >= 3 and 2 * inverted >= count):
            yield image, "invalid", (
                f"{box(image, facts[image, FIRST_INVERTED])} has a negative width or height "
                f"({inverted} of {count} boxes do); the likely cause is that the boxes are not in "
                f"the declared box_format, {store.config.box_format}"
            )  # fmt: skip
    if is_truth:
        for image, row, position in _images_of(side, (side.values < 0) & (side.values != ABSENT)):
            yield (
                image,
                "invalid",
                f"{box(image, position)} has a negative area, {side.values[row]}",
            )


def _label_problems(store: Store, side: Side, number: int) -> Iterator[Problem]:
    labels, declared = side.labels, store.config.classes
    if side.classes is not None:
        return
    if declared:
        bad = store.classes.look_up(labels)[0] == UNKNOWN
        allowed = f"the {len(declared)} declared classes, {min(declared)} to {max(declared)}"
    else:
        # Seen as unsigned, a negative label is a huge one.
        bad = labels.view(np.uint64) > limits.LARGEST_LABEL
        allowed = f"the range 0 to {limits.LARGEST_LABEL}"
    for image, row, position in _images_of(side, bad):
        text = f"{SIDES[number]} box {position} has label {labels[row]}, outside {allowed}"
        yield image, "invalid", text


def _inspect(side: Side, box_format: int) -> Array:
    facts = np.empty((len(side.counts), FACTS), np.int64)
    arguments = (side.rows(), side.labels, box_format, facts)
    run_all(inspect_images, [(*arguments, *part) for part in split(side.bounds)])
    return facts
