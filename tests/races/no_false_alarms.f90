! FLAGS: -fopenmp -fopenacc
! COMPILE-ONLY
! NO-WARNINGS
module no_false_alarms
  use omp_lib
  implicit none
  integer :: rank
  !$omp threadprivate(rank)
  integer(omp_lock_kind) :: lock
contains
  subroutine enter()
    call omp_set_lock(lock)
  end subroutine

  subroutine leave()
    call omp_unset_lock(lock)
  end subroutine

  subroutine one_at_a_time(a, n)
    integer :: n, i, next, mine
    real :: a(n), b(n), s(8), t
    !$omp parallel private(mine)
    !$omp do ordered
    do i = 2, n
      !$omp critical
      s(1) = s(1) + a(i)
      !$omp end critical
      !$omp atomic
      s(2) = s(2) + a(i)
      call omp_set_lock(lock)
      s(3) = s(3) + a(i)
      call omp_unset_lock(lock)
      call enter()
      s(4) = s(4) + a(i)
      call leave()
      if (omp_test_lock(lock)) then
        s(5) = s(5) + a(i)
        call omp_unset_lock(lock)
      end if
      !$omp ordered
      a(i) = a(i - 1)
      !$omp end ordered
      !$omp atomic capture
      next = next + 1
      mine = next
      !$omp end atomic
      b(mine) = i
    end do
    !$omp single
    t = t + 1
    !$omp end single
    !$omp master
    t = t + 1
    !$omp end master
    !$omp barrier
    !$omp sections
    t = t + 1
    !$omp section
    s = s + 1
    !$omp end sections
    !$omp workshare
    a = a + 1
    !$omp end workshare
    !$omp end parallel
    !$omp parallel num_threads(1)
    t = t + 1
    !$omp end parallel
  end subroutine

  subroutine thread_guards(a)
    integer :: a(0:), me, s(6), threads, i
    logical :: is_first
    !$omp parallel private(me, is_first)
    me = omp_get_thread_num()
    threads = omp_get_num_threads()
    is_first = me == 0
    a(me) = a(me) + 1
    a(rank + 100) = me
    if (me == 0) s(1) = s(1) + 1
    if (is_first) s(2) = s(2) + 1
    if (rank < 1) s(3) = s(3) + 1
    select case (me)
    case (1)
      s(4) = s(4) + 1
    end select
    do i = 200 + me, 300, threads
      a(i) = me
    end do
    do i = 1, 3
      if (me > 0) cycle
      s(5) = s(5) + i
    end do
    if (me /= 0) goto 10
    s(6) = s(6) + 1
10  continue
    !$omp end parallel
  end subroutine

  subroutine one_iteration(a, b, owner, n, position)
    integer :: n, i, j, k, owner(n), position
    real :: a(n), b(n, n), last, s
    logical :: bad
    !$omp parallel do private(k)
    do j = 1, n
      if (j == n) last = a(j)
      if (j == 1) s = s + a(j)
      if (a(j) < 0) bad = .true.
      if (a(j) == 42) position = j
      do i = 1, n
        if (owner(i) == j) b(i, 1) = b(i, 1) + j
      end do
      do i = 1, n
        k = i
        if (owner(i) == j) exit
      end do
      b(k, 2) = j
      b(owner(j), 3) = j
      do i = owner(j), owner(j) + 1
        b(i, 4) = j
      end do
    end do
    print *, last, s, bad
  end subroutine

  subroutine copies(a, n)
    integer :: n, i, k
    real :: a(n), t, part, previous, kept
    logical :: first
    kept = 1
    !$omp parallel private(part, previous, first, kept)
    part = 0
    first = .true.
    !$omp do
    do i = 1, n
      part = part + a(i)
      if (.not. first) a(i) = previous
      previous = i
      first = .false.
      block
        real :: u
        u = a(i)
        a(i) = u*u
      end block
    end do
    call random_number(kept)
    a(omp_get_thread_num() + 1) = kept + part
    !$omp end parallel
    print *, kept
    k = 0
    !$omp parallel do linear(k) lastprivate(t)
    do i = 1, n
      k = k + 1
      t = i
      a(k) = t
    end do
    print *, t, k
  end subroutine

  subroutine independent(a, u, n, forward)
    integer :: n, i, j
    real :: a(n), u(n, n), t
    logical :: forward
    !$omp parallel do
    do i = 2, n, 2
      a(i) = a(i - 1)
    end do
    !$omp parallel do
    do i = 1, 10
      a(i) = a(i + 10)
    end do
    !$omp parallel do
    do j = 2, n - 1
      do i = 2 + mod(j, 2), n - 1, 2
        u(i, j) = u(i, j - 1) + u(i - 1, j)
      end do
    end do
    !$omp parallel do
    do i = 2, n
      if (mod(i, 2) == 0) a(i) = a(i - 1)
      if (forward) then
        u(i, 1) = 0
      else
        u(i, 2) = u(i - 1, 1)
      end if
    end do
    !$omp parallel do ordered(1)
    do i = 2, n
      !$omp ordered depend(sink: i - 1)
      a(i) = a(i - 1)
      !$omp ordered depend(source)
    end do
    !$omp simd safelen(4)
    do i = 5, n
      t = a(i - 4)
      a(i) = t
    end do
    !$acc kernels
    do i = 2, n
      a(i) = a(i - 1)
    end do
    !$acc end kernels
    !$acc parallel loop
    do j = 1, n
      t = u(1, j)
      !$acc loop seq
      do i = 2, n
        u(i, j) = u(i - 1, j) + t
      end do
    end do
  end subroutine

  subroutine scratch_of_a_team(a)
    real :: a(:)
    real, save :: work(4)
    !$omp groupprivate(work)
    integer :: i
    !$omp teams distribute
    do i = 1, size(a)
      work = a(i)
      a(i) = sum(work)
    end do
  end subroutine

  ! Every thread calls it, with locals and perhaps arguments of its own.
  subroutine orphaned(a, partial)
    real :: a(:), partial, t
    integer :: i
    !$omp do
    do i = 1, size(a)
      t = a(i)
      partial = partial + t
    end do
  end subroutine
end module
