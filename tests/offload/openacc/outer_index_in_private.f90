! FLAGS: -fopenacc
! ENV: PYFLANG_DEVICE={cpu,sim}
! NO-WARNINGS
program outer_index_in_private
  implicit none
  integer :: a(4, 50), j, k
  a = 0
  !$acc kernels
  !$acc loop independent
  do k = 1, 50
    !$acc loop independent private(j, k)
    do j = 1, 4
      a(j, k) = k
    end do
  end do
  !$acc end kernels
  if (any(a /= spread([(k, k = 1, 50)], 1, 4))) error stop
end program
