! FLAGS: -fopenmp
! WITH: inputs/requiring.f90
subroutine disagrees()
  use requiring
  !$omp requires atomic_default_mem_order(relaxed) ! ERROR: 'relaxed' conflicts with 'acq_rel'
end subroutine
