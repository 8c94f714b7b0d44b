! EMIT: -fopenmp -emit-ir=lower
! CHECK: device.enter
! CHECK-NOT: variable = "x"
! CHECK: device.map {{.*}}variable = "y", flags = ["to", "from"
! CHECK-NOT: device.map
! CHECK: device.launch
! CHECK: omp.target {{.*}}recipe = @omp.private{{.*}}name = "x"
! CHECK: device.end
subroutine private_is_not_mapped(x, y)
  integer :: x, y
  !$omp target private(x) map(tofrom: y)
  x = 84
  y = x
  !$omp end target
end subroutine
