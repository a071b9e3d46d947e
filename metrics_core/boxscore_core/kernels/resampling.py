"""The ranking that a bootstrap resample would have, from the one already there."""

from typing import NamedTuple

from .compiler import kernel, step
from .layout import FLIPPED, FOUND, Array
from .machine import unsigned
from .sweep import Ranked

SLACK = 8  # copies written without asking, to spare a branch that cannot be predicted


class Runs(NamedTuple):
    """Ranked rows. Copies of an image rank in turn, so its tied rows repeat as a whole run."""

    values: Array
    images: Array  # as -1 - image in every row of a run but the last
    bounds: Array


@step
def _repeat(source: Runs, weights: Array, values: Array, bounds: Array) -> None:
    written = 0
    for label in range(len(source.bounds) - 1):
        first = source.bounds[label]
        for place in range(first, source.bounds[label + 1]):
            image, value = source.images[unsigned(place)], source.values[unsigned(place)]
            if image < 0:
                continue
            copies = weights[unsigned(image)]
            if place == first and copies <= SLACK:
                for copy in range(SLACK):
                    values[unsigned(written + copy)] = value
                written += copies
            else:
                for _ in range(copies):
                    for n in range(first, place + 1):
                        values[written] = source.values[n]
                        written += 1
            first = place + 1
        bounds[label + 1] = written


@kernel
def repeat_images(
    rows: Runs,
    hits: Runs,
    hit_columns: Array,
    weights: Array,
    kinds: Array,
    spare: Array,
    out: Ranked,
) -> None:
    """Repeat each row `weights[image]` times. `kinds` is the bytes of `out.words`."""
    _repeat(rows, weights, kinds, out.bounds)
    _repeat(hits, weights, spare, out.hit_bounds)
    for n in range(out.hit_bounds[len(out.hit_bounds) - 1]):
        hit = unsigned(spare[n])
        out.hits[n, FOUND], out.hits[n, FLIPPED] = (
            hit_columns[hit, FOUND],
            hit_columns[hit, FLIPPED],
        )
