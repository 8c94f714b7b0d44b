import subprocess
from pathlib import Path

import pytest
from harness.compiler import Compiler

from ftn.driver.linking import runtime_library
from ftn.support.paths import RUNTIME_DIR

SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]


@pytest.fixture(scope="session")
def converse(tmp_path_factory):
    """Puts requests to inputs/converter.f90, which runs on a sanitized build of the runtime."""
    compiler = Compiler(tmp_path_factory.mktemp("converter"))
    compiler.write("probe.c", "int main(void) { return 0; }\n")
    if compiler.run("cc", *SANITIZERS, "probe.c").returncode:
        pytest.skip("the C compiler has no sanitizers")
    compiler.succeed("-O0", "-c", Path(__file__).parent / "inputs" / "converter.f90")
    sources = [*Path(RUNTIME_DIR, "io").rglob("*.c"), runtime_library.archive()]
    flags = ["-g", "-std=gnu11", "-D_GNU_SOURCE", *SANITIZERS]
    built = compiler.run("cc", *flags, f"-I{RUNTIME_DIR}/include", "converter.o", *sources, "-lm")
    assert built.returncode == 0, built.stderr

    def ask(requests):
        text = "".join(
            f"{what} {kind}\n{format}\n{data}\n" for what, kind, format, data in requests
        )
        result = subprocess.run(
            [compiler.directory / "a.out"],
            input=text.encode("latin-1"),
            capture_output=True,
            timeout=120,
        )
        answers = result.stdout.decode("latin-1").split("\n")[:-1]
        assert (result.returncode, result.stderr.decode("latin-1")) == (0, ""), requests[
            min(len(answers), len(requests) - 1)
        ]
        return answers

    return ask
