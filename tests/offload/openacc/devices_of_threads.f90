! A thread follows the program's choice of device and queue until it makes its own.
! FLAGS: -fopenacc -fopenmp
! ENV: PYFLANG_DEVICE=sim:3
! GPUS: 3
program devices_of_threads
  use omp_lib
  use openacc
  implicit none
  integer :: a(0:1), type

  type = acc_get_device_type()
  call expect([0, 0])
  call acc_set_device_num(1, type)
  call acc_set_default_async(7)
  call expect([1, 1])

  a = 0
  !$acc data copy(a)
  !$omp parallel num_threads(2)
  block
    integer :: me
    me = omp_get_thread_num()
    if (acc_get_default_async() /= 7) error stop 'queue'
    !$acc serial present(a)
    a(me) = 5
    !$acc end serial
    if (me == 1) call acc_set_device_num(2, type)
  end block
  !$omp end parallel
  !$acc end data
  if (any(a /= 5)) error stop 'data'
  call expect([1, 2])
contains
  subroutine expect(numbers)
    integer, intent(in) :: numbers(0:1)
    !$omp parallel num_threads(2)
    if (acc_get_device_num(type) /= numbers(omp_get_thread_num())) error stop 'device'
    !$omp end parallel
  end subroutine
end program
