import pytest
from harness import gpu

START = """
import sys, numpy as np, pytest, pyflang
sys.path.append({inputs!r})
m = pyflang.load({inputs!r} + "/kernels.f90", "-fopenacc -fopenmp {flags}").kernels
"""

IN_PLACE = """
from gpu_arrays import GpuArray
values, rows = np.arange(24.0).reshape(4, 6), np.arange(1, 5)[:, None]
x, y = GpuArray(values), GpuArray(np.ones((4, 6), order="F"), is_versioned=False)
m.axpy(2, x, y)
assert (y.get() == 1 + 2 * values + rows).all()
section = np.s_[::-1, ::2]
y, expected = GpuArray(values, section), values.copy()
m.axpy(0, GpuArray(values, section), y)
expected[section] += rows
assert (y.get() == expected).all()
assert m.total(100, GpuArray(np.arange(100.0))) == 4950
print(open("log").read(), "-----")
assert m.first(GpuArray(np.full(9, 7.0)), fetch=True) == 7
with pytest.raises(RuntimeError, match="code on the host used it"):
    m.first(GpuArray(np.ones(9)), fetch=False)
with pytest.raises(TypeError, match="float64.*float32"):
    m.total(1, GpuArray(np.ones(1, "f4")))
with pytest.raises(ValueError, match="contiguous"):
    m.total(2, GpuArray(np.ones(4), np.s_[::2]))
with pytest.raises(ValueError, match=r"shape \\(5,\\)"):
    m.total(5, GpuArray(np.ones(4)))
"""

AFTER_FAILURES = """
x = np.ones(5)
for _ in range(2):
    with pytest.raises(pyflang.FortranStop):
        m.double(x, True)
    with pytest.raises(pyflang.FortranError, match="kernels.f90:8.*not present"):
        m.axpy(1, np.ones((2, 2)), np.ones((2, 2)))
x[:] = 5
m.double(x, False)
assert (x == 10).all()
"""


@pytest.fixture
def on_gpu(python, inputs, request, tmp_path):
    device = request.config.getoption("--device")
    if not (flags := gpu.build_flags(device)):
        pytest.skip("no GPU code can be built")

    def run(script):
        settings = gpu.environment(device) | {"MOCK_CUDA_LOG": str(tmp_path / "log")}
        (tmp_path / "log").touch()
        done = python(START.format(inputs=str(inputs), flags=flags[0]) + script, **settings)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def test_kernels_work_on_gpu_arrays_in_place_and_in_stream_order(on_gpu, request):
    log = [line.split() for line in on_gpu(IN_PLACE).splitlines()]
    if request.config.getoption("--device") is None:
        assert sum(words[0] == "launch" for words in log) >= 3
        # The stand-in uploads five arrays and fetches two. They never move otherwise.
        sizes = [int(words[-1]) for words in log if words[0] in ("upload", "download")]
        assert (sizes.count(192), sizes.count(800)) == (6, 1)


def test_a_failure_leaves_nothing_present_on_a_gpu(on_gpu):
    on_gpu(AFTER_FAILURES)


def test_a_failure_leaves_nothing_present_on_sim(python, inputs):
    done = python(START.format(inputs=str(inputs), flags="") + AFTER_FAILURES, PYFLANG_DEVICE="sim")
    assert done.returncode == 0, done.stderr
