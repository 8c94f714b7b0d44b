! Output and failures of device code. They are written as records into memory that the host can
! read, which then carries them out. The layout is described in device/cuda/log.c.
module pyf_gpu_records
  use iso_c_binding, only: c_ptr, c_f_pointer, c_null_ptr, c_associated
  implicit none
  private

  integer, parameter :: used = 1, capacity = 2, failing = 3, failed = 4
  integer, parameter :: failure = 9, first_record = 513, header = 8, longest_message = 1024
  integer, parameter :: io_begin = 1, io_end = 2, io_text = 3, io_integer = 4, io_write = 5, &
                        io_items = 6, stop_code = 7, message = 8, bounds = 9, shapes = 10, &
                        no_memory = 11, io_flush = 12, directive = 13

  interface
    type(c_ptr) function log_address() bind(c, name="pyf_gpu_log")
      import
    end function
    subroutine trap() bind(c, name="pyf_gpu_trap")
    end subroutine
    type(c_ptr) function malloc(size) bind(c, name="malloc")
      import
      integer(8), value :: size
    end function
    subroutine free(storage) bind(c, name="pyf_gpu_free")
      integer(8), value :: storage
    end subroutine
  end interface

  type, bind(c) :: descriptor
    integer(8) :: base, element_size
    integer(4) :: version
    integer(1) :: rank, attribute
    integer(2) :: type
    integer(8) :: dim(3, 15)
  end type

