! Serial code in many styles: sparse, particles, derived types, pointers, strings, branches.
include 'timing.inc'

module vectors
  use timing, only: dp
  implicit none
  type :: vector
    real(dp) :: x, y, z
  end type
  interface operator(+)
    module procedure add
  end interface
  interface operator(*)
    module procedure scaled
  end interface
contains
  elemental type(vector) function add(a, b)
    type(vector), intent(in) :: a, b
    add = vector(a%x + b%x, a%y + b%y, a%z + b%z)
  end function

  elemental type(vector) function scaled(s, a)
    real(dp), intent(in) :: s
    type(vector), intent(in) :: a
    scaled = vector(s*a%x, s*a%y, s*a%z)
  end function

  pure function cross(a, b) result(c)
    real(dp), intent(in) :: a(3), b(3)
    real(dp) :: c(3)
    c = [a(2)*b(3) - a(3)*b(2), a(3)*b(1) - a(1)*b(3), a(1)*b(2) - a(2)*b(1)]
  end function
end module

module shapes
  use timing, only: dp
  implicit none
  type, abstract :: figure
  contains
    procedure(measurement), deferred :: area
  end type
  abstract interface
    real(dp) function measurement(self)
      import :: figure, dp
      class(figure), intent(in) :: self
    end function
  end interface
  type, extends(figure) :: circle
    real(dp) :: radius
  contains
    procedure :: area => circle_area
  end type
  type, extends(figure) :: box
    real(dp) :: width, height
  contains
    procedure :: area => box_area
  end type
  type :: holder
    class(figure), allocatable :: item
  end type
contains
  real(dp) function circle_area(self)
    class(circle), intent(in) :: self
    circle_area = 3.14159_dp*self%radius**2
  end function

  real(dp) function box_area(self)
    class(box), intent(in) :: self
    box_area = self%width*self%height
  end function
end module

module styles
  use timing
  use vectors
  use shapes
  implicit none
  type :: csr
    integer, allocatable :: start(:), column(:)
    real(dp), allocatable :: value(:)
  end type
  type :: node
    integer :: key
    type(node), pointer :: left => null(), right => null()
  end type
  type :: fields
    real(dp), pointer :: density(:, :), flux(:, :)
  end type
