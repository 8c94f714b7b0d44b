! Loops that a vectorizer alone does little for: ordered sums, recurrences, scattered stores.
include 'timing.inc'

module loop_kernels
  use timing, only: dp
  implicit none
contains
  subroutine transposed_product(y, a, x)
    real(dp), intent(out) :: y(:)
    real(dp), intent(in) :: a(:, :), x(:)
    real(dp) :: total
    integer :: i, j
    do j = 1, size(a, 2)
      total = 0
      do i = 1, size(a, 1)
        total = total + a(i, j)*x(i)
      end do
      y(j) = total
    end do
  end subroutine

  subroutine sparse_product(n, first, column, value, x, y)
    integer, intent(in) :: n, first(n + 1), column(*)
    real(dp), intent(in) :: value(*), x(n)
    real(dp), intent(out) :: y(n)
    integer :: row, k
    do row = 1, n
      y(row) = 0
      do k = first(row), first(row + 1) - 1
        y(row) = y(row) + value(k)*x(column(k))
      end do
    end do
  end subroutine

  subroutine solve_lines(n, m, diagonal, x)
    integer, intent(in) :: n, m
    real(dp), intent(inout) :: diagonal(n, m), x(n, m)
    real(dp) :: factor
    integer :: i, j
    do j = 1, m
      diagonal(1, j) = 4
      do i = 2, n
        factor = 1/diagonal(i - 1, j)
        diagonal(i, j) = 4 - factor
        x(i, j) = 1 + x(i, j) + factor*x(i - 1, j)
      end do
      do i = n - 1, 1, -1
        x(i, j) = (x(i, j) + x(i + 1, j))/diagonal(i, j)
      end do
    end do
  end subroutine

  subroutine add_forces(n, x, neighbours, force, energy)
    integer, intent(in) :: n, neighbours(:, :)
    real(dp), intent(in) :: x(3, n)
    real(dp), intent(inout) :: force(3, n), energy
    real(dp) :: d(3), squared, strength
    integer :: i, j, k
    do i = 1, n
      do k = 1, size(neighbours, 1)
        j = neighbours(k, i)
        d = x(:, i) - x(:, j)
        squared = sum(d**2)
        if (squared > 0.4_dp) cycle
        strength = exp(-sqrt(squared))/(squared + 0.1_dp)
        energy = energy + strength
        force(:, i) = force(:, i) + strength*d
        force(:, j) = force(:, j) - strength*d
      end do
    end do
  end subroutine

  subroutine butterflies(low, high, twiddle)
    complex(dp), intent(inout) :: low(:), high(:)
    complex(dp), intent(in) :: twiddle(:)
    complex(dp) :: turned
    integer :: i
    do i = 1, size(low)
      turned = high(i)*twiddle(i)
      high(i) = (low(i) - turned)*sqrt(0.5_dp)
      low(i) = (low(i) + turned)*sqrt(0.5_dp)
    end do
  end subroutine
end module

program loops
  use timing
  use loop_kernels
  implicit none
  integer, parameter :: n = 2000, side = 300
  real(dp) :: a(side, side), b(side, side), x(n), y(n), value(200*n), place(3, n), force(3, n)
  integer :: first(n + 1), column(200*n), i
  integer(int64) :: state = 1

  value = [(next_random(state), i = 1, size(value))]
  column = 1 + int(value*n)
  x = value(:n)
  call measure('dot_columns', dot_columns)
  call measure('long_rows', long_rows)
  call measure('short_rows', short_rows)
  call measure('line_solves', line_solves)
  call measure('cutoff', cutoff)
  call measure('butterflies', transform)

contains

  real(dp) function dot_columns() result(total)
    integer :: step
    a = reshape(value, shape(a))
    total = 0
    do step = 1, 600
      x(1) = mod(step, 2)
      call transposed_product(y(:side), a, x(:side))
      total = total + y(mod(step, side) + 1)
    end do
  end function

  real(dp) function rows(shortest, spread, steps) result(total)
    integer, intent(in) :: shortest, spread, steps
    integer :: row, step
    first(1) = 1
    do row = 1, n
      first(row + 1) = first(row) + shortest + int(spread*value(row))
    end do
    total = 0
    do step = 1, steps
      x(1) = mod(step, 2)
      call sparse_product(n, first, column, value, x, y)
      total = total + y(step)
    end do
  end function

  real(dp) function long_rows()
    long_rows = rows(80, 80, 200)
  end function

  real(dp) function short_rows()
    short_rows = rows(3, 6, 2000)
  end function

  real(dp) function line_solves()
    integer :: step
    a = reshape(value, shape(a))
    do step = 1, 50
      call solve_lines(side, side, b, a)
    end do
    line_solves = sum(a)
  end function

  real(dp) function cutoff() result(energy)
    integer :: step
    place = reshape(value, shape(place))
    force = 0
    energy = 0
    do step = 1, 25
      call add_forces(n, place, reshape(column, [80, n]), force, energy)
    end do
    energy = energy + sum(abs(force))
  end function

  real(dp) function transform()
    complex(dp) :: low(500), high(500), twiddle(500)
    integer :: step
    twiddle = exp(cmplx(0, value(:500), dp))
    low = 1
    high = twiddle
    do step = 1, 50000
      call butterflies(low, high, twiddle)
    end do
    transform = sum(abs(low))
  end function
end program
