! Under dispatch, a variant is given the device's address for a host pointer.
! FLAGS: -fopenmp
! ENV: PYFLANG_DEVICE=sim
module addresses
  use iso_c_binding
contains
  type(c_ptr) function on_device(p)
    type(c_ptr), value :: p
    on_device = p
  end function

  type(c_ptr) function on_host(p)
    type(c_ptr), value :: p
    !$omp declare variant(on_device) match(construct={dispatch}) adjust_args(need_device_ptr: p)
    on_host = p
  end function
end module

program adjusted_arguments
  use addresses
  use omp_lib
  real, target :: a(4) = 0
  type(c_ptr) :: there, given
  !$omp target data map(a)
  there = omp_get_mapped_ptr(c_loc(a), omp_get_default_device())
  if (c_associated(there, c_loc(a)) .or. c_associated(there, on_host(c_loc(a)))) error stop 1
  !$omp dispatch
  given = on_host(c_loc(a))
  if (.not. c_associated(given, there)) error stop 2
  !$omp dispatch is_device_ptr(there)
  given = on_host(there)
  if (.not. c_associated(given, there)) error stop 3
  !$omp end target data
end program
