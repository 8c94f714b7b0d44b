project('series', 'c', 'fortran')
needs = [dependency('openmp', language: 'fortran')]
series = library('series', 'src/series.f90', 'src/series_body.F90', 'src/square.c', dependencies: needs)

flags = []
if get_option('mpi')
  needs += dependency('mpi', language: 'fortran')
  flags += '-DWITH_MPI'
endif
executable('main', 'app/main.F90', link_with: series, dependencies: needs, fortran_args: flags)