contains

  ! Of a C string, with its NUL.
  integer(8) function length_of(text) result(length)
    type(c_ptr), value :: text
    integer(1), pointer :: bytes(:)
    length = 0
    if (.not. c_associated(text)) return
    call c_f_pointer(text, bytes, [longest_message])
    do length = 1, longest_message - 1
      if (bytes(length) == 0) exit
    end do
  end function

  subroutine copy(to, from, size)
    integer(8), value :: to, size
    type(c_ptr), value :: from
    integer(1), pointer :: target(:), source(:)
    integer(8) :: i
    call c_f_pointer(transfer(to, from), target, [size])
    call c_f_pointer(from, source, [size])
    do i = 1, size
      target(i) = source(i)
    end do
  end subroutine

  integer(8) function words(bytes)
    integer(8), value :: bytes
    words = (bytes + 15)/16*2
  end function

  ! The kind comes last: it tells the host that the record is whole.
  subroutine fill(at, kind, a, b, c, d, name, data, size)
    integer(8), value :: at, a, b, c, d, size
    integer, value :: kind
    type(c_ptr), value :: name, data
    integer(8), pointer :: log(:)
    integer(8) :: start, name_size
    call c_f_pointer(log_address(), log, [at + header])
    name_size = length_of(name)
    log(at + 1) = a
    log(at + 2) = b
    log(at + 3) = c
    log(at + 4) = d
    log(at + 5) = name_size
    log(at + 6) = size
    start = transfer(log_address(), start) + 8*(at + header - 1)
    call copy(start, name, name_size)
    call copy(start + 8*words(name_size), data, size)
    !$omp flush
    !$omp atomic write
    log(at) = int(kind, 8)
  end subroutine

  ! Gives the record's position, by which later records name their statement.
  type(c_ptr) function append(kind, statement, b, c, d, name, data, size)
    integer, value :: kind
    type(c_ptr), value :: statement, name, data
    integer(8), value :: b, c, d, size
    integer(8), pointer :: log(:)
    integer(8) :: needed, at
    call c_f_pointer(log_address(), log, [first_record])
    needed = header + words(length_of(name)) + words(size)
    !$omp atomic capture
    at = log(used)
    log(used) = log(used) + needed
    !$omp end atomic
    if (at + needed <= log(capacity)) then
      call fill(first_record + at, kind, transfer(statement, at), b, c, d, name, data, size)
    end if
    append = transfer(at, append)
  end function

  ! The first thread to fail reports. The others wait for it, since a trap ends them all.
  subroutine fail(kind, a, b, c, d, where, text, size)
    integer, value :: kind
    integer(8), value :: a, b, c, d, size
    type(c_ptr), value :: where, text
    integer(8), pointer :: log(:)
    integer(8) :: seen
    call c_f_pointer(log_address(), log, [first_record])
    !$omp atomic capture
    seen = log(failing)
    log(failing) = 1_8
    !$omp end atomic
    if (seen == 0) then
      call fill(int(failure, 8), kind, a, b, c, d, where, text, min(size, int(longest_message, 8)))
      !$omp atomic write seq_cst
      log(failed) = 1_8
    end if
    do
      !$omp atomic read
      seen = log(failed)
      if (seen /= 0) call trap()
    end do
  end subroutine

  subroutine stop(is_error, has_code, code, text, length, quiet, where) bind(c, name="pyf_stop")
    !$omp declare target
    integer(4), value :: is_error, has_code, code, quiet
    type(c_ptr), value :: text
    integer(8), value :: length, where ! A c_ptr after six arguments would be passed in memory.
    integer(8) :: flags
    flags = is_error + 2*has_code + 4*quiet + merge(8, 0, c_associated(text))
    call fail(stop_code, flags, int(code, 8), 0_8, 0_8, transfer(where, text), text, length)
  end subroutine

  subroutine fail_with(where, text) bind(c, name="pyf_fail")
    !$omp declare target
    type(c_ptr), value :: where, text
    call fail(message, 0_8, 0_8, 0_8, 0_8, where, text, length_of(text))
  end subroutine

  subroutine error_directive(where, text, length, is_fatal) bind(c, name="pyf_error_directive")
    !$omp declare target
    type(c_ptr), value :: where, text
    integer(8), value :: length
    integer(4), value :: is_fatal
    if (is_fatal /= 0) call fail(directive, 0_8, 0_8, 0_8, 0_8, where, text, length)
    where = append(directive, c_null_ptr, 0_8, 0_8, 0_8, where, text, length)
  end subroutine

  subroutine fail_bounds(where, name, dim, index, lower, upper) bind(c, name="pyf_fail_bounds")
    !$omp declare target
    type(c_ptr), value :: where, name
    integer(4), value :: dim
    integer(8), value :: index, lower, upper
    call fail(bounds, int(dim, 8), index, lower, upper, where, name, length_of(name))
  end subroutine

  subroutine fail_shapes(where, what, dim, one, other) bind(c, name="pyf_fail_shapes")
    !$omp declare target
    type(c_ptr), value :: where, what
    integer(4), value :: dim
    integer(8), value :: one, other
    call fail(shapes, int(dim, 8), one, other, 0_8, where, what, length_of(what))
  end subroutine

  ! Bit 4 of an address tells the heap's storage from that of mapped data, which a kernel may also
  ! deallocate. The word before has what `malloc` gave. device/cuda/heap.c relies on both.
  type(c_ptr) function try_allocate(size) bind(c, name="pyf_try_allocate")
    !$omp declare target
    integer(8), value :: size
    integer(8) :: start, address
    integer(8), pointer :: heading
    try_allocate = c_null_ptr
    if (size < 0 .or. size > huge(size) - 64) return
    start = transfer(malloc(size + 32), start)
    if (start == 0) return
    address = ior(start + 16, 16_8)
    call c_f_pointer(transfer(address - 8, c_null_ptr), heading)
    heading = start
    try_allocate = transfer(address, try_allocate)
  end function

  ! Storage that is aligned to 32, 64 or 128 bytes is marked by its address's complement, two words
  ! before. Mapped data starts a multiple of 256, where nothing may be read before it.
  subroutine realign(storage, size, alignment, by) bind(c, name="pyf_realign")
    !$omp declare target
    integer(8) :: storage
    integer(8), value :: size, alignment, by
    integer(8) :: start, address
    integer(8), pointer :: heading(:)
    alignment = max(alignment, by)
    if (alignment <= 16) return
    if (alignment > 128) error stop 'a GPU aligns allocatables to no more than 128 bytes'
    start = transfer(malloc(size + 2*alignment + 16), start)
    if (start == 0) call fail(no_memory, size, 0_8, 0_8, 0_8, c_null_ptr, c_null_ptr, 0_8)
    address = ior(iand(start + alignment + 15, -alignment), alignment)
    call c_f_pointer(transfer(address - 16, c_null_ptr), heading, [2])
    heading = [not(address), start]
    call copy(address, transfer(storage, c_null_ptr), size)
    call release(storage)
    storage = address
  end subroutine

  subroutine release(address) bind(c, name="pyf_release")
    !$omp declare target
    integer(8), value :: address
    integer(8), pointer :: heading
    integer(8) :: mark
    if (iand(address, 240_8) == 0 .or. address < 256) return ! or it stands for empty data
    if (.not. btest(address, 4)) then
      call c_f_pointer(transfer(address - 16, c_null_ptr), heading)
      !$omp atomic read
      mark = heading
      if (mark /= not(address)) return
    end if
    call c_f_pointer(transfer(address - 8, c_null_ptr), heading)
    call free(heading)
  end subroutine

  type(c_ptr) function allocate(size, where) bind(c, name="pyf_allocate")
    !$omp declare target
    integer(8), value :: size
    type(c_ptr), value :: where
    allocate = try_allocate(size)
    if (c_associated(allocate)) return
    call fail(no_memory, size, 0_8, 0_8, 0_8, where, c_null_ptr, 0_8)
  end function

  type(c_ptr) function begin(where, handled, unit) bind(c, name="pyf_io_begin")
    !$omp declare target
    type(c_ptr), value :: where
    integer(4), value :: handled
    integer(8), value :: unit
    begin = append(io_begin, c_null_ptr, unit, int(handled, 8), 0_8, where, c_null_ptr, 0_8)
  end function

  integer(4) function finish(io, text, length) bind(c, name="pyf_io_end")
    !$omp declare target
    type(c_ptr), value :: io, text
    integer(8), value :: length
    io = append(io_end, io, 0_8, 0_8, 0_8, c_null_ptr, c_null_ptr, 0_8)
    finish = 0
  end function

  subroutine set_text(io, specifier, text, length) bind(c, name="pyf_io_set_text")
    !$omp declare target
    type(c_ptr), value :: io, specifier, text
    integer(8), value :: length
    io = append(io_text, io, 0_8, 0_8, 0_8, specifier, text, length)
  end subroutine

  subroutine set_integer(io, specifier, number) bind(c, name="pyf_io_set_integer")
    !$omp declare target
    type(c_ptr), value :: io, specifier
    integer(8), value :: number
    io = append(io_integer, io, number, 0_8, 0_8, specifier, c_null_ptr, 0_8)
  end subroutine

  subroutine write(io, style, format, length) bind(c, name="pyf_io_write")
    !$omp declare target
    type(c_ptr), value :: io, format
    integer(4), value :: style
    integer(8), value :: length
    io = append(io_write, io, int(style, 8), 0_8, 0_8, c_null_ptr, format, length)
  end subroutine

  subroutine flush_unit(io) bind(c, name="pyf_io_flush")
    !$omp declare target
    type(c_ptr), value :: io
    io = append(io_flush, io, 0_8, 0_8, 0_8, c_null_ptr, c_null_ptr, 0_8)
  end subroutine

  integer(4) function items(io, first, type, size, count) bind(c, name="pyf_io_items")
    !$omp declare target
    type(c_ptr), value :: io, first
    integer(4), value :: type
    integer(8), value :: size, count
    io = append(io_items, io, int(type, 8), size, count, c_null_ptr, first, size*count)
    items = 1
  end function

  integer(4) function array_items(io, array) bind(c, name="pyf_io_array")
    !$omp declare target
    type(c_ptr), value :: io
    type(descriptor) :: array
    integer(8) :: n, rest, address
    integer :: d
    array_items = 1
    do n = 0, product(max(array%dim(2, :array%rank), 0_8)) - 1
      rest = n
      address = array%base
      do d = 1, array%rank
        address = address + mod(rest, array%dim(2, d))*array%dim(3, d)
        rest = rest/array%dim(2, d)
      end do
      array_items = items(io, transfer(address, io), int(array%type), array%element_size, 1_8)
    end do
  end function
end module
