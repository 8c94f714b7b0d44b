"""How often programs copy and wait, by the emulator's counts."""

from pathlib import Path

import pytest

STATISTICS = """\
real(8) :: a(500), total, low, high, bins(3)
integer :: step, count
logical :: any_large
a = [(i, i = 1, 500)]
!$acc data copyin(a)
do step = 1, 70
  total = 0; low = huge(low); high = 0; count = 0; bins = 0; any_large = .false.
  !$acc parallel loop reduction(+: total, count, bins) reduction(min: low) &
  !$acc reduction(max: high) reduction(.or.: any_large)
  do i = 1, step
    total = total + a(i); low = min(low, a(i)); high = max(high, a(i)); count = count + 1
    bins(mod(i, 3) + 1) = bins(mod(i, 3) + 1) + 1
    any_large = any_large .or. a(i) > 50
  end do
  if (total /= step*(step + 1)/2 .or. low /= 1 .or. high /= step .or. count /= step) error stop 1
  if (sum(bins) /= step .or. (any_large .neqv. step > 50)) error stop 2
end do
!$acc end data
end
"""


def test_reductions_cost_one_download_and_one_wait(emulated):
    emulated.build(STATISTICS)
    counts = emulated.count().counts
    assert (len(counts.launches), len(counts.downloads), counts.waits) == (70, 70, 1 + 70)
    # The array, and two batches of initial values.
    assert (len(counts.uploads), len(counts.allocations)) == (3, 2)


def test_scalars_that_change_go_in_together_without_a_wait(emulated):
    emulated.build("""
        real :: x, y, weights(2)
        x = 1; y = 10
        do i = 1, 3
          weights = i
          !$acc serial copy(x, y) firstprivate(weights)
          x = x + weights(1); y = y + weights(2)
          !$acc end serial
        end do
        if (x /= 7 .or. y /= 16) error stop
        end
    """)
    events = emulated.count().counts.events
    assert events == ["allocate", *["upload", "launch", "download", "wait"] * 3]


def test_scalars_that_are_only_read_are_parameters(emulated):
    source = """
        real :: a(300), step
        !$acc enter data create(a)
        do n = 298, 300
          step = n
          call fill(a, n, step)
        end do
        !$acc update self(a)
        if (any(a /= 300)) error stop 1
        ! A device copy wins, and costs nothing until a kernel has changed it.
        n = 100; step = 1
        !$acc enter data copyin(n, step)
        n = 0; step = 0
        call fill(a, n, step)
        !$omp target map(n, step)
        n = 50; step = 2
        !$omp end target
        call fill(a, n, step)
        !$acc update self(a)
        if (sum(a(:100)) /= 150) error stop 2
        end
        subroutine fill(a, n, step)
        real :: a(300), step
        !$acc parallel loop copyin(n, step)
        do i = 1, n
          a(i) = step
        end do
        end
    """
    emulated.build(source, "-fopenmp")
    counts = emulated.count().counts
    assert (counts.uploads, counts.downloads) == ([4, 4], [1200, 4, 1200])


def test_small_data_that_is_present_aliased_or_shared_by_threads(emulated):
    source = """
        integer :: total, pair(2)
        total = 5
        !$acc data copy(total)
        total = -1
        !$acc parallel loop reduction(+: total)
        do i = 1, 10
          total = total + i
        end do
        if (total /= -1) error stop 1
        !$acc end data
        if (total /= 60) error stop 2
        pair = [1, 2]
        call add(pair(2), pair, total)
        if (total /= 5) error stop 3
        total = 0
        !$omp parallel do num_threads(4)
        do i = 1, 200
          !$omp target map(tofrom: total)
          !$omp atomic
          total = total + 1
          !$omp end target
        end do
        if (total /= 200) error stop 4
        end
        subroutine add(x, pair, total)
        integer :: x, pair(2), total
        !$acc serial copyin(x, pair) copyout(total)
        total = x + pair(1) + pair(2)
        !$acc end serial
        end
    """
    emulated.build(source, "-fopenmp")
    result = emulated.run()
    assert (result.returncode, result.stderr) == (0, "")


