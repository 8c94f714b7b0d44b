! Each strategy takes the loop that it is meant for, and the results stay as the source says.
! BUILD: -O3 -ffp-contract=off
! EMIT: -O3 --explain -fsyntax-only
module nests
  implicit none
contains
  ! CHECK-LABEL: : in strided
  subroutine strided(n, x, step)
    integer, intent(in) :: n, step
    real, intent(inout) :: x(*)
    integer :: i, k
    k = 1
    ! CHECK: a version for a step of 1
    do i = 1, n
      x(k) = 2 * x(k)
      k = k + step
    end do
  end subroutine

  ! CHECK-LABEL: : in triangle
  subroutine triangle(n, c, b)
    integer, intent(in) :: n
    real, intent(inout) :: c(n, n)
    real, intent(in) :: b(n)
    integer :: j, k
    ! CHECK: moved inside the loops that it held
    do j = 1, n
      do k = 1, j - 1
        c(j, k) = c(j, k) + b(j)
      end do
    end do
  end subroutine

  ! CHECK-LABEL: : in wavefront
  subroutine wavefront(n, c)
    integer, intent(in) :: n
    real, intent(inout) :: c(n, n)
    integer :: j, k
    ! CHECK: not moved inward, because 'c' is written at line {{[0-9]+}}
    do j = 2, n
      do k = 1, n - 1
        c(j, k) = c(j - 1, k + 1) + 1
      end do
    end do
  end subroutine

  ! CHECK-LABEL: : in two_sweeps
  subroutine two_sweeps(n, a, b, c)
    integer, intent(in) :: n
    real, intent(inout) :: a(n), b(n), c(n)
    integer :: i
    ! CHECK: fused with the loop at line {{[0-9]+}}
    do i = 1, n
      a(i) = b(i) + c(i)
    end do
    do i = 1, n
      b(i) = a(i) * c(i)
    end do
  end subroutine

  ! CHECK-LABEL: : in seidel
  subroutine seidel(n, c)
    integer, intent(in) :: n
    real, intent(inout) :: c(n, n)
    integer :: i, j
    ! CHECK: iterations share each sweep
    do j = 2, n - 1
      do i = 2, n - 1
        c(i, j) = (c(i - 1, j) + c(i + 1, j - 1) + c(i, j + 1)) / 4
      end do
    end do
  end subroutine

  ! CHECK-LABEL: : in backward
  subroutine backward(n, a, b, c)
    integer, intent(in) :: n
    real, intent(inout) :: a(n), b(n), c(n)
    integer :: i
    ! CHECK: so that it can be vectorized
    do i = 2, n - 1
      a(i) = b(i - 1) + c(i)
      b(i) = b(i + 1) - c(i)
    end do
  end subroutine

  ! CHECK-LABEL: : in wrapping
  subroutine wrapping(n, a, b)
    integer, intent(in) :: n
    real, intent(inout) :: a(n), b(n)
    integer :: i, last
    last = n
    ! CHECK: its first iterations run apart
    do i = 1, n
      a(i) = b(i) + b(last)
      last = i
    end do
  end subroutine

  ! CHECK-LABEL: : in conditional
  subroutine conditional(n, a, b)
    integer, intent(in) :: n
    real, intent(inout) :: a(n), b(n)
    integer :: i
    ! CHECK: its conditional stores go through registers
    do i = 1, n
      if (b(i) > 20) a(i) = b(i)
      b(i) = a(i) + 1
    end do
  end subroutine

  ! CHECK-LABEL: : in largest
  integer function largest(n, a) result(at)
    integer, intent(in) :: n
    real, intent(in) :: a(n)
    real :: most
    integer :: i
    most = a(1)
    at = 1
    ! CHECK: strips with no new extreme
    do i = 2, n
      if (a(i) > most) then
        most = a(i)
        at = i
      end if
    end do
  end function
  ! CHECK-LABEL: : in strategies
end module

program strategies
  use nests
  implicit none
  integer :: n
  do n = 3, 150, 49
    call try(n)
  end do
contains
  subroutine try(n)
    integer, intent(in) :: n
    real :: a(n), b(n), c(n), start(n), m(n, n)
    real, volatile :: plain(n, n)  ! so that its loops run as written
    integer :: i, j
    start = [(mod(i * 37, 101), i = 1, n)]
    call reset(a, b, c, start)
    call strided(n, a, 1)
    call strided(n / 2, b, 2)
    if (any(a /= 2 * start) .or. any(b(2::2) /= start(2::2)) .or. b(1) /= 2 * start(1)) error stop 1
    call reset(a, b, c, start)
    call two_sweeps(n, a, b, c)
    if (any(b /= 2 * start**2)) error stop 2
    call reset(a, b, c, start)
    call backward(n, a, b, c)
    if (any(b(2:n - 1) /= start(3:) - start(2:n - 1)) .or. any(a(2:n - 1) /= b(:n - 2) + c(2:n - 1))) error stop 3
    call reset(a, b, c, start)
    call wrapping(n, a, b)
    if (any(a /= start + cshift(start, -1))) error stop 4
    a = 0
    call conditional(n, a, b)
    if (any(b /= merge(start, 0., start > 20) + 1)) error stop 5
    if (largest(n, start) /= maxloc(start, 1)) error stop 6
    m = 0
    call triangle(n, m, start)
    if (any(m /= reshape([((merge(start(i), 0., j < i), i = 1, n), j = 1, n)], [n, n]))) error stop 7
    plain = m
    call wavefront(n, m)
    call seidel(n, m)
    do i = 2, n
      do j = 1, n - 1
        plain(i, j) = plain(i - 1, j + 1) + 1
      end do
    end do
    do j = 2, n - 1
      do i = 2, n - 1
        plain(i, j) = (plain(i - 1, j) + plain(i + 1, j - 1) + plain(i, j + 1)) / 4
      end do
    end do
    if (any(m /= plain)) error stop 8
  end subroutine

  subroutine reset(a, b, c, start)
    real, intent(out) :: a(:), b(:), c(:)
    real, intent(in) :: start(:)
    a = start
    b = start
    c = start
  end subroutine
end program
