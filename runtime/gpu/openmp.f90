! OpenMP's locks and allocators in device code. Every allocator is the GPU's heap.
module pyf_gpu_openmp
  use iso_c_binding, only: c_f_pointer, c_null_ptr
  implicit none
  private

  type, bind(c) :: trait
    integer(4) :: key
    integer(8) :: value
  end type
  integer, parameter :: alignment_key = 2

  interface
    integer(8) function try_allocate(size) bind(c, name="pyf_try_allocate")
      integer(8), value :: size
    end function
    integer(8) function allocate(size, where) bind(c, name="pyf_allocate")
      integer(8), value :: size, where
    end function
    integer(8) function identity() bind(c, name="pyf_gpu_identity")
    end function
    subroutine free(storage) bind(c, name="free")
      integer(8), value :: storage
    end subroutine
  end interface

contains

  subroutine init_lock(lock) bind(c, name="omp_init_lock_")
    !$omp declare target
    integer(8) :: lock
    lock = 0
  end subroutine

  subroutine destroy_lock(lock) bind(c, name="omp_destroy_lock_")
    !$omp declare target
    integer(8) :: lock
  end subroutine

  integer(4) function test_lock(lock) bind(c, name="omp_test_lock_")
    !$omp declare target
    integer(8) :: lock, seen
    !$omp atomic capture acq_rel
    seen = lock
    lock = 1_8
    !$omp end atomic
    test_lock = merge(1, 0, seen == 0)
  end function

  subroutine set_lock(lock) bind(c, name="omp_set_lock_")
    !$omp declare target
    integer(8) :: lock
    do while (test_lock(lock) == 0)
    end do
  end subroutine

  subroutine unset_lock(lock) bind(c, name="omp_unset_lock_")
    !$omp declare target
    integer(8) :: lock
    !$omp atomic write release
    lock = 0_8
  end subroutine

  subroutine init_lock_with_hint(lock, hint) bind(c, name="omp_init_lock_with_hint_")
    !$omp declare target
    integer(8) :: lock
    integer(4) :: hint
    lock = 0
  end subroutine

  ! A nestable lock is the address of its owner and its count.
  subroutine init_nest_lock(lock) bind(c, name="omp_init_nest_lock_")
    !$omp declare target
    integer(8) :: lock
    integer(8), pointer :: state(:)
    lock = allocate(16_8, 0_8)
    call c_f_pointer(transfer(lock, c_null_ptr), state, [2])
    state = 0
  end subroutine

  subroutine destroy_nest_lock(lock) bind(c, name="omp_destroy_nest_lock_")
    !$omp declare target
    integer(8) :: lock
    call free(lock)
  end subroutine

  integer(4) function take(lock) bind(c, name="pyf_gpu_take_nestable")
    !$omp declare target
    integer(8), value :: lock
    integer(8), pointer :: state(:)
    integer(8) :: me, seen
    call c_f_pointer(transfer(lock, c_null_ptr), state, [2])
    me = identity()
    !$omp atomic compare capture acq_rel
    seen = state(1)
    if (state(1) == 0) state(1) = me
    !$omp end atomic
    take = 0
    if (seen /= 0 .and. seen /= me) return
    state(2) = state(2) + 1
    take = int(state(2))
  end function

  subroutine give_back(lock) bind(c, name="pyf_gpu_give_back_nestable")
    !$omp declare target
    integer(8), value :: lock
    integer(8), pointer :: state(:)
    call c_f_pointer(transfer(lock, c_null_ptr), state, [2])
    state(2) = state(2) - 1
    if (state(2) > 0) return
    !$omp atomic write release
    state(1) = 0_8
  end subroutine

  integer(4) function test_nest_lock(lock) bind(c, name="omp_test_nest_lock_")
    !$omp declare target
    integer(8) :: lock
    test_nest_lock = take(lock)
  end function

  subroutine set_nest_lock(lock) bind(c, name="omp_set_nest_lock_")
    !$omp declare target
    integer(8) :: lock
    do while (test_nest_lock(lock) == 0)
    end do
  end subroutine

  subroutine unset_nest_lock(lock) bind(c, name="omp_unset_nest_lock_")
    !$omp declare target
    integer(8) :: lock
    call give_back(lock)
  end subroutine

  ! An allocator is the alignment that it asks for, beyond the numbers of the predefined ones.
  integer(8) function init_allocator(space, count, traits) bind(c, name="omp_init_allocator_")
    !$omp declare target
    integer(8) :: space
    integer(4) :: count, i
    type(trait) :: traits(count)
    init_allocator = 16
    do i = 1, count
      if (traits(i)%key == alignment_key) init_allocator = max(traits(i)%value, 16_8)
    end do
  end function

  subroutine destroy_allocator(allocator) bind(c, name="omp_destroy_allocator_")
    !$omp declare target
    integer(8) :: allocator
  end subroutine

  ! The word before an aligned place tells where its storage starts.
  integer(8) function aligned(storage, alignment)
    integer(8), value :: storage, alignment
    integer(8), pointer :: start
    aligned = 0
    if (storage == 0) return
    aligned = iand(storage + alignment, -alignment)
    call c_f_pointer(transfer(aligned - 8, c_null_ptr), start)
    start = storage
  end function

  integer(8) function for_private(size, alignment, by, where) bind(c, name="pyf_allocate_private")
    !$omp declare target
    integer(8), value :: size, alignment, by, where
    if (by >= 16) alignment = max(alignment, by)
    for_private = aligned(allocate(size + alignment, where), alignment)
  end function

  integer(8) function aligned_alloc(alignment, size, by) bind(c, name="omp_aligned_alloc")
    !$omp declare target
    integer(8), value :: alignment, size, by
    alignment = max(alignment, by, 16_8)
    aligned_alloc = 0
    if (size > 0) aligned_alloc = aligned(try_allocate(size + alignment), alignment)
  end function

  integer(8) function alloc(size, by) bind(c, name="omp_alloc")
    !$omp declare target
    integer(8), value :: size, by
    alloc = aligned_alloc(1_8, size, by)
  end function

  integer(8) function aligned_calloc(alignment, count, size, by) bind(c, name="omp_aligned_calloc")
    !$omp declare target
    integer(8), value :: alignment, count, size, by
    integer(1), pointer :: bytes(:)
    aligned_calloc = aligned_alloc(alignment, count*size, by)
    call c_f_pointer(transfer(aligned_calloc, c_null_ptr), bytes, [count*size])
    if (aligned_calloc /= 0) bytes = 0
  end function

  integer(8) function calloc(count, size, by) bind(c, name="omp_calloc")
    !$omp declare target
    integer(8), value :: count, size, by
    calloc = aligned_calloc(1_8, count, size, by)
  end function

  subroutine release(place, by) bind(c, name="omp_free")
    !$omp declare target
    integer(8), value :: place, by
    integer(8), pointer :: start
    if (place == 0) return
    call c_f_pointer(transfer(place - 8, c_null_ptr), start)
    call free(start)
  end subroutine

  subroutine release_private(place, by) bind(c, name="pyf_free_private")
    !$omp declare target
    integer(8), value :: place, by
    call release(place, by)
  end subroutine

  subroutine refuse_team_copy() bind(c, name="pyf_gpu_refuse_team_copy")
    !$omp declare target
    error stop 'a kernel that reaches a groupprivate variable through an external procedure &
               &must call omp_get_team_num'
  end subroutine
end module
