"""What NVIDIA's driver says of the GPUs on this machine."""

import ctypes

_CAPABILITY_MAJOR, _CAPABILITY_MINOR = 75, 76


def _driver() -> ctypes.CDLL | None:
    try:
        return ctypes.CDLL("libcuda.so.1")
    except OSError:
        return None


def driver_version() -> str | None:
    cuda, version = _driver(), ctypes.c_int()
    if cuda is None or cuda.cuDriverGetVersion(ctypes.byref(version)):
        return None
    return f"CUDA {version.value // 1000}.{version.value % 1000 // 10}"


def installed_gpus() -> list[tuple[str, int]]:
    """The name and the architecture of each."""
    cuda, count, found = _driver(), ctypes.c_int(), []
    if cuda is None or cuda.cuInit(0) or cuda.cuDeviceGetCount(ctypes.byref(count)):
        return []
    for number in range(count.value):
        device, major, minor = ctypes.c_int(), ctypes.c_int(), ctypes.c_int()
        name = ctypes.create_string_buffer(256)
        if not (
            cuda.cuDeviceGet(ctypes.byref(device), number)
            or cuda.cuDeviceGetName(name, len(name), device)
            or cuda.cuDeviceGetAttribute(ctypes.byref(major), _CAPABILITY_MAJOR, device)
            or cuda.cuDeviceGetAttribute(ctypes.byref(minor), _CAPABILITY_MINOR, device)
        ):
            found.append((name.value.decode(errors="replace"), 10 * major.value + minor.value))
    return found


def described_gpus() -> str:
    return ", ".join(f"{name} (sm_{architecture})" for name, architecture in installed_gpus())
