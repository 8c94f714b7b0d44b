! A program's own names win over those that Fortran 2023 and UNSIGNED add to the intrinsic modules.
module own_kinds
  use iso_c_binding
  use iso_fortran_env
  integer, parameter :: c_uint32_t = c_int64_t, uint8 = 2, real16 = 8
contains
  function f_c_string(text)
    character(*), intent(in) :: text
    character(len(text) + 1) :: f_c_string
    f_c_string = text//'!'
  end function
end module

module own_generic
  use iso_c_binding
  interface c_f_strpointer
    module procedure mark
  end interface
contains
  subroutine mark(flag)
    logical :: flag
    flag = .true.
  end subroutine
end module

program main
  use iso_c_binding
  use own_kinds
  use own_generic
  use iso_fortran_env
  logical :: flag
  integer :: logical8 = 7
  if (any([c_uint32_t, uint8, real16, logical8] /= [8, 2, 8, 7])) error stop 1
  if (f_c_string('a') /= 'a!') error stop 2
  call c_f_strpointer(flag)
  if (.not. flag .or. c_uint8_t /= 1) error stop 3
end program
