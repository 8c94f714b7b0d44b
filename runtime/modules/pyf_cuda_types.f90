! What cudafor shares with device code, with openacc and with the libraries.
! The compiler adds c_devloc.
module pyf_cuda_types
  use iso_c_binding, only: c_ptr, c_null_ptr
  implicit none
  private :: c_ptr, c_null_ptr

  integer(4), parameter :: cuda_stream_kind = 8, cuda_count_kind = 8, cuda_event_kind = 8

  type, bind(c) :: dim3
    integer(4) :: x, y, z
  end type

  type, bind(c) :: c_devptr
    type(c_ptr) :: cptr
  end type

  type(c_devptr), parameter :: c_null_devptr = c_devptr(c_null_ptr)

  interface assignment(=)
    pure subroutine pyf_to_devptr(to, from) bind(c)
      import
      type(c_devptr), intent(out) :: to
      type(c_ptr), value :: from
    end subroutine
    pure subroutine pyf_from_devptr(to, from) bind(c)
      import
      type(c_ptr), intent(out) :: to
      type(c_devptr), value :: from
    end subroutine
  end interface
end module
