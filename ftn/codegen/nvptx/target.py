"""The names of NVIDIA's architectures, and what LLVM needs to know of them."""

from ftn.codegen.target import Target

_TRIPLE = "nvptx64-nvidia-cuda"
_DATA_LAYOUT = "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"
# More parameters than this need PTX 8.1, which later architectures have anyway.
_MOST_PARAMETERS, _LONG_PARAMETERS_SINCE = 512, 100

# Before sm_70 the threads of a warp could not wait for each other, which barriers and locks need.
ARCHITECTURES = [70, 72, 75, 80, 86, 87, 89, 90, 100, 101, 103, 110, 120, 121]
DEFAULT_ARCHITECTURE = f"sm_{ARCHITECTURES[0]}"
# This machine's GPUs, or else the oldest architecture, whose PTX runs on all.
LOCAL_OR_ANY = "local"
ARCHITECTURE_PATTERN = r"sm_\d+[af]?"


def gpu_target(architecture: int, most_parameters: int) -> Target:
    """PTX serves any later GPU, so one that LLVM does not know gets the nearest earlier."""
    known = max(each for each in ARCHITECTURES if each <= architecture)
    is_long = most_parameters > _MOST_PARAMETERS and known < _LONG_PARAMETERS_SINCE
    ptx = "+ptx81" if is_long else "+ptx63" if known < 75 else ""  # `nanosleep` came with 6.3
    return Target(
        _TRIPLE,
        _DATA_LAYOUT,
        f"sm_{known}",
        ptx,
        "nounwind convergent",
        stack_budget=16 << 10,
        largest_stack_temporary=4 << 10,
        global_space=1,
    )
