! Declared reductions whose variables are allocatable, and change size.
! BUILD: -O{0,2} -fopenmp
! ENV: OMP_NUM_THREADS={1,3}
! VALGRIND
module lists
  implicit none
  !$omp declare reduction(joined: integer: omp_out = [omp_out, omp_in]) &
  !$omp   initializer(empty(omp_priv))
  !$omp declare reduction(joined: character(:): omp_out = omp_out // omp_in) &
  !$omp   initializer(omp_priv = '')
  !$omp declare reduction(added: real: add(omp_out, omp_in))
contains
  subroutine empty(list)
    integer, allocatable, intent(out) :: list(:)
    allocate (list(0))
  end subroutine
  subroutine add(total, part)
    real, allocatable :: total, part
    total = total + part
  end subroutine
end module

program allocatable_reductions
  use lists
  implicit none
  integer, allocatable :: squares(:)
  character(:), allocatable :: text
  real, allocatable :: total
  integer :: i, round
  squares = [1000]
  text = '>'
  total = 1
  do round = 1, 2
    !$omp parallel do reduction(joined: squares, text) reduction(added: total)
    do i = 1, 10
      squares = [squares, i**2]
      text = text // 'ab'
      total = total + i
    end do
  end do
  !$omp parallel num_threads(4) reduction(joined: squares)
  squares = [squares, 1]
  !$omp end parallel
  if (size(squares) /= 25 .or. sum(squares) /= 1774) error stop 1
  if (len(text) /= 41 .or. text /= '>' // repeat('ab', 20) .or. total /= 111) error stop 2
end program
