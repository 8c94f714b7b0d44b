! Lines of advice reach the optimizer, unless following them would change a result.
! BUILD: -O{0,2,3}
! EMIT: -emit-ir=lower
! EMIT(LLVM): -emit-llvm -O1
module kernels
contains
  ! CHECK-LABEL: followed
  ! CHECK: fir.do_loop {{.*}}independent
  ! CHECK: fir.do_loop {{.*}}independent
  ! CHECK: fir.do_loop {{.*}}copies = 4
  ! CHECK: fir.do_loop {{.*}}scalar{{.*}}rolled
  ! CHECK: fir.do_loop {{.*}}forced
  ! LLVM-DAG: attributes {{.*}}noinline
  ! LLVM-DAG: "llvm.loop.unroll.disable"
  !dir$ attributes noinline :: followed
  subroutine followed(a, place, n, k)
    real :: a(*)
    integer :: place(n)
    !DIR$ IVDEP
    do i = 1, n
      j = place(i)
      a(j) = a(j) + 1
    end do
    !GCC$ ivdep
    do i = 1, n
      a(i + k) = a(i)
    end do
    !GCC$ unroll 4
    do i = 1, n
      a(i) = 2*a(i) &
      !dir$ anything
        + 1
    end do
    !dir$ novector
    !dec$ nounroll
    do i = 1, n
      a(i) = a(i) - 1
    end do
    !dir$ vector always
    !dir$ ivdep
    do i = 1, n
      a(place(i)) = abs(a(place(i)))
    end do
  end subroutine

  ! CHECK-LABEL: ignored
  ! CHECK-NOT: independent
  ! CHECK-NOT: forced
  subroutine ignored(a, total, n)
    real :: a(n), total
    !dir$ ivdep
    do i = 2, n
      a(i) = a(i - 1) + 1
    end do
    !dir$ ivdep
    !dir$ vector always
    do i = 1, n
      total = total + a(i)
    end do
    !dir$ ivdep
    total = total + 1
    do i = 1, n
      a(i) = -a(i)
    end do
  end subroutine
end module

program advice
  use kernels
  real :: a(200) = 0, total = 0
  call followed(a, [(101 - i, i = 1, 100)], 100, 100)
  if (any(a(:100) /= 2) .or. any(a(101:) /= 1)) error stop 1
  call ignored(a, total, 200)
  if (a(200) /= -201 .or. total /= 20301) error stop 2
end program
