submodule (series) body
contains
  module procedure add_squares
    !$ use omp_lib
    integer :: i
    total = 0
    threads = 0
#ifdef _OPENMP
    !$omp parallel do reduction(+: total) reduction(max: threads)
    do i = first, last
      total = total + square(i)
      threads = max(threads, omp_get_thread_num() + 1)
    end do
#endif
  end procedure
end submodule
