! Procedures and module data of another file, with vector loops that get the caller's threads.
! FLAGS: -fopenacc
! WITH: inputs/columns.f90
! ENV: PYFLANG_DEVICE=sim
program routines
  use columns
  implicit none
  integer, parameter :: n = 300, m = 7
  real(8) :: a(n, m), b(n, m), expected(n, m)
  integer :: i, j, found(n), round
  a = reshape([(mod(i, 9), i=1, n*m)], [n, m])
  a(:, 3) = 0
  b = a
  expected = a
  weight = 3
  !$acc update device(weight)
  do j = 1, m
    call normalize(expected(:, j))
  end do
  !$acc parallel loop gang
  do j = 1, m
    if (fibonacci(j) > 0) call normalize(a(:, j))
  end do
  if (any(a /= expected)) error stop 'from a gang'
  !$acc parallel loop gang worker
  do j = 1, m
    call normalize(b(:, j))
  end do
  if (any(b /= expected)) error stop 'from a worker'

  !$acc serial copyout(round)
  round = calls()
  round = calls()
  !$acc end serial
  if (round /= 12) error stop 'a saved variable'

  allocate (table(n))
  table = [(10*i, i=1, n)]
  !$acc update device(table)
  do round = 1, 2
    linked = round*[1, 2, 3]
    !$acc enter data create(found)
    !$acc parallel loop copyin(linked)
    do i = 1, n
      block
        type(cell) :: own, copy
        own%history = offsets(mod(i, 4):)
        copy = own
        found(i) = looked_up(i) + fibonacci(mod(i, 8)) + copy%history(1) &
                   + mod(i, 4) - copy%value + 1
      end block
    end do
    !$acc exit data copyout(found)
    if (any(found /= [(looked_up(i) + fibonacci(mod(i, 8)), i=1, n)])) error stop 'module data'
  end do
end program
