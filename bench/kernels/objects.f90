! Modern Fortran: allocatable components, defined operators, polymorphism and containers.
include 'timing.inc'

module algebra
  use timing, only: dp
  implicit none
  type :: dual
    real(dp) :: x, d(4)
  end type
  type :: field
    real(dp), allocatable :: v(:)
  end type
  interface operator(+)
    module procedure add_duals, add_fields
  end interface
  interface operator(*)
    module procedure multiply_duals, scale_field
  end interface
  interface sqrt
    module procedure dual_root
  end interface
contains
  elemental type(dual) function add_duals(a, b) result(c)
    type(dual), intent(in) :: a, b
    c%x = a%x + b%x
    c%d = a%d + b%d
  end function

  elemental type(dual) function multiply_duals(a, b) result(c)
    type(dual), intent(in) :: a, b
    c%x = a%x*b%x
    c%d = a%d*b%x + a%x*b%d
  end function

  elemental type(dual) function dual_root(a) result(c)
    type(dual), intent(in) :: a
    c%x = sqrt(a%x)
    c%d = a%d*(0.5_dp/c%x)
  end function

  pure type(field) function add_fields(a, b) result(c)
    type(field), intent(in) :: a, b
    c%v = a%v + b%v
  end function

  pure type(field) function scale_field(s, a) result(c)
    real(dp), intent(in) :: s
    type(field), intent(in) :: a
    c%v = s*a%v
  end function
end module

module containers
  use timing, only: dp
  implicit none
  type :: string
    character(:), allocatable :: text
  end type
  type :: link
    class(*), allocatable :: item
    type(link), pointer :: next => null()
  end type
  type :: entry
    character(:), allocatable :: key
    integer :: count = 0
    type(entry), allocatable :: next
  end type
  type :: stack
    integer :: top = 0
    integer, allocatable :: items(:)
  contains
    procedure :: push, pop
  end type
  type :: grid
    real(dp), allocatable :: q(:, :, :), change(:, :, :)
  contains
    procedure :: at, advance
  end type
  type, abstract :: system
  contains
    procedure(derivative), deferred :: slope
  end type
  abstract interface
    function derivative(self, y) result(dy)
      import :: system, dp
      class(system), intent(in) :: self
      real(dp), intent(in) :: y(:)
      real(dp) :: dy(size(y))
    end function
  end interface
  type, extends(system) :: lorenz
    real(dp) :: sigma = 10, rho = 14, beta = 2.5_dp
  contains
    procedure :: slope => lorenz_slope
  end type
contains
  subroutine push(self, item)
    class(stack), intent(inout) :: self
    integer, intent(in) :: item
    integer, allocatable :: larger(:)
    if (.not. allocated(self%items)) allocate (self%items(4))
    if (self%top == size(self%items)) then
      allocate (larger(2*self%top))
      larger(:self%top) = self%items
      call move_alloc(larger, self%items)
    end if
    self%top = self%top + 1
    self%items(self%top) = item
  end subroutine

  integer function pop(self)
    class(stack), intent(inout) :: self
    pop = self%items(self%top)
    self%top = self%top - 1
  end function

  pure real(dp) function at(self, m, i, j)
    class(grid), intent(in) :: self
    integer, intent(in) :: m, i, j
    at = self%q(m, i, j)
  end function

  subroutine advance(self)
    class(grid), intent(inout) :: self
    integer :: i, j, m
    do concurrent(j=2:size(self%q, 3), i=2:size(self%q, 2), m=1:4)
      self%change(m, i, j) = self%at(m, i - 1, j) + self%at(m, i, j - 1) - 2*self%at(m, i, j)
    end do
    self%q = self%q + 0.1_dp*self%change
  end subroutine

  function lorenz_slope(self, y) result(dy)
    class(lorenz), intent(in) :: self
    real(dp), intent(in) :: y(:)
    real(dp) :: dy(size(y))
    dy = [self%sigma*(y(2) - y(1)), y(1)*(self%rho - y(3)) - y(2), y(1)*y(2) - self%beta*y(3)]
  end function

  subroutine runge_kutta(f, y, h)
    class(system), intent(in) :: f
    real(dp), intent(inout) :: y(:)
    real(dp), intent(in) :: h
    real(dp), dimension(size(y)) :: k1, k2, k3, k4
    k1 = f%slope(y)
    k2 = f%slope(y + h/2*k1)
    k3 = f%slope(y + h/2*k2)
    k4 = f%slope(y + h*k3)
    y = y + h/6*(k1 + 2*k2 + 2*k3 + k4)
  end subroutine

  recursive subroutine tally(chain, key)
    type(entry), allocatable, intent(inout) :: chain
    character(*), intent(in) :: key
    if (.not. allocated(chain)) then
      allocate (chain)
      chain%key = key
    end if
    if (chain%key == key) then
      chain%count = chain%count + 1
    else
      call tally(chain%next, key)
    end if
  end subroutine
end module

