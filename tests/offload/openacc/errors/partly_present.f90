! FLAGS: -fopenacc
! ENV: PYFLANG_DEVICE=sim
! EXIT: 2
! STDERR: partly_present.f90:9:9: error: 'a(1:100)' is only partly present on the device
! STDERR: partly_present.f90:8:9: note: 'a(1:50)' was put there by this
program partly_present
  real :: a(100)
  !$acc enter data create(a(:50))
  !$acc kernels copy(a)
  a = 0
  !$acc end kernels
end program
