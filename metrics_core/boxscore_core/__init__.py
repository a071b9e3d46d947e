"""Exact, incremental detection metrics: arrays in, numbers out."""

from .batch import Detections, GroundTruth
from .errors import (
    Cancelled,
    ImagesRefused,
    InvalidInput,
    LimitExceeded,
    UnknownImage,
    WrongState,
)
from .evaluator import Evaluator
from .kernels.compiler import is_cached
from .overlap import iou
from .record import Record
from .warmup import warm_up

__all__ = [
    "Cancelled",
    "Detections",
    "Evaluator",
    "GroundTruth",
    "ImagesRefused",
    "InvalidInput",
    "LimitExceeded",
    "Record",
    "UnknownImage",
    "WrongState",
    "iou",
    "is_cached",
    "warm_up",
]
