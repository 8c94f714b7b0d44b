! Asks the host to carry out a step of a statement, and waits for it. Meanwhile the thread loads and
! stores whatever the host asks for. The channel is described in device/cuda/requests.c.
module pyf_gpu_requests
  use iso_c_binding, only: c_ptr, c_f_pointer, c_null_ptr
  implicit none
  private

  integer(8), parameter :: begin = 1, end = 2
  integer(8), parameter :: done = 1, load = 2, load_text = 3, store = 4, fail = 5
  integer, parameter :: capacity = 65536

  type, bind(c) :: channel
    integer(8) :: is_hosts_turn, kind, words(4)
    integer(1) :: data(capacity)
  end type

  interface
    type(c_ptr) function channel_address() bind(c, name="pyf_gpu_channel")
      import
    end function
    integer(8) function lock() bind(c, name="pyf_gpu_channel_lock")
    end function
    integer(4) function take(lock) bind(c, name="pyf_gpu_take_nestable")
      integer(8), value :: lock
    end function
    subroutine give_back(lock) bind(c, name="pyf_gpu_give_back_nestable")
      integer(8), value :: lock
    end subroutine
    subroutine sleep() bind(c, name="pyf_gpu_sleep")
    end subroutine
    subroutine fail_with(where, text) bind(c, name="pyf_fail")
      integer(8), value :: where, text
    end subroutine
  end interface

contains

  subroutine await_host(line)
    type(channel) :: line
    integer(8) :: is_waiting
    !$omp atomic write release
    line%is_hosts_turn = 1_8
    do
      !$omp atomic read acquire
      is_waiting = line%is_hosts_turn
      if (is_waiting == 0) exit
    end do
  end subroutine

  integer(8) function request(kind, a, b, c, d) bind(c, name="pyf_gpu_request")
    !$omp declare target
    integer(8), value :: kind, a, b, c, d
    type(channel), pointer :: line
    integer(1), pointer :: bytes(:)
    integer(8) :: order, count, i
    call c_f_pointer(channel_address(), line)
    ! The lock is nestable, since a function in a statement's list may have a statement too.
    do while (kind == begin)
      if (take(lock()) > 0) exit
      call sleep()
    end do
    line%kind = kind
    line%words = [a, b, c, d]
    do
      call await_host(line)
      order = line%kind
      request = line%words(1)
      count = line%words(2)
      if (order == done) exit
      if (order == fail) call fail_with(request, transfer(channel_address(), i) + 48)
      call c_f_pointer(transfer(request, c_null_ptr), bytes, [count])
      do i = 1, count
        if (order == store) then
          bytes(i) = line%data(i)
        else
          line%data(i) = bytes(i)
          if (order == load_text .and. bytes(i) == 0) exit
        end if
      end do
    end do
    if (kind == end) call give_back(lock())
  end function
end module
