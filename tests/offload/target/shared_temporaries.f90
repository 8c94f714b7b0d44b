! FLAGS: -fopenmp
! BUILD: -O{0,2}
! ENV: PYFLANG_DEVICE={cpu,sim}
! Temporaries that no clause names get a copy for each thread; what is shared on purpose does not.
program shared_temporaries
  implicit none
  integer, parameter :: n = 64, m = 2000
  integer :: a(m, n), sums(n), i, j, step, column, offset, total, found, seen(1)

  do step = 1, 2
    !$omp target teams distribute map(from: a, sums)
    do j = 1, n
      column = j * m  ! WARNING: add private(column)
      total = 0
      !$omp parallel do reduction(+: total)
      do i = 1, m
        offset = column + i  ! WARNING: add private(offset)
        a(i, j) = offset
        total = total + offset - column
      end do
      sums(j) = total
    end do
  end do
  if (any(reshape(a, [m * n]) /= [(m + i, i = 1, m * n)])) error stop 1
  if (any(sums /= m * (m + 1) / 2)) error stop 2

  offset = 7
  !$omp target teams loop map(a)  ! WARNING: add private(offset, column)
  do j = 1, n
    if (j > 1) offset = j  ! NOTE: add private(offset)
    call double(j, column)  ! NOTE: add private(column)
    do i = 1, m
      if (j > 1) call copy(offset + column, a(i, j))
    end do
  end do
  if (any(a(:, 2:) /= spread([(3 * j, j = 2, n)], 1, m))) error stop 4

  found = 0
  !$omp target map(to: a) map(from: seen)
  !$omp parallel do
  do j = 1, n
    if (a(1, j) == 3 * n) found = j
  end do
  seen = found
  !$omp end target
  if (seen(1) /= n) error stop 3
contains
  pure subroutine double(from, to)
    integer, intent(in) :: from
    integer, intent(out) :: to
    to = 2 * from
  end subroutine

  pure subroutine copy(from, to)
    integer, intent(in) :: from
    integer, intent(out) :: to
    to = from
  end subroutine
end program
