"""Several reads at once, since a disk or a distant database spends most of each in waiting."""

import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, zip_longest
from typing import TypeVar

T = TypeVar("T")

READERS = 4  # half of a database's connections


def in_turns(sources: Sequence[Iterator[T]]) -> Iterator[T]:
    """An item of each in turn, while the next of each is being read. No item is None."""
    if len(sources) > 1 and threading.main_thread().is_alive():  # no thread starts at exit
        return _reading_ahead(sources)
    return (item for item in chain.from_iterable(zip_longest(*sources)) if item is not None)


def _reading_ahead(sources: Sequence[Iterator[T]]) -> Iterator[T]:
    pool = ThreadPoolExecutor(len(sources), "boxscore-read")
    try:
        reading = [(source, pool.submit(next, source, None)) for source in sources]
        while reading:
            source, future = reading.pop(0)
            if (item := future.result()) is not None:
                reading.append((source, pool.submit(next, source, None)))
                yield item
    finally:
        pool.shutdown(wait=False)
