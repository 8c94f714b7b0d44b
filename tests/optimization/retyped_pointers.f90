! A file that is handed a real and an integer pointer to the same storage cannot know it.
! WITH: inputs/retyped_views.f90
! BUILD: -O{2,3}
program retyped_pointers
  use retyped_views
  use iso_c_binding
  real, pointer :: r(:)
  integer, pointer :: k(:)
  allocate (r(4))
  call c_f_pointer(c_loc(r), k, [4])
  if (bits_after_store(r, k) /= transfer(1.0, 0)) error stop
end program
