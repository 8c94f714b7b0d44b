! FLAGS: -acc -cuda -gpu=cc80
! ENV: PYFLANG_DEVICE={cpu,sim}
! CUDA's routines through a program's own interfaces.
program own_interfaces
  use iso_c_binding
  implicit none
  interface
    integer function get(address, size) bind(c, name="cudaMalloc")
      import
      type(c_ptr) :: address
      integer(c_size_t), value :: size
    end function
    integer function put_back(address) bind(c, name="cudaFree")
      import
      type(c_ptr), value :: address
    end function
    integer function copy(to, from, size, direction) bind(c, name="cudaMemcpy")
      import
      type(c_ptr), value :: to, from
      integer(c_size_t), value :: size
      integer, value :: direction
    end function
  end interface
  integer, target :: a(4)
  integer, pointer :: d(:)
  type(c_ptr) :: address

  if (get(address, c_sizeof(a)) /= 0) error stop 1
  call c_f_pointer(address, d, [4])
  call fill(d)
  if (copy(c_loc(a), address, c_sizeof(a), 2) /= 0 .or. any(a /= 7)) error stop 2
  if (put_back(address) /= 0) error stop 3
contains
  subroutine fill(x)
    integer :: x(4)
    !$acc kernels deviceptr(x)
    x = 7
    !$acc end kernels
  end subroutine
end program
