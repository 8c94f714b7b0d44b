"""What the runtime assumes of libgomp, held to what the C compiler itself knows of it."""

import re
import subprocess

import pytest

from ftn.support.paths import RUNTIME_DIR

# These belong to our own devices, not to the library's.
OURS = ("omp_initial_device", "omp_invalid_device")


def compile_c(source, *flags):
    command = ["cc", "-fopenmp", "-D_GNU_SOURCE", "-Werror=cast-function-type", *flags]
    command += ["-I", RUNTIME_DIR / "include", "-I", RUNTIME_DIR / "threads", "-xc", "-"]
    result = subprocess.run(command, input=source, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.fixture(autouse=True)
def only_with_gcc():
    if "__clang__" in compile_c("", "-E", "-dM"):
        pytest.skip("cc is not gcc")


def names(prefix, *paths):
    text = "".join((RUNTIME_DIR / path).read_text() for path in paths)
    return sorted(set(re.findall(rf"\b{prefix}[a-z]\w*", text)))


def same_convention(pairs):
    """The cast draws a warning if any argument or the result would travel differently."""
    return "".join(f"void *as_{a} = (typeof({b}) *){a};\n" for a, b in pairs)


def test_entry_points():
    entries = names("GOMP_", "include/libgomp.h", "threads/libgomp.c")
    entries.remove("GOMP_target")  # libgomp keeps it for old programs; gcc no longer declares it
    assert len(entries) > 20
    casts = same_convention((name, f"__builtin_{name}") for name in entries)
    compile_c(f'#include "libgomp.c"\n{casts}', "-fsyntax-only")


def test_routines():
    routines = names("omp_", "include/threads.h", "threads/openmp_api.h")
    routines.remove("omp_trait")
    source = "#include <omp.h>\n" + "".join(f"#define {n} our_{n}\n" for n in routines)
    source += '#include "openmp_api.h"\n' + "".join(f"#undef {n}\n" for n in routines)
    source += same_convention((f"our_{name}", name) for name in routines)
    source += '_Static_assert(sizeof(omp_trait) == sizeof(omp_alloctrait_t), "a trait");\n'
    compile_c(source, "-fsyntax-only")


def test_constants():
    theirs = set(re.findall(r"\w+", compile_c("#include <omp.h>", "-E"))).difference(OURS)
    text = (RUNTIME_DIR / "modules" / "omp_lib_constants.h").read_text()
    ours = re.findall(r"parameter :: (\w+) = (\d+)$", text, re.MULTILINE)
    checks = [f'_Static_assert({n} == {value}, "{n}");' for n, value in ours if n in theirs]
    assert len(checks) > 50
    compile_c("\n".join(["#include <omp.h>", *checks]), "-fsyntax-only")
