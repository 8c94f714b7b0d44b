module calling
  implicit none
  type :: state
    real(8), allocatable :: x(:)
    procedure(scalar), pointer, nopass :: f => null()
  end type
  abstract interface
    real(8) function scalar(x)
      real(8), intent(in) :: x
    end function
    subroutine residual(n, x, r, flag, norm)
      integer, intent(in) :: n
      real(8), intent(in) :: x(n)
      real(8), intent(out) :: r(n), norm
      integer, intent(inout) :: flag
    end subroutine
    subroutine visitor(s, name)
      import
      type(state), intent(inout) :: s
      character(*), intent(in) :: name
    end subroutine
  end interface
  procedure(scalar), pointer :: saved => null()
contains
  real(8) function square(x)
    real(8), intent(in) :: x
    square = x*x
  end function

  real(8) function tabulate(f, n)
    procedure(scalar) :: f
    integer, intent(in) :: n
    integer :: i
    tabulate = 0
    !$omp parallel do reduction(+: tabulate) num_threads(2)
    do i = 1, n
      tabulate = tabulate + f(real(i, 8))
    end do
  end function

  function evaluate(f) result(r)
    procedure(residual) :: f
    real(8) :: r(4), x(2)
    integer :: flag
    x = [1, 2]
    flag = 5
    call f(2, x, r(:2), flag, r(4))
    r(3) = flag
  end function

  real(8) function visit(f)
    procedure(visitor) :: f
    type(state) :: local
    local%x = [1, 2]
    call f(local, 'local')
    visit = sum(local%x)
  end function

  subroutine visit_mine(f, s)
    procedure(visitor) :: f
    type(state), intent(inout) :: s
    call f(s, 'mine')
  end subroutine

  subroutine remember(f)
    procedure(scalar) :: f
    saved => f
  end subroutine

  real(8) function use_both(s)
    type(state), intent(in) :: s
    use_both = s%f(saved(2d0))
  end function

  subroutine print_result(f)
    procedure(scalar) :: f
    print '(a, f3.1)', 'result ', f(1d0)
  end subroutine
end module

subroutine integrate(f, n, y)
  external f
  real(8) y(n)
  call one_step(f, n, y)
end

subroutine one_step(f, n, y)
  external f
  real(8) y(n), slope(n), time
  time = 0
  call f(n, time, y, slope)
  y = y + slope + time
end

subroutine notify(n)
  call supplied_later(n, 'text')
end

module failing
  use omp_lib
  implicit none
  integer, volatile :: flag = 0
contains
  subroutine fail(how)
    integer, intent(in) :: how
    integer, allocatable :: a(:)
    integer, pointer, volatile :: nowhere
    integer :: n
    character(3) :: text = 'abc'
    select case (how)
    case (1); stop
    case (2); stop 3
    case (3); error stop 'it broke: %s {0}'
    case (4); allocate (a(2)); a(how) = 1
    case (5); read (text, *) n
    case (6); nowhere => null(); nowhere = 1
    case (7); flag = how/flag
    case (8); call exit(4)
    end select
  end subroutine

  subroutine fail_in_team(how, thread, count)
    integer, intent(in) :: how, thread
    integer, intent(out) :: count
    integer :: i, step
    count = 0
    !$omp parallel num_threads(3) private(step)
    do step = 1, 3
      if (how == 1 .and. step == 2 .and. omp_get_thread_num() == thread) call fail(3)
      !$omp do schedule(dynamic) reduction(+: count)
      do i = 1, 10
        if (how == 2 .and. i == 5) call fail(3)
        count = count + 1
      end do
      !$omp critical
      if (how == 3 .and. omp_get_thread_num() == thread) call fail(3)
      !$omp end critical
      !$omp barrier
    end do
    if (how == 4) call fail(3)
    !$omp end parallel
  end subroutine

  subroutine fail_in_task()
    !$omp parallel num_threads(2)
    !$omp single
    !$omp task
    call fail(3)
    !$omp end task
    !$omp end single
    !$omp end parallel
  end subroutine

  subroutine wait_for_python()
    flag = 1
    do while (flag == 1)
    end do
    flag = 0
  end subroutine
end module
