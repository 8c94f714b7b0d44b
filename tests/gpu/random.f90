! FLAGS: -fopenacc
! ENV: PYFLANG_DEVICE=sim
! Each thread draws numbers of its own, and each launch new ones.
program random
  implicit none
  real(8) :: first(2000), second(2000)
  real :: pair(2, 500)
  integer :: i

  call draw(first)
  call draw(second)
  if (abs(sum(first)/2000 - 0.5) > 0.05 .or. any(first < 0 .or. first >= 1)) error stop 1
  if (any([(count(first == first(i)) /= 1 .or. any(second == first(i)), i=1, 2000)])) error stop 2
  !$acc parallel loop
  do i = 1, 500
    call random_number(pair(:, i))
  end do
  if (abs(count(pair(1, :) < pair(2, :)) - 250) > 75) error stop 3
contains
  subroutine draw(x)
    real(8) :: x(:)
    integer :: k
    !$acc parallel loop
    do k = 1, size(x)
      call random_number(x(k))
    end do
  end subroutine
end
