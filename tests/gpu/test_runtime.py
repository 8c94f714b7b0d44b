"""The `gpu` device, as the mock driver sees it."""

import re
import subprocess
from pathlib import Path

import pytest
from harness import gpu

WHERE = """\
use openacc
logical :: on_gpu
integer :: a(300), zeros(4)
!$acc parallel loop copyout(a, on_gpu) create(zero: zeros) async(1)
do i = 1, 300
  a(i) = i + zeros(1)
  if (i == 1) on_gpu = acc_on_device(acc_device_nvidia)
  if (i == 0) print *, i
end do
!$acc serial async(2)
!$acc end serial
!$acc wait(2) async(1)
!$acc wait
print '(l1, 1x, i0)', on_gpu, sum(a)
end
"""


def test_the_interface_is_that_of_cuda_h():
    header = gpu.cuda_home() / "include" / "cuda.h"
    if not header.exists():
        pytest.skip("cuda.h is not installed")
    source = """
        #include <cuda.h>
        #undef cuEventElapsedTime /* drivers before CUDA 12.8 have only its first version */
        typeof(cuEventElapsedTime_v2) cuEventElapsedTime;
        #include "api.h"
        #define CONSTANT(name, value) _Static_assert((long)name == value, #name);
        CUDA_CONSTANTS(CONSTANT)
        #define FUNCTION(name, suffix, parameters) \\
          _Static_assert(SAME(typeof(name), cuda_result parameters), #name); \\
          _Static_assert(!__builtin_strcmp(SPELT(name), #name #suffix), #name);
        #define SAME __builtin_types_compatible_p
        #define SPELT(name) #name
        CUDA_FUNCTIONS(FUNCTION)
        #define MEMBER(type, name) \\
          _Static_assert(offsetof(cuda_copy_2d, name) == offsetof(CUDA_MEMCPY2D, name), #name);
        CUDA_COPY_2D_MEMBERS(MEMBER)
        _Static_assert(sizeof(cuda_copy_2d) == sizeof(CUDA_MEMCPY2D), "its size");
    """
    command = ["cc", "-fsyntax-only", "-I", header.parent, "-I", gpu.API_DIRECTORY, "-xc", "-"]
    result = subprocess.run(command, input=source, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def test_choosing_the_gpu_and_checking_every_call(emulated):
    emulated.build(WHERE)
    assert emulated.run().stdout == "T 45150\n"
    assert emulated.run(PYFLANG_DEVICE="sim").log == []
    absent = emulated.run(MOCK_CUDA_GPUS="0", PYFLANG_DEVICE="gpu")
    assert "PYFLANG_DEVICE is 'gpu', but no CUDA-capable device" in absent.stderr
    absent, broken = emulated.run(MOCK_CUDA_GPUS="0"), emulated.run(MOCK_CUDA_FAIL="cuInit")
    assert (absent.stdout[0], absent.stderr, broken.stdout[0]) == ("F", "", "F")
    assert broken.stderr.startswith("warning: the GPU cannot be used: emulated failure (cuInit")
    damaged = emulated.run(LD_LIBRARY_PATH=str(emulated.compiler.write("libcuda.so.1", "").parent))
    assert "warning: the GPU cannot be used: NVIDIA's driver does not load" in damaged.stderr
    for function in ("cuDevicePrimaryCtxRetain", "cuMemAlloc_v2", "cuModuleLoadDataEx"):
        result = emulated.run(MOCK_CUDA_FAIL=function)
        assert result.returncode == 2
        assert re.match(
            rf"a.f90:4:7: error: the GPU failed.*{function.removesuffix('_v2')}", result.stderr
        )


def test_no_call_of_the_driver_goes_unchecked():
    for path in gpu.API_DIRECTORY.glob("*.c"):
        assert not re.findall(r"^\s*pyf_cuda\.\w+\(", path.read_text(), re.MULTILINE), path


def test_launches_on_present_data_copy_and_allocate_nothing(emulated):
    emulated.build("""
        real(8), allocatable :: a(:, :)
        real(8) :: total
        integer :: step
        n = 70
        allocate (a(n, n), source=1.0_8)
        !$acc data copy(a)
        do step = 1, 3
          !$acc kernels async(step)
          a(2:n, :) = a(2:n, :) + step
          !$acc end kernels
          !$acc wait
        end do
        do step = 1, 3
          total = 0
          !$acc parallel loop collapse(2) reduction(+:total)
          do j = 1, n
            do i = 1, n
              total = total + a(i, j)
            end do
          end do
        end do
        !$acc end data
        print '(2i6)', int(total), int(sum(a))
        end
    """)
    result = emulated.run()
    assert result.stdout == " 33880 33880\n", result.stderr
    reduction = ["launch", "download"]
    assert [words[0] for words in result.log] == [
        *("allocate", "upload", "launch", "launch", "launch"),
        *("allocate", "upload", *reduction * 3, "download"),
    ]
    launches = [[int(word) for word in words[1:4]] for words in result.log if words[0] == "launch"]
    assert [stream for _, _, stream in launches] == [1, 2, 3, 0, 0, 0]
    assert all(blocks > 1 and threads >= 64 for blocks, threads, _ in launches)


def test_loops_inside_sequential_code_get_the_whole_gpu(emulated):
    emulated.build((Path(__file__).parent / "inputs" / "sweeps.f90").read_text())
    result = emulated.run()
    assert (result.stdout, result.stderr) == ("4\n", "")
    blocks = [int(words[1]) for words in result.log if words[0] == "launch"]
    assert (len(blocks), blocks.count(1)) == (24, 4)


def test_host_threads_several_gpus_and_work_left_at_exit(emulated):
    source = """
        use omp_lib
        integer :: found(0:3)
        !$omp parallel do num_threads(4)
        do i = 0, 3
          !$omp target device(mod(i, 2)) map(from: found(i:i))
          found(i) = omp_get_device_num()
          !$omp end target
        end do
        print '(4i2)', found
        !$acc serial async
        print '(a)', 'never waited for'
        !$acc end serial
        end
    """
    emulated.build(source, "-fopenmp")
    result = emulated.run(MOCK_CUDA_GPUS="2")
    assert (result.stdout, result.stderr) == (" 0 1 0 1\nnever waited for\n", "")


def test_more_parameters_than_fit_in_4_kib(emulated):
    names = [f"x{n}" for n in range(520)]
    lines = ["implicit real(8) (x)", *(f"{name} = 1" for name in names), "!$acc serial copy(x)"]
    lines += ["x = 0", *(f"x = x + {name}" for name in names), "!$acc end serial"]
    emulated.build("\n".join([*lines, "print '(i0)', int(x)", "end\n"]), "-O0")
    assert emulated.run().stdout == "520\n"


def test_running_out_of_memory(emulated):
    emulated.build("""\
        integer(1), allocatable :: a(:)
        do megabytes = 5, 9, 2
          allocate (a(megabytes*2**20))
          !$acc parallel loop create(a)
          do i = 1, 2
            a(i) = 1
          end do
          deallocate (a)
        end do
        end
    """)
    result = emulated.run(MOCK_CUDA_MEMORY_MB="8")
    assert ["free"] in result.log, "the pool gives way"
    assert "a.f90:4:17: error: the device has no room for the 9437184 bytes" in result.stderr


def test_arrays_that_just_fit_and_shutting_down(emulated):
    emulated.build("""\
        use openacc
        use iso_c_binding
        integer(1), allocatable :: a(:), b(:)
        type(c_ptr) :: raw
        allocate (a(33*2**20), b(17*2**20))
        raw = acc_malloc(2_8**20)
        !$acc enter data create(a, b)
        !$acc exit data delete(a)
        !$acc update self(b(1:9))
        call acc_shutdown(acc_device_nvidia)
        call acc_free(raw)
        !$acc enter data copyin(b(1:9))
        end
    """)
    result = emulated.run(MOCK_CUDA_MEMORY_MB="51")
    assert (result.returncode, result.stderr) == (0, "")
    events = [words[0] for words in result.log]
    assert events == [*["allocate"] * 3, "download", *["free"] * 3, "allocate", "upload"]


def test_the_pool_does_not_hoard_the_sizes_of_a_growing_array(emulated):
    emulated.build("""\
        integer(1), allocatable :: a(:)
        do megabytes = 129, 140
          allocate (a(megabytes*2**20))
          !$acc data create(a)
          !$acc end data
          deallocate (a)
        end do
        end
    """)
    assert emulated.run().log.count(["free"]) == 4


def test_cuda_libraries_find_the_current_device(emulated):
    source = """
        use openacc
        use iso_c_binding
        interface
          integer function context_device(device) bind(c, name="cuCtxGetDevice")
            integer :: device
          end function
        end interface
        real :: a(9)
        call acc_init(acc_device_nvidia)
        call expect(0)
        call acc_set_device_num(1, acc_device_nvidia)
        call expect(1)
        if (acc_get_property(0, acc_device_nvidia, acc_property_free_memory) == 0) error stop
        call expect(1)
        !$acc enter data create(a)
        !$omp parallel num_threads(2)
        !$acc host_data use_device(a)
        call expect(1)
        !$acc end host_data
        !$omp end parallel
        contains
        subroutine expect(wanted)
          integer :: wanted, device
          if (context_device(device) /= 0 .or. device /= wanted) error stop wanted + 1
        end subroutine
        end
    """
    driver = gpu.emulation()["LD_LIBRARY_PATH"] + "/libcuda.so.1"
    # The driver may be for a newer C library than that of PYFLANG_CC.
    emulated.build(source, "-fopenmp", driver, "-Wl,--allow-shlib-undefined")
    result = emulated.run(MOCK_CUDA_GPUS="2")
    assert (result.returncode, result.stderr) == (0, "")


def test_checks_in_kernels(emulated):
    source = "integer :: a(5)\n!$acc parallel loop\ndo i = 1, 6\n  a(i) = itself(i)\nend do\nend\n"
    source += "function itself(i)\n!$acc routine seq\nitself = i\nend\n"
    emulated.build(source, "-fcheck=all", "-g")
    on_gpu, on_host = emulated.run(), emulated.run(PYFLANG_DEVICE="cpu")
    assert on_gpu.stderr.startswith("a.f90:4:") and on_gpu.log
    assert on_gpu.stderr.splitlines()[0] == on_host.stderr.splitlines()[0]


def test_code_for_a_newer_gpu(emulated):
    emulated.build("!$acc serial\n!$acc end serial\nend\n")
    assert "a.f90:1:7: error: the driver cannot load" in emulated.run(MOCK_CUDA_ARCH="75").stderr
