! A loop around parallel regions keeps one team, and gives what separate teams would.
! BUILD: -fopenmp={libgomp,libomp}
! ENV: OMP_NUM_THREADS={1,2,5}
! ENV: OMP_NUM_THREADS=2 OMP_WAIT_POLICY=active
! EMIT: -fopenmp -emit-ir=merge-regions
! CHECK: par.fork
! CHECK-NEXT: fir.do_loop
! CHECK: omp.master
! CHECK-NOT: par.fork
! CHECK: func.return
program merged_regions
  implicit none
  integer :: a(0:33), b(0:33), total, history(50), step, i, shift
  a = [(i, i = 0, 33)]
  b = a
  shift = 0
  do step = 1, 50
    total = 0
    !$omp parallel do firstprivate(shift) reduction(+: total)
    do i = 1, 32
      b(i) = mod(a(i - 1) + a(i + 1) + shift + step, 101)
      total = total + b(i)
    end do
    shift = total/7
    !$omp parallel do
    do i = 1, 32
      a(i) = b(33 - i) + shift
    end do
    history(step) = total
  end do
  if (step /= 51) error stop 1

  a = [(i, i = 0, 33)]
  shift = 0
  do step = 1, 50
    b(1:32) = mod(a(:31) + a(2:) + shift + step, 101)
    shift = sum(b(1:32))/7
    a(1:32) = b(32:1:-1) + shift
    if (history(step) /= sum(b(1:32))) error stop 2
  end do
end program
