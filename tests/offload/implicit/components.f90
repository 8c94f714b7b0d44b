! FLAGS: -fopenacc -fdo-concurrent=device
! WITH: inputs/meshes.f90
! ENV: PYFLANG_DEVICE={cpu,sim}
! Implicit mapping follows components at any depth, and into callees.
program components
  use meshes
  implicit none
  type(mesh) :: m
  type(row) :: rows(3), w
  type(link), pointer :: head, fresh
  type(link) :: views(2)
  integer, target :: pool(6)
  integer :: r(3), i, t

  allocate (m%rows(3))
  do i = 1, 3
    m%rows(i)%c = [(i*t, t=1, i)]
    rows(i)%c = [i, i]
    rows(i)%spare = [0]
  end do
  do concurrent(i=1:3)
    r(i) = total(m, i) + rows(i)%c(2)
    rows(i)%spare(1) = -i
  end do
  if (any(r /= [2, 8, 21]) .or. rows(3)%spare(1) /= -3) error stop 1

  !$acc parallel loop
  do i = 1, 3
    associate (own => m%rows(i))
      call double(own)
    end associate
  end do
  if (any(m%rows(3)%c /= [6, 12, 18])) error stop 2

  head => null()
  do i = 1, 4
    allocate (fresh)
    allocate (fresh%values(2), source=i)
    fresh%next => head
    head => fresh
  end do
  !$acc serial
  r(1) = sum_of_list(head)
  !$acc end serial
  if (r(1) /= 20) error stop 3

  pool = 0
  views(1)%values => pool(1:4)
  views(2)%values => pool(3:6)
  !$acc serial
  do i = 1, 2
    views(i)%values = views(i)%values + i
  end do
  !$acc end serial
  if (any(pool /= [1, 1, 3, 3, 2, 2])) error stop 4

  ! Each private copy is allocated like the original, whose value is the host's.
  w%c = [1, 2, 3, 4]
  !$acc parallel loop private(w)
  do i = 1, 3
    w%c(:) = i
    r(i) = sum(w%c)
  end do
  if (any(r /= [4, 8, 12])) error stop 5
  !$acc data copyin(w, w%c)
  w%c(1) = 11
  !$acc parallel loop firstprivate(w)
  do i = 1, 3
    r(i) = w%c(i)
  end do
  !$acc end data
  if (any(r /= [11, 2, 3])) error stop 6

  !$acc parallel copy(w)
  !$acc loop private(w)
  do i = 1, 3
    w%c(:) = i
    r(i) = sum(w%c)
  end do
  !$acc end parallel
  if (any(r /= [4, 8, 12]) .or. any(w%c /= [11, 2, 3, 4])) error stop 8

  ! A callee's own DO CONCURRENT runs in place.
  do concurrent(i=1:3)
    call negate(rows(i)%c)
  end do
  if (any(rows(2)%c /= -2)) error stop 7
end
