"""Supplies ground truth for some frames of inference_service.py: before, while or after it runs."""

import argparse

from toy_data import CLASSES, annotate

import boxscore

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--session", default="production")
parser.add_argument("--frames", type=int, default=200)
parser.add_argument("--every", type=int, default=4, help="label one frame in so many")
args = parser.parse_args()

with boxscore.connect() as client:
    session = client.session(args.session, box_format="xyxy", classes=CLASSES)
    with session.stream() as stream:
        for frame in range(0, args.frames, args.every):
            stream.add(frame, ground_truth=annotate(frame))
    # Frames with no labels wait, and are not counted as false positives.
    print(session.metrics())
