module requiring
  !$omp requires unified_address atomic_default_mem_order(acq_rel)
end module
