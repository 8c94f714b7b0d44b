! What core/objects.c offers. A type is its address on the host, and the link step writes the
! functions that tell one from another.
module pyf_gpu_objects
  implicit none
  private

  type, bind(c) :: descriptor
    integer(8) :: base, element_size
    integer(4) :: version
    integer(1) :: rank, attribute
    integer(2) :: type
    integer(8) :: dim(3, 16)
  end type

  ! Offsets in a pyf_type.
  integer(8), parameter :: parent = 8, destroyer = 48

  abstract interface
    subroutine helper(type, object) bind(c)
      use iso_c_binding, only: c_ptr
      type(c_ptr), value :: type, object
    end subroutine
  end interface
  procedure(helper), bind(c, name="dispatch$initialize") :: initialize_one
  procedure(helper), bind(c, name="dispatch$duplicate") :: duplicate_one
  procedure(helper), bind(c, name="dispatch$release") :: release_one
  procedure(helper), bind(c, name="dispatch$destroy") :: destroy_all

  interface
    subroutine imitate_one(type, object, original) bind(c, name="dispatch$imitate")
      use iso_c_binding, only: c_ptr
      type(c_ptr), value :: type, object, original
    end subroutine
    integer(8) function type_word(type, offset) bind(c, name="pyf_gpu_type_word")
      use iso_c_binding, only: c_ptr
      type(c_ptr), value :: type
      integer(8), value :: offset
    end function
  end interface

contains

  function at(address)
    use iso_c_binding, only: c_ptr
    integer(8), value :: address
    type(c_ptr) :: at
    at = transfer(address, at)
  end function

  integer(8) function type_of(objects)
    type(descriptor) :: objects
    type_of = objects%dim(1, objects%rank + 1)
  end function

  integer(8) function count_of(objects) bind(c, name="pyf_gpu_count")
    !$omp declare target
    type(descriptor) :: objects
    count_of = 0
    if (objects%base /= 0) count_of = product(max(objects%dim(2, :objects%rank), 0_8))
  end function

  ! Counting from zero, in array element order.
  integer(8) function element(objects, number) bind(c, name="pyf_gpu_element")
    !$omp declare target
    type(descriptor) :: objects
    integer(8), value :: number
    integer :: d
    element = objects%base
    do d = 1, objects%rank
      element = element + mod(number, objects%dim(2, d))*objects%dim(3, d)
      number = number/objects%dim(2, d)
    end do
  end function

  integer(4) function extends(type, ancestor) bind(c, name="pyf_extends")
    !$omp declare target
    integer(8), value :: type, ancestor
    do while (type /= 0 .and. type /= ancestor)
      type = type_word(at(type), parent)
    end do
    extends = merge(1, 0, type /= 0)
  end function

  subroutine initialize(objects) bind(c, name="pyf_initialize")
    !$omp declare target
    type(descriptor) :: objects
    integer(8) :: n
    do n = 0, count_of(objects) - 1
      call initialize_one(at(type_of(objects)), at(element(objects, n)))
    end do
  end subroutine

  subroutine duplicate(objects) bind(c, name="pyf_duplicate")
    !$omp declare target
    type(descriptor) :: objects
    integer(8) :: n
    do n = 0, count_of(objects) - 1
      call duplicate_one(at(type_of(objects)), at(element(objects, n)))
    end do
  end subroutine

  subroutine imitate(objects, originals) bind(c, name="pyf_imitate")
    !$omp declare target
    type(descriptor) :: objects, originals
    integer(8) :: n
    do n = 0, count_of(originals) - 1
      call imitate_one(at(type_of(objects)), at(element(objects, n)), at(element(originals, n)))
    end do
  end subroutine

  subroutine destroy(objects, finalize) bind(c, name="pyf_destroy")
    !$omp declare target
    use iso_c_binding, only: c_loc
    type(descriptor), target :: objects
    integer(4), value :: finalize
    integer(8) :: n
    if (finalize /= 0 .and. type_word(at(type_of(objects)), destroyer) /= 0) then
      call destroy_all(at(type_of(objects)), c_loc(objects))
      return
    end if
    do n = 0, count_of(objects) - 1
      call release_one(at(type_of(objects)), at(element(objects, n)))
    end do
  end subroutine
end module
