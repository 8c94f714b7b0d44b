! Running outer iterations side by side keeps the order of scattered stores, reaches the rest of
! the storage that an accumulator starts, and runs no inner loop twice.
! BUILD: -O3
module limits
  implicit none
  type :: tally
    real :: total
    integer :: order(64)
  end type
  real :: running, table(64, 64)
  common /block/ running, table
contains
  subroutine scatter(n, bin, y)
    integer :: n, bin(n), i, j
    real :: y(*), s
    do j = 1, n
      s = 0
      do i = 1, n
        s = s + table(i, j)
      end do
      y(bin(j)) = s
    end do
  end subroutine

  subroutine resume(n, m, y)
    integer :: n, m, i, j, k
    real :: y(n)
    do j = 1, n
      do i = 1, m
        y(j) = y(j) + table(i, j)
      end do
      do k = i, j
        y(j) = y(j) + table(k, j)
      end do
    end do
  end subroutine

  subroutine in_structure(n, p, y)
    type(tally), pointer :: p
    integer :: n, i, j
    real :: y(n)
    do j = 1, n
      p%total = 0
      do i = 1, n
        p%total = p%total + table(p%order(i), j)
      end do
      y(j) = p%total
    end do
  end subroutine

  subroutine in_block(n, y)
    integer :: n, i, j
    real :: y(n)
    do j = 1, n
      running = 0
      do i = 1, n
        running = running + table(i, j)
      end do
      y(j) = running
    end do
  end subroutine

  subroutine with_scratch(n, y, first)
    integer :: n, i, j
    real :: y(n), w(n), s, first
    w(1) = first
    do j = 1, n
      w(1) = table(1, j)
      do i = 2, n
        w(i) = w(i - 1) + table(i, j)
      end do
      s = 0
      do i = 1, n
        s = s + w(i)
      end do
      y(j) = s
    end do
  end subroutine
end module

program jamming_limits
  use limits
  implicit none
  type(tally), pointer :: p
  real :: y(64), sums(64)
  integer :: bin(64), i, n

  n = 64 + command_argument_count()
  table = reshape([(mod(i*i, 101), i = 1, n*n)], [n, n])
  sums = sum(table, 1)
  bin = [(mod(i, 7) + 1, i = 1, n)]
  call scatter(n, bin, y)
  if (any(y(bin(58:)) /= sums(58:))) error stop 'a later store was overwritten'
  y = 0
  call resume(n, 10, y)
  if (any(y /= [(sum(table(:max(i, 10), i)), i = 1, n)])) error stop 'a loop ran twice'
  allocate (p, source=tally(0, [(i, i = 1, n)]))
  call in_structure(n, p, y)
  if (any(y /= sums)) error stop 'a structure'
  call in_block(n, y)
  if (any(y /= sums)) error stop 'a common block'
  call with_scratch(n, y, 0.0)
  if (any(y /= matmul([(65.0 - i, i = 1, n)], table))) error stop 'an element named before the loop'
  deallocate (p)
end program
