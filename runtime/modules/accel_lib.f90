! nvfortran's older name for module openacc.
module accel_lib
  use openacc
end module
