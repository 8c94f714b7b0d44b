import os
import re
import subprocess
import time
import zipfile
from pathlib import Path

import pytest

import pyflang
from pyflang import cache, pruning

ROOT = Path(__file__).parents[2]


def test_the_readme_example(python, tmp_path):
    code = re.search(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.S)[1]
    (tmp_path / "solver.f90").write_bytes((ROOT / "examples" / "solver.f90").read_bytes())
    done = python(code.replace("512", "33") + "print(round(grid.u[16, 16], 4))")
    assert (done.stdout, done.stderr) == ("0.25\n", "")


def test_files_in_any_order_with_c_and_includes(tmp_path, monkeypatch):
    directory = tmp_path / "it's a -dir; $(x)"
    directory.mkdir()
    monkeypatch.chdir(directory)
    files = {
        "-body.f90": "submodule (top) body; contains\nmodule procedure f\n"
        "f = k + seven(); end\nend",
        "top.F90": "module top; use base\n"
        "interface; module integer function f(); end; end interface\nend",
        "base.f": "      module base\n      include 'k.inc'\n      interface\n"
        "      integer function seven() bind(c)\n      end\n      end interface\n      end\n",
        "seven.c": "int seven(void) { return 7; }",
    }
    for name, text in {**files, "k.inc": "      integer :: k = 1", "base.mod": "stale"}.items():
        Path(name).write_text(f"{text}\n")
    first = pyflang.load(files)
    first.top.k = 10
    assert (first.top.f(), first.base.k, first.top.seven()) == (17, 10, 7)
    with monkeypatch.context() as patch:
        patch.setattr(cache, "_run_builder", None)
        assert pyflang.load(files).top.f() == 8  # from the cache, with variables of its own
    Path("k.inc").write_text("      integer :: k = 2\n")
    assert pyflang.load(files).top.f() == 9
    assert sorted(path.name for path in directory.iterdir()) == sorted(
        [*files, "k.inc", "base.mod"]
    )