contains
  subroutine multiply(a, x, y)
    type(csr), intent(in) :: a
    real(dp), intent(in) :: x(:)
    real(dp), intent(out) :: y(:)
    integer :: row, k
    do row = 1, size(y)
      y(row) = 0
      do k = a%start(row), a%start(row + 1) - 1
        y(row) = y(row) + a%value(k)*x(a%column(k))
      end do
    end do
  end subroutine

  real(dp) function sparse()
    integer, parameter :: n = 20000, width = 9
    type(csr) :: a
    real(dp) :: x(n), y(n)
    integer :: i, k, step
    a%start = [(1 + width*i, i = 0, n)]
    a%column = [((1 + mod(i + k*k*37, n), k = 1, width), i = 1, n)]
    a%value = [(1.0_dp/(1 + mod(i, 13)), i = 1, n*width)]
    x = 1
    do step = 1, 600
      call multiply(a, x, y)
      x = y/maxval(y)
    end do
    sparse = sum(x)
  end function

  real(dp) function particles()
    integer, parameter :: n = 1000
    real(dp), allocatable :: position(:, :), force(:, :)
    real(dp) :: d(3), r2, pull
    integer :: i, j, step
    allocate (position(3, n), force(3, n))
    do i = 1, n
      position(:, i) = [mod(i, 10), mod(i/10, 10), i/100]*1.1_dp + 0.01_dp*sin(real(i, dp))
    end do
    do step = 1, 40
      force = 0
      do i = 1, n - 1
        do j = i + 1, n
          d = position(:, i) - position(:, j)
          r2 = sum(d**2)
          if (r2 > 16) cycle
          pull = 48/r2**7 - 24/r2**4
          force(:, i) = force(:, i) + pull*d
          force(:, j) = force(:, j) - pull*d
        end do
      end do
      position = position + 1e-5_dp*force
    end do
    particles = sum(position**2)
  end function

  real(dp) function operators()
    type(vector), allocatable :: p(:), v(:)
    integer :: i, step
    p = [(vector(i, 0, -i), i = 1, 2000)]
    v = [(vector(0, i, 1), i = 1, 2000)]
    do step = 1, 20000
      v = v + (-1e-3_dp)*p
      p = p + 1e-3_dp*v
    end do
    operators = sum(p%x**2 + p%y**2)
  end function

  real(dp) function small_arrays()
    real(dp) :: turn(3, 3), v(3), axis(3)
    integer :: step
    turn = reshape([0.36_dp, -0.8_dp, 0.48_dp, 0.48_dp, 0.6_dp, 0.64_dp, -0.8_dp, 0.0_dp, 0.6_dp], &
                   [3, 3])
    v = [1, 2, 3]
    axis = [0, 0, 1]
    small_arrays = 0
    do step = 1, 4000000
      v = matmul(turn, v) + 0.01_dp*cross(axis, v)
      v = v/sqrt(dot_product(v, v))
      small_arrays = small_arrays + v(1)**2
    end do
  end function

  recursive subroutine insert(tree, key)
    type(node), pointer, intent(inout) :: tree
    integer, intent(in) :: key
    if (.not. associated(tree)) then
      allocate (tree)
      tree%key = key
    else if (key < tree%key) then
      call insert(tree%left, key)
    else
      call insert(tree%right, key)
    end if
  end subroutine

  recursive integer function fell(tree) result(height)
    type(node), pointer, intent(inout) :: tree
    height = 0
    if (.not. associated(tree)) return
    height = fell(tree%left)
    height = 1 + max(height, fell(tree%right))
    deallocate (tree)
  end function

  real(dp) function trees()
    type(node), pointer :: root
    integer(int64) :: state
    integer :: i, round
    state = 1
    trees = 0
    do round = 1, 80
      root => null()
      do i = 1, 10000
        call insert(root, int(1e6_dp*next_random(state)))
      end do
      trees = trees + fell(root)
    end do
  end function

  subroutine advect(f)
    type(fields), intent(inout) :: f
    integer :: i, j
    do j = 1, size(f%density, 2)
      do i = 2, size(f%density, 1)
        f%flux(i, j) = 0.3_dp*(f%density(i - 1, j) - f%density(i, j))
      end do
      do i = 2, size(f%density, 1)
        f%density(i, j) = f%density(i, j) + f%flux(i, j)
      end do
    end do
  end subroutine

  real(dp) function pointer_fields()
    type(fields) :: f
    integer :: step
    allocate (f%density(400, 40), f%flux(400, 40))
    f%density = 0
    do step = 1, 8000
      f%density(1, :) = mod(step, 7)
      call advect(f)
    end do
    pointer_fields = sum(f%density)
    deallocate (f%density, f%flux)
  end function

  pure function upper(text)
    character(*), intent(in) :: text
    character(len(text)) :: upper
    integer :: i
    upper = text
    do i = 1, len(text)
      if (text(i:i) >= 'a' .and. text(i:i) <= 'z') upper(i:i) = achar(iachar(text(i:i)) - 32)
    end do
  end function

  real(dp) function strings()
    character(12), parameter :: words(4) = [character(12) :: 'alpha', 'beta', 'gamma', 'delta']
    character(80) :: line
    character(:), allocatable :: key
    integer :: step
    strings = 0
    do step = 1, 1000000
      line = '  '//trim(words(1 + mod(step, 4)))//' = '//trim(words(1 + mod(step, 3)))//' ! note'
      key = upper(trim(adjustl(line(:index(line, '=') - 1))))
      select case (key)
      case ('ALPHA', 'GAMMA')
        strings = strings + len_trim(line)
      case default
        strings = strings + scan(line, '!#')
      end select
    end do
  end function

  recursive subroutine quicksort(a)
    real(dp), intent(inout) :: a(:)
    real(dp) :: pivot
    integer :: i, j
    if (size(a) < 2) return
    pivot = a(size(a)/2)
    i = 0
    j = size(a) + 1
    do
      do
        i = i + 1
        if (a(i) >= pivot) exit
      end do
      do
        j = j - 1
        if (a(j) <= pivot) exit
      end do
      if (i >= j) exit
      a([i, j]) = a([j, i])
    end do
    call quicksort(a(:j))
    call quicksort(a(j + 1:))
  end subroutine

  real(dp) function sorting()
    real(dp), allocatable :: a(:)
    integer(int64) :: state
    integer :: i
    state = 7
    allocate (a(1000000))
    do i = 1, size(a)
      a(i) = next_random(state)
    end do
    call quicksort(a)
    sorting = sum(a(::1000))
  end function

  real(dp) function edit_distance()
    integer, parameter :: n = 6000
    integer :: a(n), b(n), above(0:n), here(0:n), i, j
    a = [(mod(i*i, 7), i = 1, n)]
    b = [(mod(i*3, 5), i = 1, n)]
    above = [(i, i = 0, n)]
    do j = 1, n
      here(0) = j
      do i = 1, n
        here(i) = min(above(i) + 1, here(i - 1) + 1, above(i - 1) + merge(0, 1, a(i) == b(j)))
      end do
      above = here
    end do
    edit_distance = above(n)
  end function

  subroutine transform(z)
    complex(dp), intent(inout) :: z(0:)
    complex(dp) :: root, w, t
    integer :: half, first, k
    half = size(z)/2
    do while (half >= 1)
      root = exp(cmplx(0, -acos(-1.0_dp)/half, dp))
      do first = 0, size(z) - 1, 2*half
        w = 1
        do k = first, first + half - 1
          t = z(k) - z(k + half)
          z(k) = z(k) + z(k + half)
          z(k + half) = t*w
          w = w*root
        end do
      end do
      half = half/2
    end do
  end subroutine

  real(dp) function fourier()
    complex(dp) :: z(4096)
    integer :: i, step
    z = [(cmplx(mod(i, 5), mod(i, 3), dp), i = 1, size(z))]
    do step = 1, 1500
      call transform(z)
      z = z/64
    end do
    fourier = sum(real(z*conjg(z)))
  end function

  real(dp) function dispatch()
    type(holder) :: items(1000)
    integer :: i, step
    do i = 1, size(items)
      if (mod(i, 3) == 0) then
        items(i)%item = circle(i)
      else
        items(i)%item = box(i, 2)
      end if
    end do
    dispatch = 0
    do step = 1, 30000
      do i = 1, size(items)
        dispatch = dispatch + items(i)%item%area()
      end do
    end do
  end function

  subroutine add_across(a, b, n)
    integer, intent(in) :: n
    real(dp), intent(inout) :: a(n, n)
    real(dp), intent(in) :: b(n, n)
    integer :: i, j
    do i = 1, n
      do j = 1, n
        a(i, j) = 0.5_dp*a(i, j) + b(i, j)
      end do
    end do
  end subroutine

  real(dp) function row_order()
    real(dp), allocatable :: a(:, :), b(:, :)
    integer :: step
    allocate (a(500, 500), b(500, 500), source=1.0_dp)
    do step = 1, 300
      b(step, 1) = step
      call add_across(a, b, size(a, 1))
    end do
    row_order = sum(a)
  end function

  subroutine limit(slope, u, theta)
    real(dp), intent(out) :: slope(:)
    real(dp), intent(in) :: u(0:), theta
    real(dp) :: left, right
    integer :: i
    do i = 1, size(slope)
      left = u(i) - u(i - 1)
      right = u(i + 1) - u(i)
      if (left*right <= 0) then
        slope(i) = 0
      else if (abs(left) < abs(right)) then
        slope(i) = sign(min(theta*abs(left), abs(left + right)/2), left)
      else
        slope(i) = sign(min(theta*abs(right), abs(left + right)/2), right)
      end if
    end do
  end subroutine

  real(dp) function limiter()
    real(dp) :: u(0:4001), slope(4000)
    integer(int64) :: state
    integer :: i, step
    state = 3
    do i = 0, 4001
      u(i) = next_random(state)
    end do
    limiter = 0
    do step = 1, 15000
      call limit(slope, u, 1 + step*1e-5_dp)
      limiter = limiter + abs(slope(1 + mod(step, 4000)))
    end do
  end function

  real(dp) function life()
    integer :: cells(128, 128), around(128, 128), i, j, step
    cells = reshape([((merge(1, 0, mod(i*i + 3*j*i, 7) < 3), i = 1, 128), j = 1, 128)], [128, 128])
    life = 0
    do step = 1, 2000
      around = cells + cshift(cells, 1, 1) + cshift(cells, -1, 1)
      around = around + cshift(around, 1, 2) + cshift(around, -1, 2) - cells
      where (around == 3)
        cells = 1
      elsewhere (around /= 2)
        cells = 0
      end where
      life = life + count(cells == 1)
    end do
  end function
end module

program main
  use styles
  implicit none
  call measure('sparse', sparse)
  call measure('particles', particles)
  call measure('operators', operators)
  call measure('small_arrays', small_arrays)
  call measure('trees', trees)
  call measure('pointer_fields', pointer_fields)
  call measure('strings', strings)
  call measure('sorting', sorting)
  call measure('edit_distance', edit_distance)
  call measure('fourier', fourier)
  call measure('dispatch', dispatch)
  call measure('row_order', row_order)
  call measure('limiter', limiter)
  call measure('life', life)
end program
