! A procedure is copied for constant arguments that make its inner loops short.
! BUILD: -O3 -fopenmp
! EMIT: -O3 -fopenmp -emit-ir=specialize-calls
! CHECK-LABEL: func.func @MAIN__
! CHECK: fir.call @__stencils_MOD_smooth.for0
! CHECK: fir.call @__stencils_MOD_smooth.for1
! CHECK: fir.call @__stencils_MOD_smooth,
! CHECK: fir.call @__stencils_MOD_widen,
module stencils
  implicit none
contains
  subroutine smooth(radius, a, b)
    integer :: radius, a(:), b(:), i, k
    !$omp parallel do private(k)
    do i = 1 + radius, size(a) - radius
      do k = -radius, radius
        b(i) = b(i) + a(i + k)
      end do
    end do
  end subroutine

  subroutine widen(radius, b)
    integer, value, optional :: radius
    integer :: b(:), i, k
    call increment(radius)
    do i = 1, size(b)
      do k = 1, radius
        b(i) = b(i) + 1
      end do
    end do
  end subroutine

  subroutine increment(n)
    integer, intent(inout) :: n
    n = n + 1
  end subroutine
end module

program specialization
  use stencils
  implicit none
  integer :: a(30), b(30), radius
  a = 1
  b = 0
  call smooth(1, a, b)
  call smooth(2, a, b)
  radius = 3
  call smooth(radius, a, b)
  call widen(2, b)
  if (any(b(:5) /= 3 + [0, 3, 8, 15, 15])) error stop
end program