module objects
  use timing
  use algebra
  use containers
  implicit none
  type :: particle
    real(dp) :: x(3), v(3), mass
    integer :: id
  end type
  type :: mesh
    integer :: n
    integer, pointer :: left(:), right(:)
    real(dp), pointer :: u(:), flux(:), area(:)
  end type
  type(mesh), pointer :: current
contains
  real(dp) function duals()
    type(dual) :: a(500), b(500), total
    integer :: i, step
    a = [(dual(1.0_dp/i, [1, 0, 0, 1]), i = 1, size(a))]
    b = dual(0.5_dp, [0, 1, 1, 0])
    total = dual(0, 0)
    do step = 1, 8000
      a = sqrt(a*b + b*b)
      total = total + a(1 + mod(step, 500))
    end do
    duals = total%x + sum(total%d)
  end function

  real(dp) function small_fields()
    small_fields = evolve(12, 400000)
  end function

  real(dp) function large_fields()
    large_fields = evolve(100000, 100)
  end function

  real(dp) function evolve(n, steps)
    integer, intent(in) :: n, steps
    type(field) :: u, w
    integer :: i, step
    u%v = [(real(i, dp), i = 1, n)]
    w = u
    do step = 1, steps
      u = 0.5_dp*u + 0.25_dp*(w + u)
    end do
    evolve = sum(u%v)
  end function

  real(dp) function copies()
    type(field) :: old(50), new(50)
    integer :: i, step
    do i = 1, size(new)
      allocate (new(i)%v(40), source=1.0_dp)
    end do
    do step = 1, 30000
      old = new
      new(1 + mod(step, 50))%v = old(1 + mod(step, 7))%v + 1
    end do
    copies = sum(new(9)%v)
  end function

  real(dp) function append()
    integer, allocatable :: a(:)
    integer :: i, round
    append = 0
    do round = 1, 200
      a = [integer ::]
      do i = 1, 2000
        a = [a, i + round]
      end do
      append = append + sum(a)
    end do
  end function

  real(dp) function append_strings()
    type(string), allocatable :: list(:)
    type(string) :: word
    integer :: i, round
    append_strings = 0
    do round = 1, 20
      allocate (list(0))
      do i = 1, 300
        word%text = repeat('x', mod(i, 20))
        list = [list, word]
      end do
      append_strings = append_strings + len(list(round)%text)
      deallocate (list)
    end do
  end function

  real(dp) function any_list()
    type(link), pointer :: head, here
    integer :: i, round
    any_list = 0
    do round = 1, 600
      head => null()
      do i = 1, 1000
        allocate (here)
        if (mod(i, 3) == 0) then
          allocate (here%item, source=i)
        else
          allocate (here%item, source=0.5_dp*i)
        end if
        here%next => head
        head => here
      end do
      do while (associated(head))
        select type (item => head%item)
        type is (integer)
          any_list = any_list + item
        type is (real(dp))
          any_list = any_list - item
        end select
        here => head
        head => head%next
        deallocate (here)
      end do
    end do
  end function

  real(dp) function hash_table()
    type(entry) :: buckets(0:255)
    character(6) :: key
    integer :: i, k, hash
    do i = 1, 600000
      hash = 0
      do k = 1, len(key)
        key(k:k) = achar(97 + mod(i/k, 5))
        hash = modulo(31*hash + iachar(key(k:k)), 256)
      end do
      call tally(buckets(hash)%next, key)
    end do
    hash_table = 0
    do i = 0, 255
      if (allocated(buckets(i)%next)) hash_table = hash_table + i*buckets(i)%next%count
    end do
  end function

  real(dp) function stacks()
    class(stack), allocatable :: s
    integer :: i, round
    allocate (s)
    stacks = 0
    do round = 1, 3000
      do i = 1, 2000
        call s%push(i + round)
      end do
      do while (s%top > 0)
        stacks = stacks + s%pop()
      end do
    end do
  end function

  real(dp) function integrator()
    class(system), allocatable :: f
    real(dp) :: y(3)
    integer :: step
    allocate (lorenz :: f)
    y = 1
    do step = 1, 500000
      call runge_kutta(f, y, 1e-3_dp)
    end do
    integrator = sum(y)
  end function

  real(dp) function records()
    type(particle), allocatable :: p(:)
    type(particle) :: held
    integer :: i, step
    p = [(particle([i, 0, 1], [0, 1, -i], 1 + mod(i, 3), i), i = 1, 2000)]
    do step = 1, 3000
      do i = 1, size(p)
        p(i)%v = p(i)%v - 1e-3_dp*p(i)%x/p(i)%mass
        p(i)%x = p(i)%x + 1e-3_dp*p(i)%v
      end do
      do i = 1 + mod(step, 2), size(p) - 1, 2
        if (p(i)%x(1) > p(i + 1)%x(1)) then
          held = p(i)
          p(i) = p(i + 1)
          p(i + 1) = held
        end if
      end do
    end do
    records = sum(p%x(1)**2)
  end function

  subroutine exchange()
    integer :: i
    do i = 1, current%n
      current%flux(i) = current%area(i)*(current%u(current%left(i)) - current%u(current%right(i)))
    end do
    do i = 1, current%n
      current%u(i) = current%u(i) + 0.1_dp*current%flux(i)
    end do
  end subroutine

  real(dp) function pointer_mesh()
    integer, parameter :: n = 2000
    integer :: i, step
    allocate (current)
    allocate (current%left(n), current%right(n), current%u(n), current%flux(n), current%area(n))
    current%n = n
    current%left = [(1 + mod(i, n), i = 1, n)]
    current%right = [(i, i = 1, n)]
    current%u = [(mod(i, 17), i = 1, n)]
    current%area = 0.5_dp
    do step = 1, 8000
      call exchange()
    end do
    pointer_mesh = sum(current%u**2)
  end function

  subroutine smooth(x, n)
    integer, intent(in) :: n
    real(dp), intent(inout) :: x(n)
    real(dp) :: work(n)
    work = x
    x(2:n - 1) = 0.25_dp*(work(:n - 2) + work(3:)) + 0.5_dp*work(2:n - 1)
  end subroutine

  subroutine smooth_all(a)
    real(dp), intent(inout) :: a(:, :)
    integer :: i
    do i = 1, size(a, 1)
      call smooth(a(i, :), size(a, 2))
      call smooth(a(:, i), size(a, 1))
    end do
  end subroutine

  real(dp) function sections()
    real(dp), allocatable :: a(:, :)
    integer :: i, step
    a = reshape([(mod(i, 11), i = 1, 100**2)], [100, 100])
    do step = 1, 1500
      call smooth_all(a)
    end do
    sections = sum(a)
  end function

  pure function differences(x) result(d)
    real(dp), intent(in) :: x(:)
    real(dp), allocatable :: d(:)
    d = x(2:) - x(:size(x) - 1)
  end function

  pure function laplacian(u) result(l)
    real(dp), intent(in) :: u(:, :)
    real(dp) :: l(size(u, 1), size(u, 2))
    integer :: i, j
    l = 0
    do concurrent(j=2:size(u, 2) - 1, i=2:size(u, 1) - 1)
      l(i, j) = u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1) - 4*u(i, j)
    end do
  end function

  real(dp) function array_results()
    real(dp), allocatable :: u(:, :), l(:, :)
    integer :: i, step
    u = reshape([(mod(i, 11), i = 1, 200**2)], [200, 200])
    do step = 1, 600
      l = laplacian(u)
      u = u + 0.1_dp*l + 0.01_dp*laplacian(l)
    end do
    array_results = sum(u)
  end function

  real(dp) function new_results()
    real(dp), allocatable :: x(:), d(:)
    integer :: i, step
    x = [(mod(i*i, 11), i = 1, 300)]
    do step = 1, 150000
      d = differences(differences(x))
      x(2:299) = x(2:299) + 0.1_dp*d
    end do
    new_results = sum(x)
  end function

  recursive function merged(a) result(s)
    integer, intent(in) :: a(:)
    integer, allocatable :: s(:)
    if (size(a) < 2) then
      s = a
    else
      s = [merged(pack(a(2:), a(2:) < a(1))), a(1), merged(pack(a(2:), a(2:) >= a(1)))]
    end if
  end function

  real(dp) function functional_sort()
    integer, allocatable :: a(:)
    integer(int64) :: state
    integer :: i
    state = 5
    allocate (a(150000))
    do i = 1, size(a)
      a(i) = int(1e8_dp*next_random(state))
    end do
    a = merged(a)
    functional_sort = sum(real(a(::1000), dp))
  end function

  recursive integer function fibonacci(n) result(f)
    integer, intent(in) :: n
    if (n < 2) then
      f = n
    else
      f = fibonacci(n - 1) + fibonacci(n - 2)
    end if
  end function

  real(dp) function recursion()
    recursion = fibonacci(35 + command_argument_count()/9)
  end function

  real(dp) function getters()
    class(grid), allocatable :: g
    integer :: step
    allocate (g)
    allocate (g%q(4, 50, 50), g%change(4, 50, 50), source=0.0_dp)
    g%q(:, 1, :) = 1
    do step = 1, 600
      call g%advance()
    end do
    getters = sum(g%q)
  end function
end module

program main
  use objects
  implicit none
  call measure('duals', duals)
  call measure('small_fields', small_fields)
  call measure('large_fields', large_fields)
  call measure('copies', copies)
  call measure('append', append)
  call measure('append_strings', append_strings)
  call measure('any_list', any_list)
  call measure('hash_table', hash_table)
  call measure('stacks', stacks)
  call measure('integrator', integrator)
  call measure('records', records)
  call measure('pointer_mesh', pointer_mesh)
  call measure('sections', sections)
  call measure('array_results', array_results)
  call measure('new_results', new_results)
  call measure('functional_sort', functional_sort)
  call measure('recursion', recursion)
  call measure('getters', getters)
end program
