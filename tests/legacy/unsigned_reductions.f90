! Values lie on both sides of the top bit, and signed reductions of the same kind stand beside them.
! FLAGS: -fopenmp -fopenacc
! BUILD: -O2
! ENV: PYFLANG_DEVICE={cpu,sim}
program unsigned_reductions
  implicit none
  integer, parameter :: n = 1000
  unsigned :: a(n), high, low, total, factor, bits, highs(2)
  unsigned(1) :: small
  integer :: i, signed_high, signed_highs(2)

  a = [(uint(i)*2654435761u, i=1, n)]
  call reset
  !$omp parallel do reduction(max: high, signed_high, highs, signed_highs, small) &
  !$omp reduction(min: low) reduction(+: total) reduction(*: factor) reduction(iand: bits)
  do i = 1, n
    high = max(high, a(i))
    low = min(low, a(i))
    total = total + a(i)
    factor = factor*ior(a(i), 1u)
    bits = iand(bits, ior(a(i), 2147483649u))
    highs = max(highs, a(i))
    small = max(small, uint(i, 1))
    signed_high = max(signed_high, int(a(i)))
    signed_highs = max(signed_highs, int(a(i)))
  end do
  if (factor /= product(ior(a, 1u)) .or. bits /= 2147483649u .or. small /= 255u_1) error stop 1
  if (any([signed_high, signed_highs] /= maxval(int(a))) .or. any(highs /= high)) error stop 2
  call check
  !$acc parallel loop reduction(max: high) reduction(min: low) reduction(+: total)
  do i = 1, n
    high = max(high, a(i))
    low = min(low, a(i))
    total = total + a(i)
  end do
  call check
  !$acc kernels
  do i = 1, n
    if (a(i) > high) high = a(i)
    low = min(low, a(i))
    total = total + a(i)
  end do
  !$acc end kernels
  call check
  do concurrent(i=1:n) reduce(max: high) reduce(min: low) reduce(+: total)
    high = max(high, a(i))
    low = min(low, a(i))
    total = total + a(i)
  end do
  call check
  !$omp target teams distribute parallel do map(high, low, total)
  do i = 1, n
    !$omp atomic
    high = max(high, a(i))
    !$omp atomic compare
    if (a(i) < low) low = a(i)
    !$omp atomic
    total = total + a(i)
  end do
  call check
  if (least(a(1)) /= a(1) .or. least(a(1), 7u) /= 7u) error stop 3
  if (max(3u_1, 4000000000u, 5u_8) /= 4000000000u_8 .or. max(200u_1, a(1)) /= a(1)) error stop 4
contains
  subroutine reset
    high = 0u; low = huge(low); total = 0u; factor = 1u; bits = huge(bits); highs = 0u; small = 0u
    signed_high = 0; signed_highs = 0
  end subroutine

  subroutine check
    if (high /= maxval(a) .or. low /= minval(a) .or. total /= sum(a)) error stop 5
    call reset
  end subroutine

  unsigned function least(x, y)
    unsigned :: x
    unsigned, optional :: y
    least = min(x, 4000000000u, y)
  end function
end program
