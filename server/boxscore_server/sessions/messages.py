"""The messages that describe a session and acknowledge its batches."""

import numpy as np

from boxscore.model import limits
from boxscore.model.batches import bounds_of
from boxscore.model.results import SessionSettings
from boxscore.transport.codec import decode_result, encode_result
from boxscore.v1 import images_pb2, sessions_pb2
from boxscore_core.ingest.admission import Admission
from boxscore_core.store.snapshot import Snapshot

from ..storage.tables import SessionRow

_LARGE_SETTINGS = ("classes", "frequencies")  # every commit writes the others again
_DESCRIBED_REFUSALS = 500  # so that an acknowledgement fits a default client


def settings_of(row: SessionRow, classes: bytes = b"") -> SessionSettings:
    message = sessions_pb2.SessionSettings.FromString(row.settings + classes)
    return decode_result(SessionSettings, message)


def stored_settings(settings: SessionSettings) -> tuple[bytes, bytes]:
    """As a row holds them, and their classes with the frequencies, which are kept apart."""
    fields = encode_result(settings)
    classes = sessions_pb2.SessionSettings(**{name: fields.pop(name) for name in _LARGE_SETTINGS})
    return sessions_pb2.SessionSettings(**fields).SerializeToString(), classes.SerializeToString()


def acknowledgements(admission: Admission, sizes: list[int]) -> list[images_pb2.Acknowledgement]:
    """One for each of the batches, of so many images, that were judged together."""
    bounds = bounds_of(np.array(sizes))
    stored = np.diff(bounds_of(np.logical_or(*admission.accepted))[bounds]).tolist()
    acks = [
        images_pb2.Acknowledgement(stored=n, unchanged=size - n)
        for n, size in zip(stored, sizes, strict=True)
    ]
    for position, (image_id, reason, message) in admission.refusals.items():
        number = int(bounds.searchsorted(position, "right")) - 1
        ack, position = acks[number], position - int(bounds[number])
        ack.unchanged -= 1
        refusal = ack.refusals.add(position=position, reason=f"REFUSAL_REASON_{reason.upper()}")
        if len(ack.refusals) <= _DESCRIBED_REFUSALS:
            refusal.image_id, refusal.message = image_id[: limits.IMAGE_ID_LENGTH], message
    return acks


def session_message(row: SessionRow, classes: bytes = b"") -> sessions_pb2.Session:
    scored = row.labelled if row.finished and not row.has_gaps else row.complete
    return sessions_pb2.Session(
        name=row.name,
        uid=row.uid,
        settings=sessions_pb2.SessionSettings.FromString(row.settings + classes),
        revision=row.revision,
        finished=bool(row.finished),
        created=row.created,
        updated=row.updated,
        images=sessions_pb2.ImageCounts(
            scored=scored,
            waiting_for_detections=row.labelled - scored,
            waiting_for_truth=row.detected - row.complete,
        ),
    )


def snapshot_message(row: SessionRow, snapshot: Snapshot) -> sessions_pb2.Session:
    """The session as the snapshot has it, which may be later than the row."""
    settings, classes = stored_settings(snapshot.settings)
    then = row._replace(
        revision=snapshot.revision,
        finished=snapshot.finished,
        has_gaps=snapshot.has_gaps,
        detected=snapshot.count("detections"),
        labelled=snapshot.count("ground_truth"),
        complete=snapshot.count("detections", "ground_truth"),
        settings=settings,
    )
    return session_message(then, classes)
