"""Links objects with the runtime, through the C compiler."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ftn.codegen.gpu import GPU_SECTION
from ftn.driver import toolchain
from ftn.driver.invocation import DriverError, Input, Invocation
from ftn.driver.linking import cuda_libraries, elf, foreign_openmp, mpi, runtime_library
from ftn.ir.runtime import revisions
from ftn.support.cuda_libraries import NAMES
from ftn.support.files import replacing, scratch_directory, write_if_changed
from ftn.support.options import Options
from ftn.support.paths import RUNTIME_DIR

_SYSTEM_LIBRARIES = ["-lm", "-ldl", "-lpthread"]  # glibc's libm brings in libmvec
_NEEDS_MPI = ".pyf.needs_mpi"  # the section of runtime/images/unlinked.c
_ONE_IMAGE = "-Wl,-u,pyf_start_one_image,--defsym=pyf_start_images=pyf_start_one_image"
# Builds for gfortran name its coarray libraries. This is what each comes to.
_COARRAY_LIBRARIES = {
    "-lcaf_single": [_ONE_IMAGE],
    **{f"-lcaf_{name}": [] for name in ("mpi", "openmpi", "mpich")},
}
# These are in runtime/device/cudafor/c_names.c.
_WRAPPED_CUDA = (
    "Malloc Free MallocHost HostAlloc FreeHost HostRegister HostUnregister DeviceSynchronize Memcpy"
)
# OpenMP's routines for simple locks, and what stands in for each in a program.
_POLLED_LOCKS = {
    "omp_set_lock": "pyf_omp_set_lock_",
    "omp_test_lock": "pyf_test_polled_lock",
    **dict.fromkeys(
        ("omp_init_lock", "omp_init_lock_with_hint", "omp_unset_lock", "omp_destroy_lock"),
        "pyf_clear_polled_lock",
    ),
}


def _thread_library(options: Options) -> list[str]:
    if options.openmp_runtime == "libgomp":
        return ["-lgomp"]
    library = toolchain.find_libomp()
    if library is None:
        raise DriverError("-fopenmp=libomp needs LLVM's OpenMP runtime; install libomp-dev")
    return [library, "-Xlinker", "-rpath", "-Xlinker", os.path.dirname(os.path.realpath(library))]


def libraries(options: Options, link_flags: Sequence[str] = ()) -> list[str]:
    """What follows the program's own objects."""
    system = [*_thread_library(options), *_SYSTEM_LIBRARIES]
    has_images = options.coarrays == "lib" and not {"-shared", _ONE_IMAGE} & {*link_flags}
    return [
        *(mpi.libraries(link_flags) if has_images else ()),
        runtime_library.archive(link_flags),
        *toolchain.runtime_flags(),
        *["-Wl,--push-state,--as-needed", *system, "-Wl,--pop-state"],
        "-Wl,--no-relax",  # relaxed references cannot reach past 2 GiB of static data
    ]


def stand_in_directory(options: Options) -> str:
    """A directory in which `-lgfortran` finds a linker script that names our runtime.

    meson links mixed programs with the C compiler, and adds only that flag and our search path.
    """
    archive = runtime_library.archive()
    directory = f"{archive.removesuffix('.a')}-{options.openmp_runtime}"
    real = toolchain.find_library("libgfortran.so.5")  # for libraries that gfortran built
    optional = [_thread_library(options)[0], *_SYSTEM_LIBRARIES, *filter(None, [real])]
    names = " ".join(name if name.startswith("-l") else f'"{name}"' for name in optional)
    os.makedirs(directory, exist_ok=True)
    script = os.fsencode(f'INPUT("{archive}" AS_NEEDED({names}))\n')
    write_if_changed(os.path.join(directory, "libgfortran.so"), script)
    return directory


def _items(invocation: Invocation, objects: dict[Input, str]) -> list[str]:
    items = [
        item if isinstance(item, str) else objects.get(item, item.path) for item in invocation.items
    ]
    items = [word for item in items for word in _COARRAY_LIBRARIES.get(item, [item])]
    requested = invocation.cuda_libraries + ["cudart"] * invocation.options.cuda
    if requested or any(item.removeprefix("-l") in NAMES for item in items):
        return list(cuda_libraries.resolved(items, requested))
    return items


def _polled_locks() -> Iterator[str]:
    for name, ours in _POLLED_LOCKS.items():
        yield f"-Wl,-u,{ours},--defsym={name}={ours},--defsym={name}_={ours}"


