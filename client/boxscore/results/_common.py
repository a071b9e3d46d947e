"""Sessions, and what every answer starts with."""

from ..v1 import sessions_pb2
from ._base import Result
from ._text import table


class ImageCounts(Result):
    scored: int
    waiting_for_detections: int
    waiting_for_truth: int


class SessionSettings(Result):
    box_format: str | None
    normalized: bool
    classes: dict[int, str]
    on_duplicate: str
    protocol: str
    task: str

    def __init__(self, message: sessions_pb2.SessionSettings) -> None:
        super().__init__(message)
        self.classes = {entry.label: entry.name for entry in message.classes}
        for name in ("box_format", "on_duplicate", "task"):
            enum = message.DESCRIPTOR.fields_by_name[name].enum_type
            value = enum and enum.values_by_number.get(getattr(message, name))
            word = value.name.lower().removeprefix(f"{name}_") if value else "unknown"
            setattr(self, name, None if word == "unspecified" else word)


class SessionInfo(Result):
    name: str
    uid: str
    settings: SessionSettings
    revision: int
    finished: bool
    created: float
    updated: float
    images: ImageCounts

    def __str__(self) -> str:
        classes = self.settings.classes
        listing = table(["label", "class"], classes.items()) if classes else ""
        return f"{super().__str__()}\n\n{listing}".rstrip()


class Settings(Result):
    """The settings that produced an answer."""

    protocol: str
    iou: list[float]
    operating_iou: float
    score_threshold: float | None
    max_detections: int | None
    include_difficult: bool
    where: dict[str, str]
    since: float | None
    until: float | None
    last: int | None


class Notice(Result):
    code: str
    count: int
    message: str

    def __str__(self) -> str:
        return self.message


class Answer(Result):
    """One consistent snapshot of a session."""

    revision: int
    settings: Settings
    images: ImageCounts
    notices: list[Notice]


class ClassRow(Result):
    label: int
    name: str
