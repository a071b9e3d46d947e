"""Which images of a batch may be stored: every rule on values."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from . import limits
from .batch import ABSENT, SIDES, Batch, Side
from .classes import UNKNOWN
from .duplicates import settle_duplicates
from .errors import Refusal, WrongState, quoted, require, require_at_most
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
    refusals: list[Refusal] = field(default_factory=list)


def admit(store: Store, batch: Batch, logged: Array | None = None) -> Admission:
    """`logged` is an earlier verdict to repeat: what was once accepted is never judged again."""
    if store.finished:
        raise WrongState("the session is finished and takes no more images")
    box_format = store.config.format_code
    facts = [None if side is None else _inspect(side, box_format) for side in batch.sides]
    if logged is not None:
        return Admission(logged, facts)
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
    advice = 'on_duplicate="keep_first" or "replace" allows that'
    for image, what in settle_duplicates(store, batch, facts, accepted):
        found.append((image, "changed", f"it is already stored with different {what}; {advice}"))

    first_problems = {image: (reason, text) for image, reason, text in reversed(found)}
    refusals = []
    for image, (reason, text) in sorted(first_problems.items()):
        image_id = batch.image_ids[image]
        message = f"image {quoted(image_id)} refused: {text}"
        refusals.append(Refusal(image, image_id[: limits.IMAGE_ID_LENGTH], reason, message))
    return Admission(accepted, facts, refusals)


def check_room(store: Store, admitted: list[tuple[Batch, Admission]]) -> None:
    """Refuse batches that together would take the session past a limit."""
    tags, stages, labels = set(store.named("tags")), set(store.named("timings")), [np.empty(0, int)]
    rows = max(side.used for side in store.sides)
    for batch, admission in admitted:
        tags.update(batch.tags)
        stages.update(batch.timings)
        for name in (*batch.tags, *batch.timings):
            fits = 0 < len(name) <= limits.NAME_LENGTH
            require(
                fits, "a name in tags or timings", f"1 to {limits.NAME_LENGTH} characters", name
            )
        for side, accepted in zip(batch.sides, admission.accepted, strict=True):
            if side is not None:
                rows += len(side.labels)
                if not store.config.classes:
                    labels.append(store.classes.unseen(side.labels[side.rows_where(accepted)]))
    require_at_most(limits.TAGS, len(tags), "tags: names in the session")
    require_at_most(limits.STAGES, len(stages), "timings: stages in the session")
    require_at_most(limits.ROWS_PER_SESSION, rows, "boxes in the session")
    classes = len(store.classes) + len(set(np.concatenate(labels).tolist()))
    require_at_most(limits.CLASSES, classes, "labels: classes in the session")


def gains(store: Store, batch: Batch, admission: Admission) -> tuple[int, int, int]:
    """How many more images will have detections, ground truth, and both."""
    ids = batch.image_ids
    firsts = {image_id: n for n, image_id in reversed(list(enumerate(ids)))}
    before = store.holds(store.image_ids.find(ids))
    after, first = before.copy(), np.fromiter(map(firsts.__getitem__, ids), int, len(ids))
    for side, accepted in enumerate(admission.accepted):
        after[side, first[accepted]] = True
    detected, labelled = (after.sum(1) - before.sum(1)).tolist()
    return detected, labelled, int(after.all(0).sum() - before.all(0).sum())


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
    if declared:
        side.classes, unknown = store.classes.look_up(labels)
        if not unknown:
            return
        bad = side.classes == UNKNOWN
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
