"""Seeded images for the writers."""

from boxscore import Detections, GroundTruth
from examples.python.toy_data import annotate, detect


def add_image(stream, image_id, *, like=None):
    """`like` gives it the boxes of another image."""
    seed = image_id if like is None else like
    target = annotate(seed)
    stream.add(image_id, Detections(**detect(seed)), GroundTruth(target["boxes"], target["labels"]))


def send(session, image_ids, *, like=None):
    with session.stream() as stream:
        for image_id in image_ids:
            add_image(stream, image_id, like=like)


def figures(metrics):
    """An answer without its revision, which depends on how the images were batched."""
    return metrics.to_dict() | {"revision": None}


def exported_ids(session):
    return sorted(int(image_id) for batch in session.export() for image_id in batch.image_ids)
