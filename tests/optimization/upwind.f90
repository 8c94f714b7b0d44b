! Subscripts that a condition chooses need no gathers, and the element not chosen is not read.
! BUILD: -O3
! EMIT: -O3 -march=x86-64-v4 -emit-llvm
module fluxes
  implicit none
contains
  ! CHECK-LABEL: define {{.*}}advect
  ! CHECK-NOT: masked.gather
  ! CHECK: masked.load
  ! CHECK-NOT: masked.gather
  ! CHECK: {{^}}}
  subroutine advect(n, u, q, flux)
    integer, intent(in) :: n
    real(8), intent(in) :: u(n), q(*)
    real(8), intent(out) :: flux(n)
    integer :: i, donor, far
    do i = 1, n
      if (u(i) < 0) then
        donor = i + 1
        far = i + 100000000
      else
        donor = i
        far = i
      end if
      flux(i) = u(i)*q(donor) + q(merge(i + 1, i, u(i) > 1))
      if (u(i) > 2) flux(i) = flux(i) + q(far)
    end do
  end subroutine
end module

program upwind
  use fluxes
  implicit none
  real(8) :: u(100), q(101), flux(100)
  integer :: i
  u = [(mod(i*i, 7) - 1, i = 1, 100)]
  q = [(i, i = 1, 101)]
  call advect(100, u, q, flux)
  if (any(flux /= u*merge(q(2:), q(:100), u < 0) + merge(q(2:), q(:100), u > 1) &
    + merge(q(:100), 0d0, u > 2))) error stop
end program
