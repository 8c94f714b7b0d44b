"""Calls of NVIDIA's libraries: how they are found, and what reaches them."""

from pathlib import Path

import pytest
from harness import gpu

from ftn.driver.linking import cuda_libraries

PROGRAM = Path(__file__).parent / "inputs" / "libraries.f90"

MOCK_CUBLAS = r"""
#include <stdio.h>
static int mode, handle;
int cublasCreate_v2(void **h) { return *h = &handle, puts("create"), 0; }
int cublasGetPointerMode_v2(void *h, int *m) { return *m = mode, h != &handle; }
int cublasSetPointerMode_v2(void *h, int m) { return mode = m, 0; }
int cublasDscal_v2(void *h, int n, double *alpha, double *x, int step) {
  return printf("scal %d %d mode %d\n", n, step, mode), n < 0 ? 7 : 0;
}
int cublasZdotc_v2(void *h, int n, void *x, int i, void *y, int j, double *result) {
  return result[0] = i, result[1] = j, mode;
}
int cublasDtrmm_v2(void *h, int side, int uplo, int trans, int diag, int m, int n, double *alpha,
                   double *a, int lda, double *b, int ldb, double *c, int ldc) {
  printf("trmm %d %d %d %d %g %ld %d %d\n", side, uplo, trans, diag, *alpha, b - a, b == c, ldc);
  return 0;
}
int cublasDrotg_v2(void *h, double *a, double *b, double *c, double *s) {
  return printf("rotg mode %d\n", mode), 0;
}
int cublasDrotm_v2(void *h, int n, double *x, int i, double *y, int j, double *param) {
  return printf("rotm %d mode %d\n", n, mode), 0;
}
const char *cublasGetStatusString(int status) { return "refused"; }
"""
BLAS = """
use cublas
real(8) :: x(8), factor, param(5)
complex(8) :: z(2), dot
x = 1; factor = 2
call dscal(8, factor, x, 1)
call drotg(factor, x(1), x(2), x(3))
call cublasDrotg(factor, x(1), x(2), x(3))
!$acc data copy(x, z, factor)
!$acc host_data use_device(x, z, factor)
call dscal(4_8, factor, x, 2)
call cublasDscal(3, 2d0, x, 1)
call dtrmm('Right', 'l', 'C', 'U', 2, 2, 5d0, x, 2, x(5), 9)
call drotg(factor, x(1), x(2), x(3))
call drotm(1, x, 1, x(2), 1, param)
call drotm(2, x, 1, x(2), 1, x(4:))
dot = zdotc(1, z, 3, z, 4)
if (dot /= (3, 4) .or. cublasDscal_v2(cublasGetHandle(), -1, 2d0, x, 1) /= 7) error stop
call dscal(-2, 2d0, x, 1)
!$acc end host_data
!$acc end data
end
subroutine drotg(a, b, c, s)
end
subroutine dscal(n, alpha, x, step)
  if (n /= 8) error stop
end
"""
MOCK_NVTX = r"""
#include <stdio.h>
int nvtxRangePushEx(char *event) { return printf("[%s] %d\n", *(char **)(event + 40), event[8]); }
int nvtxRangePop(void) { return puts("pop"); }
"""


def needs(*names):
    if not all(map(cuda_libraries.find, names)):
        pytest.skip("NVIDIA's libraries are not installed")


def install_mock(pyflang, name, source):
    """The environment in which the link finds it."""
    pyflang.write("toolkit/lib/mock.c", source)
    command = ["cc", "-shared", "-fPIC", "toolkit/lib/mock.c", "-o", f"toolkit/lib/{name}"]
    assert pyflang.run(*command).returncode == 0
    return {"CUDA_HOME": "toolkit"}


def test_each_library(pyflang, request):
    flags = gpu.build_flags(request.config.option.device)
    pyflang.succeed("-fopenacc", *flags, "-cudalib", str(PROGRAM))
    result = pyflang.run("./a.out", env={"PYFLANG_DEVICE": "sim"})
    message = "cublasDgemm of cuBLAS needs an NVIDIA GPU, but this program runs on the device 'sim'"
    assert result.returncode and message in result.stderr
    if request.config.option.device == "gpu":
        result = pyflang.run("./a.out", env={"PYFLANG_DEVICE": "gpu"})
        assert result.stdout.endswith("nccl\n"), result.stderr


def test_blas_goes_where_its_arguments_lie(pyflang):
    toolkit = install_mock(pyflang, "libcublas.so.13", MOCK_CUBLAS)
    pyflang.write("a.f90", BLAS)
    pyflang.succeed("-fopenacc", gpu.ARCHITECTURE_FLAG, "-cudalib=cublas", "a.f90", env=toolkit)
    result = pyflang.run("./a.out", env=gpu.environment(None))
    assert result.stdout.splitlines() == [
        *("create", "rotg mode 0", "scal 4 2 mode 1", "scal 3 1 mode 0", "trmm 1 0 2 1 5 4 1 9"),
        *("rotg mode 1", "rotm 1 mode 0", "rotm 2 mode 1"),
        *("scal -1 1 mode 0", "scal -2 1 mode 0"),
    ]
    assert result.returncode and "cublasDscal failed: refused (cuBLAS status 7)" in result.stderr
    Path(pyflang.directory, "toolkit/lib/libcublas.so.13").unlink()
    result = pyflang.run("./a.out", env=gpu.environment(None))
    if "does not load" in result.stderr:  # unless the system has one
        assert "install nvidia-cublas with pip and link with -cudalib=cublas" in result.stderr


def test_ranges_reach_only_a_profiler(pyflang):
    toolkit = install_mock(pyflang, "libnvtx3interop.so.1", MOCK_NVTX)
    source = (
        "use nvtx; call nvtxStartRange('a b  '); call nvtxStartRange('', -3); call nvtxEndRange"
    )
    pyflang.write("a.f90", f"{source}; end")
    pyflang.succeed("a.f90", "-lnvhpcwrapnvtx", env=toolkit)
    assert pyflang.run("./a.out").stdout == ""
    profiled = pyflang.run("./a.out", env={"NVTX_INJECTION64_PATH": "profiler.so"})
    assert profiled.stdout == "[a b] 0\n[] 1\npop\n"


def test_curand_gives_its_numbers_on_the_cores(pyflang):
    needs("curand")
    source = """
        use curand
        use curand_device, only: curandStateXORWOW, curand_init, curand_uniform
        type(curandGenerator) :: generator
        type(curandStateXORWOW) :: state
        real :: x(100)
        if (curandCreateGenerator(generator, CURAND_RNG_PSEUDO_XORWOW) /= 0) error stop 1
        if (curandSetPseudoRandomGeneratorSeed(generator, 42) /= 0) error stop 2
        !$acc data copyout(x)
        !$acc host_data use_device(x)
        if (curandGenerate(generator, x, 100) /= 0) error stop 3
        !$acc end host_data
        !$acc end data
        call curand_init(42, 99, 0, state)
        print '(l1)', x(100) == curand_uniform(state)
        end
    """
    pyflang.write("a.f90", source)
    pyflang.succeed("-fopenacc", "a.f90", "-lcurand")
    for device in ("cpu", "sim"):
        assert pyflang.run("./a.out", env={"PYFLANG_DEVICE": device}).stdout == "T\n"


def test_mistakes(pyflang):
    pyflang.write("a.f90", "use cublas; real :: x(2); call cublasSscal(2, 1.0, x, 1); end")
    assert "must be device data, not host data" in pyflang("-c", "a.f90").stderr
    assert "did you mean 'cufft'" in pyflang("-cudalib=cuft", "a.f90").stderr
