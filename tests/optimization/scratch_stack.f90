! Automatic arrays of all sizes keep their values, and are released on every way out.
! FLAGS: -fopenmp
! ENV: OMP_CANCELLATION=true OMP_STACKSIZE=256K OMP_WAIT_POLICY=passive
! VALGRIND
module work
  use iso_c_binding
  implicit none
contains
  recursive subroutine descend(n, depth)
    integer, intent(in) :: n, depth
    integer :: a(n), b(n/3 + 1)
    a(1) = depth; a(n) = depth; b(size(b)) = -depth
    if (depth == 0) return
    call descend(mod(7*n, 3000017) + 1, depth - 1)
    if (a(1) /= depth .or. a(n) /= depth .or. b(size(b)) /= -depth) error stop 'overwritten'
  end subroutine

  subroutine leave_early(n)
    integer, intent(in) :: n
    integer :: i, row(n)
    do i = 1, 3
      block
        integer :: c(n*i)
        c(n) = i
        call descend(c(n) + n, 1)
        if (i == 1) cycle
        exit
      end block
    end do
    row = 1
    !$omp parallel private(row)
    row(n) = 2
    !$omp task firstprivate(row)
    call descend(row(n)*n, 2)
    !$omp end task
    !$omp taskwait
    block
      integer :: d(n)
      d(n) = n
      call descend(d(n), 1)
      !$omp cancel parallel
      call descend(d(n), 1)
    end block
    !$omp end parallel
  end subroutine
end module

use work
integer :: round
!$omp parallel
call descend(200, 12)
!$omp end parallel
do round = 1, 3
  call leave_early(1000*round)
end do
end
