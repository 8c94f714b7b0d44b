"""Each kind of nest gets a shape that keeps a GPU busy, by the emulator's counts."""

import json

import pytest

PRELUDE = """
program shapes
  use kernels
  implicit none
  integer, parameter :: n = 96
  real(8) :: a(n, n), b(n, n), cube(n, 8, 16), sums(8, 16), y(n), total
  integer :: i
  a = reshape([(mod(i, 7), i=1, n*n)], [n, n])
  cube = 1
"""


def count(emulated, routines, calls, *flags):
    source = f"module kernels\ncontains\n{routines}\nend module\n{PRELUDE}{calls}\nend program\n"
    emulated.build(source, "-O3", "-fopenmp", "-fdo-concurrent=device", *flags)
    return emulated.count().counts


def routine(name, code, declarations=""):
    return f"""
subroutine {name}(a, b, n, m)
  real(8) :: a(n, m), b(n, m), s
  {declarations}
{code}
end subroutine"""


def assert_coalesced(launch):
    assert launch.busy_lanes > 0.85 and launch.sectors_per_access <= 10, launch


NESTS = {
    "short_inner_loop": """
  !$acc kernels
  !$acc loop independent
  do j = 1, m - 1
    !$acc loop independent
    do i = 1, n - 1
      s = 0
      do l = j, j + 1
        do k = i, i + 1
          s = s + a(k, l)
        end do
      end do
      b(i, j) = s
    end do
  end do
  !$acc end kernels""",
    "wrong_order": """
  !$acc parallel loop collapse(2)
  do i = 1, n
    do j = 1, m
      b(i, j) = a(i, j)
    end do
  end do""",
    "plain_inner_loop": """
  !$acc parallel loop
  do j = 1, m
    do i = 1, n
      b(i, j) = a(i, j)
    end do
  end do""",
    "array_statement": """
  !$acc parallel loop
  do j = 1, m
    b(:, j) = a(:, j) + 0
  end do""",
    "nested_concurrent": """
  do concurrent(j=1:m)
    do concurrent(i=1:n)
      b(i, j) = a(i, j)
    end do
  end do""",
    "distribute_then_parallel": """
  !$omp target teams distribute
  do j = 1, m
    !$omp parallel do
    do i = 1, n
      b(i, j) = a(i, j)
    end do
  end do""",
    "parallel_then_simd": """
  !$omp target teams distribute parallel do thread_limit(128)
  do j = 1, m
    !$omp simd
    do i = 1, n
      b(i, j) = a(i, j)
    end do
  end do""",
    "nested_loop_directives": """
  !$omp target teams loop
  do j = 1, m
    !$omp loop
    do i = 1, n
      b(i, j) = a(i, j)
    end do
  end do""",
}


def test_nests_become_one_thread_for_each_element(emulated):
    check = "if (b(5, 9) /= a(5, 9) .and. b(5, 9) /= sum(a(5:6, 9:10))) error stop"
    calls = "".join(f"b = -1\ncall {name}(a, b, n, n)\n{check}\n" for name in NESTS)
    counts = count(emulated, "".join(routine(*each) for each in NESTS.items()), calls)
    for name in NESTS:
        (launch,) = counts.of(name)
        assert_coalesced(launch)
        assert launch.parallelism > 0.9 * 95 * 95 and launch.barriers == 0, name


def test_a_gang_gets_as_many_lanes_as_its_loop_can_use(emulated):
    code = """
  !$acc parallel loop gang private(s)
  do j = 1, m
    s = 0
    !$acc loop vector reduction(+:s)
    do i = 1, n
      s = s + a(i, j)
    end do
    b(1, j) = s
  end do"""
    strided = code.replace("a(i, j)", "a(j, i)").replace("b(1, j)", "b(j, 1)")
    strided = strided.replace("j = 1, m", "j = 1, n").replace("i = 1, n", "i = 1, m")
    calls = """
  call rows(a, b, 2, n*n/2)
  call rows(a, b, n, n)
  call rows(a, b, n*n, 1)
  if (b(1, 1) /= sum(a)) error stop
  call across(a, b, n*n/12, 12)"""
    counts = count(emulated, routine("rows", code) + routine("across", strided), calls)
    short, medium, long, across = counts.launches
    assert short.threads == 96 * 48 and short.busy_lanes > 0.95
    assert medium.threads == 96 * 32 and medium.barriers == 0
    assert long.grid == (1, 1, 1) and long.threads >= 256
    assert across.threads == 96 * 8
    assert_coalesced(across)


