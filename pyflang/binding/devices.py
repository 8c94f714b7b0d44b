"""Arrays on a GPU, which pass by DLPack as data that is already present."""

import ctypes
from typing import Any

from . import _native, elements, storage
from .elements import Need, Number
from .storage import Place

_CUDA, _CUDA_MANAGED = 2, 13
_PER_THREAD_STREAM = 2  # where the runtime puts work that has no queue
_READ_ONLY, _IS_COPIED = 1, 2
_TYPE_NAMES = {0: "int", 1: "uint", 2: "float", 4: "bfloat", 5: "complex", 6: "bool"}


class _Tensor(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_uint64),
        ("device_type", ctypes.c_int32),
        ("device", ctypes.c_int32),
        ("rank", ctypes.c_int32),
        ("type_code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
        ("byte_offset", ctypes.c_uint64),
    )


class _VersionedTensor(ctypes.Structure):
    _fields_ = (
        ("version", ctypes.c_uint32 * 2),
        ("manager", ctypes.c_void_p),
        ("deleter", ctypes.c_void_p),
        ("flags", ctypes.c_uint64),
        ("tensor", _Tensor),
    )


class _Loan(ctypes.Structure):
    """A `pyf_loan` of runtime/include/gpu.h."""

    _fields_ = tuple(
        (name, ctypes.c_int64)
        for name in ("ordinal", "size", "storage", "host", "device", "was_misused")
    )


_capsule_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(
    ("PyCapsule_GetName", ctypes.pythonapi)
)
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def _export(value: Any) -> tuple[object, _Tensor, int]:
    """The capsule is left unconsumed, so that dropping it gives the array back."""
    try:
        capsule = value.__dlpack__(stream=_PER_THREAD_STREAM, max_version=(1, 0))
    except TypeError:  # the protocol before version 1
        capsule = value.__dlpack__(stream=_PER_THREAD_STREAM)
    if _capsule_name(capsule) == b"dltensor_versioned":
        versioned = _VersionedTensor.from_address(_capsule_pointer(capsule, b"dltensor_versioned"))
        return capsule, versioned.tensor, versioned.flags
    return capsule, _Tensor.from_address(_capsule_pointer(capsule, b"dltensor")), 0


def borrow(functions: tuple[int, int] | None, value: Any, element: Number, need: Need) -> Place:
    if value.__dlpack_device__()[0] not in (_CUDA, _CUDA_MANAGED):
        raise TypeError(f"{need.what} is on a device that is not an NVIDIA GPU")
    if functions is None:
        raise TypeError(f"{need.what} is on a GPU; load the library with --offload-arch=native")
    capsule, tensor, flags = _export(value)
    name = _TYPE_NAMES.get(tensor.type_code, "type")
    dtype, size = name if name == "bool" else f"{name}{tensor.bits}", tensor.bits // 8
    if (
        dtype not in (element.dtype, element.stored)
        or size != element.spec.size
        or tensor.lanes != 1
    ):
        wanted = f"{element.spec.spelling} ({element.stored})"
        raise TypeError(f"{need.what} must be {wanted}, but the array on the GPU is {dtype}")
    if need.is_written and flags & (_READ_ONLY | _IS_COPIED):
        raise ValueError(f"{need.what} may be written, but the array is read-only")
    shape = tuple(tensor.shape[: tensor.rank])
    elements.check_rank(shape, need)
    if tensor.strides:
        dims = tuple((1, n, tensor.strides[d] * size) for d, n in enumerate(shape))
    else:
        dims = storage.contiguous_dims(size, shape[::-1])[::-1]
    if 0 in shape:
        return storage.allocate(size, element.code, element.type, shape)
    place = storage.blank(Place, capsule)
    place._describe(0, size, element.code, element.type, dims)
    if storage.is_contiguous(place):
        dims = storage.contiguous_dims(size, shape)
    elif need.is_contiguous:
        raise ValueError(
            f"{need.what} must be contiguous in Fortran order, which is C's transposed"
        )
    below = sum(min((extent - 1) * stride, 0) for _, extent, stride in dims)
    span = sum(abs((extent - 1) * stride) for _, extent, stride in dims) + size
    loan = _Loan(tensor.device, span, tensor.data + tensor.byte_offset + below)
    _native.run(functions[0], ctypes.addressof(loan))
    place._describe(loan.host - below, size, element.code, element.type, dims, True)

    def give_back() -> None:
        _native.run(functions[1], ctypes.addressof(loan))
        if loan.was_misused:
            raise RuntimeError(f"{need.what} is on the GPU, but code on the host used it")

    place._on_return = give_back
    return place
