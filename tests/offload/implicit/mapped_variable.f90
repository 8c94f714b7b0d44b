! FLAGS: -fopenmp
! ENV: PYFLANG_DEVICE={cpu,sim}
! EXIT: 2
! STDERR: mapped_variable.f90:9:1: error: 'a' is mapped, so assignment in a kernel cannot reallocate it
integer, allocatable :: a(:)
a = [1, 2]
!$omp target
a = 2*a
a = [a, 3]
!$omp end target
end
