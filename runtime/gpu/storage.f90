! What storage.h offers, as far as device code can have it.
module pyf_gpu_storage
  use iso_c_binding, only: c_ptr, c_f_pointer, c_null_ptr
  implicit none
  private

  type, bind(c) :: tape
    integer(8) :: base, used, capacity
  end type

  ! A store that is held back has this many bytes before its value: the address and the size.
  integer, parameter :: heading = 16

  interface
    integer(8) function allocate(size, where) bind(c, name="pyf_allocate")
      integer(8), value :: size, where
    end function
    subroutine free(storage) bind(c, name="free")
      integer(8), value :: storage
    end subroutine
  end interface

contains

  subroutine copy(to, from, size)
    integer(8), value :: to, from, size
    integer(1), pointer :: target(:), source(:)
    integer(8) :: i
    call c_f_pointer(transfer(to, c_null_ptr), target, [size])
    call c_f_pointer(transfer(from, c_null_ptr), source, [size])
    do i = 1, size
      target(i) = source(i)
    end do
  end subroutine

  ! These two are for `sim`. A GPU itself faults at an address of the host's.
  integer(8) function checked(address, name, where) bind(c, name="pyf_device_checked_address")
    !$omp declare target
    integer(8), value :: address, name, where
    checked = address
  end function

  subroutine takes_address(address) bind(c, name="pyf_device_takes_address")
    !$omp declare target
    integer(8), value :: address
  end subroutine

  integer(8) function enlarge(storage, used, size, where) bind(c, name="pyf_enlarge")
    !$omp declare target
    integer(8), value :: storage, used, size, where
    enlarge = allocate(size, where)
    call copy(enlarge, storage, used)
    call free(storage)
  end function

  integer(8) function reserve(bytes, size) bind(c, name="pyf_tape_reserve")
    !$omp declare target
    type(tape) :: bytes
    integer(8), value :: size
    if (bytes%base == 0 .or. bytes%used + size > bytes%capacity) then
      bytes%capacity = 2*bytes%used + size + 256
      bytes%base = enlarge(bytes%base, bytes%used, bytes%capacity, 0_8)
    end if
    reserve = bytes%base + bytes%used
    bytes%used = bytes%used + size
  end function

  ! `release` is null: device code has no addresses of procedures.
  integer(8) function defer(log, to, size, release) bind(c, name="pyf_defer_store")
    !$omp declare target
    type(tape) :: log
    integer(8), value :: to, size, release
    integer(8), pointer :: words(:)
    defer = reserve(log, heading + iand(size + 15, -16_8))
    call c_f_pointer(transfer(defer, c_null_ptr), words, [2])
    words = [to, size]
    defer = defer + heading
  end function

  subroutine commit(log) bind(c, name="pyf_commit_stores")
    !$omp declare target
    type(tape) :: log
    integer(8), pointer :: words(:)
    integer(8) :: at
    at = log%base
    do while (at < log%base + log%used)
      call c_f_pointer(transfer(at, c_null_ptr), words, [2])
      call copy(words(1), at + heading, words(2))
      at = at + heading + iand(words(2) + 15, -16_8)
    end do
    log%used = 0
  end subroutine

  type(c_ptr) function change_owner(allocation) bind(c, name="pyf_change_owner")
    !$omp declare target
    type(c_ptr), value :: allocation
    !$omp flush
    change_owner = allocation
  end function
end module