def test_a_short_gang_loop_is_distributed_over_its_inner_loops(emulated):
    code = """
  s = 0
  !$acc parallel loop reduction(+:s)
  do j = 1, m
    t = j
    !$acc loop reduction(+:s)
    do i = 1, n
      b(i, j) = a(i, j) + t
      s = s + 1
    end do
    b(1, j) = -1
    !$acc loop reduction(+:s)
    do i = 2, n
      a(i, j) = b(i - 1, j) - t
      s = s + t
    end do
  end do
  if (s /= n*m + (n - 1)*m*(m + 1)/2) error stop 1
  if (any(a(3:, m) /= b(2:n - 1, m) - m) .or. a(2, m) /= -1 - m) error stop 2"""
    calls = "call fields(a, b, n*n/2, 2)\ncall fields(a, b, 24, n*n/24)"
    first, between, second, whole = count(emulated, routine("fields", code), calls).launches
    assert min(first.grid[0], second.grid[0]) > 2 and between.grid[0] == 1
    assert whole.threads > 384 and whole.busy_lanes > 0.5


def test_workers_and_vector_routines_use_every_thread(emulated):
    routines = """
subroutine workers(cube, sums, n)
  real(8) :: cube(n, 8, 16), sums(8, 16), s
  !$acc parallel loop gang
  do k = 1, 16
    sums(1, k) = 0
    !$acc loop worker private(s)
    do j = 1, 8
      s = sums(j, k)*0
      !$acc loop vector reduction(+:s)
      do i = 1, n
        s = s + cube(i, j, k)
      end do
      sums(j, k) = s
    end do
  end do
end subroutine
subroutine double(x, n)
  !$acc routine vector
  real(8) :: x(n)
  !$acc loop vector
  do i = 1, n
    x(i) = 2*x(i)
  end do
end subroutine""" + routine(
        "caller",
        "!$acc parallel loop vector_length(96)\ndo j = 1, m\ncall double(a(:, j), n)\nend do",
    )
    calls = "sums = 1\ncall workers(cube, sums, n)\nif (any(sums /= n)) error stop\n"
    workers, caller = count(emulated, routines, f"{calls}call caller(a, b, n, n)").launches
    assert workers.threads >= 16 * 4 * 32 and workers.balance > 0.7
    assert caller.block == (96, 1, 1) and caller.barriers <= caller.grid[0]
    assert_coalesced(caller)


def test_kernels_region_is_split_around_calls_output_and_arrays(emulated):
    functions = """
pure real(8) function half(x)
  !$acc routine seq
  real(8), intent(in) :: x
  half = x/2
end function"""
    code = """
  !$acc kernels
  block
    real(8) :: weights(3), factor
    integer :: step
    do step = 1, 2
      s = half(real(step, 8))
      factor = half(a(2, 1))
      weights = [s, factor, 1d0]
      print '(a,i0,f4.1)', 'step ', step, factor
      !$acc loop independent collapse(2)
      do j = 1, m
        do i = 1, n
          b(i, j) = b(i, j) + weights(step)*factor
        end do
      end do
    end do
  end block
  !$acc end kernels"""
    calls = "b = 0\ncall steps(a, b, n, n)\nif (any(b /= 1.5)) error stop"
    counts = count(emulated, functions + routine("steps", code), calls)
    assert [launch.threads for launch in counts.launches if launch.threads > 999] == [96 * 96] * 2
    assert emulated.run().stdout == "step 1 1.0\nstep 2 1.0\n"


