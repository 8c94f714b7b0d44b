/* Code as gcc -fopenmp would compile it, and calls as gfortran would make them. */
void GOMP_atomic_start(void), GOMP_atomic_end(void);
void omp_set_lock(void *), omp_unset_lock(void *);
int omp_get_team_num(void), omp_get_num_teams_(void);
int omp_test_nest_lock_(void *);
void omp_unset_nest_lock_(void *);

void add_atomically(double _Complex *sum) {
  GOMP_atomic_start();
  *sum += 1;
  GOMP_atomic_end();
}

void add_under_lock(void *lock, volatile int *count) {
  omp_set_lock(lock);
  *count += 1;
  omp_unset_lock(lock);
}

int depth_of(void *nest_lock) {
  int depth = omp_test_nest_lock_(nest_lock);
  omp_unset_nest_lock_(nest_lock);
  return depth;
}

int team_seen(void) { return 10 * omp_get_num_teams_() + omp_get_team_num(); }
