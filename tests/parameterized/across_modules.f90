! Kinds, lengths, extension, bindings and finalizers of a type that comes from a module file.
! WITH: inputs/vectors.f90 inputs/makers.f90
! BUILD: -O{0,2}
! VALGRIND
program across_modules
  use vectors
  use makes_one
  use takes_one
  implicit none
  type(vector(n=3)) :: rows(2), none(0)
  type(labelled(4, 3, 5)) :: fixed
  class(vector(4, :)), allocatable :: any, copy, many(:)
  class(*), allocatable :: box, mold

  if (single%sum() /= 3 .or. single%k /= 4 .or. lbound(single%x, 1) /= 0) error stop 1
  rows = vector(4, 3)([1, 2, 3])
  if (total(rows) /= 312 .or. total(rows(2:1)) /= 300 .or. total(none) /= 300) error stop 2
  if (length(one(5)) /= 5) error stop 3
  call scoped(4)
  if (finalized /= 4) error stop 4

  fixed = labelled(4, 3, 5)([4, 5, 6], 1, 'hello', [1, 2])
  allocate (any, source=fixed)
  copy = any
  call check(copy)
  box = copy
  allocate (mold, mold=box)
  select type (box)
  type is (labelled(8, *, *))
    error stop 5
  class is (vector(4, *))
    call check(box)
  class default
    error stop 6
  end select
  select type (mold)
  type is (labelled(4, *, *))
    if (mold%n /= 3 .or. len(mold%label) /= 5 .or. mold%tag /= 7) error stop 7
    if (allocated(mold%more)) error stop 8
  class default
    error stop 9
  end select
  if (.not. same_type_as(any, fixed)) error stop 10
  if (storage_size(any) /= storage_size(fixed)) error stop 11

  allocate (labelled(n=2, m=9) :: many(3))
  select type (many)
  type is (labelled(4, *, *))
    many%label = 'abcdefghijk'
    many(2)%vector = single
    if (many(3)%label /= 'abcdefghi' .or. many(2)%sum() /= 3 .or. many%m /= 9) error stop 12
  end select
  deallocate (any, copy, many, box, mold, fixed%more)
contains
  subroutine scoped(n)
    integer, intent(in) :: n
    type(vector(8, n)) :: v
    v%x = 1
    if (v%sum() /= 8 .or. v%tag /= 7) error stop 13
  end subroutine

  subroutine check(v)
    class(vector(4, *)), intent(in) :: v
    if (v%n /= 3 .or. v%sum() /= 15) error stop 14
    select type (v)
    type is (labelled(4, *, *))
      if (v%label /= 'hello' .or. v%m /= 5 .or. kind(v%m) /= 2) error stop 15
      if (v%more(2) /= 2 .or. v%tag /= 1) error stop 16
    class default
      error stop 17
    end select
  end subroutine
end program
