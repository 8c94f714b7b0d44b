program pointers_and_allocation
  implicit none
  type :: animal
  end type
  type :: plant
  end type
  real :: plain(3)
  real, target :: t(3), m(3, 3)
  real, pointer :: p(:)
  real, pointer, contiguous :: dense(:)
  real, allocatable :: a(:)
  integer, pointer :: ip(:)
  character(:), allocatable :: s
  class(animal), pointer :: pet
  class(*), allocatable :: anything
  type(animal) :: cat

  p => plain                        ! ERROR: neither a TARGET nor a POINTER
  plain => t                        ! ERROR: 'plain' is not a pointer
  ip => t                           ! ERROR: points to a rank-1 array of integer(4)
  p => m                            ! ERROR: not a rank-2 array
  p => t([1, 2])                    ! ERROR: vector subscript
  p(1:4) => m(1:2, 1:2)             ! ERROR: rank 1 or be contiguous
  p = null()                        ! ERROR: use '=>'
  pet = cat                         ! ERROR: must be allocatable
  allocate (plain(3))               ! ERROR: neither allocatable nor a data pointer
  allocate (a)                      ! ERROR: needs bounds
  allocate (a(2, 2))                ! ERROR: 'a' has rank 1
  allocate (a(2), source=1)         ! ERROR: cannot be made integer(4)
  allocate (a(2), stat=plain)       ! ERROR: STAT must be a scalar integer
  allocate (a(2), sorce=1.0)        ! ERROR: did you mean 'source'?
  allocate (s)                      ! ERROR: needs its length
  allocate (s(3))                   ! ERROR: allocate(character(10) :: name)
  allocate (anything)               ! ERROR: needs its type
  allocate (plant :: pet)           ! ERROR: cannot be made type(plant)
  allocate (a(2), a(3))             ! ERROR: 'a' is named twice
  allocate (character(*) :: s)      ! ERROR: no length for character(*) to assume
  dense => t(::2)                   ! ERROR: 'dense' is CONTIGUOUS
  deallocate (a(:))                 ! ERROR: only the whole of 'a'
  select type (cat)                 ! ERROR: needs a polymorphic selector
  end select
  select type (pet)
  type is (plant)                   ! ERROR: can never be type(plant)
  end select
end program
