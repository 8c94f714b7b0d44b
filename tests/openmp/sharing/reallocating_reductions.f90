! A declared reduction may reallocate omp_out in tasks and scans as well.
! BUILD: -fopenmp={libgomp,libomp}
! ENV: OMP_NUM_THREADS={1,3}
! VALGRIND
module lists
  implicit none
  type :: bag
    integer, allocatable :: items(:)
  end type
  !$omp declare reduction(cat: integer: omp_out = [omp_out, omp_in]) initializer(omp_priv = [integer ::])
  !$omp declare reduction(grow: integer: omp_out = [omp_out, omp_in])
  !$omp declare reduction(join: character(:): omp_out = omp_out//omp_in) initializer(omp_priv = '')
  !$omp declare reduction(pour: bag: omp_out%items = [omp_out%items, omp_in%items]) initializer(omp_priv = omp_orig)
  !$omp declare reduction(add: integer: omp_out = added(omp_out, omp_in))
contains
  function added(a, b)
    integer, intent(in) :: a(:), b(:)
    integer :: added(size(a))
    added = a + b
  end function

  subroutine append(list, item)
    integer, allocatable :: list(:)
    integer, value :: item
    !$omp task in_reduction(cat: list)
    list = [list, item]
    !$omp end task
  end subroutine

  subroutine increment(data)
    integer :: data(:)
    !$omp task in_reduction(add: data)
    data = data + 1
    !$omp end task
  end subroutine

  subroutine check(list, code)
    integer, allocatable :: list(:)
    integer :: code
    if (size(list) /= 20 .or. sum(list) /= 210) error stop code
    list = [integer ::]
  end subroutine

  subroutine run
    integer, allocatable :: list(:)
    character(:), allocatable :: text
    type(bag), target :: bags(4)
    type(bag), pointer :: some(:)
    integer :: i, sizes(20)
    allocate (list(0))
    text = '>'
    bags = bag(list)
    some => bags(::2)
    !$omp parallel
    !$omp single
    !$omp taskloop reduction(cat: list) reduction(join: text) reduction(pour: some)
    do i = 1, 20
      list = [list, i]
      text = text//'ab'
      some(2)%items = [some(2)%items, i]
    end do
    call check(list, 1)
    call check(bags(3)%items, 2)
    if (text /= '>'//repeat('ab', 20)) error stop 3
    !$omp taskloop reduction(grow: list)
    do i = 1, 20
      list = [list, i]
    end do
    call check(list, 4)
    !$omp taskgroup task_reduction(cat: list)
    do i = 1, 10
      !$omp task in_reduction(cat: list)
      list = [list, i]
      call append(list, i + 10)
      !$omp end task
    end do
    !$omp end taskgroup
    call check(list, 5)
    !$omp end single
    !$omp do reduction(task, cat: list)
    do i = 1, 10
      list = [list, i]
      call append(list, i + 10)
    end do
    !$omp end parallel
    call check(list, 6)

    !$omp parallel do reduction(inscan, cat: list)
    do i = 1, 20
      list = [list, i]
      !$omp scan inclusive(list)
      sizes(i) = size(list)
    end do
    if (any(list /= sizes)) error stop 7
    call check(list, 8)
    !$omp simd reduction(inscan, grow: list)
    do i = 1, 20
      sizes(i) = size(list)
      !$omp scan exclusive(list)
      list = [list, i]
    end do
    if (any(list /= sizes + 1)) error stop 9

    !$omp parallel reduction(task, add: list) num_threads(1)
    call increment(list)
    !$omp end parallel
    if (any(list /= sizes + 2)) error stop 10
  end subroutine
end module

program reallocating_reductions
  use lists
  call run
end program
