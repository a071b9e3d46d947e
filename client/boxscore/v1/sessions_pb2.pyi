from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class BoxFormat(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    BOX_FORMAT_UNSPECIFIED: _ClassVar[BoxFormat]
    BOX_FORMAT_XYXY: _ClassVar[BoxFormat]
    BOX_FORMAT_XYWH: _ClassVar[BoxFormat]
    BOX_FORMAT_CXCYWH: _ClassVar[BoxFormat]
    BOX_FORMAT_CXCYWHR: _ClassVar[BoxFormat]
    BOX_FORMAT_CORNERS: _ClassVar[BoxFormat]

class Geometry(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    GEOMETRY_UNSPECIFIED: _ClassVar[Geometry]
    GEOMETRY_BOX: _ClassVar[Geometry]
    GEOMETRY_MASK: _ClassVar[Geometry]
    GEOMETRY_KEYPOINTS: _ClassVar[Geometry]
    GEOMETRY_ORIENTED: _ClassVar[Geometry]

class OnDuplicate(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    ON_DUPLICATE_UNSPECIFIED: _ClassVar[OnDuplicate]
    ON_DUPLICATE_REFUSE: _ClassVar[OnDuplicate]
    ON_DUPLICATE_KEEP_FIRST: _ClassVar[OnDuplicate]
    ON_DUPLICATE_REPLACE: _ClassVar[OnDuplicate]

class Task(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    TASK_UNSPECIFIED: _ClassVar[Task]
    TASK_DETECTION: _ClassVar[Task]
    TASK_CLASSIFICATION: _ClassVar[Task]
BOX_FORMAT_UNSPECIFIED: BoxFormat
BOX_FORMAT_XYXY: BoxFormat
BOX_FORMAT_XYWH: BoxFormat
BOX_FORMAT_CXCYWH: BoxFormat
BOX_FORMAT_CXCYWHR: BoxFormat
BOX_FORMAT_CORNERS: BoxFormat
GEOMETRY_UNSPECIFIED: Geometry
GEOMETRY_BOX: Geometry
GEOMETRY_MASK: Geometry
GEOMETRY_KEYPOINTS: Geometry
GEOMETRY_ORIENTED: Geometry
ON_DUPLICATE_UNSPECIFIED: OnDuplicate
ON_DUPLICATE_REFUSE: OnDuplicate
ON_DUPLICATE_KEEP_FIRST: OnDuplicate
ON_DUPLICATE_REPLACE: OnDuplicate
TASK_UNSPECIFIED: Task
TASK_DETECTION: Task
TASK_CLASSIFICATION: Task

class ClassName(_message.Message):
    __slots__ = ("label", "name")
    LABEL_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    label: int
    name: str
    def __init__(self, label: _Optional[int] = ..., name: _Optional[str] = ...) -> None: ...

class MetadataValue(_message.Message):
    __slots__ = ("text", "number", "integer", "flag")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    INTEGER_FIELD_NUMBER: _ClassVar[int]
    FLAG_FIELD_NUMBER: _ClassVar[int]
    text: str
    number: float
    integer: int
    flag: bool
    def __init__(self, text: _Optional[str] = ..., number: _Optional[float] = ..., integer: _Optional[int] = ..., flag: bool = ...) -> None: ...

class SessionSettings(_message.Message):
    __slots__ = ("box_format", "normalized", "classes", "on_duplicate", "protocol", "task", "score_threshold", "class_thresholds", "metadata", "geometry", "sigmas", "frequencies", "keep_for", "keep_unlabelled_for")
    class ClassThresholdsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    class MetadataEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: MetadataValue
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[MetadataValue, _Mapping]] = ...) -> None: ...
    class FrequenciesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: int
        value: str
        def __init__(self, key: _Optional[int] = ..., value: _Optional[str] = ...) -> None: ...
    BOX_FORMAT_FIELD_NUMBER: _ClassVar[int]
    NORMALIZED_FIELD_NUMBER: _ClassVar[int]
    CLASSES_FIELD_NUMBER: _ClassVar[int]
    ON_DUPLICATE_FIELD_NUMBER: _ClassVar[int]
    PROTOCOL_FIELD_NUMBER: _ClassVar[int]
    TASK_FIELD_NUMBER: _ClassVar[int]
    SCORE_THRESHOLD_FIELD_NUMBER: _ClassVar[int]
    CLASS_THRESHOLDS_FIELD_NUMBER: _ClassVar[int]
    METADATA_FIELD_NUMBER: _ClassVar[int]
    GEOMETRY_FIELD_NUMBER: _ClassVar[int]
    SIGMAS_FIELD_NUMBER: _ClassVar[int]
    FREQUENCIES_FIELD_NUMBER: _ClassVar[int]
    KEEP_FOR_FIELD_NUMBER: _ClassVar[int]
    KEEP_UNLABELLED_FOR_FIELD_NUMBER: _ClassVar[int]
    box_format: BoxFormat
    normalized: bool
    classes: _containers.RepeatedCompositeFieldContainer[ClassName]
    on_duplicate: OnDuplicate
    protocol: str
    task: Task
    score_threshold: float
    class_thresholds: _containers.ScalarMap[str, float]
    metadata: _containers.MessageMap[str, MetadataValue]
    geometry: Geometry
    sigmas: _containers.RepeatedScalarFieldContainer[float]
    frequencies: _containers.ScalarMap[int, str]
    keep_for: float
    keep_unlabelled_for: float
    def __init__(self, box_format: _Optional[_Union[BoxFormat, str]] = ..., normalized: bool = ..., classes: _Optional[_Iterable[_Union[ClassName, _Mapping]]] = ..., on_duplicate: _Optional[_Union[OnDuplicate, str]] = ..., protocol: _Optional[str] = ..., task: _Optional[_Union[Task, str]] = ..., score_threshold: _Optional[float] = ..., class_thresholds: _Optional[_Mapping[str, float]] = ..., metadata: _Optional[_Mapping[str, MetadataValue]] = ..., geometry: _Optional[_Union[Geometry, str]] = ..., sigmas: _Optional[_Iterable[float]] = ..., frequencies: _Optional[_Mapping[int, str]] = ..., keep_for: _Optional[float] = ..., keep_unlabelled_for: _Optional[float] = ...) -> None: ...

class ImageCounts(_message.Message):
    __slots__ = ("scored", "waiting_for_detections", "waiting_for_truth")
    SCORED_FIELD_NUMBER: _ClassVar[int]
    WAITING_FOR_DETECTIONS_FIELD_NUMBER: _ClassVar[int]
    WAITING_FOR_TRUTH_FIELD_NUMBER: _ClassVar[int]
    scored: int
    waiting_for_detections: int
    waiting_for_truth: int
    def __init__(self, scored: _Optional[int] = ..., waiting_for_detections: _Optional[int] = ..., waiting_for_truth: _Optional[int] = ...) -> None: ...

class SessionFigures(_message.Message):
    __slots__ = ("revision", "stale", "scored", "map", "map50", "precision", "recall", "f1", "top1_accuracy")
    REVISION_FIELD_NUMBER: _ClassVar[int]
    STALE_FIELD_NUMBER: _ClassVar[int]
    SCORED_FIELD_NUMBER: _ClassVar[int]
    MAP_FIELD_NUMBER: _ClassVar[int]
    MAP50_FIELD_NUMBER: _ClassVar[int]
    PRECISION_FIELD_NUMBER: _ClassVar[int]
    RECALL_FIELD_NUMBER: _ClassVar[int]
    F1_FIELD_NUMBER: _ClassVar[int]
    TOP1_ACCURACY_FIELD_NUMBER: _ClassVar[int]
    revision: int
    stale: bool
    scored: int
    map: float
    map50: float
    precision: float
    recall: float
    f1: float
    top1_accuracy: float
    def __init__(self, revision: _Optional[int] = ..., stale: bool = ..., scored: _Optional[int] = ..., map: _Optional[float] = ..., map50: _Optional[float] = ..., precision: _Optional[float] = ..., recall: _Optional[float] = ..., f1: _Optional[float] = ..., top1_accuracy: _Optional[float] = ...) -> None: ...

class Session(_message.Message):
    __slots__ = ("name", "uid", "settings", "revision", "finished", "created", "updated", "images", "figures", "damaged")
    NAME_FIELD_NUMBER: _ClassVar[int]
    UID_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    FINISHED_FIELD_NUMBER: _ClassVar[int]
    CREATED_FIELD_NUMBER: _ClassVar[int]
    UPDATED_FIELD_NUMBER: _ClassVar[int]
    IMAGES_FIELD_NUMBER: _ClassVar[int]
    FIGURES_FIELD_NUMBER: _ClassVar[int]
    DAMAGED_FIELD_NUMBER: _ClassVar[int]
    name: str
    uid: str
    settings: SessionSettings
    revision: int
    finished: bool
    created: float
    updated: float
    images: ImageCounts
    figures: SessionFigures
    damaged: bool
    def __init__(self, name: _Optional[str] = ..., uid: _Optional[str] = ..., settings: _Optional[_Union[SessionSettings, _Mapping]] = ..., revision: _Optional[int] = ..., finished: bool = ..., created: _Optional[float] = ..., updated: _Optional[float] = ..., images: _Optional[_Union[ImageCounts, _Mapping]] = ..., figures: _Optional[_Union[SessionFigures, _Mapping]] = ..., damaged: bool = ...) -> None: ...

class OpenSessionRequest(_message.Message):
    __slots__ = ("session", "settings", "truth_from", "truth_from_uid", "created")
    SESSION_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    TRUTH_FROM_FIELD_NUMBER: _ClassVar[int]
    TRUTH_FROM_UID_FIELD_NUMBER: _ClassVar[int]
    CREATED_FIELD_NUMBER: _ClassVar[int]
    session: str
    settings: SessionSettings
    truth_from: str
    truth_from_uid: str
    created: float
    def __init__(self, session: _Optional[str] = ..., settings: _Optional[_Union[SessionSettings, _Mapping]] = ..., truth_from: _Optional[str] = ..., truth_from_uid: _Optional[str] = ..., created: _Optional[float] = ...) -> None: ...

class OpenSessionResponse(_message.Message):
    __slots__ = ("session", "created")
    SESSION_FIELD_NUMBER: _ClassVar[int]
    CREATED_FIELD_NUMBER: _ClassVar[int]
    session: Session
    created: bool
    def __init__(self, session: _Optional[_Union[Session, _Mapping]] = ..., created: bool = ...) -> None: ...

class GetSessionRequest(_message.Message):
    __slots__ = ("session", "session_uid")
    SESSION_FIELD_NUMBER: _ClassVar[int]
    SESSION_UID_FIELD_NUMBER: _ClassVar[int]
    session: str
    session_uid: str
    def __init__(self, session: _Optional[str] = ..., session_uid: _Optional[str] = ...) -> None: ...

class GetSessionResponse(_message.Message):
    __slots__ = ("session",)
    SESSION_FIELD_NUMBER: _ClassVar[int]
    session: Session
    def __init__(self, session: _Optional[_Union[Session, _Mapping]] = ...) -> None: ...

class ListSessionsRequest(_message.Message):
    __slots__ = ("page_size", "page_token")
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    page_size: int
    page_token: str
    def __init__(self, page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListSessionsResponse(_message.Message):
    __slots__ = ("sessions", "next_page_token")
    SESSIONS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    sessions: _containers.RepeatedCompositeFieldContainer[Session]
    next_page_token: str
    def __init__(self, sessions: _Optional[_Iterable[_Union[Session, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class UpdateSessionRequest(_message.Message):
    __slots__ = ("session", "session_uid", "settings", "fields")
    SESSION_FIELD_NUMBER: _ClassVar[int]
    SESSION_UID_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    FIELDS_FIELD_NUMBER: _ClassVar[int]
    session: str
    session_uid: str
    settings: SessionSettings
    fields: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, session: _Optional[str] = ..., session_uid: _Optional[str] = ..., settings: _Optional[_Union[SessionSettings, _Mapping]] = ..., fields: _Optional[_Iterable[str]] = ...) -> None: ...

class UpdateSessionResponse(_message.Message):
    __slots__ = ("session",)
    SESSION_FIELD_NUMBER: _ClassVar[int]
    session: Session
    def __init__(self, session: _Optional[_Union[Session, _Mapping]] = ...) -> None: ...

class FinishSessionRequest(_message.Message):
    __slots__ = ("session", "session_uid")
    SESSION_FIELD_NUMBER: _ClassVar[int]
    SESSION_UID_FIELD_NUMBER: _ClassVar[int]
    session: str
    session_uid: str
    def __init__(self, session: _Optional[str] = ..., session_uid: _Optional[str] = ...) -> None: ...

class FinishSessionResponse(_message.Message):
    __slots__ = ("session",)
    SESSION_FIELD_NUMBER: _ClassVar[int]
    session: Session
    def __init__(self, session: _Optional[_Union[Session, _Mapping]] = ...) -> None: ...

class DeleteSessionRequest(_message.Message):
    __slots__ = ("session", "session_uid")
    SESSION_FIELD_NUMBER: _ClassVar[int]
    SESSION_UID_FIELD_NUMBER: _ClassVar[int]
    session: str
    session_uid: str
    def __init__(self, session: _Optional[str] = ..., session_uid: _Optional[str] = ...) -> None: ...

class DeleteSessionResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...
