"""Typed, read-only views of protobuf answers. A class's annotations say how to read its fields."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar, get_args, get_origin, get_type_hints

from ._text import describe

Row = TypeVar("Row", bound="Result")


class Result:
    """Fields are converted when first read. An undefined value is None."""

    def __init__(self, message: Any) -> None:
        self._message = message

    if not TYPE_CHECKING:  # so that type checkers still catch a misspelt field

        def __getattr__(self, name):
            if name not in _readers(type(self)):
                raise AttributeError(f"{type(self).__name__} has no field {name!r}")
            value = self.__dict__[name] = _readers(type(self))[name](self._message)
            return value

    def fields(self) -> dict[str, Any]:
        """Every field, with nested results left as they are."""
        return {name: getattr(self, name) for name in _readers(type(self))}

    def to_dict(self) -> dict[str, Any]:
        """Plain dicts, lists and numbers, for JSON and loggers."""
        return {name: _plain(value) for name, value in self.fields().items()}

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *_readers(type(self))})

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self._message == other._message

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._message,)

    def __repr__(self) -> str:
        shown = (f"{k}={v!r}" for k, v in self.fields().items() if isinstance(v, (int, float, str)))
        return f"{type(self).__name__}({', '.join(shown)})"

    def __str__(self) -> str:
        return describe(self.to_dict())


class Rows(Mapping[str | int, Row]):
    """Rows by name. A class also answers to its label, which is its key if it has no name."""

    def __init__(self, rows: list[Row]) -> None:
        messages = [row._message for row in rows]
        names = [
            message.name if hasattr(message, "name") else message.value for message in messages
        ]
        labels = [message.label for message in messages if hasattr(message, "label")]
        self._keys = labels if list(map(str, labels)) == names else names
        self._rows = dict(zip(labels, rows, strict=False)) | dict(zip(names, rows, strict=True))

    def __getitem__(self, key: str | int) -> Row:
        return self._rows[key]

    def __iter__(self) -> Iterator[str | int]:
        return iter(self._keys)

    def __len__(self) -> int:
        return len(self._keys)

    def __repr__(self) -> str:
        return repr(dict(self))

    def __str__(self) -> str:
        return describe({"rows": _plain(self)})


def _plain(value: Any) -> Any:
    if isinstance(value, Result):
        return value.to_dict()
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_plain, value)) if value and isinstance(value[0], Result) else value.copy()
    return value._asdict() if isinstance(value, tuple) else value  # type: ignore[attr-defined]


def _find_readers(kind: type) -> dict[str, Callable[[Any], Any]]:
    return {name: _reader(name, hint) for name, hint in get_type_hints(kind).items()}


_readers: Callable[[Any], dict[str, Callable[[Any], Any]]] = cache(_find_readers)


def _reader(name: str, hint: Any) -> Callable[[Any], Any]:
    if type(None) in get_args(hint):
        read = _reader(name, get_args(hint)[0])
        return lambda message: read(message) if message.HasField(name) else None
    convert = _converter(hint)
    return lambda message: convert(getattr(message, name))


def _converter(hint: Any) -> Callable[[Any], Any]:
    container, inner = get_origin(hint), (get_args(hint) or [hint])[0]
    if container is dict:
        return lambda pairs: dict(sorted(pairs.items()))
    if container is not None:
        rows: Any = container
        return (lambda items: rows(list(map(inner, items)))) if issubclass(inner, Result) else list
    if issubclass(inner, tuple):  # a NamedTuple of optional numbers
        readers = _readers(inner).values()
        return lambda message: hint(*(read(message) for read in readers))
    converter: Callable[[Any], Any] = inner
    return converter
