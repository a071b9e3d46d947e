"""Validate on several processes, with no gather step. Torch tensors work wherever arrays do."""

import argparse
import math
import multiprocessing

from toy_data import CLASSES, annotate, detect

import boxscore


def padded_shard(images: int, rank: int, world_size: int) -> list[int]:
    """Like torch's DistributedSampler, repeat the first images to give all ranks as many."""
    padded = math.ceil(images / world_size) * world_size
    return [index % images for index in range(rank, padded, world_size)]


def validate(name: str, images: int, rank: int, world_size: int) -> None:
    with boxscore.connect() as client:
        # The first rank creates the session. A repeated image may differ in its last bits on
        # another GPU, so keep the first copy rather than refuse the second.
        session = client.session(
            name, box_format="xyxy", classes=CLASSES, on_duplicate="keep_first"
        )
        with session.stream() as stream:
            for image_id in padded_shard(images, rank, world_size):
                stream.add(image_id, detect(image_id), annotate(image_id))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--session", default="epoch-1")
    parser.add_argument("--images", type=int, default=101)
    parser.add_argument("--ranks", type=int, default=3)
    args = parser.parse_args()

    jobs = [(args.session, args.images, rank, args.ranks) for rank in range(args.ranks)]
    with multiprocessing.get_context("spawn").Pool(args.ranks) as pool:
        pool.starmap(validate, jobs)

    # Under torchrun: torch.distributed.barrier(), and then this on rank 0.
    with boxscore.connect() as client:
        session = client.session(args.session)
        session.finish()
        print(session.metrics())


if __name__ == "__main__":
    main()
