! The routines through the header, and declared by hand, in fixed form.
! BUILD: -fopenmp={libgomp,libomp}
! BUILD: -fopenmp -fdefault-integer-8
      program routines
      implicit none
      include 'omp_lib.h'
      integer(omp_sched_kind) kind
      integer chunk, length, seen
      character(20) text
      call omp_set_num_threads(3)
      call omp_set_dynamic(.false.)
      call omp_set_schedule(omp_sched_guided, 5)
      call omp_get_schedule(kind, chunk)
      if (kind .ne. omp_sched_guided .or. chunk .ne. 5) stop 1
      if (omp_get_max_threads() .ne. 3 .or. omp_get_dynamic()) stop 2
      if (omp_get_wtime() .lt. 0 .or. omp_get_wtick() .le. 0) stop 3
      call omp_set_affinity_format('%n of %N')
      if (omp_get_affinity_format(text) .ne. 8) stop 4
      seen = 0
c$omp parallel private(text, length) reduc
c$omp+tion(+: seen)
      length = omp_capture_affinity(text, '%N')
      if (text(:length) .ne. '3') stop 5
      if (omp_get_team_size(1) .ne. 3) stop 6
      if (omp_get_ancestor_thread_num(2) .ne. -1) stop 7
      call by hand(seen)
*$omp end parallel
      if (seen .ne. 0
c$   &  + 3
     &  ) stop 8
      call omp_set_num_teams(4)
!$omp teams reduction(+: seen)
      seen = seen + omp_get_team_num()
      if (omp_get_num_teams() .ne. 4) stop 9
!$omp end teams
      if (seen .ne. 9 .or. openmp_version .ne. 202111) stop 10
      end

      subroutine by hand(seen)
      integer seen
      integer*4 omp_get_thread_num
      external omp_get_thread_num
      seen = seen + omp_get_thread_num()
      end
! NEEDS-ROUTINE: omp_aligned_alloc
