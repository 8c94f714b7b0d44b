! Each statement of `workdistribute` sees all that the one before it did.
! FLAGS: -fopenmp
! ENV: PYFLANG_DEVICE={cpu,sim} OMP_NUM_THREADS=3
program workdistribute
  implicit none
  integer, parameter :: n = 60
  real(8), allocatable :: x(:, :), y(:, :)
  real(8) :: factor, scratch, total, row(n)
  complex :: z(n)
  integer :: i, extra
  x = reshape([(i, i=1, n*n)], [n, n]); y = 0*x
  factor = 2; scratch = -1

  !$omp target teams workdistribute map(to: x) map(from: y, total)
  y = factor*x
  scratch = sum(y)
  y(2:, :) = y(:n - 1, :)
  where (y > 4) y = twice(y)
  total = scratch + maxval(y)
  !$omp end target teams workdistribute
  if (total /= n*n*(n*n + 1) + 4*(n*n - 1) .or. scratch /= -1) error stop 1
  if (any(y(:4, 1) /= [2, 2, 4, 12])) error stop 2

  ! Teams that do other work too.
  !$omp target teams num_teams(3) map(from: row) reduction(+: total)
  !$omp workdistribute
  row = x(:, 1)
  row = row(n:1:-1)
  !$omp end workdistribute
  !$omp distribute
  do i = 1, n
    y(i, 1) = i
  end do
  !$omp end target teams
  if (any(row + y(:, 1) /= n + 1)) error stop 3

  !$omp teams workdistribute num_teams(2)
  row = row + 1
  call count_up(row, extra)
  !$omp end teams workdistribute
  if (row(n) /= 2 .or. extra /= n) error stop 4

  ! The scalar is read before any element is stored.
  x = 2; y = 3; z = (1, 2)
  !$omp target teams workdistribute
  x = x/x(1, 1)
  z = z - z(3)%re
  y = matmul(x, y)
  row = matmul(x, y(:, 1))
  !$omp end target teams workdistribute
  if (any(y /= 3*n) .or. any(row /= 3*n*n) .or. any(z /= (0, 2))) error stop 5

  ! Some threads have no elements to add.
  total = 0
  !$omp target teams workdistribute reduction(+: total)
  total = total + sum(x(:40, 1)) + maxval(y(:2, 1))
  !$omp end target teams workdistribute
  if (total /= 40 + 3*n) error stop 6
contains
  elemental real(8) function twice(value)
    real(8), intent(in) :: value
    twice = 2*value
  end function

  pure subroutine count_up(values, count)
    real(8), intent(in) :: values(:)
    integer, intent(out) :: count
    count = size(values)
  end subroutine
end
