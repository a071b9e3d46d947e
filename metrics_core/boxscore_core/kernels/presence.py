"""Each image's best detection of each class."""

from .compiler import kernel
from .layout import Array
from .machine import unsigned

NOT_BEST, BEST_OF_ABSENT, BEST_OF_PRESENT = range(3)


@kernel
def mark_best(
    images: Array, bounds: Array, holders: Array, holder_bounds: Array, stamps: Array, marks: Array
) -> None:
    """`holders` lists the images that hold each class. `stamps` is [image, 2] and starts at -1."""
    for label in range(len(bounds) - 1):
        for n in range(holder_bounds[label], holder_bounds[label + 1]):
            stamps[holders[n], 0] = label
        for place in range(bounds[label], bounds[label + 1]):
            image = unsigned(images[unsigned(place)])
            mark = BEST_OF_ABSENT + (stamps[image, 0] == label)
            marks[unsigned(place)] = mark * (stamps[image, 1] != label)
            stamps[image, 1] = label
