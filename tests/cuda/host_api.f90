! Module cudafor, on memory that only C_DEVPTRs name.
! FLAGS: -fopenacc
! ENV: PYFLANG_DEVICE={cpu,sim}
program host_api
  use cudafor
  use openacc
  implicit none
  integer, parameter :: n = 100
  call devices
  call errors
  call copies
  call streams_and_events
  call queues_of_openacc
contains
  subroutine ok(status)
    integer(4), intent(in) :: status
    if (status /= cudaSuccess) error stop trim(cudaGetErrorString(status))
  end subroutine

  subroutine devices
    type(cudaDeviceProp) :: p
    integer(4) :: count, number, value
    integer(cuda_count_kind) :: free, total
    call ok(cudaGetDeviceCount(count))
    call ok(cudaSetDevice(count - 1))
    call ok(cudaGetDevice(number))
    if (count < 1 .or. number /= count - 1) error stop 1
    call ok(cudaGetDeviceProperties(p, number))
    if (p%warpSize /= 32 .or. p%major < 7 .or. len_trim(p%name) < 3) error stop 2
    if (any(p%maxThreadsDim /= [1024, 1024, 64]) .or. p%sharedMemPerBlock /= 49152) error stop 3
    if (p%cooperativeLaunch /= 1 .or. p%unifiedAddressing /= 1) error stop 4
    call ok(cudaDeviceGetAttribute(value, cudaDevAttrMultiProcessorCount, 0))
    if (value /= p%multiProcessorCount) error stop 5
    call ok(cudaMemGetInfo(free, total))
    if (free <= 0 .or. free > total .or. total > p%totalGlobalMem) error stop 6
  end subroutine

  subroutine errors
    type(c_devptr) :: d
    real :: x(2)
    if (cudaSetDevice(99) /= cudaErrorInvalidDevice) error stop 11
    if (cudaPeekAtLastError() /= cudaErrorInvalidDevice) error stop 12
    if (cudaGetErrorString(cudaGetLastError()) /= 'invalid device ordinal') error stop 13
    if (cudaGetLastError() /= cudaSuccess) error stop 14
    if (cudaMalloc(d, 2_8**47) /= cudaErrorMemoryAllocation) error stop 15
    if (cudaFree(x) /= cudaErrorInvalidValue) error stop 16
    if (cudaStreamDestroy(0) /= cudaErrorInvalidResourceHandle) error stop 17
    if (cudaGetErrorName(cudaGetLastError()) /= 'cudaErrorInvalidResourceHandle') error stop 18
  end subroutine

  subroutine copies
    real(8), target :: a(10, 10), b(10, 10)
    real(8), pointer :: there(:, :)
    type(c_devptr) :: d
    integer :: i
    a = reshape([(i, i=1, n)], shape(a))
    call ok(cudaMalloc(d, 8 * n))
    call c_f_pointer(d, there, shape(a))
    if (.not. c_associated(c_devloc(there), d)) error stop 21
    call ok(cudaMemcpy(d, c_loc(a), 8 * n, cudaMemcpyHostToDevice))  ! bytes
    call ok(cudaMemset(there(1, 2), -1.5d0, 10))                     ! elements
    b = 0
    call ok(cudaMemcpy2D(b(2, 1), 10, there(3, 1), 10, 2, 3_8))
    if (any(b(2:3, 1) /= [3, 4]) .or. any(b(2:3, 2) /= -1.5d0) .or. count(b /= 0) /= 6) error stop 22
    call ok(cudaMemset(d, 0, 8))
    call acc_memcpy_from_device(b, d, 8 * n)
    if (b(1, 1) /= 0 .or. b(2, 1) /= 2 .or. any(b(:, 3:) /= a(:, 3:))) error stop 23
    call ok(cudaFree(d))
    d = acc_malloc(8)
    call acc_free(d)
  end subroutine

  subroutine streams_and_events
    integer(cuda_stream_kind) :: first, second
    type(cudaEvent) :: start, filled
    type(c_ptr) :: pinned
    type(c_devptr) :: d
    integer, pointer :: there(:), here(:)
    integer :: pageable(n)
    real(4) :: time
    call ok(cudaStreamCreate(first))
    call ok(cudaStreamCreateWithFlags(second, cudaStreamNonBlocking))
    call ok(cudaEventCreate(start))
    call ok(cudaEventCreate(filled))
    call ok(cudaMalloc(d, 4 * n))
    call ok(cudaMallocHost(pinned, 4 * n))
    call c_f_pointer(d, there, [n])
    call c_f_pointer(pinned, here, [n])
    call ok(cudaEventRecord(start, 0))
    call ok(cudaMemsetAsync(there, 7, n, first))
    call ok(cudaEventRecord(filled, first))
    call ok(cudaStreamWaitEvent(second, filled, 0))
    call ok(cudaMemcpyAsync(here, there, n, second))
    call ok(cudaStreamSynchronize(second))
    if (any(here /= 7)) error stop 31
    call ok(cudaEventElapsedTime(time, start, filled))
    if (.not. time >= 0) error stop 32
    here = 8  ! the null stream waits for a blocking one
    call ok(cudaMemcpyAsync(there, here, n, cudaMemcpyHostToDevice, stream=first))
    call ok(cudaMemcpy(pageable, there, n))
    if (any(pageable /= 8)) error stop 33
    call ok(cudaforSetDefaultStream(there, second))  ! and an array's copies for its own stream
    call ok(cudaMemsetAsync(there, 9, n, second))
    call ok(cudaMemcpy(pageable, there, n))
    if (any(pageable /= 9) .or. cudaforGetDefaultStream(there) /= second) error stop 34
    call ok(cudaEventDestroy(start))
    call ok(cudaEventDestroy(filled))
    call ok(cudaStreamDestroy(first))
    call ok(cudaStreamDestroy(second))
    call ok(cudaFreeHost(pinned))
    call ok(cudaFree(d))
  end subroutine

  subroutine queues_of_openacc
    integer(acc_handle_kind) :: stream, queue = 2
    integer :: a(n), i
    !$acc data copyout(a)
    stream = acc_get_cuda_stream(1)
    !$acc host_data use_device(a)
    call ok(cudaMemsetAsync(a, 3, n, stream))
    !$acc end host_data
    !$acc parallel loop async(1)
    do i = 1, n
      a(i) = a(i) + i
    end do
    call ok(cudaStreamSynchronize(stream))
    call ok(cudaStreamCreateWithFlags(stream, cudaStreamNonBlocking))
    call acc_set_cuda_stream(queue, stream)
    !$acc parallel loop async(queue)
    do i = 1, n
      a(i) = 2 * a(i)
    end do
    !$acc host_data use_device(a)
    call ok(cudaMemsetAsync(a, -1, 1, stream))
    !$acc end host_data
    call acc_wait(queue)
    !$acc end data
    if (a(1) /= -1 .or. any(a(2:) /= [(2 * (3 + i), i=2, n)])) error stop 41
  end subroutine
end program
