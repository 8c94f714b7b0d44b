! A parallel loop compiles as well as the serial one.
! FLAGS: -fopenmp -O3
! EMIT: -emit-ir=expand-threads
! CHECK: func.func @total_.parallel
! CHECK-NOT: :descriptor
! CHECK: fir.do_loop
! CHECK-NOT: arith.{{div|rem}}
! CHECK: fir.do_loop
! CHECK-NOT: alias = #variable["scale"]
! CHECK: fir.load {{.*}}alias = #variable["a"]
! CHECK: arith.addf {{.*}}reassoc
!
! EMIT(LLVM): -emit-llvm
! LLVM: fadd reassoc {{.*}}<2 x double>
!
! EMIT(STRICT): -fno-associative-math -emit-ir=expand-threads
! STRICT-NOT: reassoc
real(8) function total(a, scale, n)
  real(8), allocatable :: a(:, :)
  real(8) :: scale
  total = 0
  !$omp parallel do collapse(2) reduction(+: total)
  do j = 1, n
    do i = 1, n
      total = total + scale*a(i, j)
    end do
  end do
end function
