! Loops whose bounds are further apart than their type can say.
! BUILD: -O{0,2} -fopenmp -fopenacc
! ENV: OMP_NUM_THREADS={1,3}
program wide_ranges
  implicit none
  integer(8), parameter :: far = 4_8 * 10_8**18
  call check(-2 * far, far, far, 4)
  call check(2 * far, -far - 1, -far, 4)
  call check(-huge(0_8), huge(0_8) - far, far, 4)
  call check(huge(0_8), -huge(0_8), 1_8, 0)
  call check(-huge(0_8), huge(0_8), -2_8, 0)
  call check_kind_16(10_16**30)
  call check_more_gangs_than_iterations(-huge(0), 5)
contains
  subroutine check(first, last, step, trips)
    integer(8) :: first, last, step, i, bits, wanted
    integer :: trips, n, j
    wanted = 0
    do i = first, last, step
      wanted = ieor(wanted, i)
    end do
    n = 0; bits = 0
    !$omp parallel do reduction(+: n) reduction(ieor: bits)
    do i = first, last, step
      n = n + 1; bits = ieor(bits, i)
    end do
    if (n /= trips .or. bits /= wanted) error stop 1
    n = 0; bits = 0
    !$omp parallel do collapse(2) schedule(dynamic) reduction(+: n) reduction(ieor: bits)
    do j = 1, 3
      do i = first, last, step
        n = n + 1; bits = ieor(bits, i)
      end do
    end do
    if (n /= 3 * trips .or. bits /= wanted) error stop 2
    n = 0
    !$omp parallel do reduction(+: n)
    !$omp tile sizes(3)
    do i = first, last, step
      n = n + 1
    end do
    if (n /= trips) error stop 7
    n = 0
    !$omp parallel do linear(n)
    do i = first, last, step
      n = n + 1
    end do
    if (n /= trips) error stop 3
    n = 0; bits = 0
    !$acc parallel loop num_gangs(7) private(j) reduction(+: n) reduction(ieor: bits)
    do i = first, last, step
      n = n + 1; bits = ieor(bits, i)
    end do
    if (n /= trips .or. bits /= wanted) error stop 4
  end subroutine

  subroutine check_kind_16(step)
    integer(16) :: step, i, total
    total = 0
    !$omp parallel do reduction(+: total)
    do i = -step, 3 * step, step
      total = total + i
    end do
    if (total /= 5 * step) error stop 5
  end subroutine

  subroutine check_more_gangs_than_iterations(first, step)
    integer :: first, step, i, n, own
    n = 0
    !$acc parallel num_gangs(7) private(own) reduction(+: n)
    own = 1
    !$acc loop gang
    do i = first, first + step, step
      n = n + own
    end do
    !$acc end parallel
    if (n /= 2) error stop 6
  end subroutine
end program
