! A stream from OpenMP's `interop` serves CUDA's host API, and `dispatch` hands objects to variants.
! FLAGS: -fopenmp
! ENV: PYFLANG_DEVICE=sim
module filling
  use cudafor
  use omp_lib
  implicit none
contains
  subroutine fill_on_stream(to, value, object)
    type(c_ptr), value :: to
    integer(1), intent(in) :: value
    integer(omp_interop_kind), value :: object
    integer(cuda_stream_kind) :: stream
    stream = transfer(omp_get_interop_ptr(object, omp_ipr_targetsync), stream)
    if (stream == 0 .or. cudaMemsetAsync(to, value, 400, stream) /= 0) error stop 1
  end subroutine

  subroutine fill(to, value)
    !$omp declare variant(fill_on_stream) match(construct={dispatch}) &
    !$omp adjust_args(need_device_ptr: to) append_args(interop(targetsync))
    type(c_ptr), value :: to
    integer(1), intent(in) :: value
    error stop 2
  end subroutine
end module

program interop
  use filling
  implicit none
  integer(omp_interop_kind) :: object
  integer(1), target :: bytes(9000)
  type(c_ptr) :: address
  integer :: code
  bytes = 0
  address = c_loc(bytes)
  !$omp target data map(bytes)
  address = omp_target_memset(omp_get_mapped_ptr(address, 0), 7, 8999_8, 0)
  address = c_loc(bytes)
  !$omp interop init(prefer_type("cuda"), targetsync: object) depend(inout: bytes)
  if (omp_get_interop_int(object, omp_ipr_fr_id, code) /= omp_ifr_cuda .or. code /= 0) error stop 3
  if (omp_get_interop_int(object, omp_ipr_targetsync, code) /= 0) error stop 4
  if (code /= omp_irc_type_ptr) error stop 5
  if (omp_get_interop_str(object, omp_ipr_fr_name) /= 'cuda') error stop 9
  if (omp_get_interop_name(object, omp_ipr_first) /= 'targetsync') error stop 10
  if (omp_get_interop_rc_desc(object, code) /= 'the property is an address') error stop 11
  !$omp dispatch interop(object)
  call fill(address, 1_1)
  !$omp interop destroy(object) depend(inout: bytes)
  !$omp target
  bytes(401) = bytes(400)
  !$omp end target
  !$omp dispatch
  call fill(address, 2_1)
  !$omp end target data
  if (any(bytes([400, 401, 402, 8999, 9000]) /= [2, 1, 7, 7, 0])) error stop 6
  if (object /= omp_interop_none) error stop 7
  !$omp interop init(target: object) device(omp_initial_device)
  if (object /= omp_interop_none) error stop 8
end
