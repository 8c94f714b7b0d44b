"""Every row of the modules' tables agrees with NVIDIA's headers."""

import subprocess
from pathlib import Path

import pytest
from harness import gpu

from ftn.semantics.modules import tables

# Where .ci/run puts those of the libraries that it does not install.
FETCHED_HEADERS = list(Path(__file__).parents[2].glob("build/cuda-headers/targets/*/include"))
# Compares each parameter's class, its size, and for an address what lies there.
CHECKER = """
#include <cuComplex.h>
#include <stdint.h>
#include <type_traits>
using namespace std;
struct Handle;
struct Any;
template <class Ours, class Theirs> constexpr bool same() {
  using T = remove_cv_t<Theirs>;
  if constexpr (is_same_v<Ours, Any>) return true;
  else if constexpr (is_same_v<T, struct CUstream_st *>) return is_same_v<Ours, int64_t>;
  else if constexpr (is_same_v<Ours, Handle>) return is_pointer_v<T>;
  else if constexpr (is_pointer_v<Ours> != is_pointer_v<T>) return false;
  else if constexpr (is_pointer_v<T>) return same<remove_pointer_t<Ours>, remove_pointer_t<T>>();
  else if constexpr (is_integral_v<Ours> && (is_integral_v<T> || is_enum_v<T>))
    return sizeof(Ours) == sizeof(T);
  else return is_same_v<Ours, T>;
}
template <class R, class... A, class S, class... B> constexpr bool agree(R (*)(A...), S (*)(B...)) {
  if constexpr (sizeof...(A) != sizeof...(B)) return false;
  else return same<R, S>() && (same<A, B>() && ...);
}
"""
SPELLINGS = {"complex4": "cuComplex", "complex8": "cuDoubleComplex", "text": "char *"}
SPELLINGS |= {"c_devptr": "Handle", "void": "Any"}
# For programs that older releases of CUDA compiled.
RETIRED = ("cudaComputeModeExclusive",)
# Where C++ overloads a name, this picks C's.
OVERLOADED = {
    "cublasGemmEx": "cublasStatus_t (*)(cublasHandle_t, cublasOperation_t, cublasOperation_t, int,"
    " int, int, const void *, const void *, cudaDataType, int, const void *, cudaDataType, int,"
    " const void *, void *, cudaDataType, int, cublasComputeType_t, cublasGemmAlgo_t)",
    "cublasGemmStridedBatchedEx": "cublasStatus_t (*)(cublasHandle_t, cublasOperation_t,"
    " cublasOperation_t, int, int, int, const void *, const void *, cudaDataType, int, long long,"
    " const void *, cudaDataType, int, long long, const void *, void *, cudaDataType, int,"
    " long long, int, cublasComputeType_t, cublasGemmAlgo_t)",
}
# The records that C and Fortran share, as the tables lay them out.
LAYOUTS = {
    "cufftxt": "offsetof(cudaXtDesc, data) == 264 && sizeof(cudaXtDesc) == 1296"
    " && offsetof(cudaLibXtDesc, subFormat) == 20 && sizeof(cudaLibXtDesc) == 32",
    "nvtx": "offsetof(nvtxEventAttributes_t, color) == 12 && sizeof(nvtxEventAttributes_t) == 48"
    " && offsetof(nvtxEventAttributes_t, messageType) == 32",
    "nccl": "sizeof(ncclUniqueId) == 128",
}
HANDLES = {name for table in tables.all_tables() for name in table.words["handles"]}


def spelt(type, form, table):
    if type in HANDLES:
        base = "Handle"
    elif type in table.enumerations:
        base = "int32_t"
    else:
        base = SPELLINGS.get(type) or tables.TYPES.get(type, (type, type))[1]
    return base + {"": "", "!": "", "*": " **"}.get(form, " *")


def assertions(table):
    constants = table.constants.copy()
    for members in table.enumerations.values():
        constants |= members
    for name, value in constants.items():
        if name not in RETIRED:
            yield name, f"(long){name} == {value}"
    for function in table.functions:
        if not function.is_own:
            parameters = ", ".join(
                spelt(each.type, each.form, table) for each in function.parameters
            )
            ours = f"({spelt(function.result, '', table)} (*)({parameters}))nullptr"
            theirs = f"&{function.symbol}"
            if function.symbol in OVERLOADED:
                theirs = f"({OVERLOADED[function.symbol]}){theirs}"
            yield function.name, f"agree({ours}, {theirs})"
    if table.name in LAYOUTS:
        yield "the records", LAYOUTS[table.name]


@pytest.mark.parametrize(
    "table",
    [table for table in tables.all_tables() if table.words["header"]],
    ids=lambda table: table.name,
)
def test_a_table_agrees_with_its_header(table):
    directories = [*FETCHED_HEADERS, gpu.cuda_home() / "include"]
    directories.append(gpu.cuda_home().parent / "nccl" / "include")
    (header,) = table.words["header"]
    if not any((directory / header).exists() for directory in directories):
        pytest.skip(f"{header} is not installed")
    lines = [f'static_assert({condition}, "{name}");' for name, condition in assertions(table)]
    source = "\n".join([f"#include <{header}>", CHECKER, *lines])
    command = ["c++", "-std=c++17", "-w", "-fsyntax-only", *(f"-I{each}" for each in directories)]
    result = subprocess.run([*command, "-xc++", "-"], input=source, capture_output=True, text=True)
    assert lines and result.returncode == 0, result.stderr
