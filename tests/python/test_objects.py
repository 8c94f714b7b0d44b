import copy
import gc
import weakref

import numpy as np
import pytest

import pyflang


@pytest.fixture(scope="module")
def m(inputs):
    return pyflang.load(inputs / "objects.f90", "-O2 -fverify-ir").shapes


def test_components_and_bindings(m):
    circle = m.circle(radius=2)
    assert (circle.name, circle.area(), m.circle.sides(), m.circle.__doc__) == (
        "shape",
        12,
        0,
        "Round.",
    )
    circle.resize(0.5)
    circle.Name = "unit"
    assert repr(circle) == "circle(name='unit', radius=1.0)"
    with pytest.raises(AttributeError):
        circle.raduis = 1
    with pytest.raises(AttributeError):
        _ = m.scene().secret
    with pytest.raises(TypeError, match="abstract"):
        m.shape()
    with pytest.raises(TypeError, match=r"must be type\(scene\), not circle"):
        m.clear(circle)


def test_a_polymorphic_result_has_its_dynamic_type_and_is_finalized_once(m):
    before, shape = m.finalized, m.any_shape(2)
    assert type(shape) is m.circle and isinstance(shape, m.shape) and m.shape.area(shape) == 12
    assert m.finalized == before
    del shape
    assert m.finalized == before + 1


def test_constructors_and_operators(m):
    a, b = m.vector(3), m.vector(1.0, y=2)
    assert repr(2 * (a + b)) == repr(np.float64(2) * (a + b)) == "vector(x=8.0, y=10.0)"
    assert b < a and a > b and m.dot_(a, m.north) == 3
    with pytest.raises(TypeError):
        a + 1
    m.north.y = 5
    assert m.north.y == 1


def test_components_are_views_and_assignment_copies(m):
    scene = m.make_scene(2)
    scene.u[0, :] = 7
    scene.origin.x = 4
    scene.main, scene.title, scene.extra = m.circle(radius=2), "a longer title", 1.5
    m.current = other = copy.copy(scene)
    scene.u[...], scene.main.radius = 0, 0
    for each in (other, m.current):
        assert (each.u.sum(), each.origin.x, each.main.area()) == (16, 4, 12)
        assert (each.title, each.extra) == ("a longer title", 1.5)
    before = m.finalized
    scene.main = scene.u = None
    assert (scene.main, scene.u, m.finalized) == (None, None, before + 1)


def test_an_object_may_be_assigned_a_part_of_itself(m):
    scene = m.make_scene(3)
    scene.assign(scene.layers[0])
    assert scene.layers is None and scene.u.sum() == 9


def test_defined_assignment_is_used_for_copies(m):
    first = m.start()
    second = copy.copy(first)
    m.counted().assign(second)
    assert first.references == 3


def test_arrays_of_objects(m):
    points = pyflang.array(m.vector, 4)
    points[1] = m.vector(5)
    m.shift(2, points[1::2])
    assert points.x.tolist() == [0, 6, 0, 1] and points[-1].x == 1 and len(points) == 4
    points[1:] = points[:-1]
    assert points.x.tolist() == [0, 0, 6, 0]
    assert (points + m.vector(1)).y.tolist() == [1, 1, 6, 1]
    listed = [m.vector(1), m.vector(2)]
    m.shift(2, listed)
    assert [each.x for each in listed] == [2, 3]
    scene = m.scene(points=listed)
    assert scene.points.shape == (2,) and scene.points[1].y == 2
    with pytest.raises(IndexError):
        points[4]
    with pytest.raises(ValueError, match="twice"):
        m.shift(2, [listed[0]] * 2)


def test_what_fortran_deallocates_stays_readable_but_cannot_be_passed(m):
    scene = m.make_scene(3)
    u, point, layer, deep = scene.u, scene.points[1], scene.layers[0], scene.layers[0].u
    point.x = 2
    m.clear(scene)
    del scene
    others = [m.make_scene(3) for _ in range(20)]
    u[0, 0] = 2
    assert (u.sum(), deep.sum(), point.x) == (10, 9, 2) and all(s.u.sum() == 9 for s in others)
    for use in (lambda: layer.u, lambda: m.clear(layer), lambda: copy.copy(layer)):
        with pytest.raises(ReferenceError):
            use()


def test_a_pointer_keeps_its_target_alive(m):
    scene, x = m.scene(), np.ones(3)
    alive = weakref.ref(x)
    m.watch(scene, x)
    del x
    assert alive() is not None and m.watched_sum(scene) == 3
    m.watch(scene, np.ones(2))
    assert alive() is None
    scene.watched = y = np.arange(6.0)[::2]
    assert m.watched_sum(scene) == 6
    m.unwatch(scene)
    assert scene.watched is None and y.tolist() == [0, 2, 4]
    scene.next = m.make_scene(2)
    scene.next.next = scene
    assert scene.next.next.next.u.sum() == 4
    alive = weakref.ref(scene)
    del scene
    gc.collect()
    assert alive() is None


def test_an_allocatable_argument(m):
    first = m.replace(None, False)
    assert m.replace(first, False) is first and first.x == 2
    second = m.replace(first, True)
    assert second.x == 1
    with pytest.raises(ReferenceError):
        m.replace(first, False)


LEAKS = """
import ctypes, gc, sys, pyflang
class Heap(ctypes.Structure):
    _fields_ = [(name, ctypes.c_size_t) for name in "abcdefghij"]
heap = ctypes.CDLL(None).mallinfo2
heap.restype = Heap
m = pyflang.load({objects!r}, "-O2 -fverify-ir").shapes
n = pyflang.load({arguments!r}, "-O1 -fverify-ir")
def work(count):
    for _ in range(count):
        scene = m.make_scene(3)
        u, scene.main = scene.u, m.any_shape(1)
        m.clear(scene)
        m.replace(m.replace(None, False), True)
        n.numbers.ramp(3), n.numbers.ramp(100), n.numbers.grow([1]), n.texts.shout("a")
        try:
            n.numbers.total(9, [1])
        except ValueError:
            pass
    gc.collect(), sys._clear_type_cache()
    return heap().h, sys.getallocatedblocks()
before, after = work(500), work(3000)
print(after[0] - before[0], after[1] - before[1])
"""


def test_calls_leak_nothing(python, inputs):
    files = {name: str(inputs / f"{name}.f90") for name in ("objects", "arguments")}
    done = python(LEAKS.format(**files))
    assert done.returncode == 0, done.stderr
    heap_bytes, python_blocks = map(int, done.stdout.split())
    assert heap_bytes < 3000 * 8 and python_blocks < 300
