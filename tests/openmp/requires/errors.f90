! FLAGS: -fopenmp
subroutine early(x)
  !$omp atomic
  x = x + 1
  !$omp target
  !$omp end target
end subroutine

subroutine late()
  !$omp requires atomic_default_mem_order(seq_cst) ! ERROR: must come before any atomic construct
  !$omp requires unified_shared_memory ! ERROR: before any device construct
end subroutine
