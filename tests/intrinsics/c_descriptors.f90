! The functions of ISO_Fortran_binding.h.
! WITH: inputs/c_descriptors.c
program c_descriptors
  use iso_c_binding
  implicit none
  interface
    integer(c_int) function odd_rows(view, matrix) bind(c)
      import
      integer(c_int), pointer :: view(:)
      integer(c_int), target :: matrix(:, :)
    end function
    integer(c_int) function squares(table) bind(c)
      import
      real(c_double), allocatable :: table(:)
    end function
  end interface
  integer(c_int), target :: matrix(5, 2)
  integer(c_int), pointer :: view(:) => null()
  real(c_double), allocatable :: table(:)
  integer :: i

  matrix = reshape([(i, i = 1, 10)], [5, 2])
  if (odd_rows(view, matrix) /= 0) error stop 1
  if (any(view /= [6, 8, 10]) .or. lbound(view, 1) /= 7) error stop 2
  if (squares(table) /= 0) error stop 3
  if (any(table /= [1, 0, 1, 4]) .or. lbound(table, 1) /= -1) error stop 4
  deallocate (table)
end program
