"""The answers of gallery.proto, whose comments define each field."""

from .analysis import JudgedDetection, JudgedObject
from .base import Result
from .common import Answer
from .text import page, rows_table


class Example(Result):
    image_id: str
    file_name: str
    width: float | None
    height: float | None
    detection: int | None
    object: int | None
    detected: JudgedDetection | None
    labelled: JudgedObject | None
    crop: list[float]


class Examples(Answer):
    rows: list[Example]
    total: int
    next_page_token: str

    def __str__(self) -> str:
        rows = (
            {
                "image": row.image_id,
                "file_name": row.file_name,
                "error": row.detected.error if row.detected else "missed",
                "predicted": row.detected.name if row.detected else "",
                "score": row.detected.score if row.detected else None,
                "truth": row.labelled.name if row.labelled else "",
            }
            for row in self.rows
        )
        return page(self.to_dict(), f"Examples: {self.total:,}", rows_table(rows))


class NamedImage(Result):
    image_id: str
    file_name: str


class FoundImages(Answer):
    rows: list[NamedImage]
    total: int
    next_page_token: str

    def __str__(self) -> str:
        answer = self.to_dict()
        return page(answer, f"Images found: {self.total:,}", rows_table(answer["rows"]))
