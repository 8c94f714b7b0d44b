! NEEDS: nf-config
! FLAGS: -I/usr/include -Wl,--no-as-needed -lnetcdff
! The system's module file is gfortran's, and its procedures take gfortran's descriptors.
program round_trip
  use netcdf
  implicit none
  integer :: file, dims(2), id, i
  real(8) :: written(6, 2), back(3, 4), corner
  character(8) :: units

  written = reshape([(i, i = 1, 12)], [6, 2])
  call check(nf90_create("grid.nc", nf90_clobber, file))
  call check(nf90_def_dim(file, "x", 3, dims(1)))
  call check(nf90_def_dim(file, "y", 2, dims(2)))
  call check(nf90_def_var(file, "height", nf90_double, dims, id))
  call check(nf90_put_att(file, id, "units", "metres"))
  call check(nf90_enddef(file))
  call check(nf90_put_var(file, id, written(::2, :)))
  call check(nf90_close(file))

  back = 0
  call check(nf90_open("grid.nc", nf90_nowrite, file))
  call check(nf90_inq_varid(file, "height", id))
  call check(nf90_get_var(file, id, back(:, 2::2)))
  call check(nf90_get_var(file, id, corner, start=[3, 2]))
  call check(nf90_get_att(file, id, "units", units))
  if (any(back(:, 2::2) /= written(::2, :)) .or. any(back(:, 1) /= 0)) error stop 1
  if (corner /= 11 .or. units /= "metres" .or. nf90_fill_double < 9d36) error stop 2
  if (index(nf90_strerror(nf90_inq_varid(file, "depth", id)), "not found") == 0) error stop 3
contains
  subroutine check(status)
    integer, intent(in) :: status
    if (status /= nf90_noerr) error stop trim(nf90_strerror(status))
  end subroutine
end program
