! FLAGS: -fopenacc
! ENV: PYFLANG_DEVICE=sim
! EXIT: 2
! STDERR: absent.f90:7:9: error: 'a(0:9,2:2)' is not present on the device
program absent
  real :: a(0:9, 3)
  !$acc kernels present(a(:, 2))
  a(:, 2) = 0
  !$acc end kernels
end program
