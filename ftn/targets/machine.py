"""The processor that code is for, and what the cost model needs to know of it."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

from ftn.targets import architecture
from ftn.targets.interface import Processor

_CACHES = Path("/sys/devices/system/cpu/cpu0/cache")


class Machine(NamedTuple):
    vector_bytes: int
    vector_registers: int
    # The defaults suit most servers.
    line_bytes: int = 64
    level1_bytes: int = 32 << 10
    level2_bytes: int = 512 << 10
    level3_bytes: int = 32 << 20


@cache
def _host_caches() -> dict[str, int]:
    """Linux gives the sizes in KiB. Some virtual machines give none."""
    sizes = {}
    for cache_ in _CACHES.glob("index*"):
        if (cache_ / "size").exists() and (cache_ / "type").read_text().strip() != "Instruction":
            level, size = ((cache_ / name).read_text().strip() for name in ("level", "size"))
            sizes[f"level{level}_bytes"] = int(size.removesuffix("K")) << 10
    return {name: size for name, size in sizes.items() if size and name in Machine._fields}


def processor_for(cpu: str | None) -> Processor:
    """`cpu` is the value of -march, if one was given."""
    if cpu != "native":
        return architecture().processor(cpu or architecture().baseline)
    return _native_processor()


@cache
def _native_processor() -> Processor:
    from llvmlite import binding  # slow to import, and only this needs it before code generation

    return architecture().native_processor(
        binding.get_host_cpu_name(), binding.get_host_cpu_features()
    )


def machine_for(cpu: str | None) -> Machine:
    processor = processor_for(cpu)
    machine = Machine(processor.vector_bytes, processor.vector_registers)
    return machine._replace(**_host_caches()) if cpu == "native" else machine
