! NEEDS: nf-config
! FLAGS: -I/usr/include
program unbridgeable
  use netcdf_nc_interfaces
  integer :: n
  print *, nc_noerr
  print *, addcnullchar("a", n) ! ERROR: recompile module 'netcdf_nc_interfaces' with pyflang
end program
