"""What becomes of a side that is sent again."""

from typing import Any, NamedTuple

import numpy as np

from .batch import SIDES, Batch
from .kernels.inspection import FINGERPRINT
from .kernels.layout import Array
from .store import Store


class _Sent(NamedTuple):
    fingerprint: int
    attributes: dict[tuple[str, str], Any]  # only those that are set

    def change_from(self, held: "_Sent", side: int) -> str | None:
        if self.fingerprint != held.fingerprint:
            return SIDES[side]
        for (family, name), value in self.attributes.items():
            if held.attributes.get((family, name)) != value:
                return name if family == "image" else family
        return None


def _sent(facts: Array, columns: dict[tuple[str, str], list[Any]]) -> list[_Sent]:
    return [
        _Sent(fingerprint, {key: column[n] for key, column in columns.items() if column[n]})
        for n, fingerprint in enumerate(facts[:, FINGERPRINT].tolist())
    ]


def settle_duplicates(
    store: Store, batch: Batch, facts: list[Array | None], accepted: Array
) -> list[tuple[int, str]]:
    """Clear from `accepted` the sides that change nothing, and the images that may not change.

    Returns the latter, each with what differs.
    """
    ids, policy = batch.image_ids, store.config.on_duplicate
    slots = store.image_ids.find(ids)
    repeats_within = len(set(ids)) < len(ids)
    if not repeats_within and not np.count_nonzero(slots >= 0):
        return []
    holds = store.holds(slots)
    suspects = np.arange(len(ids)) if repeats_within else np.flatnonzero((accepted & holds).any(0))
    if not len(suspects):
        return []

    # Timings are left out: a second run of an image never measures the same.
    columns = {key: list(c) for key, c in batch.attributes().items() if key[0] != "timings"}
    kept = {key: store.attributes[key] for key in columns.keys() & store.attributes.keys()}
    arriving = [[] if side_facts is None else _sent(side_facts, columns) for side_facts in facts]
    latest = []
    for side, stored in enumerate(store.sides):
        held = slots[holds[side]]
        values = {key: column.decode(column.read(held, side)) for key, column in kept.items()}
        held_ids = [store.image_ids.ids[slot] for slot in held.tolist()]
        latest.append(dict(zip(held_ids, _sent(stored.facts[held], values), strict=True)))

    refused, carried = [], accepted.T.tolist()
    for image in suspects.tolist():
        image_id = ids[image]
        sent = {side: arriving[side][image] for side in (0, 1) if carried[image][side]}
        changes = {
            side: new.change_from(latest[side][image_id], side)
            for side, new in sent.items()
            if image_id in latest[side]
        }
        if policy == "refuse" and (change := changes.get(0) or changes.get(1)):
            accepted[:, image] = False
            refused.append((image, change))
            continue
        for side, new in sent.items():
            if side not in changes:
                latest[side][image_id] = new
            elif changes[side] and policy == "replace":
                attributes = latest[side][image_id].attributes | new.attributes
                latest[side][image_id] = _Sent(new.fingerprint, attributes)
            else:
                accepted[side, image] = False
    return refused
