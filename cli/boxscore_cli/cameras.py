"""The demo's traffic: detections as they happen, and their labels a while later."""

import time
from collections import deque
from collections.abc import Generator

import numpy as np

import boxscore

from .simulation import CAMERAS, IMAGE_SIZE, darkness, simulate

STEP_SECONDS = 0.25
FRAMES_A_STEP = 12  # of each camera
_LABEL_DELAY_STEPS = 6


def stream_cameras(session: boxscore.Session, seconds: float) -> Generator[float, None, None]:
    """Stream in real time. Yields the share that is done, each time a step is stored."""
    random, start = np.random.default_rng(0), time.monotonic()
    steps = max(2, round(seconds / STEP_SECONDS))
    delay = min(_LABEL_DELAY_STEPS, steps // 4) * FRAMES_A_STEP * len(CAMERAS)
    unlabelled: deque[tuple[str, boxscore.GroundTruth]] = deque()
    with session.stream() as stream:
        for step in range(1, steps + 1):
            for number in range((step - 1) * FRAMES_A_STEP, step * FRAMES_A_STEP):
                for camera in CAMERAS:
                    frame = simulate(random, camera, darkness(camera, step / steps))
                    image_id = f"{camera}-{number:05}"
                    stream.add(
                        image_id,
                        frame.detections,
                        timings=frame.timings,
                        tags={"camera": camera},
                        size=IMAGE_SIZE,
                    )
                    unlabelled.append((image_id, frame.truth))
            while len(unlabelled) > (delay if step < steps else 0):
                image_id, truth = unlabelled.popleft()
                stream.add(image_id, None, truth)
            stream.flush()
            yield step / steps
            time.sleep(max(0.0, start + step * STEP_SECONDS - time.monotonic()))
