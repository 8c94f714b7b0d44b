/* -fcheck=races asks whether anything orders two accesses, not whether they happened to overlap.
 *
 * An agent is a thread of a team, a team of a league, or a task. Each has a slot, a clock that it
 * advances whenever others could learn of its progress, and a vector clock: for each slot, the time
 * up to which that slot's accesses are known to precede its own. Shadow memory holds the slot and
 * time of the latest accesses to each word.
 *
 * Each iteration of a parallel loop advances the clock too. So an agent can see that an earlier
 * access of its own belongs to another iteration, which another thread might have run. */
#ifndef PYFLANG_RACE_AGENTS_H
#define PYFLANG_RACE_AGENTS_H

#include "races.h"

/* An agent that finds no free slot has slot 0, and its accesses are not checked. */
enum { SLOTS = 512, MOST_LOOPS = 16, MOST_LOCKS = 16, IN_STEP = 32 };

typedef struct {
  uint32_t count, *times;
} vector_clock;

typedef struct {
  int32_t kind;
  bool is_checked, made_agent;
  uint32_t opened;    /* storage that is newer is private to the loop */
  uint32_t start;     /* from here to `iteration` are the iterations that nothing orders */
  uint32_t iteration; /* when the one at hand began */
  int64_t chunk, left;
  const char *where;
} race_loop;

typedef struct race_lock {
  const void *address;
  int32_t contention_group;
  vector_clock released, signaled;
  struct race_lock *next;
} race_lock;

typedef struct {
  race_lock *lock;
  uint32_t since;
  bool is_signal; /* others can know that it is held, so its release tells them something */
} held_lock;

/* What a task inherits from its maker. */
typedef struct {
  struct race_team *team;
  struct race_taskgroup *group;
  int32_t level, members, barriers, contention_group;
  bool is_final, knows_thread;
} race_setting;

typedef struct race_team {
  vector_clock forked, arrived[2]; /* barriers take turns, as a thread may reach the next early */
  int32_t contention_group;
} race_team;

typedef struct race_agent {
  uint32_t slot, clock, born, singles;
  uint32_t in_step; /* for this many more accesses, it may be in step with other threads */
  int32_t depth, locks, calls_out;
  const char *noun; /* for the others that it may race with */
  bool is_marked; /* it has synchronized outside any loop, and so may have drawn a number */
  race_setting setting;
  struct race_family *children;
  struct race_agent *outer; /* that this thread ran before */
  race_loop loops[MOST_LOOPS];
  held_lock held[MOST_LOCKS];
  /* Its own entry stops short of the iterations that are being checked. */
  uint32_t horizon[SLOTS];
} race_agent;

/* Null outside parallel code, where nothing is recorded. */
extern _Thread_local race_agent *pyf_race_agent __attribute__((tls_model("initial-exec")));

/* agents.c. All of these take the lock that guards every vector clock but an agent's own. */
race_agent *pyf_race_begin_agent(const vector_clock *known, const char *noun);
void pyf_race_end_agent(void);
void pyf_race_publish(vector_clock *to);
void pyf_race_learn(const vector_clock *from);
bool pyf_race_covers(const vector_clock *clock, uint32_t slot, uint32_t time);
bool pyf_race_ran_here(uint32_t slot, uint32_t time);
/* Earlier iterations are now ordered before the one at hand. */
void pyf_race_order_iterations(void);
void pyf_race_signal_locks(void);
void *pyf_race_new(size_t size);

/* tasks.c */
void pyf_race_disown_children(race_agent *parent);

/* reports.c. The other access is another agent's, unless `loop` is given. */
void pyf_race_report(const pyf_site *site, const pyf_site *other, const race_loop *loop);
uint32_t pyf_race_number(pyf_site *site);
const pyf_site *pyf_race_site(uint32_t number);
enum { SITE_BITS = 17 };

#endif