def test_a_directive_waits_once_for_all_its_copies(emulated):
    emulated.build("""
        real :: a(300), b(300), c(300, 4)
        a = 1; b = 2; c = 3
        !$acc enter data copyin(a, b, c)
        a = 0; b = 0; c = 0
        !$acc update self(a, b, c(1:100, :))
        if (sum(a) + sum(b) + sum(c) /= 2100) error stop
        end
    """)
    assert emulated.count().counts.waits == 2


def test_a_face_of_an_array_is_one_transfer(emulated):
    emulated.build("""
        integer :: a(6, 5, 4), model(6, 5, 4)
        integer, allocatable :: long(:, :)
        a = reshape([(i, i = 1, 120)], shape(a))
        model = a
        allocate (long(3, 300000), source=1)
        !$acc enter data copyin(a, long)
        a = 0; long = 2
        !$acc update self(a(1, :, :), a(5:6, 2:4, 2:3), long(1:2, :)) async
        !$acc wait
        if (any(a(1, :, :) /= model(1, :, :)) .or. count(a /= 0) /= 32) error stop 1
        if (any(a(5:6, 2:4, 2:3) /= model(5:6, 2:4, 2:3)) .or. sum(long) /= 1200000) error stop 2
        a = -1; long = 5
        !$acc update device(a(:, 2, :), long(2:3, :))
        !$acc exit data copyout(a, long)
        model(:, 2, :) = -1
        if (any(a /= model) .or. any(long(1, :) /= 1) .or. any(long(2:, :) /= 5)) error stop 3
        end
    """)
    counts = emulated.count().counts
    two_buffers = [2**21, 2400000 - 2**21]
    assert counts.downloads[:5] == [80, 24, 24, *two_buffers]
    assert counts.uploads[3:] == [96, *two_buffers]
    assert emulated.count(MOCK_CUDA_MAX_PITCH="20").counts.downloads[:20] == [4] * 20


def test_an_async_copy_to_the_host_does_not_block(emulated):
    emulated.build("""
        use openacc
        integer, allocatable :: a(:)
        integer :: b(300), total
        allocate (a(1500000), source=0)
        b = 0; total = 0
        !$acc enter data copyin(a, b)
        !$acc parallel loop reduction(+: total) async(1)
        do i = 1, 300
          a(i*5000) = i; b(i) = 1; total = total + i
        end do
        !$acc update self(a) async(1)
        !$acc exit data copyout(b) wait(1) async(2)
        !$acc serial async(3)
        !$acc end serial
        !$acc wait(2)
        if (sum(a) /= 45150 .or. total /= 45150 .or. sum(b) /= 300) error stop 1
        a = 0
        !$acc update self(a(5000:5000)) async(1)
        do while (.not. acc_async_test(1))
        end do
        if (a(5000) /= 1) error stop 2
        !$acc wait
        end
    """)
    events = emulated.count().counts.events
    first, last = (i for i, event in enumerate(events) if event == "launch")
    assert events[first + 1 : last] == ["download"] * 5


def test_later_copies_see_a_queued_copy_to_the_host(emulated):
    emulated.build("""
        integer :: a(300), total, seen
        a = 1; total = 0
        do step = 1, 2
          !$acc parallel loop copy(a) reduction(+: total) async(1)
          do i = 1, 300
            a(i) = a(i) + 1; total = total + a(i)
          end do
        end do
        !$acc kernels copyout(seen) async(1)
        seen = total
        !$acc end kernels
        call leave_without_waiting
        !$acc wait
        if (any(a /= 3) .or. total /= 1500 .or. seen /= 1500) error stop
        end
        subroutine leave_without_waiting
        integer, allocatable :: scratch(:)
        allocate (scratch(10000000))
        !$acc serial async(1)
        scratch(1) = 1
        !$acc end serial
        end
    """)
    result = emulated.run(MOCK_CUDA_IGNORE_RACES="1")
    assert (result.returncode, result.stderr) == (0, "")


