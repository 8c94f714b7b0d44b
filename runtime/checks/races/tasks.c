/* What orders tasks: their making, their dependences, and waiting for them. */
#include <search.h>
#include <stdlib.h>

#include "agents.h"

typedef struct {
  const void *address;
  vector_clock read, written;
} location;

/* The tasks that one agent has made since it last waited for them. */
typedef struct race_family {
  int32_t references;
  vector_clock ended, all_memory;
  void *locations; /* a tree */
} race_family;

typedef struct race_taskgroup {
  vector_clock ended;
  struct race_taskgroup *outer;
} race_taskgroup;

typedef struct {
  vector_clock made;
  race_setting setting;
  race_family *family;
  bool is_undeferred;
  int64_t count;
  struct {
    location *place; /* null for all memory */
    bool writes;
  } dependences[];
} task;

static int by_address(const void *one, const void *other) {
  const char *x = ((const location *)one)->address, *y = ((const location *)other)->address;
  return (x > y) - (x < y);
}

static void free_location(void *data) {
  location *place = data;
  free(place->read.times), free(place->written.times), free(place);
}

static location *location_of(race_family *family, const void *address) {
  location *fresh = pyf_race_new(sizeof *fresh);
  fresh->address = address;
  location **found = tsearch(fresh, &family->locations, by_address);
  if (found && *found != fresh) free(fresh);
  return found ? *found : fresh;
}

static void leave(race_family *family) {
  if (!family || __atomic_sub_fetch(&family->references, 1, __ATOMIC_ACQ_REL)) return;
  tdestroy(family->locations, free_location);
  free(family->ended.times), free(family->all_memory.times), free(family);
}

void pyf_race_disown_children(race_agent *parent) {
  leave(parent->children);
  parent->children = NULL;
}

void *pyf_race_spawn(bool may_defer, bool is_final, const pyf_dependence *dependences, int64_t count) {
  race_agent *parent = pyf_race_agent;
  if (!parent || !parent->setting.team) return NULL;
  task *new = pyf_race_new(sizeof *new + count * sizeof *new->dependences);
  if (!parent->children) (parent->children = pyf_race_new(sizeof *parent->children))->references = 1;
  race_family *family = new->family = parent->children;
  __atomic_add_fetch(&family->references, 1, __ATOMIC_RELAXED);
  new->setting = parent->setting;
  new->is_undeferred = !may_defer || parent->setting.is_final;
  new->setting.is_final |= is_final;
  new->count = count;
  for (int64_t i = 0; i < count; i++) {
    if (dependences[i].kind != PYF_ALL_MEMORY)
      new->dependences[i].place = location_of(family, dependences[i].address);
    new->dependences[i].writes = dependences[i].kind != PYF_READS;
  }
  pyf_race_signal_locks();
  pyf_race_publish(&new->made);
  return new;
}

/* The thread runtime has waited for the predecessors, so they have published their ends. */
void pyf_race_begin_task(void *data) {
  task *self = data;
  if (!self) return;
  pyf_race_begin_agent(&self->made, "task or thread")->setting = self->setting;
  if (self->count) pyf_race_learn(&self->family->all_memory);
  for (int64_t i = 0; i < self->count; i++) {
    location *place = self->dependences[i].place;
    pyf_race_learn(place ? &place->written : &self->family->ended);
    if (place && self->dependences[i].writes) pyf_race_learn(&place->read);
  }
}

void pyf_race_end_task(void *data) {
  task *self = data;
  if (!self) return;
  race_agent *agent = pyf_race_agent;
  uint32_t end = agent->clock;
  /* All must hear of one time, for a slot is reused only by an agent that knows its last. */
  vector_clock *listeners[] = {&self->made, &self->family->ended,
                               self->setting.team->arrived + self->setting.barriers % 2,
                               self->setting.group ? &self->setting.group->ended : NULL};
  for (size_t i = 0; i < sizeof listeners / sizeof *listeners && listeners[i]; i++)
    agent->clock = end, pyf_race_publish(listeners[i]);
  for (int64_t i = 0; i < self->count; i++) {
    location *place = self->dependences[i].place;
    agent->clock = end;
    pyf_race_publish(!place                        ? &self->family->all_memory
                     : self->dependences[i].writes ? &place->written
                                                   : &place->read);
  }
  pyf_race_end_agent();
  if (self->is_undeferred) pyf_race_learn(&self->made);
  leave(self->family);
  free(self->made.times), free(self);
}

void pyf_race_taskwait(void) {
  race_agent *agent = pyf_race_agent;
  if (!agent || !agent->children) return;
  pyf_race_learn(&agent->children->ended);
  pyf_race_disown_children(agent);
}

void pyf_race_begin_taskgroup(void) {
  race_agent *agent = pyf_race_agent;
  if (!agent) return;
  race_taskgroup *group = pyf_race_new(sizeof *group);
  group->outer = agent->setting.group;
  agent->setting.group = group;
}

void pyf_race_end_taskgroup(void) {
  race_agent *agent = pyf_race_agent;
  if (!agent) return;
  race_taskgroup *group = agent->setting.group;
  pyf_race_learn(&group->ended);
  agent->setting.group = group->outer;
  free(group->ended.times), free(group);
}
