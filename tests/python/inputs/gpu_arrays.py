"""A stand-in for CuPy, over the CUDA driver. Its uploads wait on a stream of their own."""

import ctypes
from ctypes import byref, c_size_t, c_uint64, c_void_p

import numpy as np

cuda = ctypes.CDLL("libcuda.so.1")
context, own_stream = c_void_p(), c_void_p()


def call(name, *arguments):
    assert getattr(cuda, name)(*arguments) == 0, name


call("cuInit", 0)
call("cuDevicePrimaryCtxRetain", byref(context), 0)
call("cuCtxSetCurrent", context)
call("cuStreamCreate", byref(own_stream), 1)
pointer_of = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class GpuArray:
    def __init__(self, values, section=..., is_versioned=True):
        self.section, self.is_versioned = section, is_versioned
        self.address, pinned, size = c_uint64(), c_void_p(), c_size_t(values.nbytes)
        call("cuMemAlloc_v2", byref(self.address), size)
        call("cuMemHostAlloc", byref(pinned), size, 0)
        self.host = self._like(values, pinned.value)
        self.host[...] = values
        self.dtype, self.shape = values.dtype, values[section].shape
        call("cuMemcpyHtoDAsync_v2", self.address, pinned, size, own_stream)

    @staticmethod
    def _like(values, address):
        memory = (ctypes.c_char * values.nbytes).from_address(address)
        return np.ndarray(values.shape, values.dtype, memory, strides=values.strides)

    def get(self):
        to, size = c_void_p(self.host.ctypes.data), c_size_t(self.host.nbytes)
        call("cuMemcpyDtoHAsync_v2", to, self.address, size, own_stream)
        call("cuStreamSynchronize", own_stream)
        return self.host

    def __dlpack_device__(self):
        return 2, 0

    def __dlpack__(self, stream, **version):
        if version and not self.is_versioned:
            raise TypeError
        event = c_void_p()
        call("cuEventCreate", byref(event), 2)
        call("cuEventRecord", event, own_stream)
        call("cuStreamWaitEvent", c_void_p(stream), event, 0)
        # NumPy lays out the capsule, and only the device is changed.
        capsule = self._like(self.host, self.address.value)[self.section].__dlpack__(**version)
        name, offset = (b"dltensor_versioned", 40) if version else (b"dltensor", 8)
        ctypes.c_int32.from_address(pointer_of(capsule, name) + offset).value = 2
        return capsule
