/* Agents, their clocks, their loops and their teams. */
#include "agents.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "../../threads/openmp_api.h"
#include "core.h"

/* A slot's earlier holders count as ordered before its next, so reusing one may hide a race. Up to
 * this many are used before that is risked. */
enum { PLENTY = 192 };
#define WORN_OUT (UINT32_MAX / 2)

_Thread_local race_agent *pyf_race_agent;

static pthread_mutex_t clocks = PTHREAD_MUTEX_INITIALIZER;
static uint32_t slots_used = 1, last_time[SLOTS];
static bool is_taken[SLOTS];
static _Thread_local uint32_t *ran_here; /* for each slot, the latest time on this thread */

void *pyf_race_new(size_t size) {
  void *storage = calloc(1, size);
  if (!storage) pyf_fatal(NULL, "out of memory for -fcheck=races");
  return storage;
}

static void lengthen(vector_clock *clock) {
  if (clock->count == slots_used) return;
  uint32_t *times = pyf_race_new(slots_used * sizeof *times);
  if (clock->count) memcpy(times, clock->times, clock->count * sizeof *times);
  free(clock->times);
  *clock = (vector_clock){slots_used, times};
}

static void tick(race_agent *agent) { agent->clock += agent->clock < UINT32_MAX; }

static void settle_horizon(race_agent *agent) {
  uint32_t horizon = UINT32_MAX;
  for (race_loop *loop = agent->loops + agent->depth; loop-- > agent->loops;) {
    if (loop->kind == PYF_LOOP_THREADS && agent->setting.knows_thread) loop->is_checked = false;
    if (loop->is_checked) horizon = loop->start - 1;
  }
  agent->horizon[agent->slot] = horizon;
}

static uint32_t free_slot(const uint32_t *known) {
  static uint32_t turn;
  for (uint32_t slot = 1; slot < slots_used; slot++)
    if (!is_taken[slot] && known[slot] >= last_time[slot] && last_time[slot] < WORN_OUT) return slot;
  for (uint32_t tries = 0; slots_used >= PLENTY && tries < slots_used; tries++) {
    uint32_t slot = turn++ % slots_used;
    if (slot && !is_taken[slot] && last_time[slot] < WORN_OUT) return slot;
  }
  return slots_used < SLOTS ? slots_used++ : 0;
}

bool pyf_race_ran_here(uint32_t slot, uint32_t time) { return time <= ran_here[slot]; }

/* With nothing `known`, it follows all agents that have ended. */
race_agent *pyf_race_begin_agent(const vector_clock *known, const char *noun) {
  race_agent *agent = pyf_race_new(sizeof *agent);
  if (!ran_here) ran_here = pyf_race_new(SLOTS * sizeof *ran_here);
  if ((agent->outer = pyf_race_agent)) ran_here[agent->outer->slot] = agent->outer->clock;
  pthread_mutex_lock(&clocks);
  memcpy(agent->horizon, known ? known->times : last_time,
         (known ? known->count : slots_used) * sizeof *last_time);
  agent->slot = free_slot(agent->horizon);
  is_taken[agent->slot] = true;
  agent->born = agent->clock = last_time[agent->slot] + 1;
  pthread_mutex_unlock(&clocks);
  agent->noun = noun, agent->in_step = IN_STEP;
  settle_horizon(agent);
  return pyf_race_agent = agent;
}

void pyf_race_end_agent(void) {
  race_agent *agent = pyf_race_agent;
  pyf_race_disown_children(agent);
  pthread_mutex_lock(&clocks);
  /* The last tick followed what it last published, and nothing has used that time. */
  if (agent->slot) last_time[agent->slot] = agent->clock - 1, is_taken[agent->slot] = false;
  pthread_mutex_unlock(&clocks);
  ran_here[agent->slot] = agent->clock - 1;
  pyf_race_agent = agent->outer;
  free(agent);
}

void pyf_race_publish(vector_clock *to) {
  race_agent *agent = pyf_race_agent;
  pthread_mutex_lock(&clocks);
  lengthen(to);
  for (uint32_t slot = 1; slot < to->count; slot++) {
    uint32_t time = !agent ? last_time[slot] : slot == agent->slot ? agent->clock : agent->horizon[slot];
    if (to->times[slot] < time) to->times[slot] = time;
  }
  pthread_mutex_unlock(&clocks);
  if (agent) tick(agent);
}

void pyf_race_learn(const vector_clock *from) {
  race_agent *agent = pyf_race_agent;
  if (!agent) return;
  pthread_mutex_lock(&clocks);
  for (uint32_t slot = 1; slot < from->count; slot++)
    if (agent->horizon[slot] < from->times[slot]) agent->horizon[slot] = from->times[slot];
  pthread_mutex_unlock(&clocks);
  settle_horizon(agent);
}

bool pyf_race_covers(const vector_clock *clock, uint32_t slot, uint32_t time) {
  pthread_mutex_lock(&clocks);
  bool is_covered = slot < clock->count && time <= clock->times[slot];
  pthread_mutex_unlock(&clocks);
  return is_covered;
}

