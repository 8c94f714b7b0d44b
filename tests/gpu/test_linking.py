"""Device code in objects, archives and shared libraries."""

import subprocess
import sys

from harness import gpu

FLAGS = ["-fopenacc", gpu.ARCHITECTURE_FLAG]

MAIN = """\
integer :: a(4), twice

!$acc parallel loop
do i = 1, 4
  a(i) = twice(i)
end do
call negate(a)
print '(4i3)', a
end
"""
TWICE = "integer function twice(i)\ntwice = 2*i\nend\n"
NEGATE = "subroutine negate(a)\ninteger :: a(4)\n!$acc kernels\na = -a\n!$acc end kernels\nend\n"
UNUSED = "subroutine unused()\n!$acc serial\ncall missing()\n!$acc end serial\nend\n"
PRINTED = " -2 -4 -6 -8\n"


def compile_all(pyflang, *flags, **sources):
    for name, text in sources.items():
        pyflang.write(f"{name}.f90", text)
        pyflang.succeed("-c", *flags, f"{name}.f90")


def test_archives_and_shared_libraries(pyflang, emulated):
    compile_all(pyflang, *FLAGS, "-fPIC", main=MAIN, twice=TWICE, negate=NEGATE, unused=UNUSED)
    members = ["twice.o", "negate.o", "unused.o"]
    subprocess.run(["ar", "rcs", "liball.a", *members], cwd=pyflang.directory, check=True)
    pyflang.succeed("main.o", "-L.", "-lall", "-Wl,--gc-sections")
    result = emulated.run()
    assert result.stdout == PRINTED, result.stderr
    assert [words[0] for words in result.log].count("launch") == 2

    pyflang.succeed("-shared", "negate.o", "-o", "libnegate.so")
    pyflang.succeed("main.o", "twice.o", "-L.", "-lnegate", "-Wl,-rpath,$ORIGIN")
    result = emulated.run()
    assert result.stdout == PRINTED, result.stderr
    assert [words[0] for words in result.log].count("launch") == 2


def test_what_lacks_device_code(pyflang, emulated):
    compile_all(pyflang, *FLAGS, main=MAIN)
    compile_all(pyflang, "-fopenacc", twice=TWICE, negate=NEGATE)
    result = pyflang("main.o", "twice.o", "negate.o")
    assert result.returncode == 1 and not (pyflang.directory / "a.out").exists()
    assert "main.f90:5:3: error: 'twice' has no code for the GPU" in result.stderr
    assert "a(i) = twice(i)" in result.stderr

    compile_all(pyflang, *FLAGS, twice=TWICE)
    pyflang.succeed("main.o", "twice.o", "negate.o")
    assert "negate.f90:3:7: error: this has no code for the GPU" in emulated.run().stderr
    assert emulated.run(PYFLANG_DEVICE="cpu").stdout == PRINTED

    libraries = pyflang.succeed("--print-link-flags").stdout.split()
    assert pyflang.run("cc", "main.o", "twice.o", "negate.o", *libraries).returncode == 0
    assert "pyflang must link the program" in emulated.run().stderr


def test_a_refusal_waits_until_a_kernel_calls_the_procedure(pyflang):
    compile_all(
        pyflang,
        *FLAGS,
        main=MAIN,
        negate=NEGATE,
        twice=TWICE.replace("twice = 2*i", "read *, twice"),
    )
    result = pyflang("main.o", "twice.o", "negate.o")
    assert result.returncode == 1
    assert "twice.f90:2:1: error: READ from an external unit cannot run" in result.stderr
    assert "main.f90:5:3: note: device code calls 'twice' here" in result.stderr


def test_sim_stands_in_for_a_gpu(pyflang, emulated):
    emulated.build("use openacc\nprint '(i0)', acc_get_num_devices(acc_device_nvidia)\nend\n")
    assert emulated.run(PYFLANG_DEVICE="sim:2").stdout == "2\n"


def test_architectures_and_the_doctor(pyflang):
    pyflang.write("a.f90", NEGATE)
    for flag, target in (("--offload-arch=sm_90", "sm_90"), ("-foffload=nvptx-none", "sm_70")):
        assert (
            f".target {target}" in pyflang.succeed("-fopenacc", flag, "-emit-ptx", "a.f90").stdout
        )
    assert "too old" in pyflang("-fopenacc", "--offload-arch=sm_60", "-c", "a.f90").stderr

    # The dynamic linker reads its path only when a process starts.
    def fresh(*arguments, **settings):
        environment = gpu.emulation() | gpu.own_python_path() | settings
        return pyflang.run(sys.executable, "-m", "ftn", *arguments, env=environment)

    native = "-fopenacc", "--offload-arch=native", "-emit-ptx", "a.f90"
    assert ".target sm_80" in fresh(*native).stdout
    assert "found no GPU" in fresh(*native, MOCK_CUDA_GPUS="0").stderr
    report = fresh("--doctor").stdout
    assert "CUDA 13.0" in report and "Emulated GPU 0 (sm_80)" in report


def test_sim_follows_a_call_into_a_shared_library(pyflang):
    counter = "subroutine bump()\ncommon /tally/ n\nn = n + 1\nend\n"
    call = "!$acc data copyin(n)\n!$acc serial\ncall bump()\n!$acc end serial\n!$acc end data\n"
    compile_all(pyflang, "-fopenacc", "-fPIC", counter=counter)
    pyflang.succeed("-shared", "counter.o", "-o", "libcounter.so")
    pyflang.write("main.f90", "common /tally/ n\nn = 1\n" + call + "print '(i0)', n\nend\n")
    pyflang.succeed("-fopenacc", "main.f90", "-L.", "-lcounter", "-Wl,-rpath,$ORIGIN")
    assert pyflang.run("./a.out", env={"PYFLANG_DEVICE": "sim"}).stdout == "1\n"
