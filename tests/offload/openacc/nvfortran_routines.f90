! FLAGS: -fopenacc
! ENV: PYFLANG_DEVICE=sim
! STDERR: 'a(1:100)' is present, 400 bytes
! The routines that nvfortran adds to module openacc.
program routines
  use accel_lib
  implicit none
  integer :: a(100), device

  device = acc_get_device()
  if (acc_get_memory() /= acc_get_property(0, device, acc_property_memory)) error stop 1
  if (acc_get_free_memory() <= 0 .or. acc_get_free_memory() > acc_get_memory()) error stop 2
  !$acc data copyout(a)
  !$acc kernels async
  a = 3
  !$acc end kernels
  call acc_clear_freelists
  call acc_present_dump
  !$acc wait
  !$acc end data
  if (any(a /= 3)) error stop 3
  call acc_set_device(acc_device_host)
  if (acc_get_device() /= acc_device_host .or. device == acc_device_host) error stop 4
  call acc_clear_freelists
  call acc_present_dump
end program
