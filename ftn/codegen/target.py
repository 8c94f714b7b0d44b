"""What the writer and LLVM need to know of the machine that code is for."""

from collections.abc import Mapping
from dataclasses import field

from ftn.support.records import value_record


@value_record
class Target:
    triple: str
    data_layout: str
    cpu: str
    features: str
    function_attributes: str = "nounwind"
    # Code that meets C follows the platform's convention, and is position independent.
    is_host: bool = False
    # The bytes of array temporaries that one function may keep on the stack, in all and each.
    stack_budget: int = 128 << 10
    largest_stack_temporary: int = 32 << 10
    global_space: int = 0  # LLVM's number for the address space of a GPU's global memory
    # Vector maths: each prefix of a variant's name, with its width in bits.
    vector_variants: Mapping[str, int] = field(default_factory=dict)
