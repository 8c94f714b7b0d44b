! HUGE, used to mean "no limit" or "nothing yet", must not overflow the bounds of transformed loops.
! BUILD: -O3
module limits
  implicit none
  integer(8), volatile :: most = huge(1_8), least = -huge(1_8) - 1, n = 100
  real :: last
contains
  subroutine up_to(a, n, limit)
    integer(8), intent(in) :: n, limit
    real, intent(inout) :: a(n)
    integer(8) :: i
    do i = 1, n
      if (i <= limit) a(i) = a(i) + 1
    end do
    do i = 1, size(a)
      if (i <= huge(i)) a(i) = 2 * a(i)
    end do
  end subroutine

  subroutine clamped(a, b, n, low, high)
    integer(8), value :: n, low, high
    real, intent(inout) :: a(n), b(n)
    integer(8) :: i
    do i = 1, n
      a(i) = a(i) + b(max(i, low)) + b(min(i, high))
    end do
  end subroutine

  subroutine triangle(c, n, limit)
    integer(8), intent(in) :: n, limit
    real, intent(inout) :: c(n, n + 2)
    integer(8) :: j, k
    do j = 1, min(n, limit)
      do k = 1, j + 2
        c(j, k) = c(j, k) + 1
      end do
    end do
  end subroutine

  subroutine between(a, c, first, final)
    integer(8), intent(in) :: first, final
    real, intent(inout) :: a(100), c(100, 100)
    integer(8) :: i, j, before
    do j = first, final
      do i = 1, 100
        last = c(i, j)
        a(i) = a(i) + last
      end do
    end do
    before = 1
    do i = first, final
      c(i, 1) = a(before)
      before = i
    end do
  end subroutine

  subroutine empty_rows(c, d, first, final)
    integer(8), intent(in) :: first(100), final(100)
    real, intent(inout) :: c(100, 100), d(100, 100)
    integer(8) :: i, j
    do j = 1, 100
      do i = first(1), final(1)
        c(i, j) = d(j, i)
      end do
    end do
    do j = 2, 99
      do i = first(1), final(1)
        c(i, j) = (c(i - 1, j) + c(i + 1, j - 1)) / 3
      end do
    end do
    do j = 1, 100
      do i = first(j), final(j)
        d(1, j) = d(1, j) / 2 + c(i, j)
      end do
    end do
  end subroutine

  subroutine widest(a, b, n, k)
    integer, intent(in) :: n
    integer(16), intent(in) :: k
    real, intent(inout) :: a(n), b(n)
    integer(16) :: sum
    integer :: i, before
    do i = 1, n
      if (i < k) a(i) = a(i) + 1
    end do
    before = n
    sum = k
    do i = 1, n
      a(i) = a(i) + b(before) + shiftr(sum, 64)
      before = i
      sum = k + i
    end do
  end subroutine
end module

program main
  use limits
  implicit none
  real :: a(100) = 0, b(100) = 1, c(100, 102) = 0, d(100, 100) = 0
  integer(8) :: first(100), final(100)
  call up_to(a, n, most)
  if (any(a /= 2)) error stop 1
  call clamped(a, b, n, least, most)
  if (any(a /= 4)) error stop 2
  call triangle(c, n, most)
  if (sum(c) /= 5250) error stop 3
  call between(a, c, most, 0_8)
  call between(a, c, most, -5_8)
  call between(a, c, 1_8, least)
  if (any(a /= 4) .or. sum(c) /= 5250) error stop 4
  call widest(a, b, int(n), 2_16**64 + n / 20)
  if (any(a /= 7)) error stop 5
  if (any(eoshift(a, most) /= 0) .or. any(eoshift(a, least + 1) /= 0)) error stop 6
  first = most
  final = -5
  first(50) = 1
  final(50) = n
  call empty_rows(c, d, first, final)
  if (sum(c) /= 5250 .or. count(d /= 0) /= 1) error stop 7
end program
