! Which loops are spread over the cores: each iteration records the thread that ran it.
! FLAGS: -fopenacc
! BUILD: -fopenmp={libgomp,libomp}
! ENV: OMP_NUM_THREADS=3 PYFLANG_DEVICE={cpu,sim}
! NO-GPU: it counts the threads of the host
module spread
  use omp_lib
  implicit none
  integer, parameter :: n = 60000
contains
  elemental integer function me(x)
    !$acc routine seq
    integer, intent(in) :: x
    me = omp_get_thread_num() + 0*x
  end function

  subroutine by_gangs(who)
    !$acc routine gang
    integer :: who(n), i
    !$acc loop gang
    do i = 1, n
      who(i) = who(i) + 1 + me(i)
    end do
  end subroutine

  subroutine expect(who, threads, what)
    integer, intent(inout) :: who(:)
    integer, intent(in) :: threads
    character(*), intent(in) :: what
    integer :: t
    if (minval(who) /= 0 .or. maxval(who) /= threads - 1) error stop what
    if (any([(count(who == t), t=0, threads - 1)] /= size(who)/threads)) error stop what
    who = -1
  end subroutine
end module

program threads
  use spread
  implicit none
  integer :: who(n), grid(n/2, 2), i, j, t
  who = -1
  !$acc parallel loop
  do i = 1, n
    who(i) = me(i)
  end do
  call expect(who, 3, 'parallel loop')

  !$acc parallel loop gang num_gangs(2)
  do i = 1, n
    who(i) = me(i)
  end do
  call expect(who, 2, 'num_gangs')

  !$acc parallel loop collapse(2)
  do j = 1, 2
    do i = 1, n/2
      grid(i, j) = me(i)
    end do
  end do
  who = reshape(grid, [n])
  call expect(who, 3, 'collapse')

  !$acc serial loop
  do i = 1, n
    who(i) = me(i)
  end do
  call expect(who, 1, 'serial')

  !$acc parallel loop seq
  do i = 1, n
    who(i) = me(i)
  end do
  call expect(who, 1, 'seq')

  !$acc kernels
  do i = 1, n
    t = me(i)
    who(i) = t
  end do
  !$acc end kernels
  call expect(who, 3, 'kernels')

  !$acc kernels
  who = me(who)
  !$acc end kernels
  call expect(who, 3, 'array assignment')

  !$acc kernels
  t = sum(me(who))
  forall (i=1:n) who(i) = me(i)
  !$acc end kernels
  if (t /= n) error stop 'sum'
  call expect(who, 3, 'forall')

  !$acc kernels
  who(1) = 0
  do i = 2, n
    who(i) = who(i - 1) + me(i)
  end do
  !$acc end kernels
  call expect(who, 1, 'recurrence')

  !$acc kernels
  do concurrent (i=1:n)
    who(i) = me(i)
  end do
  !$acc end kernels
  call expect(who, 3, 'do concurrent')

  !$acc parallel copy(who)
  call by_gangs(who)
  !$acc end parallel
  call expect(who, 3, 'gang routine')

  call by_gangs(who)
  call expect(who, 1, 'gang routine on the host')

  !$omp target teams distribute parallel do map(from: who)
  do i = 1, n
    who(i) = me(i)
  end do
  call expect(who, 3, 'target')
end program