def test_atomics_on_small_arrays_gather_in_shared_memory(emulated):
    routines = """
subroutine tally(x, n, counts, sums, most, bins)
  integer :: bins, counts(0:bins - 1), most
  real(8) :: x(n), sums(:)
  !$acc parallel loop copy(most)
  do i = 1, n
    k = int(x(i))
    !$acc atomic
    counts(k) = counts(k) + 1
    !$acc atomic
    sums(k + 1) = sums(k + 1) - x(i)
    !$acc atomic
    most = max(most, k)
  end do
end subroutine
subroutine ranks(x, n, counts, bins)
  integer :: bins, counts(0:bins - 1)
  real(8) :: x(n)
  !$omp target teams distribute parallel do private(k)
  do i = 1, n
    k = int(x(i))
    !$omp atomic
    counts(k) = counts(k) + 1
  end do
end subroutine"""
    calls = """
  block
    integer :: counts(0:9999), most
    counts = 0; y = 1; most = -5
    call tally(a, n*n, counts, y(:7), most, 7)
    call tally(a, n*n, counts, y(7:1:-1), most, 10000)
    call ranks(a, n*n, counts, 7)
    call ranks(a, n*n, counts, 10000)
    if (any(counts(:6) /= [(4*count(a == i), i=0, 6)]) .or. most /= 6) error stop 1
    if (any(y(:7) /= [(1 - sum(a, a == i) - sum(a, a == 6 - i), i=0, 6)])) error stop 2
  end block"""
    small, mixed, alone, large = count(emulated, routines, calls).launches
    assert small.shared_atomics == 3 * 96 * 96 and small.atomics <= 15 * small.grid[0]
    assert mixed.shared_atomics == 96 * 96
    assert alone.atomics <= 7 * alone.grid[0]
    assert (large.shared_atomics, large.atomics, large.barriers) == (0, 96 * 96, 0)


def test_tiles_and_cached_arrays_go_through_shared_memory(emulated):
    routines = """
subroutine flip(a, b, n, m)
  real(8) :: a(n, m), b(m, n)
  !$acc parallel loop tile(32, 32)
  do j = 1, m
    do i = 1, n
      b(j, i) = b(j, i) + a(i, j)
      a(i, j) = a(i, j) + 1
    end do
  end do
end subroutine""" + routine(
        "smooth",
        """
  !$acc parallel loop collapse(2) private(s)
  do j = 3, m - 1
    do i = 2, n - 1
      !$acc cache(a(i - 1:i + 1, j - 2:j + 1))
      s = a(i, j - 2)
      do k = -1, 1
        s = s + a(i - k, j) + a(i, j + k)
      end do
      b(i, j) = s
    end do
  end do""",
    )
    calls = """
  block
    real(8) :: c(90, 45), d(45, 90)
    c = a(:90, :45); d = 1
    call flip(c, d, 90, 45)
    if (any(c /= a(:90, :45) + 1) .or. any(d /= transpose(c))) error stop 1
    call flip(c, d, 3, 1350)
  end block
  b = 0
  call smooth(a, b, n, n)
  if (any(b(2:95, 3:95) /= a(2:95, :93) + a(:94, 3:95) + a(3:, 3:95) + 2*a(2:95, 3:95) &
          + a(2:95, 2:94) + a(2:95, 4:)) .or. any(b(96, :) /= 0)) error stop 2"""
    tiled, narrow, smooth = count(emulated, routines, calls).launches
    assert tiled.sectors_per_access <= 8 and tiled.barriers == 2 * tiled.grid[0]
    assert narrow.barriers == 0
    assert smooth.bytes < 3 * 8 * 94 * 93 and smooth.barriers == smooth.grid[0]


def test_collapsed_nests_do_not_divide(pyflang):
    code = "do concurrent(l=1:m, k=1:m, j=1:m, i=1:n)\nc(i, j, k, l) = i\nend do"
    pyflang.write("a.f90", routine("fill", code, "real :: c(n, m, m, m)").replace("b,", "b, c,", 1))
    flags = "-fdo-concurrent=device", "--offload-arch=sm_90", "-emit-ptx", "-o", "-"
    ptx = pyflang.succeed(*flags, "a.f90").stdout
    assert "st.global" in ptx and "div." not in ptx and "rem." not in ptx


