! FLAGS: -fopenacc
! EMIT(LOWER): -emit-ir=lower
! EMIT: -emit-ir
! EMIT(PAR): -emit-ir=offload-to-par

! LOWER-LABEL: func.func @collapsed_
! LOWER: acc.loop i32 1, i32 20, i32 1, i32 1, i32 10, i32 2, {{.*}}collapse = 2
! CHECK-LABEL: func.func @collapsed_
! CHECK: acc.parallel
! CHECK: acc.loop i64 0, {{.*}}collapse = 2, gang, worker, vector
! CHECK: fir.do_loop i32 1, i32 20, i32 1 ([[J:%[0-9]+]]: i32)
! CHECK-NEXT: fir.store [[J]]
! CHECK-NEXT: fir.do_loop i32 1, i32 10, i32 2 ([[I:%[0-9]+]]: i32)
! CHECK-NEXT: fir.store [[I]]
! CHECK-NEXT: fir.do_loop i32 1, i32 3, i32 1
! PAR-LABEL: func.func @collapsed_
! PAR: device.launch
! PAR-NEXT: device.teams
! PAR: par.loop i32 1, i32 20, i32 1, i32 1, i32 10, i32 2, {{.*}}levels = ["team", "thread", "lane"]
subroutine collapsed(a)
  real :: a(3, 10, 20)
  !$acc parallel loop collapse(2)
  do j = 1, 20
    do i = 1, 10, 2
      do k = 1, 3
        a(k, i, j) = 0
      end do
    end do
  end do
end subroutine

! CHECK-LABEL: func.func @unstructured_
! CHECK: acc.loop i32 1, i32 10, i32 1, {{.*}}unstructured
! CHECK-NOT: fir.do_loop
! CHECK: pyf_stop
subroutine unstructured(a)
  real :: a(10)
  !$acc parallel loop
  do i = 1, 10
    if (a(i) < 0) stop
  end do
end subroutine

! CHECK-LABEL: func.func @dependent_
! CHECK: acc.kernels
! CHECK-NOT: acc.loop
! CHECK: fir.do_loop i32 2, i32 10
! CHECK-NOT: fir.do_loop
! CHECK: acc.loop {{.*}}acc.reduction.max.f32{{.*}}gang, worker, vector
subroutine dependent(a, s)
  real :: a(10, 10)
  !$acc kernels
  do j = 2, 10
    do i = 1, 10
      a(i, j) = a(i, j - 1)
      s = max(s, a(i, j))
    end do
  end do
  !$acc end kernels
end subroutine
