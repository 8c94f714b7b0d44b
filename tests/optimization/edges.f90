! The interior of a loop runs without the wrapping and the tests that its edges need.
! BUILD: -O3
! EMIT: -O3 -emit-ir=optimize-loops
module rings
  implicit none
contains
  ! CHECK-LABEL: func.func @__rings_MOD_neighbours
  ! CHECK: fir.do_loop {{.*}}fallback
  ! CHECK: arith.remsi
  ! CHECK: fir.do_loop {{.*}}one_vector
  ! CHECK-NOT: arith.remsi
  ! CHECK-NOT: arith.minsi
  ! CHECK-NOT: arith.cmpi
  ! CHECK: hlfir.assign {{.*}}"b"
  ! CHECK-NEXT: }
  subroutine neighbours(n, shift, a, b, i)
    integer, intent(in) :: n, shift, a(-60:60)
    integer, intent(inout) :: b(n), i
    do i = 1, n
      b(i) = a(modulo(i - shift, n) + 1) + 2*a(min(max(i - 1, 1), n - 3))
      if (i == n) b(i) = -b(i)
    end do
  end subroutine
end module

program edges
  use rings
  implicit none
  integer :: a(-60:60), b(50), n, shift, i, last
  integer, volatile :: k

  a = [(i*i + i/3, i = -60, 60)]
  do n = 0, 50
    do shift = -7, 57, 4
      call neighbours(n, shift, a, b, last)
      if (last /= n + 1) error stop 'the index ends differently'
      do i = 1, n
        k = i
        if (b(i) /= merge(-1, 1, k == n)*(a(modulo(k - shift, n) + 1) + 2*a(min(max(k - 1, 1), n - 3)))) &
          error stop 'an element is wrong'
      end do
    end do
  end do
end program
