! Clocks in device code. All of them read the GPU's timer, which counts nanoseconds.
module pyf_gpu_clocks
  use iso_c_binding, only: c_ptr, c_f_pointer, c_associated
  implicit none
  private

  integer, parameter :: real_category = 3

  type, bind(c) :: descriptor
    type(c_ptr) :: base
    integer(8) :: element_size
    integer(4) :: version
    integer(1) :: rank, attribute, category, kind
  end type

  interface
    integer(8) function nanoseconds() bind(c, name="pyf_gpu_timer")
    end function
  end interface

contains

  ! The argument of an intrinsic, or null if it is absent.
  function given(address) result(argument)
    type(c_ptr), value :: address
    type(descriptor), pointer :: argument
    argument => null()
    if (.not. c_associated(address)) return
    call c_f_pointer(address, argument)
    if (.not. c_associated(argument%base)) argument => null()
  end function

  subroutine set(argument, whole, fraction)
    type(descriptor), pointer, intent(in) :: argument
    integer(8), value :: whole
    real(8), value :: fraction
    integer(1), pointer :: bytes(:)
    integer(8) :: words(2)
    if (.not. associated(argument)) return
    words = [whole, 0_8]
    if (argument%category == real_category) words(1) = transfer(whole + fraction, whole)
    if (argument%category == real_category .and. argument%kind == 4) then
      words(1) = transfer(real(whole + fraction, 4), 0_4)
    end if
    call c_f_pointer(argument%base, bytes, [argument%element_size])
    bytes = transfer(words, bytes, size(bytes))
  end subroutine

  integer function kind_of(argument)
    type(descriptor), pointer, intent(in) :: argument
    kind_of = 8
    if (associated(argument)) kind_of = argument%kind
  end function

  subroutine system_time(count, rate, most) bind(c, name="pyf_system_clock")
    !$omp declare target
    type(c_ptr), value :: count, rate, most
    integer(8) :: ticks, largest, now
    integer :: kind
    kind = min(kind_of(given(count)), kind_of(given(rate)), kind_of(given(most)), 8)
    ticks = merge(10_8**9, merge(1000_8, 0_8, kind == 4), kind == 8)
    largest = merge(huge(0_8), merge(int(huge(0_4), 8), 0_8, kind == 4), kind == 8)
    now = 1 - shiftl(1_8, 8*min(kind_of(given(count)), 8) - 1)
    if (ticks > 0) now = iand(nanoseconds()/(10_8**9/ticks), largest)
    call set(given(count), now, 0.0_8)
    call set(given(rate), ticks, 0.0_8)
    call set(given(most), largest, 0.0_8)
  end subroutine

  ! It wraps around daily, so that a default real can tell hundredths of a second.
  subroutine processor_time(time) bind(c, name="pyf_cpu_time")
    !$omp declare target
    type(c_ptr), value :: time
    call set(given(time), 0_8, mod(nanoseconds(), 86400*10_8**9)*1d-9)
  end subroutine

  real(8) function wall_time() bind(c, name="omp_get_wtime_")
    !$omp declare target
    wall_time = nanoseconds()*1d-9
  end function

  real(8) function wall_tick() bind(c, name="omp_get_wtick_")
    !$omp declare target
    wall_tick = 1d-6
  end function
end module
