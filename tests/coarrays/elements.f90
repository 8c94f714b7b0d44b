! Loops that move one element at a time, which are cached where the memory is not shared.
program elements
  implicit none
  integer, parameter :: n = 3000
  type :: window
    integer, pointer :: at(:)
    character(7), allocatable :: words(:)
  end type
  type(window) :: w[*]
  integer, allocatable, target :: private(:)
  integer, allocatable :: scattered(:), shared(:)[:]
  integer :: me, next, last, i, round, total

  me = this_image()
  next = mod(me, num_images()) + 1
  last = mod(me + num_images() - 2, num_images()) + 1
  allocate (private(n), source=0)
  allocate (w%words(400), shared(100)[*])
  w%at => private
  scattered = [(mod(i * 7919, n) + 1, i = 1, 100)]
  do round = 1, 2
    private = [(round * i + me, i = 1, n)]
    shared = 0
    sync all
    if (any(w[next]%at(scattered) /= round * scattered + next)) error stop 1
    sync all
    do i = 2, n
      w[next]%at(i) = w[next]%at(i) - w[next]%at(i - 1)
      if (i == n - 1) exit
    end do
    do i = 400, 1, -1
      w[next]%words(i) = repeat(achar(48 + mod(i, 10)), 7)
    end do
    ! Every image writes to the same lines, and must leave the others' elements alone.
    do i = me, 100, num_images()
      shared(i)[1] = shared(i)[1] + i
    end do
    sync all
    total = round + me
    do i = 2, n - 1
      total = round * i + me - total
      if (private(i) /= total) error stop 2
    end do
    if (private(n) /= round * n + me) error stop 3
    if (any(w%words /= [(repeat(achar(48 + mod(i, 10)), 7), i = 1, 400)])) error stop 4
    if (me == 1 .and. any(shared /= [(i, i = 1, 100)])) error stop 5
    sync all
  end do

  ! These touch more lines than the cache has.
  deallocate (private)
  allocate (private(300 * 512), source=0)
  w%at => private
  sync all
  do i = 512, 300 * 512, 512
    w[next]%at(i) = i
  end do
  sync all
  if (any(private(512::512) /= [(i, i = 512, 300 * 512, 512)])) error stop 8
  sync all

  ! A large transfer sees the small ones before it, and those after it see the large one.
  do i = 1, 3
    w[next]%at(1) = i
    if (w[next]%at(2) == -7) error stop 6
    w[next]%at(:500) = w[next]%at(:500) * 0 + sum(w[next]%at(1:1))
    if (w[next]%at(2) /= i) error stop 7
  end do
  sync all
end program
