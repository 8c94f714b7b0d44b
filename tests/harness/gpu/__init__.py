"""Runs GPU code where there is no GPU: a mock CUDA driver that emulates the program's own PTX."""

import os
import shutil
import subprocess
import sys
from functools import cache
from hashlib import blake2b
from pathlib import Path

from ftn.codegen.nvptx.toolkit import find_libdevice
from ftn.support.files import cache_directory, replacing
from ftn.support.paths import RUNTIME_DIR

HERE = Path(__file__).parent
API_DIRECTORY = Path(RUNTIME_DIR) / "device" / "cuda"
ARCHITECTURE_FLAG = "--offload-arch=sm_80"


def cuda_home():
    return Path(find_libdevice() or "/missing/nvvm/libdevice/file").parents[2]


def find_tool(name):
    return shutil.which(name, path=cuda_home() / "bin") or shutil.which(name)


def own_python_path():
    """The environment in which `python -m ftn` is this checkout, installed or not."""
    entries = [str(HERE.parents[2]), *os.environ.get("PYTHONPATH", "").split(os.pathsep)]
    return {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, filter(None, entries)))}


@cache
def emulation(target=None):
    """The environment in which programs find the mock driver."""
    sources = [HERE / "driver.c", HERE / "machine.c", HERE / "counters.c"]
    names = [f'-DPYTHON="{sys.executable}"', f'-DTRANSLATOR="{HERE / "translate.py"}"']
    compiler = f"{target}-gcc" if target else "cc"
    contents = [
        path.read_bytes() for path in (*sources, HERE / "machine.h", API_DIRECTORY / "api.h")
    ]
    key = blake2b(repr((compiler, names, contents)).encode(), digest_size=8).hexdigest()
    library = Path(cache_directory(), f"mock-cuda-{key}", "libcuda.so.1")
    if not library.exists():
        os.makedirs(library.parent, exist_ok=True)
        flags = ["-O2", "-g", "-shared", "-fPIC", "-fno-semantic-interposition", "-D_GNU_SOURCE"]
        with replacing(str(library)) as temporary:
            command = [compiler, *flags, *names, "-I", API_DIRECTORY, *sources, "-o", temporary]
            subprocess.run([*command, "-Wl,-soname,libcuda.so.1", "-ldl", "-pthread"], check=True)
    return {
        "LD_LIBRARY_PATH": str(library.parent),
        "MOCK_CUDA_CC": compiler,
        "MOCK_CUDA_PTXAS": find_tool("ptxas") or "",
    }


@cache
def installed_count():
    """Another process asks, since a fork cannot use a driver that its parent has started."""
    script = "from ftn.codegen.nvptx.installed import *; print(len(installed_gpus()))"
    environment = os.environ | own_python_path()
    return int(subprocess.check_output([sys.executable, "-c", script], env=environment))


def build_flags(device):
    """For a test that can run on a GPU, given the --device option."""
    if device == "gpu":
        return ["--offload-arch=native"]
    return [ARCHITECTURE_FLAG] if device is None and find_libdevice() else []


def environment(device, settings=None, target=None):
    """For a run on the real GPU if that was asked for, and otherwise on the emulated one."""
    settings = dict(settings or {})
    count = settings.get("PYFLANG_DEVICE", "").partition(":")[2] or "1"
    settings["PYFLANG_DEVICE"] = "gpu"
    return settings if device == "gpu" else {"MOCK_CUDA_GPUS": count} | emulation(target) | settings
