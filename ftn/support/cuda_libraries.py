"""NVIDIA's libraries, under the names that -cudalib takes."""

from typing import NamedTuple


class Library(NamedTuple):
    title: str
    files: tuple[str, ...]  # of CUDA 13, then of CUDA 12
    wheel: str
    other_names: tuple[str, ...] = ()  # for -cudalib and for -l


LIBRARIES = {
    "cublas": Library("cuBLAS", ("libcublas.so.13", "libcublas.so.12"), "nvidia-cublas"),
    "cufft": Library("cuFFT", ("libcufft.so.12", "libcufft.so.11"), "nvidia-cufft", ("cufftmp",)),
    "curand": Library("cuRAND", ("libcurand.so.10",), "nvidia-curand"),
    "cusparse": Library("cuSPARSE", ("libcusparse.so.12",), "nvidia-cusparse"),
    "cusolver": Library("cuSOLVER", ("libcusolver.so.12", "libcusolver.so.11"), "nvidia-cusolver"),
    "nccl": Library("NCCL", ("libnccl.so.2",), "nvidia-nccl-cu13"),
    "nvtx": Library(
        "NVTX",
        ("libnvtx3interop.so.1", "libnvToolsExt.so.1"),
        "nvidia-nvtx",
        ("nvtx3", "nvToolsExt", "nvhpcwrapnvtx"),
    ),
    # The modules need no runtime of NVIDIA's, but objects from nvcc do.
    "cudart": Library("cudart", ("libcudart.so.13", "libcudart.so.12"), "nvidia-cuda-runtime"),
}
ALL = "all"
NAMES = {each: name for name, row in LIBRARIES.items() for each in (name, *row.other_names)}
