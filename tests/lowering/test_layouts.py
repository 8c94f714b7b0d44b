"""The compiler writes some of the runtime's records by offset. Here C checks those numbers."""

from ftn.driver import toolchain
from ftn.driver.linking.runtime_library import INCLUDE_DIR, PUBLIC_HEADERS
from ftn.lower.directives import task_reductions, tasks
from ftn.lower.objects import descriptors, tapes, type_info
from ftn.passes.gpu import kernels
from ftn.passes.threads import outlining
from ftn.semantics import tree

HEADERS = ["descriptor.h", "gpu.h", "storage.h", "threads.h", "ISO_Fortran_binding.h"]
EXPECTED = {
    "offsetof(pyf_descriptor, element_size)": descriptors.ELEMENT_SIZE,
    "offsetof(pyf_descriptor, rank)": descriptors.RANK,
    "offsetof(pyf_descriptor, attribute)": descriptors.ATTRIBUTE,
    "offsetof(pyf_descriptor, dim[3])": descriptors.dimension_offset(3),
    "offsetof(CFI_cdesc_t, elem_len)": descriptors.ELEMENT_SIZE,
    "offsetof(CFI_cdesc_t, rank)": descriptors.RANK,
    "offsetof(CFI_cdesc_t, attribute)": descriptors.ATTRIBUTE,
    "offsetof(CFI_cdesc_t, dim[3])": descriptors.dimension_offset(3),
    "PYF_POINTER": descriptors.POINTER,
    "PYF_ALLOCATABLE": descriptors.ALLOCATABLE,
    "PYF_OTHER": descriptors.OTHER,
    "PYF_MAX_RANK": tree.MAX_RANK,
    **{f"PYF_{each.name}": each.value for each in tree.Category if each <= tree.Category.DERIVED},
    "offsetof(pyf_type, code)": type_info._CODE,
    "offsetof(pyf_type, bindings)": type_info._BINDINGS,
    "sizeof(pyf_tape)": tapes._TAPE_SIZE,
    "sizeof(pyf_region)": outlining.HEADER_SIZE,
    "sizeof(pyf_dependence)": tasks._DEPENDENCE_SIZE,
    "PYF_DESTROYED": tasks._DESTROYED,
    "PYF_READS": tasks._READS,
    "PYF_WRITES": tasks._WRITES,
    "PYF_ALL_MEMORY": tasks._ALL_MEMORY,
    "sizeof(pyf_reduction_link)": task_reductions._LINK_SIZE,
    "sizeof(pyf_kernel)": kernels._KERNEL_RECORD,
}


def test_compiler_and_runtime_agree(pyflang):
    lines = [f'#include "{header}"' for header in HEADERS]
    lines += [f'_Static_assert({fact} == {value}, "{fact}");' for fact, value in EXPECTED.items()]
    source = pyflang.write("layouts.c", "\n".join(lines) + "\n")
    flags = ["-fsyntax-only", "-I", INCLUDE_DIR, "-I", PUBLIC_HEADERS]
    result = pyflang.run(toolchain.c_compiler(), *flags, source)
    assert result.returncode == 0, result.stderr
