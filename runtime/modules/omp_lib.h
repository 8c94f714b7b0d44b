! OpenMP's routines, for programs that do not use the module omp_lib.
      include 'omp_lib_constants.h'
      include 'omp_lib_routines.h'
