"""Enums whose members equal the strings of the JSON."""

from enum import Enum, auto


class _StrEnum(str, Enum):
    """As enum.StrEnum, which needs Python 3.11."""

    @staticmethod
    def _generate_next_value_(name: str, *_: object) -> str:
        return name.lower()

    __str__ = str.__str__
    __repr__ = str.__repr__


class Verdict(_StrEnum):
    RUNS = auto()
    JIT = auto()
    UNCERTAIN = auto()
    PARTIAL = auto()
    FAILS = auto()


class Severity(_StrEnum):
    NOTE = auto()
    WARNING = auto()
    ERROR = auto()


class FindingCode(_StrEnum):
    NO_KERNEL_IMAGE = auto()
    PTX_TOO_NEW = auto()
    COMPRESSION_UNSUPPORTED = auto()
    JIT_REQUIRED = auto()
    JIT_DISABLED = auto()
    JIT_COMPILER_MISSING = auto()
    JIT_COMPILER_MISMATCH = auto()
    NO_DEVICE_CODE = auto()
    UNCERTAIN_FIT = auto()
    REQUIREMENT_UNMET = auto()
    KERNELS_SKIPPED = auto()
    SELF_LOADED_CODE = auto()
    OTHER_VARIANT = auto()
    FEATURES_UNUSED = auto()
    DEFAULT_TARGET = auto()
    COVERAGE = auto()
    COVERAGE_LOST = auto()
    COVERAGE_CHANGED = auto()
    KERNEL_COMPILED_OUT = auto()
    KERNEL_NOT_FOUND = auto()
    KERNEL_OVER_LIMIT = auto()
    MISSING_LIBRARY = auto()
    MISSING_SYMBOL = auto()
    LIBRARY_MISMATCH = auto()
    PACKAGE_MISMATCH = auto()
    DUPLICATE_PACKAGE = auto()
    TOOLKIT_CANNOT_BUILD = auto()
    TOOLKIT_MISMATCH = auto()
    HOST_COMPILER_UNSUPPORTED = auto()
    NO_DRIVER = auto()
    STUB_DRIVER = auto()
    DRIVER_TOO_OLD = auto()
    DRIVER_MISMATCH = auto()
    FORWARD_COMPAT_UNSUPPORTED = auto()
    GPU_UNSUPPORTED_BY_DRIVER = auto()
    FABRIC_NOT_READY = auto()
    UVM_UNAVAILABLE = auto()
    DRIVER_NEEDED = auto()
    START_FAILED = auto()
    NO_GPU = auto()
    DEVICES_HIDDEN = auto()
    CONTAINER_WITHOUT_GPU = auto()
    DEVICE_PERMISSION = auto()
    DEVICE_BUSY = auto()
    FORKED_AFTER_INIT = auto()
    UNSUPPORTED_PLATFORM = auto()
    INVALID_DEVICE = auto()
    UNKNOWN_GPU = auto()
    MIG_WITHOUT_INSTANCE = auto()
    MPS_UNAVAILABLE = auto()
    ADDRESS_SPACE = auto()
    SANDBOXED = auto()
    UNUSABLE_NODES = auto()
    WATCHDOG = auto()
    LAUNCH_EMPTY = auto()
    LAUNCH_BLOCK_TOO_LARGE = auto()
    LAUNCH_GRID_TOO_LARGE = auto()
    LAUNCH_SHARED_MEMORY = auto()
    LAUNCH_REGISTERS = auto()
    LAUNCH_CLUSTER = auto()
    LAUNCH_COOPERATIVE_TOO_LARGE = auto()
    KERNEL_FAULT = auto()
    OUT_OF_MEMORY = auto()
    CALL_FAILED = auto()
    NO_CODE_CHECKED = auto()
    NOT_VERIFIED = auto()
    HARMLESS_MESSAGE = auto()
    UNREADABLE_INPUT = auto()
    USAGE = auto()
