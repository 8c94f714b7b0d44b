import os
import shlex
import sys
from pathlib import Path

import pytest
from harness.compiler import fail, require

from ftn.driver import toolchain

ROOT = Path(__file__).parents[2]


@pytest.fixture
def shell(pyflang, tmp_path_factory, monkeypatch):
    """Runs a command that must succeed, with this checkout on the path as if it were installed."""
    commands = tmp_path_factory.mktemp("bin")
    for name in ("pyflang", "pygfortran"):
        python = shlex.join(["env", f"PYTHONPATH={ROOT}", sys.executable])
        (commands / name).write_text(f'#!/bin/sh\nexec {python} -m ftn "$@"\n')
        (commands / name).chmod(0o755)
    path = [str(commands), os.path.dirname(sys.executable), os.environ["PATH"]]
    monkeypatch.setenv("PATH", os.pathsep.join(path))
    monkeypatch.setenv("FC", "pyflang")
    monkeypatch.setenv("CC", toolchain.c_compiler())
    monkeypatch.setenv("OMPI_FC", "pyflang")
    monkeypatch.setenv("MPICH_FC", "pyflang")
    # Open MPI, on one small machine and perhaps in a container.
    monkeypatch.setenv("OMPI_ALLOW_RUN_AS_ROOT", "1")
    monkeypatch.setenv("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1")
    monkeypatch.setenv("OMPI_MCA_rmaps_base_oversubscribe", "1")
    monkeypatch.setenv("OMPI_MCA_btl", "self,vader")
    monkeypatch.setenv("PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe")

    def run(line, **environment):
        words = shlex.split(line)
        if "/" not in words[0]:
            require(words[0])
        result = pyflang.run(*words, env=environment)
        if result.returncode:
            fail(f"{line}: status {result.returncode}\n{result.stdout}{result.stderr}")
        return result.stdout

    return run
