"""A figure's name, such as `per_class.cat.recall`, as a path into an answer's JSON."""

from collections.abc import Iterator, Mapping
from typing import Any, get_args, get_origin

Path = tuple[str, ...]
EVERY = "*"


def path_in(kind: Any, name: str) -> Path | None:
    """None unless that kind of result has such a number. A row's name may hold dots."""
    from boxscore.results import Rows

    if type(None) in get_args(kind):
        kind, *_ = get_args(kind)
    if kind in (int, float):
        return None if name else ()
    if get_origin(kind) in (Rows, list):
        row, words = get_args(kind)[0], name.split(".")
        for length in range(1, len(words) if get_origin(kind) is Rows and words[0] != EVERY else 2):
            key, rest = ".".join(words[:length]), path_in(row, ".".join(words[length:]))
            if rest and key and (get_origin(kind) is Rows or key == EVERY):
                return key, *rest
        return None
    field, _, inner = name.partition(".")
    fields = getattr(kind, "FIELDS", None) or getattr(kind, "__annotations__", {})
    if field.lower() not in fields or (rest := path_in(fields[field.lower()], inner)) is None:
        return None
    return field.lower(), *rest


def values_at(value: Any, path: Path, reached: Path = ()) -> Iterator[tuple[str, float | None]]:
    """Each figure that a path leads to, with its full name. None if it is undefined."""
    if not path or not value:
        yield ".".join((*reached, *path)), None if path else value
        return
    step, rest = path[0], path[1:]
    rows = value if isinstance(value, Mapping) else dict(enumerate(value))
    for key in rows if step == EVERY else [step]:
        yield from values_at(rows.get(key), rest, (*reached, str(key)))
