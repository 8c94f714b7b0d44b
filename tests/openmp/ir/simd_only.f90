! FLAGS: -fopenmp-simd
! EMIT: -emit-llvm
! CHECK-NOT: GOMP
! CHECK: fadd reassoc
! CHECK-NOT: GOMP
program simd_only
  real :: a(1000), total
  call random_number(a)
  total = 0
  !$omp parallel do simd reduction(+: total)
  do i = 1, size(a)
    total = total + a(i)
  end do
  !$ error stop 1
  if (abs(total - sum(a)) > 0.1) error stop 2
end program
