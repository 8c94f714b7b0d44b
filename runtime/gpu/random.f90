! RANDOM_NUMBER in device code: SplitMix64, as on the host. The table that device/cuda/images.c
! makes has a key from the host's seed, and then a counter for each stream.
module pyf_gpu_random
  use iso_c_binding, only: c_ptr, c_f_pointer, c_null_ptr
  implicit none
  private

  integer, parameter :: streams = 2**18 ! threads beyond these take turns with earlier ones
  integer(8), parameter :: step = int(z'9e3779b97f4a7c15', 8)

  interface
    type(c_ptr) function table_address() bind(c, name="pyf_gpu_streams")
      import
    end function
    integer(4) function thread() bind(c, name="pyf_gpu_thread")
    end function
  end interface

contains

  ! The products are meant to wrap around.
  integer(8) function hash(z, key)
    integer(8), value :: z, key
    z = product_of(ieor(z, shiftr(z, 30)), int(z'bf58476d1ce4e5b9', 8))
    z = product_of(ieor(ieor(z, shiftr(z, 27)), key), int(z'94d049bb133111eb', 8))
    hash = ieor(z, shiftr(z, 31))
  end function

  integer(8) function product_of(a, b)
    integer(8), value :: a, b
    product_of = int(int(a, 16)*b, 8)
  end function

  integer(8) function next()
    integer(8), pointer :: table(:)
    integer(8) :: stream, drawn
    call c_f_pointer(table_address(), table, [1 + streams])
    stream = iand(thread(), streams - 1)
    !$omp atomic capture
    drawn = table(2 + stream)
    table(2 + stream) = table(2 + stream) + 1
    !$omp end atomic
    next = hash(product_of(ior(shiftl(stream, 46), drawn), step), table(1))
  end function

  real(4) function single() bind(c, name="pyf_random_real4")
    !$omp declare target
    single = real(shiftr(next(), 40), 4)*2.0**(-24)
  end function

  real(8) function double() bind(c, name="pyf_random_real8")
    !$omp declare target
    double = real(shiftr(next(), 12), 8)*2.0_8**(-52)
  end function

  subroutine fill(first, count, kind, stride) bind(c, name="pyf_random_fill")
    !$omp declare target
    integer(8), value :: first, count, stride
    integer(4), value :: kind
    real(4), pointer :: narrow
    real(8), pointer :: wide
    integer(8) :: n
    do n = 0, count - 1
      call c_f_pointer(transfer(first + n*stride, c_null_ptr), narrow)
      call c_f_pointer(transfer(first + n*stride, c_null_ptr), wide)
      if (kind == 4) narrow = single()
      if (kind == 8) wide = double()
    end do
  end subroutine
end module
