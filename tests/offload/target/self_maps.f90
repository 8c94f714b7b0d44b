! A device with its own memory has no memory space in common with the host, and takes no self map.
! FLAGS: -fopenmp
! ENV: PYFLANG_DEVICE=sim
! EXIT: 2
! STDERR: 'x' is mapped with 'self', but the device has its own memory
program self_maps
  use omp_lib
  implicit none
  character(:), pointer :: uid
  character(60) :: padded
  integer :: host, n, x
  host = omp_get_initial_device()
  do n = 0, host
    uid => omp_get_uid_from_device(n)
    padded = uid
    if (omp_get_device_from_uid(padded) /= n) error stop 11
    if (uid(:3) == 'GPU' .and. (len(uid) /= 40 .or. index(uid, '-', .true.) /= 28)) error stop 12
  end do
  if (associated(omp_get_uid_from_device(host + 1))) error stop 13
  if (omp_get_device_from_uid('none') /= omp_invalid_device) error stop 14

  if (omp_get_device_allocator(host, omp_high_bw_mem_space) /= omp_high_bw_mem_alloc) error stop 15
  if (omp_get_devices_memspace(1, [host], omp_const_mem_space) /= omp_const_mem_space) error stop 16
  if (omp_get_devices_all_memspace(omp_default_mem_space) /= omp_null_mem_space) error stop 17
  if (omp_get_device_and_host_allocator(0, omp_default_mem_space) /= omp_null_allocator) error stop 18

  x = 1
  !$omp taskgraph
  !$omp target defaultmap(self) firstprivate(saved: host) device(host)
  x = x + host
  !$omp end target
  !$omp end taskgraph
  if (x /= 1 + host) error stop 19
  !$omp target map(self, tofrom: x)
  x = 0
  !$omp end target
end
