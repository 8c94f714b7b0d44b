! What moves between two memories, and when. Both languages share one present table.
! FLAGS: -fopenmp -fopenacc
! ENV: PYFLANG_DEVICE=sim
program data
  use omp_lib
  use iso_c_binding
  implicit none
  integer, target :: a(6), b(6), m(4, 3)
  integer, pointer :: p(:)
  type(c_ptr) :: address
  integer :: device, host, i
  device = omp_get_default_device()
  host = omp_get_initial_device()

  a = 1; b = 2
  !$omp target data map(to: a) map(from: b)
  a = 5
  !$omp target map(tofrom: a)
  b = a
  !$omp end target
  if (any(b /= 2)) error stop 'moved too early'
  !$omp target map(always, to: a(1:2))
  b(1) = a(1)
  a(2) = 0
  !$omp end target
  !$omp target update from(a(2:6:4))
  !$omp end target data
  if (any(b /= [5, 1, 1, 1, 1, 1]) .or. any(a /= [5, 0, 5, 5, 5, 1])) error stop 'always'

  !$omp target enter data map(to: a)
  !$acc enter data copyin(a)
  p => a(3:4)
  !$omp target map(present, alloc: a)
  p = -1
  !$omp end target
  !$omp target exit data map(from: a)
  if (a(3) /= 5 .or. omp_target_is_present(c_loc(a), device) == 0) error stop 'counted'
  !$omp target update from(iterator(k=3:3): a(k))
  !$omp target enter data map(alloc: a)
  !$omp target exit data map(delete: a)
  if (any(a(3:4) /= [-1, 5]) .or. omp_target_is_present(c_loc(a), device) /= 0) error stop 'delete'
  !$omp target update to(a)

  !$omp target data map(a)
  !$omp target exit data map(release: a)
  if (omp_target_is_present(c_loc(a), device) /= 0) error stop 'one count'
  !$omp end target data

  a = 0
  address = c_loc(a)
  !$omp target data map(a) use_device_ptr(address)
  if (.not. c_associated(address, omp_get_mapped_ptr(c_loc(a), device))) error stop 'pointer'
  !$omp target data use_device_addr(a)
  !$omp target has_device_addr(a)
  a = 3
  !$omp end target
  !$omp end target data
  !$omp target if(device < 0)
  a(1) = a(1) + 1
  !$omp end target
  if (sum(a) /= 1) error stop 'if'
  !$omp end target data
  if (any(a /= 3) .or. .not. c_associated(address, c_loc(a))) error stop 'address'

  m = reshape([(i, i=1, 12)], [4, 3])
  address = omp_target_alloc(24_8, device)
  if (omp_target_memcpy_rect(address, c_loc(m), 4_8, 2, [3_8, 2_8], [0_8, 0_8], [0_8, 1_8], &
                             [3_8, 2_8], [3_8, 4_8], device, host) /= 0) error stop 'rect'
  if (omp_target_associate_ptr(c_loc(b), address, 24_8, 0_8, device) /= 0) error stop 'associate'
  !$omp target
  b = -b
  !$omp end target
  if (omp_target_disassociate_ptr(c_loc(b), device) /= 0) error stop 'disassociate'
  if (omp_target_memcpy(c_loc(a), address, 20_8, 0_8, 4_8, host, device) /= 0) error stop 'copy'
  call omp_target_free(address, device)
  if (any(a /= [-3, -6, -7, -10, -11, 3])) error stop 'memory routines'
end program
