"""What the core raises."""

from typing import NamedTuple


class InvalidInput(ValueError):
    """A setting, batch or query that makes no sense. The message starts with the field."""


class LimitExceeded(InvalidInput):
    """Input past a stated limit."""


class WrongState(RuntimeError):
    """A sensible request that the data held does not allow."""


class UnknownImage(LookupError):
    """No image has that id."""


class Cancelled(RuntimeError):
    """Long work stopped because its caller asked."""


class Refusal(NamedTuple):
    """One image that was not stored."""

    position: int  # in its batch
    image_id: str
    reason: str  # "invalid", "changed" or "limit"
    message: str


class ImagesRefused(ValueError):
    """Some images of a batch were refused. The others are stored."""

    def __init__(self, refusals: list[Refusal]) -> None:
        more = f" (and {len(refusals) - 1} more refused)" if len(refusals) > 1 else ""
        super().__init__(refusals[0].message + more)
        self.refusals = refusals


def quoted(text: str) -> str:
    """User text for a message, short enough for a status line."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def require(condition: object, field: str, expected: str, value: object) -> None:
    if not condition:
        shown = quoted(value) if isinstance(value, str) else value
        raise InvalidInput(f"{field} must be {expected}, not {shown}")


def require_at_most(limit: int, amount: int, what: str) -> None:
    if amount > limit:
        raise LimitExceeded(f"{what}: {amount:,} is over the limit of {limit:,}")
