"""What the cost model needs to know of the processor that code is for."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

from ftn.support import x86_64

_CACHES = Path("/sys/devices/system/cpu/cpu0/cache")


class Machine(NamedTuple):
    vector_bytes: int
    vector_registers: int
    # The defaults suit most servers.
    line_bytes: int = 64
    level1_bytes: int = 32 << 10
    level2_bytes: int = 512 << 10
    level3_bytes: int = 32 << 20


def _host_caches() -> dict[str, int]:
    """Linux gives the sizes in KiB. Some virtual machines give none."""
    sizes = {}
    for cache_ in _CACHES.glob("index*"):
        if (cache_ / "size").exists() and (cache_ / "type").read_text().strip() != "Instruction":
            level, size = ((cache_ / name).read_text().strip() for name in ("level", "size"))
            sizes[f"level{level}_bytes"] = int(size.removesuffix("K")) << 10
    return {name: size for name, size in sizes.items() if size and name in Machine._fields}


@cache
def machine_for(cpu: str) -> Machine:
    """`cpu` is a value of -march."""
    if cpu == "native":
        from llvmlite import binding

        present = binding.get_host_cpu_features()
        extension = [name for name in x86_64.VECTOR_EXTENSIONS if present.get(name)][-1]
    else:
        extension = x86_64.PROCESSORS[cpu]
    bits = x86_64.VECTOR_EXTENSIONS[extension][1]
    machine = Machine(bits // 8, 32 if bits == 512 else 16)
    return machine._replace(**_host_caches()) if cpu == "native" else machine
