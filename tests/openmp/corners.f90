! Rarely met combinations, each of which has a result that the specification fixes.
! BUILD: -fopenmp={libgomp,libomp}
! ENV: OMP_NUM_THREADS=3 OMP_CANCELLATION=true
module corner_cases
  use omp_lib
  implicit none
  type pair
    integer :: count
    real :: total
  end type
  !$omp declare reduction(+: pair: omp_out = pair(omp_out%count + omp_in%count, 0.))
  !$omp declare reduction(best: integer: keep_best(omp_out, omp_in)) initializer(clear(omp_priv))
  integer :: own = 0
  !$omp threadprivate(own)
  logical :: is_fast = .false.
contains
  subroutine keep_best(x, y)
    integer :: x(:), y(:)
    if (y(1) > x(1)) x = y
  end subroutine

  subroutine clear(x)
    integer :: x(:)
    x = -1
  end subroutine

  integer function fast()
    fast = 2
  end function

  integer function usual()
    !$omp declare variant(fast) match(user={condition(is_fast)})
    usual = 1
  end function

  subroutine with_barriers()
    integer :: round, i, x
    do round = 1, 10
      !$omp do ordered
      do i = 1, 5
        !$omp ordered
        !$omp end ordered
      end do
      !$omp barrier
      !$omp do schedule(dynamic)
      do i = 1, 5
      end do
      !$omp single
      x = round
      !$omp end single copyprivate(x)
    end do
  end subroutine
end module

program corners
  use corner_cases
  implicit none
  call cancelled_around_callee()
  call included_tasks()
  call declared_reductions()
  call sections_in_block()
  call names()
  call small_pool()
contains
  subroutine cancelled_around_callee()
    integer :: round
    do round = 0, 5
      !$omp parallel
      !$omp cancel parallel if(omp_get_thread_num() == mod(round, 3))
      call with_barriers()
      !$omp barrier
      error stop 1
      !$omp end parallel
    end do
  end subroutine

  subroutine included_tasks()
    integer(omp_nest_lock_kind) :: lock
    call omp_init_nest_lock(lock)
    !$omp parallel master
    !$omp task final(.true.)
    !$omp task
    call omp_set_num_threads(7)
    !$omp task
    if (omp_get_max_threads() /= 7 .or. .not. omp_in_final()) error stop 2
    call omp_set_num_threads(9)
    !$omp end task
    if (omp_get_max_threads() /= 7) error stop 3
    !$omp end task
    if (omp_get_max_threads() /= 3) error stop 4
    call omp_set_nest_lock(lock)
    !$omp task
    if (omp_test_nest_lock(lock) /= 0) error stop 5
    !$omp end task
    if (omp_test_nest_lock(lock) /= 2) error stop 6
    call omp_unset_nest_lock(lock)
    call omp_unset_nest_lock(lock)
    !$omp end task
    !$omp end parallel master
    call omp_destroy_nest_lock(lock)
  end subroutine

  subroutine declared_reductions()
    integer :: top(2), i
    type(pair) :: p
    top = 0
    p = pair(0, 0.)
    !$omp parallel do reduction(best: top) reduction(+: p)
    do i = 1, 20
      call keep_best(top, [mod(7*i, 20), i])
      p%count = p%count + 1
    end do
    if (any(top /= [19, 17]) .or. p%count /= 20) error stop 7
  end subroutine

  subroutine sections_in_block()
    integer :: a(4)
    a = 0
    !$omp parallel sections
    block
      integer :: local
      local = 1
      a(1) = a(1) + local
      !$omp section
      a(2) = a(2) + 1
    end block
    !$omp parallel
    !$omp sections
    block
      !$omp section
      block
        a(3) = a(3) + 1
      end block
      !$omp section
      a(4) = a(4) + 1
    end block
    !$omp end sections
    !$omp end parallel
    if (any(a /= 1)) error stop 8
  end subroutine

  subroutine names()
    integer, allocatable :: latest
    integer :: i
    own = 5
    associate (primary => own)
      !$omp parallel
      if (primary /= 5) error stop 9
      !$omp end parallel
    end associate
    if (usual() /= 1) error stop 10
    is_fast = .true.
    if (usual() /= 2) error stop 11
    latest = 0
    !$omp parallel do lastprivate(conditional: latest)
    do i = 1, 30
      if (i < 12) latest = i
    end do
    if (latest /= 11) error stop 12
  end subroutine

  subroutine small_pool()
    integer(omp_allocator_handle_kind) :: pool
    real, allocatable :: a(:)
    integer :: status
    pool = omp_init_allocator(omp_default_mem_space, 2, &
      [omp_alloctrait(omp_atk_pool_size, 4096), omp_alloctrait(omp_atk_fallback, omp_atv_null_fb)])
    !$omp allocators allocate(pool: a)
    allocate (a(100000), stat=status)
    if (status == 0 .or. allocated(a)) error stop 13
    !$omp allocators allocate(pool: a)
    allocate (a(10), stat=status)
    if (status /= 0) error stop 14
    call omp_destroy_allocator(pool)
  end subroutine
end program
! NEEDS-ROUTINE: omp_alloc
