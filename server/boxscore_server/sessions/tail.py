"""The entries of a session's log that are not folded yet, as far as this server knows."""

import threading
import time
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from ..storage.entries import Entry, Expired

_PAUSE_SECONDS, _LONGEST_BURST_SECONDS = 1.0, 10.0


class Length(NamedTuple):
    entries: int
    nbytes: int


class Expiry(NamedTuple):
    position: int
    time: float


class Tail:
    def __init__(self, floor: int = 0) -> None:
        self.floor = floor  # the position before its first entry
        self.expiries: list[Expiry] = []
        self._began_at = self._changed_at = time.monotonic()  # of the writes since a pause
        self._sizes: deque[int] = deque()
        self._nbytes = 0
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._sizes)

    @property
    def is_in_burst(self) -> bool:
        """Whether writes are coming, and have not been for long."""
        now = time.monotonic()
        has_paused = now - self._changed_at > _PAUSE_SECONDS
        return not has_paused and now - self._began_at < _LONGEST_BURST_SECONDS

    def exceeds(self, length: Length) -> bool:
        return len(self) > length.entries or self._nbytes > length.nbytes

    def extend(self, entries: Sequence[Entry]) -> None:
        with self._lock:
            for entry in entries:
                self._sizes.append(len(entry.body))
                self._nbytes += len(entry.body)
                if isinstance(entry.header, Expired):
                    self.expiries.append(Expiry(self.floor + len(self), entry.header.time))
            now = time.monotonic()
            if now - self._changed_at > _PAUSE_SECONDS:
                self._began_at = now
            self._changed_at = now

    def position_leaving(self, length: Length) -> int:
        """How far to fold, for it to be no longer than that."""
        with self._lock:
            position, entries, nbytes = self.floor, len(self), self._nbytes
            for size in self._sizes:
                if entries <= length.entries and nbytes <= length.nbytes:
                    break
                position, entries, nbytes = position + 1, entries - 1, nbytes - size
            return position

    def folded_through(self, position: int) -> None:
        with self._lock:
            while self._sizes and self.floor < position:
                self._nbytes -= self._sizes.popleft()
                self.floor += 1
            self.expiries = [one for one in self.expiries if one.position > self.floor]
