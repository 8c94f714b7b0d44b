! WITH: inputs/base.f90 inputs/extension.f90
! A symbol is the same whichever way it is reached.
program through_files
  use extension
  use base, only: item, describe
  implicit none
  class(item), allocatable :: any_item
  type(thing) :: sum
  type(crate) :: box
  character(40) :: line = "&settings shared=5 /"

  allocate (any_item, source=box)
  if (any_item%heavier() /= 100) error stop 1
  if (box%secret() /= 2 .or. hidden_binding(box) /= 1) error stop 2
  sum = item(1) + thing()
  if (sum%weight /= 4) error stop 3
  if (describe(1) // describe(1.0) // hook(1) /= "integerrealinteger") error stop 4
  if (sign(1.0_real64, table(-1)) /= -1 .or. table(0) /= 0.1_real64) error stop 5
  if (fine /= 1.0e4000_16 / 3 .or. items(2)%a(1) /= 3) error stop 6
  if (len(stars(2)) /= 11) error stop 7
  read (line, settings)
  if (alias /= 5) error stop 8
end program
