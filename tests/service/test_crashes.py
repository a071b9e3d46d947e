"""Kill the server under writers. KILLS=50 makes it the long run."""

import multiprocessing
import os
import random
import time

import pytest

import boxscore
from benchmarks.processes import ServerProcess

from ..scenes import add, evaluate, figures, random_images

KILLS, WRITERS = int(os.environ.get("KILLS", 3)), 4


def play(target, writer, turn):
    """Three images, first as drafts and then, a side at a time, as they should end up."""
    drafts, finals = (random_images([writer, turn, version], count=3) for version in (0, 1))
    for n, (draft, final) in enumerate(zip(drafts, finals, strict=True)):
        draft.id = final.id = f"{writer}-{turn}-{n}"
    add(target, drafts)
    add(target, finals, truth=False)
    add(target, finals, detections=False)


def write(address, writer, started, stop, turns):
    """A small buffer is soon half full, which makes the SDK pipeline its requests."""
    with (
        boxscore.connect(address) as client,
        client.session("s").stream(buffer_bytes=[100_000, 8_000][writer % 2]) as stream,
    ):
        started.wait()
        while not stop.is_set():
            play(stream, writer, turns[writer])
            turns[writer] += 1
            time.sleep(0.01)


@pytest.mark.timeout(120 + 10 * KILLS)
def test_every_image_counts_exactly_once(storage):
    spawn, rng = multiprocessing.get_context("spawn"), random.Random(0)
    started, stop, turns = spawn.Barrier(WRITERS + 1), spawn.Event(), spawn.Array("i", WRITERS)
    with ServerProcess(*storage) as server, boxscore.connect(server.address) as client:
        session = client.session("s", box_format="xywh", on_duplicate="replace")
        arguments = [(server.address, n, started, stop, turns) for n in range(WRITERS)]
        writers = [spawn.Process(target=write, args=args, daemon=True) for args in arguments]
        for writer in writers:
            writer.start()
        started.wait(60)
        for _ in range(KILLS):
            revision = session.info().revision
            while session.info().revision < revision + WRITERS:  # they are writing again
                time.sleep(0.01)
            time.sleep(rng.uniform(0, 0.3))
            server.kill()
            server.start()
        stop.set()
        for writer in writers:
            writer.join(90)
        assert [writer.exitcode for writer in writers] == [0] * WRITERS

        undisturbed = evaluate([], on_duplicate="replace")
        for writer in range(WRITERS):
            for turn in range(turns[writer]):
                play(undisturbed, writer, turn)
        assert session.info().images.scored == 3 * sum(turns) > 0
        assert figures(session.metrics()) == figures(undisturbed.metrics())
        assert figures(session.group_by("camera")) == figures(undisturbed.group_by("camera"))
