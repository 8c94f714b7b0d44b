"""Callbacks, failures and threads."""

import gc
import threading
import weakref

import numpy as np
import pytest

import pyflang
from ftn.driver.library import compile_file
from pyflang.builder import brevity

FLAGS = "-O1 -fopenmp -fcheck=bounds,recursion -fverify-ir -w"


@pytest.fixture(scope="module")
def lib(inputs):
    return pyflang.load(inputs / "control.f90", FLAGS)


def test_functions_are_called_from_every_thread(lib):
    threads = set()

    def cube(x):
        threads.add(threading.get_ident())
        return np.array(x**3)

    assert lib.calling.tabulate(cube, 4) == 100 and len(threads) == 2
    assert lib.calling.tabulate(lib.calling.square, 3) == 14
    with pytest.raises(TypeError, match="does not have the interface"):
        lib.calling.tabulate(lib.calling.tabulate, 3)
    with pytest.raises(TypeError, match="the result of 'scalar' must be real"):
        lib.calling.tabulate(lambda x: None, 3)
    alive = weakref.ref(cube)
    del cube
    assert alive() is None


def test_a_subroutine_writes_arrays_and_returns_scalars(lib):
    seen = []

    def residual(n, x, r, flag):
        seen.append(x)
        r[:] = x * n
        flag[...] += 1
        return 9

    assert lib.calling.evaluate(residual).tolist() == [2, 4, 6, 9]
    assert lib.calling.evaluate(lambda n, x, r, flag: (-1, 8))[2:].tolist() == [-1, 8]
    assert seen[0].tolist() == [1, 2] and not seen[0].flags.writeable


def test_a_local_object_does_not_outlive_the_callback(lib):
    seen = []

    def visitor(state, name):
        seen.extend([state, state.x, name])
        state.x = [1, 2, 3]

    assert lib.calling.visit(visitor) == 6
    assert seen[1].tolist() == [1, 2] and seen[2] == "local"
    with pytest.raises(ReferenceError):
        _ = seen[0].x
    mine = lib.calling.state()
    lib.calling.visit_mine(visitor, mine)
    assert mine.x.sum() == seen[3].x.sum() == 6


def test_procedure_pointers_keep_their_functions(lib):
    m = lib.calling
    m.remember(lambda x: x + 1)
    state = m.state(f=lambda x: 10 * x)
    gc.collect()
    assert m.use_both(state) == 30 and m.saved(5) == 6
    state.f = m.square
    assert m.use_both(state) == state.f(3) == 9


def test_an_implicit_interface_comes_from_the_calls(lib):
    def slope(n, time, y, out):
        out[:], time[...] = -y / 2, 1

    y = np.array([2.0, 4.0])
    lib.integrate(slope, 2, y)
    assert y.tolist() == [2, 3]


def test_python_may_define_what_is_missing(lib):
    with pytest.raises(pyflang.FortranError, match="'supplied_later' is not defined"):
        lib.notify(1)
    seen = []
    lib.supplied_later = lambda n, text: seen.append((int(n), text))
    lib.notify(2)
    assert seen == [(2, "text")]


def test_exceptions_pass_through_fortran(lib, capsys):
    def fail(x):
        raise KeyError(x)

    for call in (lambda f: lib.calling.tabulate(f, 9), lib.calling.print_result):
        with pytest.raises(KeyError) as caught:
            call(fail)
        assert caught.traceback[-1].name == "fail"
        with pytest.raises(pyflang.FortranStop):
            call(lambda x: lib.failing.fail(2))
    other = threading.Thread(target=lib.calling.print_result, args=[lambda x: 2])
    other.start()
    other.join(60)
    assert capsys.readouterr().out == "result 2.0\n"


@pytest.mark.parametrize(
    ("how", "message", "code"),
    [
        (1, r"control.f90:\d+:\d+: STOP$", None),
        (2, "STOP 3", 3),
        (3, "ERROR STOP it broke", "it broke: %s {0}"),
        (4, r"control.f90:\d+:\d+: index 4 of dimension 1 of 'a'", None),
        (5, r"control.f90:\d+:\d+: .*integer", None),
        (6, "invalid memory reference", None),
        (7, "division by zero", None),
        (8, "STOP 4", 4),
    ],
)
def test_failures_become_exceptions(lib, inputs, how, message, code):
    for _ in range(2):
        with pytest.raises(pyflang.FortranError, match=message) as caught:
            lib.failing.fail(how)
    assert getattr(caught.value, "code", None) == code
    if how <= 5:
        lines = (inputs / "control.f90").read_text().splitlines()
        assert f"case ({how})" in lines[caught.value.line - 1]
        assert caught.value.filename == str(inputs / "control.f90")


@pytest.mark.parametrize("how", [1, 2, 3, 4])
def test_a_team_is_left_after_a_failure(lib, how):
    for thread in [0, 1, 2] * 5:
        with pytest.raises(pyflang.FortranStop, match="it broke"):
            lib.failing.fail_in_team(how, thread)
        assert lib.failing.fail_in_team(0, 0) == 30


def test_a_failure_in_a_task_ends_the_process(python, inputs):
    path = str(inputs / "control.f90")
    done = python(f"import pyflang; pyflang.load({path!r}, {FLAGS!r}).failing.fail_in_task()")
    assert (done.returncode, done.stderr) == (1, "ERROR STOP it broke: %s {0}\n")


def test_other_threads_run_during_a_call(lib):
    waiter = threading.Thread(target=lib.failing.wait_for_python)
    waiter.start()
    while lib.failing.flag != 1:
        pass
    lib.failing.flag = 2
    waiter.join()
    assert lib.failing.flag == 0


BRIEF = """
subroutine s(n, a, k, p)
  integer, intent(in) :: n
  real :: a(:, :), local(10)
  real, pointer :: p(:)
  {}
end
"""


@pytest.mark.parametrize(
    ("body", "limit"),
    [
        ("do j = 2, n - 1; if (k > 0) a(:, j) = sin(a(:, j)); end do", 141),
        ("do i = 1, size(a, 1); do j = i, n; a(:, j) = i; end do; end do", 27),
        ("do j = 1, n*n; k = j; end do", -1),
        ("do j = 1, k; a(1, 1) = j; end do", -1),
        ("do j = 1, 1000; a(:, 1) = j; end do", -1),
        ("do while (k > 0); end do", -1),
        ("p = 0", -1),
        ("a = matmul(a, a)", -1),
        ("print *, n", -1),
        ("call other()", -1),
    ],
)
def test_only_calls_that_must_be_brief_keep_the_gil(tmp_path, body, limit):
    (tmp_path / "s.f90").write_text(BRIEF.format(body))
    unit = compile_file(tmp_path / "s.f90", ["-fsyntax-only"]).unit
    assert brevity.limit(unit.procedures[0]) == limit
