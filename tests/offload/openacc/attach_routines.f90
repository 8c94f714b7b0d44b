! acc_attach and acc_detach, with their counts.
! FLAGS: -fopenacc
! ENV: PYFLANG_DEVICE=sim
program attach_routines
  use openacc
  use iso_c_binding
  implicit none
  type :: holder
    real, pointer :: view(:) => null()
  end type
  type(holder), target :: h
  real, target :: data(4) = 1
  h%view => data
  !$acc enter data copyin(h, data)
  if (is_attached()) error stop 1
  call acc_attach(h%view)
  call acc_attach_async(h%view, 1)
  call acc_wait(1)
  if (.not. is_attached()) error stop 2
  call acc_detach(h%view)
  if (.not. is_attached()) error stop 3
  call acc_detach_async(async_arg=1, ptr_addr=h%view)
  call acc_wait(1)
  if (is_attached()) error stop 4
  call acc_attach(h%view)
  call acc_attach(h%view)
  call acc_detach_finalize(h%view)
  if (is_attached()) error stop 5
  call acc_attach(h%view)
  call acc_attach(h%view)
  call acc_detach_finalize_async(h%view, 2)
  call acc_wait(2)
  if (is_attached()) error stop 6
contains
  logical function is_attached()
    type(c_ptr), target :: address
    call acc_memcpy_from_device(address, acc_deviceptr(h), 8_8)
    is_attached = c_associated(address, acc_deviceptr(data))
  end function
end program