def test_a_build_is_stale_once_it_would_read_something_else(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("far").mkdir()
    files = {
        "f.f90": "integer function f()\ninterface\ninteger function c() bind(c)\nend\n"
        "end interface\ninclude 'k.inc'\nf = f + c()\nend",
        "c.c": '#include "a $b.h"\nint from_library(void);\n'
        "int c(void) { return N + from_library(); }",
        "far/k.inc": "f = 1",
        "a $b.h": "#define N 10",
        "far/shared.c": "int from_library(void) { return 100; }",
    }
    for name, text in files.items():
        Path(name).write_text(f"{text}\n")
    subprocess.run(["cc", "-shared", "-fPIC", "far/shared.c", "-o", "far/libown.so"], check=True)

    def result():
        return pyflang.load(["f.f90", "c.c"], "-O0 -Ifar -Lfar -lown").f()

    assert result() == 111
    Path("a $b.h").write_text("#define N 20\n")
    assert result() == 121
    Path("k.inc").write_text("f = 2\n")
    assert result() == 122


def test_text_includes_from_the_working_directory(tmp_path, monkeypatch):
    for value in (1, 2):
        (tmp_path / str(value)).mkdir()
        monkeypatch.chdir(tmp_path / str(value))
        Path("k.inc").write_text(f"k = {value}\n")
        assert pyflang.loads("function k()\ninclude 'k.inc'\nend", "-O0").k() == value


def test_builds_that_go_unused_are_pruned(tmp_path, monkeypatch):
    monkeypatch.setattr(pruning, "_MOST_BYTES", 250)
    for days, size in [(0, 100), (2, 100), (3, 100), (40, 0)]:
        (directory := tmp_path / str(days)).mkdir()
        (directory / "library.so").write_bytes(bytes(size))
        os.utime(directory, (time.time() - days * 86400,) * 2)
    pruning.prune(str(tmp_path))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["0", "2", "pruned"]


def test_messages():
    with pytest.raises(pyflang.CompileError, match=r"source.f90:2:1: error: 'x' has no type"):
        pyflang.loads("implicit none\nx = 1\nend")
    with pytest.raises(pyflang.CompileError, match="unsupported option '-fnonsense'"):
        pyflang.loads("end", "-fnonsense")
    with pytest.raises(pyflang.CompileError, match="cannot choose"):
        pyflang.loads("end", ["-o", "elsewhere"])
    with pytest.raises(pyflang.CompileError, match="need a program"):
        pyflang.loads("end", "-fconvert=big-endian")
    with pytest.raises(FileNotFoundError):
        pyflang.load("absent.f90")
    for _ in range(2):
        with pytest.warns(pyflang.CompileWarning, match="never set"):
            pyflang.loads("function f(x)\nx = 1\nend")


def test_output_keeps_its_order(python):
    done = python(
        "import pyflang\n"
        "lib = pyflang.loads('''subroutine s\\nprint '(a)', 'fortran'\\nend''')\n"
        "print('before'); lib.s(); print('after')"
    )
    assert done.stdout == "before\nfortran\nafter\n"


CELLS = r"""
from IPython import InteractiveShell
shell = InteractiveShell.instance(colors="nocolor")
shell.run_line_magic("load_ext", "pyflang")
BASE = '''module base
  type t; integer :: i = %d; end type
  integer :: calls = 0
end module'''
shell.run_cell_magic("fortran", "", BASE % 1)
shell.run_cell_magic("fortran", "", '''module lambda
  use base
contains
  integer function f(x)
    class(t) :: x
    calls = calls + 1
    f = -1
    if (same_type_as(x, t())) f = x%i
  end function
end module''')
show = "print(lambda_.f(base.t()), base.calls)"
shell.run_cell(show)
for value in (2, 1):
    shell.run_cell_magic("fortran", "", BASE % value)
    shell.run_cell(show)
PROGRAM = "use lambda\ninteger :: n = 0\nn = n + 1\nprint '(2i2)', n, calls\nstop\nend"
for _ in range(2):
    shell.run_cell_magic("fortran", "", PROGRAM)
shell.run_cell("%%fortran\nimplicit none\nx = 1\nend")
"""


def test_running_a_cell_again_replaces_its_code(python, tmp_path):
    pytest.importorskip("IPython")
    done = python(CELLS, IPYTHONDIR=str(tmp_path))
    expected = "1 1\n2 1\n1 1\n 1 1\n 1 1\ncell:3:1: error: 'x' has no type"
    assert done.stdout.startswith(expected), done.stderr


def test_the_example_notebook(tmp_path, monkeypatch):
    nbclient = pytest.importorskip("nbclient")
    pytest.importorskip("ipykernel")
    pytest.importorskip("matplotlib")
    import nbformat

    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    notebook = nbformat.read(ROOT / "examples" / "mandelbrot.ipynb", as_version=4)
    nbclient.NotebookClient(notebook, timeout=300).execute(cwd=tmp_path)
    _, explained, plot, printed, stopped = (c.outputs for c in notebook.cells if "outputs" in c)
    html = explained[0].data["text/html"]
    assert "spread over" in html and "if (n &lt; 2)" in html
    assert "image/png" in plot[-1].data
    assert printed[0].text.startswith("The area of the set is about 1.5")
    assert stopped[0].text == "line 15: the picture needs at least two points on a side\n"


WRAPPED = """
import sys
sys.modules["pyflang"] = sys.modules["ftn"] = None
sys.path.insert(0, "site")
import numpy as np, toys
from toys.shapes import vector
from toys import numbers
print((vector(1) + vector(2)).x, numbers.add(1, 2), toys.array(vector, 2).shape, toys.odd.f.__doc__)
try:
    numbers.divide(1, 0)
except toys.FortranError:
    print("caught")
"""


def test_a_wrapped_package_needs_only_numpy(python, inputs, tmp_path):
    comment = "\"\"\" ''' \\N{ é"
    (tmp_path / "odd.f90").write_text(
        f"module odd\ncontains\n! {comment}\nsubroutine f\nend\nend\n"
    )
    sources = [str(inputs / "objects.f90"), str(inputs / "arguments.f90"), "odd.f90"]
    wrap = "from pyflang.wrap.command import main; main({!r})".format
    done = python(wrap([*sources, "--name", "toys", "--flags=-O0"]))
    assert done.returncode == 0, done.stderr
    with zipfile.ZipFile(tmp_path / done.stdout.strip()) as wheel:
        wheel.extractall(tmp_path / "site")
        requirements = re.findall(
            rb"Requires-Dist: (\w+)", wheel.read("toys-0.1.0.dist-info/METADATA")
        )
    assert requirements == [b"numpy"]
    done = python(WRAPPED)
    assert done.stdout == f"3.0 3.0 (2,) {comment}\ncaught\n", done.stderr
    stubs = {path.stem: path.read_text() for path in (tmp_path / "site" / "toys").glob("*.pyi")}
    for name, text in stubs.items():
        compile(text, name, "exec")
    assert "def divide(a: _py.int, b: _py.int) -> _py.tuple[_py.int, _py.int]:" in stubs["numbers"]
    assert python(wrap(["odd.f90", "--name", "../x"])).returncode == 2
