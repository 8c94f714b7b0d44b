"""Kernels with no data clauses give the host's results on every device."""

from harness import gpu
from harness.programs.objects import sources

BATCH = 4  # no more, since a polymorphic copy on a GPU has code for each type of the program
FLAGS = ["-O1", "-w", "-fopenacc", "-fopenmp", "-fdo-concurrent=device"]


def pytest_generate_tests(metafunc):
    first, count = metafunc.config.getoption("seeds")
    starts = range(first, first + (count if count > 40 else BATCH), BATCH)
    metafunc.parametrize("seeds", [range(start, start + BATCH) for start in starts], ids=str)


def _output(pyflang, environment):
    result = pyflang.run("./a.out", env=environment)
    assert result.returncode == 0, f"{environment}\n{result.stdout}{result.stderr}"
    return result.stdout.splitlines()


def test_devices_agree(pyflang, seeds, pytestconfig):
    for name, text in zip(("types.f90", "cases.f90"), sources(seeds), strict=True):
        pyflang.write(name, text)
    pyflang.succeed("-O0", "types.f90", "cases.f90")
    expected = _output(pyflang, {})
    assert len(expected) == len(seeds)
    device = pytestconfig.option.device
    for_gpu = gpu.build_flags(device)
    pyflang.succeed(*FLAGS, *for_gpu, "types.f90", "cases.f90")
    devices = [{"PYFLANG_DEVICE": name} for name in ("cpu", "sim")]
    for environment in devices + [gpu.environment(device)] * bool(for_gpu):
        assert _output(pyflang, environment) == expected, environment
