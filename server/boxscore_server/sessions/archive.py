"""Read images' sides back by address, from the log's entries or the blocks that they became."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple, cast

import numpy as np

from boxscore import InvalidArgument
from boxscore.model.batches import join_batches, take_images
from boxscore.model.columns import SIDES, Layout
from boxscore.model.inputs import Array, Batch
from boxscore.transport.batch_codec import decode_batch
from boxscore.transport.batch_merging import decode_batches
from boxscore.v1 import images_pb2
from boxscore_core.ingest.arrivals import arrival_times
from boxscore_core.runtime.arrays import among, distinct, where

from ..storage.addresses import addresses_in, positions_of
from ..storage.ahead import READERS, in_turns
from ..storage.entries import Entry, Images
from ..storage.log import Log
from ..storage.segments import KEYS_A_STATEMENT, Block
from ..storage.tables import SessionRow
from .contents import joined_if_possible

_PART_BYTES = 1 << 20
_BUDGET_PER_READER = 128 << 20  # each holds a part in several forms, for each query and export
_ADDRESSES_AT_FIRST, _FEW_ADDRESSES = 16, 1_000

Part = tuple[Batch, Array]  # some images, and their addresses


class LoggedImages(NamedTuple):
    """Entries of images, decoded."""

    batch: Batch
    accepted: Array  # [side, image]
    arrivals: Array
    addresses: Array


def logged_images(layout: Layout, placed: Sequence[tuple[int, Entry]]) -> list[LoggedImages]:
    """Entries with their positions, in as few batches as can hold them."""

    def decode(some: Sequence[tuple[int, Entry]]) -> LoggedImages:
        messages, columns = [], []
        for position, entry in some:
            messages.append(images_pb2.SubmitRequest.FromString(entry.body).batch)
            header, images = cast(Images, entry.header), len(messages[-1].image_ids)
            accepted = np.frombuffer(header.accepted, np.bool_).reshape(len(SIDES), -1)
            arrivals = arrival_times(header.arrival, images)
            columns.append((accepted, arrivals, addresses_in(position, images)))
        joined = (np.concatenate(column, -1) for column in zip(*columns, strict=True))
        return LoggedImages(decode_batches(messages, layout), *joined)

    return joined_if_possible(placed, decode)


def sides_alone(batch: Batch) -> Batch:
    """With the sizes, by which a shape may be read."""
    return Batch(batch.image_ids, batch.detections, batch.ground_truth, sizes=batch.sizes)


def decode_blocks(blocks: Sequence[Block], layout: Layout) -> Batch:
    """Messages that stand end to end parse as one, which is several times as quick."""

    def decode(body: bytes) -> Batch:
        return decode_batch(images_pb2.Batch.FromString(body), layout)

    with suppress(InvalidArgument):  # only some have a column, so its length is wrong
        return decode(b"".join(block.body for block in blocks))
    return join_batches([decode(block.body) for block in blocks])


def _joined(parts: Sequence[Part], wanted: Array) -> Part:
    batch = join_batches([batch for batch, _ in parts])
    addresses = np.concatenate([addresses for _, addresses in parts])
    if len(images := where(among(addresses, wanted))) == len(addresses):
        return batch, addresses
    return take_images(batch, images), addresses[images]


def _in_parts(pieces: Iterable[tuple[Part, int]], wanted: Array) -> Iterator[Part]:
    parts, nbytes = [], 0
    for part, size in pieces:
        parts.append(part)
        if (nbytes := nbytes + size) >= _PART_BYTES:
            yield _joined(parts, wanted)
            parts, nbytes = [], 0
    if parts:
        yield _joined(parts, wanted)


def _shares(addresses: Array, readers: int) -> list[Array]:
    """One for each reader. They part between entries, so that none is read twice."""
    if len(addresses) <= _FEW_ADDRESSES:
        return [addresses]
    positions = positions_of(addresses)
    cuts = positions.searchsorted(positions[np.arange(readers) * len(positions) // readers])
    return np.split(addresses, distinct(cuts[cuts > 0]))


class LogArchive:
    def __init__(self, log: Log, row: SessionRow, layout: Layout, budget: int) -> None:
        self._log, self.row, self._layout = log, row, layout
        self._readers = min(max(budget // _BUDGET_PER_READER, 1), READERS)

    def __call__(self, addresses: Array) -> Iterator[Part]:
        """Of some rising addresses, each once, in no order."""
        shares = _shares(addresses, self._readers)
        return in_turns([_in_parts(self._pieces(share), share) for share in shares])

    def _pieces(self, addresses: Array) -> Iterator[tuple[Part, int]]:
        # Entries first: one that is folded meanwhile is then found among the blocks.
        positions, unfolded = positions_of(addresses), []
        for position, entry in self._log.entries_at(self.row, distinct(positions)):
            unfolded.append(position)
            (logged,) = logged_images(self._layout, [(position, entry)])
            yield (sides_alone(logged.batch), logged.addresses), len(entry.body)
        folded = addresses[~among(positions, np.sort(np.array(unfolded, np.int64)))]
        for blocks in self._blocks(folded):
            held = np.concatenate([block.addresses for block in blocks])
            yield (decode_blocks(blocks, self._layout), held), sum(len(b.body) for b in blocks)

    def _blocks(self, addresses: Array) -> Iterator[list[Block]]:
        asked = _ADDRESSES_AT_FIRST
        while len(addresses):
            blocks = self._log.blocks(self.row, addresses[:asked])
            yield blocks
            addresses = addresses[addresses.searchsorted(blocks[-1].addresses[-1], "right") :]
            # As many as bring about one part, whatever an image weighs.
            nbytes = sum(len(block.body) for block in blocks)
            asked = min(asked * _PART_BYTES // nbytes + 1, 4 * asked, KEYS_A_STATEMENT)