def _runtime(invocation: Invocation, items: list[str]) -> list[str]:
    runtime = libraries(invocation.options, items)
    if invocation.options.offload_arch:
        runtime += ["-u", "pyf_find_gpus"]  # for a program that only calls the device routines
    if invocation.options.cuda:
        runtime += [f"-Wl,--wrap=cuda{name}" for name in _WRAPPED_CUDA.split()]
    if "-lgfortran" in items and toolchain.find_library("libgfortran.so") is None:
        runtime += ["-L", stand_in_directory(invocation.options)]
    if "-static" in items or "-static-pie" in items:
        if "-lgomp" in runtime and toolchain.find_library("libgomp.a") is None:
            runtime.remove("-lgomp")  # conda's compilers have none, and a serial program needs none
        runtime += ["-u", "pyf_statically_linked_routines"]
        # Weak references draw nothing from libgomp's archive; this one draws every routine.
        runtime += ["-u", "omp_get_wtime_"] * invocation.options.openmp
    elif "-shared" not in items:
        # Libraries loaded later must find the program's copy of the runtime.
        runtime += ["-Xlinker", f"--dynamic-list={os.path.join(RUNTIME_DIR, 'exports.list')}"]
        runtime += _polled_locks() if invocation.options.openmp else ()
    return runtime


class Member(NamedTuple):
    archive: str
    name: str


def _trial_link(*arguments: str) -> str | None:
    """What the linker prints. None if it fails."""
    with scratch_directory() as scratch:
        program = os.path.join(scratch, "trial")
        printed = toolchain.output([toolchain.c_compiler(), *arguments, "-o", program])
        return printed if os.path.exists(program) else None


def members_taken(invocation: Invocation, objects: dict[Input, str]) -> list[Member] | None:
    """What a trial link takes from static libraries other than our own. None if it fails."""
    items = _items(invocation, objects)
    runtime = _runtime(invocation, items)
    if (trace := _trial_link(*items, *runtime, "-Wl,-t,-t")) is None:
        return None
    # GNU ld writes `(archive)member`, and the others `archive(member)`.
    lines = (re.fullmatch(r"\((.+)\)(.+)|(.+)\((.+)\)", line) for line in trace.splitlines())
    members = (Member(*filter(None, found.groups())) for found in lines if found)
    return [member for member in members if member.archive not in runtime]


def _why_failed(command: list[str]) -> str:
    missing = re.findall(r"undefined \w+.*?\b(pyf_\w+)", toolchain.complaints(command))
    if not revisions().keys().isdisjoint(missing):
        return "the objects named above are from another version of pyflang; compile them again"
    return "the link failed"


def link(invocation: Invocation, objects: dict[Input, str]) -> int:
    """`objects` has the object file of each source."""
    items = _items(invocation, objects)
    command = [toolchain.c_compiler(), *["-v"] * invocation.verbose]
    if not invocation.inputs and not any(item.startswith("-l") for item in items):
        return toolchain.run(command + items, invocation.verbose)  # such as -Wl,--version
    with replacing(invocation.output or "a.out") as temporary, scratch_directory() as scratch:
        runtime = _runtime(invocation, items)
        if invocation.options.cuda:
            from ftn.driver import gpu

            if gpu.link_foreign_kernels(invocation, linked := os.path.join(scratch, "kernels.o")):
                items.insert(0, linked)

        def run_linker(*more: str) -> None:
            arguments = [*items, *more, *runtime, "-o", temporary]
            if toolchain.run(command + arguments, invocation.verbose):
                raise DriverError(_why_failed(command + arguments))

        run_linker()
        if invocation.options.coarrays != "lib" and elf.section(temporary, _NEEDS_MPI):
            invocation.options.coarrays = "lib"  # as the main program was compiled
            runtime = _runtime(invocation, items)
            run_linker()
        additions = []
        # Only now is it known which members of archives, and so which GPU code, the program has.
        if gpu_code := elf.section(temporary, GPU_SECTION):
            from ftn.driver import gpu

            image = os.path.join(scratch, "image.s")
            gpu.write_image(gpu_code, image, invocation)
            additions.append(image)
        if gpu_code or invocation.options.offload_arch:
            table = _trial_link(*items, *additions, *runtime, "-Wl,--cref")
            if foreign_openmp.is_absent(table or ""):
                additions.append(os.path.join(scratch, "note.s"))
                write_if_changed(additions[-1], foreign_openmp.NOTE.encode())
            run_linker(*additions)
    return 0
