"""Turn queued pieces into one request, and its acknowledgement into refusals."""

import uuid
from collections.abc import Sequence

import numpy as np

from . import wire
from ._connection import Call
from ._errors import Refusal
from ._inputs import Batch
from .v1 import images_pb2 as pb


def submit_call(session: str, uid: str, batches: Sequence[Batch]) -> Call[list[Refusal]]:
    batch = wire.merge(batches)
    unsendable = _narrow_labels(batch)

    def refusals(response: pb.SubmitResponse) -> list[Refusal]:
        found = []
        for refusal in response.ack.refusals:
            image_id = batch.image_ids[refusal.position]
            reason = pb.RefusalReason.Name(refusal.reason).removeprefix("REFUSAL_REASON_").lower()
            why = unsendable.get(refusal.position)
            message = refusal.message if refusal.message and not why else None
            found.append(
                Refusal(image_id, reason, message or f"image {image_id!r} refused: {why or reason}")
            )
        return found

    # The request id makes every resend of these bytes count once.
    request = wire.encode_request(
        batch, session=session, session_uid=uid, request_id=uuid.uuid4().hex
    )
    return Call("Submit", session, request, refusals, resend_if_late=True)


def _narrow_labels(batch: Batch) -> dict[int, str]:
    """Make labels int32. One that is not becomes -1, for which the server refuses its image."""
    problems: dict[int, str] = {}
    for name, side in (("detections", batch.detections), ("ground_truth", batch.ground_truth)):
        if side is None or side.labels.dtype == np.int32:
            continue
        with np.errstate(invalid="ignore"):
            given, side.labels = side.labels, side.labels.astype(np.int32)
        rows = (side.labels != given).nonzero()[0]
        side.labels[rows] = -1
        counts = np.maximum(side.counts, 0)
        ends = counts.cumsum()
        for row, image in zip(
            rows[::-1], ends.searchsorted(rows[::-1], "right").tolist(), strict=True
        ):
            box = row - ends[image] + counts[image]
            problems[image] = (
                f"{name} box {box} has label {given[row]}, not an integer from 0 to {2**31 - 1}"
            )
    return problems
