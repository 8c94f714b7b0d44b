"""The compiler's cached bytecode never outlives its source, and damage to it does no harm."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_bundle_of_bytecode(tmp_path):
    shutil.copytree(ROOT / "ftn", tmp_path / "ftn", ignore=shutil.ignore_patterns("__pycache__"))
    environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache"), "PYTHONPATH": ""}

    def version():
        command = [sys.executable, "-m", "ftn", "--version"]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)

    first = version()
    (bundle,) = (tmp_path / "cache" / "pyflang").glob("compiler-*")
    written = bundle.stat().st_ino
    assert version() == first and bundle.stat().st_ino == written
    whole = bundle.read_bytes()
    for damaged in (b"", whole[:20], whole[: len(whole) // 2], b"\xff" * 100):
        bundle.write_bytes(damaged)
        assert version() == first and bundle.stat().st_size > len(whole) // 2
    with (tmp_path / "ftn" / "driver" / "identity.py").open("a") as source:
        source.write("print('edited')\n")
    assert version() == version() == "edited\n" + first
