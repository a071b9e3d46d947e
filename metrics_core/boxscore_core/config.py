"""The settings that an evaluator keeps for life."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral

from . import limits
from .errors import InvalidInput, quoted, require, require_at_most
from .kernels.layout import CXCYWH, XYWH, XYXY
from .protocols import find_protocol

BOX_FORMATS = {"xyxy": XYXY, "xywh": XYWH, "cxcywh": CXCYWH}


def box_format_code(name: str | None) -> int:
    require(name in BOX_FORMATS, "box_format", "xyxy, xywh or cxcywh (it has no default)", name)
    return BOX_FORMATS[str(name)]


@dataclass(frozen=True)
class Config:
    box_format: str | None
    normalized: bool
    classes: dict[int, str]  # empty: any label goes
    on_duplicate: str
    protocol: str
    task: str

    def __post_init__(self) -> None:
        tasks, policies = ("detection", "classification"), ("refuse", "keep_first", "replace")
        require(self.task in tasks, "task", " or ".join(tasks), self.task)
        require(
            self.on_duplicate in policies, "on_duplicate", " or ".join(policies), self.on_duplicate
        )
        find_protocol(self.protocol)
        if self.has_boxes:
            box_format_code(self.box_format)
        elif self.box_format or self.normalized:
            raise InvalidInput("box_format and normalized do not apply to classification")

        require_at_most(limits.CLASSES, len(self.classes), "classes")
        for label, name in self.classes.items():
            in_range = 0 <= label <= limits.LARGEST_LABEL
            require(in_range, "classes: a label", f"from 0 to {limits.LARGEST_LABEL}", label)
            named = isinstance(name, str) and 0 < len(name) <= limits.NAME_LENGTH
            require(named, "classes: a name", f"1 to {limits.NAME_LENGTH} characters", name)
        for name, uses in Counter(self.classes.values()).most_common(1):
            if uses > 1:
                raise InvalidInput(f"classes: the name {quoted(name)} is used {uses} times")

    @property
    def has_boxes(self) -> bool:
        return self.task == "detection"

    @property
    def format_code(self) -> int:
        return BOX_FORMATS[self.box_format or "xywh"]


def class_table(classes: Sequence[str] | Mapping[int, str] | None) -> dict[int, str]:
    """Names by label, from a list of names or a mapping."""
    require(not isinstance(classes, str), "classes", "a list of names", classes)
    if isinstance(classes, Mapping):
        for label in classes:
            require(isinstance(label, Integral), "classes: a label", "an integer", label)
        return {int(label): name for label, name in classes.items()}
    return {} if classes is None else dict(enumerate(classes))
