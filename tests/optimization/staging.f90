! A loop that scatters its stores is staged, and gives what it gives when run as written.
! BUILD: -O3 -ffp-contract=off
! EMIT: -O3 -emit-ir=optimize-loops
module pairs
  implicit none
contains
  ! The conditions, the list, the roots, and then the stores.
  ! CHECK-LABEL: func.func @__pairs_MOD_forces
  ! CHECK: arith.cmpf
  ! CHECK: fir.do_loop {{.*}}scalar
  ! CHECK: fir.do_loop
  ! CHECK: llvm.sqrt
  ! CHECK: fir.do_loop {{.*}}scalar
  ! CHECK-NOT: llvm.sqrt
  ! CHECK: alias = #variable["f"]
  ! CHECK: fir.do_loop {{.*}}fallback
  subroutine forces(first, last, partner, x, f, energy, squared)
    integer, intent(in) :: first, last, partner(*)
    real(8), intent(in) :: x(3, *)
    real(8), intent(inout) :: f(3, *), energy, squared
    real(8) :: d(3)
    integer :: j, k
    do k = first, last
      j = partner(k)
      if (j == 7) cycle
      d = x(:, j) - 0.5d0
      if (d(1) > 0.25d0) d(1) = d(1) - 1
      squared = d(1)**2 + d(2)**2 + d(3)**2
      if (squared > 0.3d0) cycle
      energy = energy + 1/sqrt(squared)
      f(:, j) = f(:, j)/2 + d/squared
    end do
  end subroutine

  ! The condition reads what earlier iterations store.
  ! CHECK-LABEL: func.func @__pairs_MOD_dependent
  ! CHECK-NOT: fir.allocmem
  ! CHECK: func.return
  subroutine dependent(n, partner, f)
    integer, intent(in) :: n, partner(n)
    real(8), intent(inout) :: f(3, *)
    integer :: k
    do k = 1, n
      if (f(1, partner(k)) < 2) f(:, partner(k)) = f(:, partner(k))/3 + sqrt(abs(f(2, k)))
    end do
  end subroutine
end module

program staging
  use pairs
  implicit none
  integer, parameter :: lengths(*) = [0, 1, 11, 12, 128, 129, 130, 300]
  integer :: partner(300), i, k
  real(8) :: x(3, 40), f(3, 40), expected(3, 40), sums(2), expected_sums(2)

  partner = [(mod(k*k + k/7, 40) + 1, k = 1, 300)]
  x = reshape([(mod(k*37, 101)/101d0, k = 1, 120)], shape(x))
  do i = 1, size(lengths)
    f = 1; expected = 1; sums = 0; expected_sums = 0
    call forces(1, lengths(i), partner, x, f, sums(1), sums(2))
    do k = 1, lengths(i)
      call forces(k, k, partner, x, expected, expected_sums(1), expected_sums(2))
    end do
    if (any(f /= expected) .or. any(sums /= expected_sums)) error stop 'staging changed a result'
  end do
  if (count(f /= 1) < 30 .or. all(f /= 1)) error stop 'the conditions chose nothing'
end program
