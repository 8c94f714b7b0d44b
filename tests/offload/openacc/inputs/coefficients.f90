module coefficients
  implicit none
  real :: scale = 2
  real, allocatable :: table(:)
  !$acc declare copyin(scale) create(table)
contains
  real function scaled(i)
    !$acc routine seq
    integer, value :: i
    scaled = scale*entry_of(i)
  end function

  real function entry_of(i)
    integer, value :: i
    entry_of = table(i)
  end function

  integer function side()
    !$acc routine bind(device_side)
    side = 1
  end function

  integer function device_side()
    !$acc routine nohost
    device_side = 2
  end function
end module

subroutine add_shift(row, n)
  !$acc routine vector
  integer :: n, i
  real :: row(n), pad, shift
  common /shifts/ pad, shift
  !$acc declare create(/shifts/)
  !$acc loop
  do i = 1, n
    row(i) = row(i) + shift
  end do
end subroutine
