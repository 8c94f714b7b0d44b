/* How many threads to use when the user has not said. The thread runtimes go by the affinity mask
 * alone, which shows neither a container's quota nor the other ranks of an MPI job. */
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "openmp_api.h"

enum { MOST_PROCESSORS = 8192 };

/* Each is 0 where there is no limit. */
static int32_t quota, share_of_rank;
static bool has_user_chosen;

/* The first two numbers of a file. Those that it lacks are left as they were. */
static void read_numbers(const char *root, const char *group, const char *name, long long *first,
                         long long *second) {
  char path[PATH_MAX];
  if (snprintf(path, sizeof path, "%s%s/%s", root, group, name) >= PATH_MAX) return;
  FILE *file = fopen(path, "re");
  if (file && fscanf(file, "%lld", first) == 1 && second && fscanf(file, "%lld", second) != 1)
    *first = 0;
  if (file) fclose(file);
}

/* A group is limited by all those above it. In a container, only the topmost may be visible. */
static int32_t quota_of(char *group, bool is_version_2) {
  int32_t cores = 0;
  for (char *slash = strchr(group, 0); slash; slash = strrchr(group, '/')) {
    long long time = 0, period = 0;
    *slash = 0;
    if (is_version_2) {
      read_numbers("/sys/fs/cgroup", group, "cpu.max", &time, &period);
    } else {
      read_numbers("/sys/fs/cgroup/cpu", group, "cpu.cfs_quota_us", &time, NULL);
      if (time > 0) read_numbers("/sys/fs/cgroup/cpu", group, "cpu.cfs_period_us", &period, NULL);
    }
    if (time > 0 && period > 0 && time / period < MOST_PROCESSORS)
      cores = tighter(cores, (time + period - 1) / period);
  }
  return cores;
}

/* Lines are like `0::/path` under version 2 of cgroups, and `4:cpu,cpuacct:/path` under 1. */
static int32_t cgroup_quota(void) {
  int32_t cores = 0;
  char line[PATH_MAX];
  FILE *file = fopen("/proc/self/cgroup", "re");
  while (file && fgets(line, sizeof line, file)) {
    char *rest = line, *controllers = (strsep(&rest, ":"), strsep(&rest, ":"));
    char *group = strsep(&rest, "\n");
    while (group && controllers) {
      const char *name = strsep(&controllers, ",");
      if (!*name || !strcmp(name, "cpu")) cores = tighter(cores, quota_of(group, !*name));
    }
  }
  if (file) fclose(file);
  return cores;
}

static int32_t setting(const char *name) { return getenv(name) ? atoi(getenv(name)) : 0; }

/* As the launchers of Open MPI, MPICH and Intel MPI, MVAPICH, HPE and Slurm tell it. */
static int32_t ranks_on_node(void) {
  return setting("OMPI_COMM_WORLD_LOCAL_SIZE") ?: setting("MPI_LOCALNRANKS") ?:
         setting("MV2_COMM_WORLD_LOCAL_SIZE") ?: setting("PALS_LOCAL_SIZE") ?:
         setting("SLURM_STEP_TASKS_PER_NODE");
}

/* A rank may be bound to a part of them. Asking for all is how to learn which the job may use. */
static int32_t processors_of_job(void) {
  cpu_set_t own[MOST_PROCESSORS / CPU_SETSIZE], all[MOST_PROCESSORS / CPU_SETSIZE];
  if (sched_getaffinity(0, sizeof own, own)) return 0;
  memset(all, -1, sizeof all);
  if (sched_setaffinity(0, sizeof all, all)) return 0;
  int32_t count = sched_getaffinity(0, sizeof all, all) ? 0 : CPU_COUNT_S(sizeof all, all);
  sched_setaffinity(0, sizeof own, own);
  return count;
}

static void find_limits(void) {
  if (setting("OMP_NUM_THREADS")) return;
  int saved = errno;
  quota = cgroup_quota();
  int32_t ranks = ranks_on_node(), cores = ranks > 1 ? tighter(quota, processors_of_job()) : 0;
  if (cores) share_of_rank = setting("SLURM_CPUS_PER_TASK") ?: cores / ranks ?: 1;
  errno = saved;
}

/* Each of the program's own threads has its own default, which its teams inherit. */
int32_t pyf_default_threads(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  static _Thread_local bool is_settled;
  if (!is_settled) {
    pthread_once(&once, find_limits);
    is_settled = true;
    if (setting("OMP_MAX_ACTIVE_LEVELS") > 1 && !getenv("OMP_NESTED") && !omp_get_level())
      pyf_set_max_active_levels(omp_get_max_active_levels());
    int32_t threads = omp_get_max_threads();
    if (quota && quota < threads && threads == omp_get_num_procs() && !omp_get_level())
      omp_set_num_threads(quota);
  }
  return omp_get_max_threads();
}

void pyf_choose_threads(int32_t threads) {
  pyf_default_threads();
  __atomic_store_n(&has_user_chosen, true, __ATOMIC_RELAXED);
  omp_set_num_threads(threads);
}

int32_t pyf_threads_for_gangs(int32_t gangs) {
  int32_t threads = tighter(gangs, pyf_default_threads());
  if (__atomic_load_n(&has_user_chosen, __ATOMIC_RELAXED)) return threads;
  return tighter(share_of_rank, threads);
}
