! Lowering attaches recipes, and a pass inlines them. A barrier separates copying in from out.
! FLAGS: -fopenmp
! EMIT: -emit-ir=lower
! CHECK: omp.wsloop {{.*}}recipe = @omp.firstprivate.i32
! CHECK: omp.barrier
! CHECK: omp.loop_nest
! CHECK: omp.wsloop {{.*}}recipe = @omp.private.i32
! CHECK-NOT: omp.barrier
! CHECK: omp.loop_nest
! CHECK: omp.private @omp.firstprivate.i32
! CHECK: omp.declare_reduction @omp.reduction.max.f32
! CHECK: omp.yield f32 -inf
!
! EMIT(INLINED): -emit-ir=inline-recipes
! INLINED-NOT: recipe
! INLINED: par.reduce {{.*}}operator = "max"
! INLINED-NOT: omp.private
subroutine loops(n, x, top)
  integer :: n, x, i
  real :: top
  !$omp do firstprivate(x) lastprivate(x)
  do i = 1, n
    x = x + i
  end do
  !$omp do lastprivate(x) reduction(max: top)
  do i = 1, n
    x = i
    top = max(top, real(i))
  end do
end subroutine
