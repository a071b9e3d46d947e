from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional

DESCRIPTOR: _descriptor.FileDescriptor

class Query(_message.Message):
    __slots__ = ("protocol", "iou", "operating_iou", "score_threshold", "max_detections", "include_difficult", "where", "since", "until", "last")
    class WhereEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    PROTOCOL_FIELD_NUMBER: _ClassVar[int]
    IOU_FIELD_NUMBER: _ClassVar[int]
    OPERATING_IOU_FIELD_NUMBER: _ClassVar[int]
    SCORE_THRESHOLD_FIELD_NUMBER: _ClassVar[int]
    MAX_DETECTIONS_FIELD_NUMBER: _ClassVar[int]
    INCLUDE_DIFFICULT_FIELD_NUMBER: _ClassVar[int]
    WHERE_FIELD_NUMBER: _ClassVar[int]
    SINCE_FIELD_NUMBER: _ClassVar[int]
    UNTIL_FIELD_NUMBER: _ClassVar[int]
    LAST_FIELD_NUMBER: _ClassVar[int]
    protocol: str
    iou: _containers.RepeatedScalarFieldContainer[float]
    operating_iou: float
    score_threshold: float
    max_detections: int
    include_difficult: bool
    where: _containers.ScalarMap[str, str]
    since: float
    until: float
    last: int
    def __init__(self, protocol: _Optional[str] = ..., iou: _Optional[_Iterable[float]] = ..., operating_iou: _Optional[float] = ..., score_threshold: _Optional[float] = ..., max_detections: _Optional[int] = ..., include_difficult: bool = ..., where: _Optional[_Mapping[str, str]] = ..., since: _Optional[float] = ..., until: _Optional[float] = ..., last: _Optional[int] = ...) -> None: ...

class Notice(_message.Message):
    __slots__ = ("code", "count", "message")
    CODE_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    code: str
    count: int
    message: str
    def __init__(self, code: _Optional[str] = ..., count: _Optional[int] = ..., message: _Optional[str] = ...) -> None: ...
