! A parallel region is outlined, with its own slots; master is inline, guarded, and has no barrier.
! EMIT: -fopenmp -emit-ir
! CHECK: omp.parallel
! CHECK: omp.master
! CHECK: fir.call @work_
!
! EMIT(GOMP): -fopenmp -O0 -emit-ir=expand-threads
! GOMP: func.func @run_
! GOMP: @GOMP_parallel
! GOMP: func.func @run_.parallel
! GOMP: fir.alloca
! GOMP: @omp_get_thread_num
! GOMP: fir.if
! GOMP: fir.call @work_
! GOMP-NOT: barrier
!
! EMIT(KMP): -fopenmp=libomp -O0 -emit-llvm
! KMP: call {{.*}}@__kmpc_fork_call
! KMP: define internal void @run_.parallel
! KMP: call {{.*}}@__kmpc_master
! KMP: call {{.*}}@work_
! KMP: call {{.*}}@__kmpc_end_master
! KMP-NOT: barrier
subroutine run()
  !$omp parallel private(x)
  !$omp master
  call work(x)
  !$omp end master
  !$omp end parallel
end subroutine
