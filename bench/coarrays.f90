! The CPU time of single coarray operations, in nanoseconds. Build with -fcoarray=lib, for two images.
program coarrays
  use iso_fortran_env, only: atomic_int_kind
  implicit none
  integer, parameter :: n = 100000, meetings = 2000
  type :: box
    real(8), allocatable :: values(:)
  end type
  type(box) :: b[*]
  real(8), allocatable :: a(:)[:]
  integer(atomic_int_kind) :: counter[*] = 0
  real(8) :: total = 0, started
  integer :: i, next

  next = mod(this_image(), num_images()) + 1
  allocate (a(n)[*], source=1d0)
  allocate (b%values(n), source=1d0)
  call start()
  do i = 1, n
    total = total + a(i)[next]
  end do
  call report('read an element', n)
  do i = 1, n
    a(i)[next] = i
  end do
  call report('write an element', n)
  do i = 1, n
    total = total + b[next]%values(i)
  end do
  call report('read of a component', n)
  do i = 1, meetings
    call atomic_add(counter[next], 1)
  end do
  call report('atomic_add', meetings)
  do i = 1, meetings
    sync all
  end do
  call report('sync all', meetings)
  do i = 1, meetings
    call co_max(total)
  end do
  call report('co_max', meetings)
  if (total /= 2 * n) error stop 'wrong total'
contains
  subroutine start()
    sync all
    call cpu_time(started)
  end subroutine

  subroutine report(what, count)
    character(*), intent(in) :: what
    integer, intent(in) :: count
    real(8) :: now
    call cpu_time(now)
    if (this_image() == 1) print '(a20, f12.1)', what, (now - started) / count * 1d9
    call start()
  end subroutine
end program
