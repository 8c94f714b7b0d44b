/* What -fcheck=races calls. runtime/checks/races/agents.h describes the method. */
#ifndef PYFLANG_RACES_H
#define PYFLANG_RACES_H

#include "threads.h"

/* An output is an element that its DO CONCURRENT loop stores and never reads. */
enum { PYF_SITE_WRITES = 1, PYF_SITE_ATOMIC = 2, PYF_SITE_OUTPUT = 4, PYF_SITE_PRIVATE = 8 };

/* An access in the source. */
typedef struct {
  const char *name, *where;
  int32_t flags, line;
  uint32_t number; /* 0 until the site is first reached */
} pyf_site;

/* In a constructor: the procedures of a file that has the check. */
ENTRY void pyf_race_register(void *const *procedures, int64_t count);
/* Of numbers of 4, 8 or 16 bytes, none of them atomic. */
ENTRY void pyf_race_accesses(pyf_site *sites, void *const *addresses, int64_t count);
ENTRY void pyf_race_range(pyf_site *site, const void *address, int64_t size);
/* The storage is new, and so has no past. */
ENTRY void pyf_race_own(const void *address, int64_t size);

/* What a loop's iterations may not do to each other. */
enum {
  PYF_LOOP_THREADS = 0,     /* conflict, unless a thread knows which it is */
  PYF_LOOP_INDEPENDENT = 1, /* conflict */
  PYF_LOOP_CONCURRENT = 2,  /* pass values on, or overwrite what another needs */
  PYF_LOOP_SIMD = 3,        /* pass values on to the same or an earlier statement */
};
/* The iterations of one `chunk` run in order; of a SIMD loop, it is the `safelen`. The result names
 * the loop in the next two. */
ENTRY int32_t pyf_race_begin_loop(int32_t kind, int64_t chunk, const char *where);
ENTRY void pyf_race_iteration(int32_t loop);
ENTRY void pyf_race_end_loop(int32_t loop);

/* How many teams there should be if the program does not say. */
ENTRY int32_t pyf_race_teams(void);
/* The thread that should run a `single` construct. */
ENTRY int32_t pyf_race_single(void);
ENTRY void *pyf_race_fork(void);
enum { PYF_TEAM_THREADS = 0, PYF_TEAM_LEAGUE = 1, PYF_TEAM_ALONE = 2 };
ENTRY void pyf_race_begin_member(void *team, int32_t kind);
ENTRY void pyf_race_end_member(void);
ENTRY void pyf_race_join(void *team);
ENTRY void pyf_race_arrive(void);
ENTRY void pyf_race_depart(void);

ENTRY void *pyf_race_spawn(bool may_defer, bool is_final, const pyf_dependence *dependences,
                           int64_t count);
ENTRY void pyf_race_begin_task(void *task);
ENTRY void pyf_race_end_task(void *task);
ENTRY void pyf_race_taskwait(void);
ENTRY void pyf_race_begin_taskgroup(void);
ENTRY void pyf_race_end_taskgroup(void);

/* After a lock is taken, and before it is given back. A null one is that of all reductions. */
ENTRY void pyf_race_lock(const void *lock);
ENTRY void pyf_race_unlock(const void *lock);
/* All that precedes a release is ordered before all that follows a later acquisition. */
ENTRY void pyf_race_release(void);
ENTRY void pyf_race_acquire(void);
/* The program may now choose its data by the thread that it is on. */
ENTRY void pyf_race_know_thread(void);
/* If the callee lacks the check, gives true, and the second must follow the call. */
ENTRY bool pyf_race_call(const void *callee);
ENTRY void pyf_race_return(void);
/* At the start and end of a procedure that such code could call. */
ENTRY void pyf_race_enter(void);
ENTRY void pyf_race_leave(void);

#endif
