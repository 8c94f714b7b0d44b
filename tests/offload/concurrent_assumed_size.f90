! An assumed-size array cannot be copied, so its loop runs where the array is.
! FLAGS: -fdo-concurrent=device -fopenacc
! ENV: PYFLANG_DEVICE=sim
program concurrent_assumed_size
  implicit none
  integer :: a(50), i
  a = 1
  call add_index(a, 50)
  if (any(a /= [(1 + i, i=1, 50)])) error stop 'on the host'
  !$acc data copy(a)
  call add_index(a, 50)
  if (a(50) /= 51) error stop 'it ran on the host'
  !$acc parallel loop
  do i = 1, 50, 10
    call add_index(a(i), 10)
  end do
  !$acc end data
  if (a(50) /= 111) error stop 'on the device'
contains
  pure subroutine add_index(x, n)
    integer, intent(inout) :: x(*)
    integer, intent(in) :: n
    integer :: k
    do concurrent (k=1:n)
      x(k) = x(k) + k
    end do
  end subroutine
end program
