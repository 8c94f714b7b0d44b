! Arrays beyond the caches are written in whole lines, from any start and to any end.
! FLAGS: -O3
! EMIT: -emit-llvm
module kernels
contains
  ! CHECK-LABEL: define {{.*}}triad
  ! CHECK: store <8 x double> {{.*}}!nontemporal
  subroutine triad(a, b, c)
    real(8) :: a(:), b(:), c(:)
    a = b + 3*c
  end subroutine

  ! CHECK-LABEL: define {{.*}}difference
  ! CHECK: store <16 x float> {{.*}}!nontemporal
  subroutine difference(a, b, n)
    real :: a(0:n), b(n)
    do i = 2, n
      a(i - 1) = b(i) - b(i - 1)
    end do
    if (i /= max(n + 1, 2)) error stop 1
  end subroutine

  ! It has the line in its cache already.
  ! CHECK-LABEL: define {{.*}}update
  ! CHECK-NOT: nontemporal
  ! CHECK: define
  subroutine update(a, b)
    real(8) :: a(:), b(:)
    a = a + b
  end subroutine
end module

program streaming
  use kernels
  integer, parameter :: n = 6500000
  real(8), allocatable :: a(:), b(:)
  real, allocatable :: x(:), y(:)
  allocate (a(n), x(0:n))
  b = [(mod(i, 1000), i = 1, n)]
  y = b**2
  do k = 1, 9, 4
    a = -1
    x = -1
    call triad(a(k:n - k), b(k:n - k), b(k:n - k))
    call difference(x(k:), y, n - 2*k)
    if (any(a(k:n - k) /= 4*b(k:n - k)) .or. count(a == -1) /= 2*k - 1) error stop 2
    if (any(x(k + 1:n - k - 1) /= y(2:n - 2*k) - y(:n - 2*k - 1))) error stop 3
    if (any(x(:k) /= -1) .or. any(x(n - k:) /= -1)) error stop 4
  end do
  call difference(x, y, 0)
end program