void pyf_race_know_thread(void) {
  race_agent *agent = pyf_race_agent;
  if (!agent || agent->setting.knows_thread) return;
  agent->setting.knows_thread = true;
  settle_horizon(agent);
}

/* Loops. */

int32_t pyf_race_begin_loop(int32_t kind, int64_t chunk, const char *where) {
  race_agent *agent = pyf_race_agent;
  bool needs_agent = !agent && kind != PYF_LOOP_THREADS;
  if (needs_agent) {
    agent = pyf_race_begin_agent(NULL, "thread");
    agent->setting.level = -1; /* it is in no team of ours */
  }
  if (!agent || agent->depth == MOST_LOOPS) return -1;
  tick(agent);
  bool is_checked = kind != PYF_LOOP_THREADS || (agent->setting.members > 1 && !agent->is_marked);
  uint32_t now = agent->clock, opened = kind < PYF_LOOP_CONCURRENT ? agent->born : now;
  agent->loops[agent->depth++] =
      (race_loop){kind, is_checked, needs_agent, opened, now, now, chunk, 0, where};
  settle_horizon(agent);
  return agent->depth - 1;
}

/* A jump may have left inner loops without their end. */
void pyf_race_iteration(int32_t number) {
  race_agent *agent = pyf_race_agent;
  if (number < 0) return;
  race_loop *loop = agent->loops + number;
  if (agent->depth != number + 1) agent->depth = number + 1, settle_horizon(agent);
  if (!loop->is_checked || loop->left-- > 1) return;
  tick(agent);
  if (loop->left < 0) loop->start = agent->clock; /* it is the first */
  loop->left = loop->kind == PYF_LOOP_SIMD ? 1 : loop->chunk;
  if (loop->kind == PYF_LOOP_SIMD && agent->clock - loop->start >= loop->chunk)
    loop->start = agent->clock - loop->chunk + 1, settle_horizon(agent);
  loop->iteration = agent->clock;
}

void pyf_race_end_loop(int32_t number) {
  race_agent *agent = pyf_race_agent;
  if (number < 0) return;
  agent->depth = number;
  tick(agent);
  agent->loops[number].made_agent ? pyf_race_end_agent() : settle_horizon(agent);
}

void pyf_race_order_iterations(void) {
  race_agent *agent = pyf_race_agent;
  for (int32_t i = 0; i < agent->depth; i++) agent->loops[i].start = agent->loops[i].iteration;
  agent->is_marked |= !agent->depth;
  settle_horizon(agent);
}

/* Teams. */

/* Null in a team that code without the check has started. */
static race_agent *member(void) {
  race_agent *agent = pyf_race_agent;
  return agent && agent->setting.level == omp_get_level() ? agent : NULL;
}

int32_t pyf_race_teams(void) { return pyf_max_teams() > 0 ? 0 : 2; }

/* They take turns, from the last: the first thread has `master` and the first iterations. */
int32_t pyf_race_single(void) {
  race_agent *agent = member();
  int32_t threads = omp_get_num_threads();
  return threads - 1 - (agent ? agent->singles++ % threads : 0);
}

void *pyf_race_fork(void) {
  race_team *team = pyf_race_new(sizeof *team);
  pyf_race_signal_locks();
  pyf_race_publish(&team->forked);
  if (pyf_race_agent) team->contention_group = pyf_race_agent->setting.contention_group;
  return team;
}

void pyf_race_begin_member(void *data, int32_t kind) {
  bool is_league = kind == PYF_TEAM_LEAGUE;
  race_team *team = data;
  race_agent *agent = pyf_race_begin_agent(&team->forked, is_league ? "team" : "thread or task");
  int32_t members = is_league ? pyf_team_count() : kind == PYF_TEAM_ALONE ? 1 : omp_get_num_threads();
  agent->setting = (race_setting){
      .team = team,
      .level = omp_get_level(),
      .members = members,
      .contention_group = is_league ? pyf_team_number() + 1 : team->contention_group,
      .knows_thread = members == 1 && kind == PYF_TEAM_THREADS,
  };
}

void pyf_race_end_member(void) {
  const race_setting *setting = &pyf_race_agent->setting;
  pyf_race_publish(setting->team->arrived + setting->barriers % 2);
  pyf_race_end_agent();
}

void pyf_race_join(void *data) {
  race_team *team = data;
  for (int i = 0; i < 2; i++) pyf_race_learn(team->arrived + i), free(team->arrived[i].times);
  free(team->forked.times);
  free(team);
}

void pyf_race_arrive(void) {
  race_agent *agent = member();
  if (!agent) return;
  pyf_race_signal_locks();
  pyf_race_publish(agent->setting.team->arrived + agent->setting.barriers % 2);
}

void pyf_race_depart(void) {
  race_agent *agent = member();
  if (!agent) return;
  pyf_race_learn(agent->setting.team->arrived + agent->setting.barriers++ % 2);
  agent->singles = 0, agent->in_step = IN_STEP;
  pyf_race_disown_children(agent);
}
