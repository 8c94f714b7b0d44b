! Mappers, allocatable components and declared variables, from a module in another file.
! FLAGS: -fopenmp
! WITH: inputs/meshes.f90
! ENV: PYFLANG_DEVICE=sim
program derived_types
  use meshes
  implicit none
  type :: mesh
    type(span) :: edges(2)
    real, allocatable :: weights(:), unused(:)
  end type
  type(mesh) :: m
  type(node) :: list
  integer :: i, total

  do i = 1, 2
    m%edges(i)%length = 2
    allocate (m%edges(i)%points(3), source=1.0)
  end do
  m%weights = [2, 3]
  !$omp target data map(m)
  m%weights = 0
  !$omp target
  do i = 1, 2
    if (.not. allocated(m%unused)) m%edges(i)%points(1:2) = m%weights(i)
  end do
  !$omp end target
  if (any(m%edges(1)%points /= 1)) error stop 'moved too early'
  !$omp target update from(m%edges(1))
  if (any(m%edges(1)%points /= [2, 2, 1]) .or. m%edges(2)%points(1) /= 1) error stop 'update'
  !$omp end target data
  if (any(m%edges(2)%points /= [3, 3, 1]) .or. any(m%weights /= [2, 3])) error stop 'deep'

  !$omp target map(mapper(header), tofrom: m%edges(1))
  m%edges(1)%length = 1
  !$omp end target
  if (m%edges(1)%length /= 1 .or. m%edges(1)%points(1) /= 2) error stop 'named mapper'

  list = node(1, node(2, node(3)))
  !$omp target enter data map(to: list)
  list%next%next%value = 0
  !$omp target map(from: total)
  total = list%value + list%next%value + list%next%next%value
  !$omp end target
  !$omp target exit data map(release: list)
  if (total /= 6) error stop 'recursive'

  offset = 0
  linked = 100
  !$omp target data map(to: linked)
  linked = 0
  !$omp target map(from: total)
  total = shifted(1)
  offset = 5
  !$omp end target
  !$omp end target data
  if (total /= 111 .or. shifted(1) /= 1) error stop 'declare target'
  !$omp target update from(offset)
  if (offset /= 5) error stop 'update of a declared variable'
end program