CHAINS = """\
real :: a(300), b(300), total
integer :: step, i, left, right
a = 0; b = 0; total = 0
!$omp target data map(to: a, b)
{before}
do step = 1, 3
  !$omp target teams distribute parallel do depend(inout: left) nowait
  do i = 1, 300
    a(i) = a(i) + 1
  end do
  !$omp target teams distribute parallel do depend(inout: right) nowait
  do i = 1, 300
    b(i) = b(i) + 2
  end do
end do
!$omp target update from(a) depend(inout: left) nowait
!$omp target teams distribute parallel do reduction(+: total) depend(in: left, right) nowait
do i = 1, 300
  total = total + a(i)*b(i)
end do
!$omp taskwait
{after}
!$omp end target data
if (total /= 5400 .or. any(a /= 3)) error stop
end
"""


@pytest.mark.parametrize("in_team", [False, True])
def test_dependences_between_target_tasks_stay_on_the_gpu(emulated, in_team):
    team = ("!$omp parallel\n!$omp single", "!$omp end single\n!$omp end parallel")
    before, after = team if in_team else ("", "")
    emulated.build(CHAINS.format(before=before, after=after), "-fopenmp")
    counts = emulated.count().counts
    work = counts.events[counts.events.index("launch") :]
    assert work.count("launch") == 7 and work.count("download") == 2
    assert set(work[work.index("wait") :]) == {"wait"}, "the host waits only at the end"
    streams = [{each.stream for each in counts.of(f"line{n + in_team}_")} for n in (7, 11)]
    assert [len(each) for each in streams] == [1, 1] and streams[0] != streams[1]


@pytest.mark.parametrize("construct", ["acc kernels", "omp target defaultmap(tofrom: scalar)"])
def test_indices_and_scalars_that_nothing_reads_stay_on_the_device(emulated, construct):
    source = f"""
        real :: a(20, 20), scale
        integer :: i, j, k, m
        !$omp target data map(alloc: a)
        do k = 1, 2
          !$omp target teams distribute parallel do simd collapse(2)
          do j = 1, 20
            do i = 1, 20
              a(i, j) = k
            end do
          end do
        end do
        !${construct}
        scale = a(1, 1)
        a(2, 2) = scale*scale
        !${" end ".join(construct.split()[:2])}
        !$omp target teams distribute parallel do simd
        do m = 1, 20
          a(1, m) = 0
        end do
        !$omp end target data
        if (m /= 21) error stop
        end
    """
    emulated.build(source, "-fopenmp")
    counts = emulated.count().counts
    assert counts.events[:3] == ["allocate", "launch", "launch"]
    assert counts.downloads == [4], "the last m alone"


def test_the_host_waits_only_where_it_could_tell(emulated):
    source = """
        real :: a(300)
        integer :: step, ticks
        !$acc enter data create(a)
        do step = 1, 3
          !$acc kernels
          a = step
          !$acc end kernels
          if (step == 2) call system_clock(ticks)
          !$acc parallel loop
          do i = 1, 300
            a(i) = a(i) + 1
          end do
        end do
        !$acc kernels async
        a = 2*a
        !$acc end kernels
        !$acc exit data copyout(a) wait
        if (any(a /= 8)) error stop
        end
    """
    emulated.build(source, "-O1")
    three = ["launch"] * 3
    expected = ["allocate", *three, "wait", *three, "wait", "launch", "wait", "download", "wait"]
    assert emulated.count().counts.events == expected
    emulated.build(source, "-O0")
    assert emulated.count().counts.waits == 8


def test_data_that_travels_often_is_pinned_while_it_is_present(emulated):
    emulated.build((Path(__file__).parent / "pinning.f90").read_text())
    counts = emulated.count().counts
    assert [event for event in counts.events if "pin" in event] == ["pin", "unpin"] * 2
