import pytest
from harness.compiler import Compiler
from harness.fortran import FORTRAN_SUFFIXES, FortranFile
from harness.ir import IrFile


def pytest_addoption(parser):
    parser.addoption("--flags", default="", help="compiler flags for every Fortran test")
    parser.addoption("--device", help="run the tests that name a PYFLANG_DEVICE on this one")
    parser.addoption(
        "--target", help="build the Fortran tests for this triple, and run them in qemu"
    )
    parser.addoption(
        "--seeds",
        nargs=2,
        type=int,
        default=[0, 40],
        help="the first seed of generated programs, and how many",
    )


def pytest_collection_modifyitems(config, items):
    if config.option.target:
        items[:] = [item for item in items if isinstance(item.parent, FortranFile)]


def pytest_collect_file(file_path, parent):
    if file_path.suffix.lower() in FORTRAN_SUFFIXES:
        return FortranFile.from_parent(parent, path=file_path)
    if file_path.suffix == ".ir":
        return IrFile.from_parent(parent, path=file_path)
    return None


@pytest.fixture
def pyflang(tmp_path):
    return Compiler(tmp_path)
