! Calls each of NVIDIA's libraries from OpenACC. It needs a real GPU.
module checks
  implicit none
contains
  subroutine expect(what, holds)
    character(*) :: what
    logical :: holds
    if (.not. holds) error stop what
    print '(a)', what
  end subroutine

  subroutine ok(status)
    integer :: status
    if (status /= 0) error stop status
  end subroutine

  subroutine legacy_blas()
    use cublas
    real(8) :: a(3, 3), b(3, 3), c(3, 3), dot
    complex(8) :: z(2), zdot
    integer :: i, largest
    a = reshape([(i, i=1, 9)], [3, 3]); b = transpose(a) + 1; z = [(1, 2), (3, 4)]
    !$acc data copyin(a, z) copy(b) copyout(c)
    !$acc host_data use_device(a, b, c, z)
    call dgemm('Transpose', 'n', 3, 3, 3, 2d0, a, 3, b, 3, 0d0, c, 3)
    call cublasDtrmm('L', 'U', 'N', 'U', 3, 3, 1d0, a, 3, b, 3)
    dot = ddot(3, a(1, 2), 1, a, 1)
    zdot = zdotc(2, z, 1, z, 1)
    largest = idamax(9, a, 1)
    !$acc end host_data
    !$acc end data
    call expect('dgemm', all(c == 2*matmul(transpose(a), transpose(a) + 1)))
    call expect('dtrmm', all(b(:, 1) == [78, 69, 8]))
    call expect('dots', dot == 32 .and. zdot == 30 .and. largest == 9)
  end subroutine

  subroutine blas_on_a_queue()
    use cublas_v2
    use cudafor
    use openacc
    integer, parameter :: n = 2**20
    type(cublasHandle) :: h
    type(cudaEvent) :: start, finish
    real(8), allocatable :: x(:)
    real(8) :: factor, total
    real :: time
    integer :: i
    allocate (x(n))
    factor = 3
    call ok(cublasCreate(h))
    call ok(cublasSetStream(h, acc_get_cuda_stream(1)))
    call ok(cudaEventCreate(start) + cudaEventCreate(finish))
    !$acc data create(x) copyin(factor)
    call ok(cudaEventRecord(start, acc_get_cuda_stream(1)))
    !$acc parallel loop async(1)
    do i = 1, n
      x(i) = 1
    end do
    !$acc host_data use_device(x, factor)
    call ok(cublasDscal(h, n, factor, x, 1))  ! a scalar on the device
    call ok(cublasDscal(h, n, 2d0, x, 1))
    call ok(cublasDasum(h, n, x, 1, total))
    !$acc end host_data
    call ok(cudaEventRecord(finish, acc_get_cuda_stream(1)))
    call ok(cudaEventSynchronize(finish) + cudaEventElapsedTime(time, start, finish))
    !$acc end data
    call ok(cublasDestroy(h))
    call expect('streams and events', total == 6*n .and. time > 0)
  end subroutine

  subroutine fft()
    use cufft
    real(8) :: x(10, 2)
    integer :: plan, i
    integer(8) :: bytes
    x = reshape([(i, i=1, 20)], [10, 2])
    call ok(cufftCreate(plan))
    call ok(cufftMakePlanMany(plan, 1, 8, null(), 1, 10, null(), 1, 5, CUFFT_D2Z, 2, bytes))
    !$acc data copy(x)
    !$acc host_data use_device(x)
    call ok(cufftExecD2Z(plan, x, x))
    !$acc end host_data
    !$acc end data
    call ok(cufftDestroy(plan))
    call expect('cufft', all(abs([x(1, :) - [36, 116], x(9, :) + 4]) < 1d-12))
  end subroutine

  subroutine random()
    use curand
    type(curandGenerator) :: there, here
    real(8) :: x(1000), y(1000)
    call ok(curandCreateGenerator(there, CURAND_RNG_PSEUDO_XORWOW))
    call ok(curandCreateGeneratorHost(here, CURAND_RNG_PSEUDO_XORWOW))
    !$acc data copyout(x)
    !$acc host_data use_device(x)
    call ok(curandGenerate(there, x, size(x)))
    !$acc end host_data
    !$acc end data
    call ok(curandGenerate(here, y, size(y)))
    call expect('curand', all(x == y) .and. abs(sum(x) - 500) < 50)
  end subroutine

  subroutine sparse()
    use cusparse
    type(cusparseHandle) :: h
    type(cusparseSpMatDescr) :: a
    type(cusparseDnVecDescr) :: from, to
    integer :: rows(4), columns(3)
    real, target :: values(3), x(3), y(3), work(4096)
    integer(8) :: bytes
    rows = [1, 2, 3, 4]; columns = [2, 3, 1]; values = 2; x = [1, 2, 3]
    call ok(cusparseCreate(h))
    !$acc data copyin(rows, columns, values, x) create(work) copyout(y)
    !$acc host_data use_device(rows, columns, values, x, y, work)
    call ok(cusparseCreateCsr(a, 3, 3, 3, rows, columns, values, CUSPARSE_INDEX_32I, &
                              CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ONE, CUDA_R_32F))
    call ok(cusparseCreateDnVec(from, 3, x, cudaDataType(CUDA_R_32F)))
    call ok(cusparseCreateDnVec(to, 3, c_loc(y), CUDA_R_32F))
    call ok(cusparseSpMV_bufferSize(h, 0, 1.0, a, from, 0.0, to, CUDA_R_32F, 0, bytes))
    call ok(cusparseSpMV(h, 0, 1.0, a, from, 0.0, to, CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT, work))
    !$acc end host_data
    !$acc end data
    call expect('cusparse', all(y == [4, 6, 2]) .and. bytes <= sizeof(work))
  end subroutine

  subroutine solver()
    use cusolverDn
    type(cusolverDnHandle) :: h
    real(8) :: a(2, 2), b(2), s(2), v(2, 2)
    real(8), allocatable :: work(:)
    integer :: pivots(2), info, count, more
    a = reshape([0, 2, 4, 0], [2, 2]); b = [8, 6]; v = a
    call ok(cusolverDnCreate(h))
    !$acc data copyin(a, v) copy(b) copyout(info, s) create(pivots)
    !$acc host_data use_device(a)
    call ok(cusolverDnDgetrf_bufferSize(h, 2, 2, a, 2, count))
    !$acc end host_data
    call ok(cusolverDnDgesvd_bufferSize(h, 2, 2, more))
    allocate (work(max(count, more)))
    !$acc data create(work)
    !$acc host_data use_device(a, b, s, v, pivots, info, work)
    call ok(cusolverDnDgetrf(h, 2, 2, a, 2, work, pivots, info))
    call ok(cusolverDnDgetrs(h, CUBLAS_OP_N, 2, 1, a, 2, pivots, b, 2, info))
    call ok(cusolverDnDgesvd(h, 'N', 'N', 2, 2, v, 2, s, a, 2, a, 2, work, more, null(), info))
    !$acc end host_data
    !$acc end data
    !$acc end data
    call expect('cusolver', info == 0 .and. all(abs([b - [3, 2], s - [4, 2]]) < 1d-12))
  end subroutine

  subroutine collective()
    use nccl
    type(ncclUniqueId) :: id
    type(ncclComm) :: comm
    type(ncclResult) :: status
    real(8) :: x(2), y(2)
    x = [1, 2]
    if (ncclGetUniqueId(id) /= ncclSuccess) error stop 'ncclGetUniqueId'
    status = ncclCommInitRank(comm, 1, id, 0)
    if (status /= ncclSuccess) error stop trim(ncclGetErrorString(status))
    !$acc data copyin(x) copyout(y)
    !$acc host_data use_device(x, y)
    status = ncclAllReduce(x, y, 2, ncclDouble, ncclSum, comm, 0)
    !$acc end host_data
    !$acc end data
    call expect('nccl', status == ncclSuccess .and. all(x == y))
  end subroutine
end module

use checks
use nvtx
call nvtxStartRange('all', 1)
call legacy_blas()
call blas_on_a_queue()
call fft()
call random()
call sparse()
call solver()
call collective()
call nvtxEndRange()
end