def test_a_nest_whose_offsets_exceed_32_bits_is_launched_in_boxes(emulated):
    """The rows are 2**30 elements apart, and only the first exists."""
    routines = """
subroutine mark(a, n, m, wide, last)
  integer(8) :: wide
  real(8) :: a(wide, m)
  last = 0
  !$omp target teams distribute parallel do collapse(2) map(a(:n, 1)) reduction(+:last)
  do j = m, 1, -1
    do i = 1, n
      if (j == 1) a(i, j) = -i
      last = last + j
    end do
  end do
end subroutine"""
    calls = "call mark(a, n, 5, 2_8**30, i)\nif (i /= 15*n .or. a(n, 1) /= -n) error stop"
    assert len(count(emulated, routines, calls).launches) == 5


def test_the_steps_along_a_diagonal_add_up(emulated):
    """Either subscript alone would keep the offsets within 32 bits. No element is accessed."""
    routines = """
subroutine mark(a, n, wide)
  integer(8) :: wide
  real(8) :: a(wide, n)
  !$acc parallel loop copy(a(:1, 1))
  do i = 1, n
    if (n < 0) a(i, i) = 1
  end do
end subroutine"""
    assert len(count(emulated, routines, "call mark(a, 3, 2_8**30 - 1)").launches) == 2


def test_routines_whose_arrays_together_exceed_shared_memory(emulated):
    code = """
  !$acc routine vector
  !$acc loop vector
  do i = 1, n
    w(i) = a(i, 1) + 1
  end do
  !$acc loop vector
  do i = 1, n
    a(i, 1) = w(n + 1 - i)
  end do"""
    routines = "".join(routine(f"stage{k}", code, "real(8) :: w(500)") for k in range(14))
    stages = "".join(f"call stage{k}(a(:, i), y, n, 1)\n" for k in range(14))
    calls = f"b = a\n!$acc parallel loop gang\ndo i = 1, 2\n{stages}end do\n"
    count(emulated, routines, calls + "if (any(a(:, :2) /= b(:, :2) + 14)) error stop")


def test_arrays_that_are_declared_alike_share_an_offset(pyflang):
    def parameters(declaration):
        code = "!$acc parallel loop collapse(2)\ndo j = 1, m\ndo i = 1, n\na(i, j) = b(i, j)"
        source = f"subroutine s(a, b, n, m, k)\nreal {declaration}\n{code}\nend do\nend do\nend\n"
        pyflang.write("a.f90", source)
        flags = "-fopenacc", "--offload-arch=sm_90", "-emit-ptx", "-o", "-"
        return pyflang.succeed(*flags, "a.f90").stdout.count("ld.param")

    assert parameters("a(0:n, m), b(0:n, m)") < parameters("a(0:n, m), b(0:k, m)")


def test_structures_are_copied_by_words(emulated):
    routines = """
subroutine swap(n)
  type pair
    real(8) :: x, y
  end type
  type(pair) :: p(n), q(n)
  q = pair(1, 2)
  !$acc parallel loop
  do i = 1, n
    p(i) = q(n + 1 - i)
  end do
  if (any(p%y /= 2)) error stop
end subroutine"""
    (launch,) = count(emulated, routines, "call swap(320)").launches
    assert launch.accesses <= 4 * 10


@pytest.mark.parametrize("style", ["text", "json"])
def test_explain(pyflang, style):
    strided = NESTS["plain_inner_loop"].replace("loop", "loop gang vector")
    short = """
  !$acc parallel num_gangs(100) private(s)
  !$acc loop gang
  do j = 1, m
    !$acc loop vector
    do i = 1, 2
      b(i, j) = a(i, j)
    end do
  end do
  !$acc end parallel"""
    sources = NESTS["short_inner_loop"], strided, short
    pyflang.write("a.f90", "".join(routine(f"k{n}", code) for n, code in enumerate(sources)))
    flags = "-fopenacc", "--offload-arch=sm_90", "-fsyntax-only"
    option = "--explain=json" if style == "json" else "--explain"
    report = pyflang.succeed(*flags, option, "a.f90").stdout
    if style == "json":
        assert [len(each["warnings"]) for each in json.loads(report)["kernels"]] == [0, 1, 1]
        return
    assert "a.f90:7: GPU kernel: each gang is a thread; gangs over j, i\n" in report
    assert "warning: lanes run along j, so their accesses are strided" in report
    assert "warning: lanes run along i, which has 2 iterations" in report
