"""A service that reports its detections as it runs. labeller.py supplies the truth later."""

import argparse
import logging

from toy_data import CLASSES, detect

import boxscore

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--session", default="production")
parser.add_argument("--frames", type=int, default=200)
args = parser.parse_args()

with boxscore.connect() as client:
    session = client.session(args.session, box_format="xyxy", classes=CLASSES)
    # Evaluation must never hold up serving: drop when the buffer is full, and only log errors.
    with session.stream(when_full="drop", on_error=logging.warning) as stream:
        for frame in range(args.frames):
            timings = boxscore.Timings()
            with timings.stage("inference"):
                output = detect(frame)
            camera = "gate" if frame % 2 else "yard"
            stream.add(frame, output, timings=timings, tags={"camera": camera})
    print(f"{args.frames} frames served, {stream.dropped} not reported")
    print(session.latency())
