"""The ranking that a bootstrap resample would have, from the one already there."""

from .compiler import kernel
from .layout import FLIPPED, FOUND, HIT, Array, Outcomes
from .machine import unsigned
from .sweep import Ranked

SLACK = 4  # copies written without asking, to spare a branch that cannot be predicted


@kernel
def repeat_images(
    source: Outcomes, bounds: Array, run_ends: Array, weights: Array, kinds: Array, out: Ranked
) -> None:
    """Repeat each row `weights[image]` times. `kinds` is the bytes of `out.words`.

    Copies of an image rank one after another, so its tied detections repeat as a whole run.
    """
    written, hit, hits_written = 0, 0, 0
    for label in range(len(bounds) - 1):
        place, stop = bounds[label], bounds[label + 1]
        while place < stop:
            at = unsigned(place)
            copies, kind = weights[unsigned(source.images[at])], source.kinds[at]
            if run_ends[at] and copies <= SLACK:
                for copy in range(SLACK):
                    kinds[unsigned(written + copy)] = kind
                written, place = written + copies, place + 1
                if kind & HIT:
                    found, flipped = source.hits[hit, FOUND], source.hits[hit, FLIPPED]
                    for copy in range(SLACK):
                        to = unsigned(hits_written + copy)
                        out.hits[to, FOUND], out.hits[to, FLIPPED] = found, flipped
                    hits_written, hit = hits_written + copies, hit + 1
                continue
            end, run_hits = place + 1, 1 if kind & HIT else 0
            while not run_ends[end - 1]:
                end, run_hits = end + 1, run_hits + (source.kinds[end] & HIT != 0)
            for _ in range(copies):
                for n in range(place, end):
                    kinds[written] = source.kinds[n]
                    written += 1
                for n in range(hit, hit + run_hits):
                    out.hits[hits_written, FOUND] = source.hits[n, FOUND]
                    out.hits[hits_written, FLIPPED] = source.hits[n, FLIPPED]
                    hits_written += 1
            place, hit = end, hit + run_hits
        out.bounds[label + 1], out.hit_bounds[label + 1] = written, hits_written
