"""What is freed after a failure, and what must outlive a thread."""

import copy
import ctypes
import gc
import inspect
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import pytest

import pyflang

FLAGS = "-O2 -fopenmp -fopenacc -fverify-ir -w"
SIZE = 10_000


@pytest.fixture(scope="module")
def m(inputs):
    return pyflang.load(inputs / "lifetimes.f90", FLAGS).lifetimes


class Usage(ctypes.Structure):
    _fields_ = (("counts", ctypes.c_size_t * 10),)


def bytes_in_use():
    mallinfo2 = ctypes.CDLL(None).mallinfo2
    mallinfo2.restype = Usage
    counts = mallinfo2().counts
    return counts[4] + counts[7]  # hblkhd and uordblks


def fail(x):
    raise pyflang.FortranError


@pytest.mark.parametrize(
    "name", ["descend", "allocatable_result", "sized_result", "object_result", "in_team"]
)
def test_a_failure_frees_local_variables(m, name):
    arguments = (fail, 2, SIZE) if name == "descend" else (SIZE,)

    def repeat():
        for _ in range(100):
            with pytest.raises(pyflang.FortranError):
                getattr(m, name)(*arguments)
        return bytes_in_use()

    before = repeat()
    assert repeat() - before < 20 * 8 * SIZE


def test_a_failure_frees_only_the_frames_that_it_leaves(m):
    def survive(x):
        with suppress(pyflang.FortranError):
            m.descend(fail, 300, 4)
        return x

    assert m.descend(survive, 2, 5) == 7 and m.kept.tolist() == [1] * 4


def test_an_object_that_points_into_itself_is_finalized(m):
    field = m.field([1, 2])
    field.p = field.u
    gc.collect()
    before = m.finalized
    del field
    gc.collect()
    assert m.finalized == before + 1


@pytest.mark.parametrize("is_by_fortran", [False, True])
def test_a_target_lives_as_long_as_what_points_to_it(m, is_by_fortran):
    first, second, third = m.node(), m.node(), m.node(cls=3)
    m.link(first, second) if is_by_fortran else setattr(first, "next", second)
    first.next.next = third
    alive = weakref.ref(third)
    del first, third
    gc.collect()
    assert alive() is not None and second.next.cls == 3
    del second
    gc.collect()
    assert alive() is None


def test_a_view_through_a_pointer_keeps_the_target(m):
    field = m.field(p=(target := np.arange(3.0)))
    view, alive = field.p, weakref.ref(target)
    field.p = target = None
    assert alive() is not None and view.tolist() == [0, 1, 2]


def test_a_callback_may_aim_the_pointers_of_its_arguments(m):
    alive = []

    def aim(field, _):
        field.p = target = np.array([1.0, 2.0])
        alive.append(weakref.ref(target))

    assert m.fill(aim, None, 10).tolist() == [10, 20] and alive[0]() is not None


def test_a_callback_may_not_return_an_array_in_vain(m):
    assert m.fill(lambda _, x: np.add([1, 2], 1, out=x), None, 0).tolist() == [2, 3]
    with pytest.raises(TypeError, match="must fill its arrays"):
        m.fill(lambda _, x: np.ones(2), None, 0)


def test_an_escaped_keyword_hides_no_other_name(m):
    assert list(inspect.signature(m.fill).parameters) == ["f", "lambda_", "lambda__"]
    assert (m.node().in_, m.node().in__) == (2, 1)


def test_another_thread_gets_a_copy_of_its_threadprivate_array(m):
    def work():
        m.own = [4, 5, 6]
        return m.own

    with ThreadPoolExecutor(1) as pool:
        theirs = pool.submit(work).result()
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(lambda: m.own.sum()).result() == 6
    m.own[0] = 0
    assert (theirs.tolist(), m.own.tolist()) == ([4, 5, 6], [0, 2, 3])
    assert not theirs.flags.writeable


def test_only_fortran_allocates_what_is_declared_on_the_device(m):
    with pytest.raises(ValueError, match="only Fortran"):
        m.resident = [1, 2]
    m.resident = None
    assert m.resident is None


def test_arrays_of_objects_are_copied_and_their_components_assigned(m):
    fields = pyflang.array(m.field, 2)
    fields[0].u = [1]
    fields.k += 2
    other = copy.copy(fields)
    fields.k, fields[0].u[0] = [5, 6], 9
    assert (fields.k.tolist(), other.k.tolist(), other[0].u[0]) == ([5, 6], [3, 3], 1)


def test_any_thread_survives_an_overflow_of_its_stack(m):
    with ThreadPoolExecutor(1) as pool, pytest.raises(pyflang.FortranError, match="invalid memory"):
        pool.submit(m.overflow, 1).result()
