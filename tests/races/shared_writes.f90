! FLAGS: -fopenmp
! COMPILE-ONLY
module shared_writes
  implicit none
  real :: total
  type point
    real :: x, y
  end type
contains
  subroutine scalars(a, b, n, last)
    integer :: n, i, j
    real :: a(n, n), b(n, n), t, u, last
    !$omp parallel do
    do j = 1, n  ! WARNING@-1: share and change 't' and 'u'; add private(t, u)
      t = a(1, j)  ! NOTE: several iterations write 't', which they share; add private(t)
      b(1, j) = t*t
      do i = 1, n
        if (a(i, j) > 0) then
          u = sqrt(a(i, j))  ! NOTE: add private(u)
          b(i, j) = u
        end if
      end do
    end do
    !$omp parallel do
    do j = 1, n
      last = a(1, j)  ! WARNING: add lastprivate(last)
    end do
    print *, last
  end subroutine

  subroutine thread_number(a)
    use omp_lib
    integer :: a(0:), me
    !$omp parallel
    me = omp_get_thread_num()  ! WARNING: several threads write 'me', which they share; add private(me)
    a(me) = 1
    !$omp end parallel
  end subroutine

  subroutine work_arrays(a, n)
    integer :: n, i, j, k, before
    real :: a(n, n), row(n), sums(3), plane(n)
    !$omp parallel do private(before)
    do j = 1, n  ! WARNING@-1: add private(row) reduction(+:sums)
      do i = 2, n
        before = i - 1
        row(before) = a(i, j)  ! NOTE: the same part of 'row', which they share; add private(row)
      end do
      a(:, j) = row
      do k = 1, 3
        sums(k) = sums(k) + a(k, j)  ! NOTE: add reduction(+:sums)
      end do
    end do
    !$omp parallel do collapse(2)
    do j = 1, n
      do i = 1, n
        plane(i) = plane(i) + a(i, j)  ! WARNING: add reduction(+:plane)
      end do
    end do
  end subroutine

  subroutine sums(a, n)
    integer :: n, i, count, next, where
    real :: a(n), s, p, biggest, least, best
    logical :: found
    type(point) :: centre
    !$omp parallel do
    do i = 1, n  ! WARNING@-1: reduction(+:s, count) reduction(*:p) reduction(max:biggest) reduction(min:least) reduction(.or.:found)
      s = s + a(i)  ! NOTE: several iterations update 's' with no reduction; add reduction(+:s)
      p = a(i)*p  ! NOTE: add reduction(*:p)
      biggest = max(biggest, a(i))  ! NOTE: add reduction(max:biggest)
      if (a(i) < least) least = a(i)  ! NOTE: add reduction(min:least)
      if (mod(i, 2) == 0) count = count + 1  ! NOTE: add reduction(+:count)
      found = found .or. a(i) == 0
      centre%x = centre%x + a(i)  ! NOTE: put the update under !$omp atomic or critical
    end do
    !$omp parallel do
    do i = 1, n
      next = next + 1  ! WARNING: in one step, under !$omp atomic capture
      a(next) = i
    end do
    !$omp parallel do
    do i = 1, n
      if (a(i) > best) then
        best = a(i)  ! WARNING: put both under one !$omp critical
        where = i
      end if
    end do
    print *, where
  end subroutine

  subroutine nested(a, n)
    integer :: n, i, j
    real :: a(n, n), s, t
    !$omp parallel do
    do j = 1, n
      !$omp simd reduction(+:s)
      do i = 1, n  ! WARNING@-1: add reduction(+:s)
        s = s + a(i, j)
      end do
    end do
    !$omp parallel
    !$omp single
    !$omp taskloop
    do j = 1, n
      t = a(1, j)  ! WARNING: add private(t)
      a(2, j) = t
    end do
    !$omp end single
    !$omp end parallel
  end subroutine

  subroutine orphaned(a)
    real :: a(:)
    integer :: i
    !$omp do
    do i = 1, size(a)
      total = total + a(i)  ! WARNING: add reduction(+:total)
    end do
  end subroutine

  subroutine square(x, y)
    real :: x, y
    y = x*x
  end subroutine

  subroutine through_calls(a, n)
    integer :: n, i
    real :: a(n), y, work(5), noise
    character(8) :: text
    external :: elsewhere
    !$omp parallel do
    do i = 1, n  ! WARNING@-1: add private(y, work, noise, text)
      call square(a(i), y)  ! NOTE: add private(y)
      call elsewhere(i, work)  ! NOTE: add private(work)
      call random_number(noise)  ! NOTE: add private(noise)
      write (text, '(i0)') i  ! NOTE: add private(text)
      a(i) = y + work(1) + noise + len_trim(text)
    end do
  end subroutine
end module
