"""Several reads at once, since a disk or a distant database spends most of each in waiting."""

from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

T = TypeVar("T")

READERS = 4  # over all sessions, which leaves half of the connections to writes

_pool = ThreadPoolExecutor(READERS, "boxscore-read")


def in_turns(sources: Sequence[Iterator[T]]) -> Iterator[T]:
    """An item of each in turn, while the next of each is being read. No item is None."""
    if len(sources) == 1:
        yield from sources[0]
        return
    reading = deque((source, _pool.submit(next, source, None)) for source in sources)
    try:
        while reading:
            source, future = reading.popleft()
            if (item := future.result()) is not None:
                reading.append((source, _pool.submit(next, source, None)))
                yield item
    finally:
        wait([future for _, future in reading if not future.cancel()])
