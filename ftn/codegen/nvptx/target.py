"""What LLVM needs to know of a GPU."""

from ftn.codegen.target import Target

_TRIPLE = "nvptx64-nvidia-cuda"
_DATA_LAYOUT = "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"

# Before sm_70 the threads of a warp could not wait for each other, which barriers and locks need.
ARCHITECTURES = [70, 72, 75, 80, 86, 87, 89, 90, 100, 101, 103, 110, 120, 121]


def gpu_target(architecture: int, features: str = "") -> Target:
    return Target(
        _TRIPLE,
        _DATA_LAYOUT,
        f"sm_{architecture}",
        features,
        "nounwind convergent",
        stack_budget=16 << 10,
        largest_stack_temporary=4 << 10,
    )
