import pytest
from harness import gpu
from harness.gpu.counters import read_counts


class Emulated:
    """Builds programs with GPU code and runs them on the mock driver."""

    def __init__(self, compiler):
        self.compiler = compiler

    def build(self, source, *flags):
        self.compiler.write("a.f90", source)
        self.compiler.succeed("-fverify-ir", "-fopenacc", gpu.ARCHITECTURE_FLAG, "a.f90", *flags)

    def run(self, **settings):
        """The result has the driver's `log` too, as lists of words."""
        log = self.compiler.write("driver.log", "")
        environment = gpu.emulation() | {"PYFLANG_DEVICE": "", "MOCK_CUDA_LOG": str(log)}
        result = self.compiler.run("./a.out", env=environment | settings)
        result.log = [line.split() for line in log.read_text().splitlines()]
        return result

    def count(self, **settings):
        """For a run that must succeed. The result has `counts` too."""
        result = self.run(MOCK_CUDA_COUNT="1", **settings)
        assert result.returncode == 0, result.stderr
        result.counts = read_counts(result.log)
        return result


@pytest.fixture
def emulated(pyflang):
    return Emulated(pyflang)
