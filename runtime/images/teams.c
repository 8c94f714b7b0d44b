/* Teams, and which image an index means. */
#include <inttypes.h>
#include <stdio.h>

#include "internal.h"

enum { CURRENT_TEAM = -1, PARENT_TEAM = -2, INITIAL_TEAM = -3 };

int32_t pyf_this_image = 1, pyf_num_images = 1;

image_state pyf_images = {
    .count = 1,
    .current = &pyf_images.initial,
    .initial = {.number = -1, .size = 1, .images = (int32_t[]){0}, .is_on_one_node = true},
};

/* The link puts this in the place of `pyf_start_images`, for -lcaf_single. */
void pyf_start_one_image(void) {}

bool pyf_report(const char *where, int code, const char *message, STATUS_ARGUMENTS) {
  if (message && !is_present(stat)) pyf_fatal(where, "%s", message);
  if (stat) set_integer(stat, code);
  if (message && is_present(errmsg)) pyf_set_text(errmsg, message);
  return !message;
}

bool pyf_report_images(const char *where, int status, const team *team, STATUS_ARGUMENTS) {
  if (!status) return pyf_report(where, 0, NULL, stat, errmsg);
  char message[64];
  const char *fate = status == STOPPED ? "stopped" : "failed";
  snprintf(message, sizeof message, "an image has %s", fate);
  for (int32_t i = team->size; i--;)
    if (status_of(team->images[i]) == status)
      snprintf(message, sizeof message, "image %d has %s", i + 1, fate);
  return pyf_report(where, status, message, stat, errmsg);
}

static team *team_or_current(const char *where, pyf_argument *value) {
  team *given = is_present(value) ? *(team **)value->base : pyf_images.current;
  if (!given) pyf_fatal(where, "this team has not been formed");
  return given;
}

static NORETURN void fail_index(const char *where, int64_t index, int32_t size) {
  if (index < 1) pyf_fatal(where, "the image is outside the cobounds");
  pyf_fatal(where, "there is no image %" PRId64 ": the team has %d", index, size);
}

int32_t pyf_image_in(const char *where, const team *team, int64_t index) {
  if (index < 1 || index > team->size)
    pyf_fatal(where, "there is no image %" PRId64 ": the team has %d", index, team->size);
  return team->images[index - 1];
}

/* Of the initial team, or one formed with the current one. `image` gets that at `index`, if any. */
static int32_t size_of_sibling(const char *where, int64_t number, int64_t index, int32_t *image) {
  const team *current = pyf_images.current;
  if (number == -1) return *image = index - 1, pyf_images.count;
  int32_t size = 0;
  for (int32_t i = 0; current->parent && i < current->parent->size; i++) {
    if (current->formation[i].number != number) continue;
    if (current->formation[i].index == index) *image = current->parent->images[i];
    size++;
  }
  if (!size) pyf_fatal(where, "no team %" PRId64 " was formed with the current team", number);
  return size;
}

int32_t pyf_select_image(const char *where, int64_t index, pyf_argument *given,
                         pyf_argument *team_number, pyf_argument *stat) {
  const team *team = team_or_current(where, given);
  int32_t image = 0, size = team->size;
  if (team_number) size = size_of_sibling(where, get_integer(team_number), index, &image);
  if (index < 1 || index > size) fail_index(where, index, size);
  if (!team_number) image = team->images[index - 1];
  if (stat) set_integer(stat, status_of(image) == FAILED ? FAILED : 0);
  return image;
}

int64_t pyf_index_in_team(const char *where, pyf_argument *team) {
  return team_or_current(where, team)->index + 1;
}

int64_t pyf_team_size(const char *where, pyf_argument *team, pyf_argument *team_number) {
  if (!is_present(team_number)) return team_or_current(where, team)->size;
  return size_of_sibling(where, get_integer(team_number), 0, &(int32_t){0});
}

int64_t pyf_number_of_team(const char *where, pyf_argument *team) {
  return team_or_current(where, team)->number;
}

void *pyf_get_team(const char *where, pyf_argument *level) {
  switch (get_integer_or(level, CURRENT_TEAM)) {
    case CURRENT_TEAM: return pyf_images.current;
    case INITIAL_TEAM: return &pyf_images.initial;
    case PARENT_TEAM:
      if (!pyf_images.current->parent) pyf_fatal(where, "the initial team has no parent");
      return pyf_images.current->parent;
  }
  pyf_fatal(where, "the level must be initial_team, parent_team or current_team");
}

int32_t pyf_image_status(const char *where, int64_t index, pyf_argument *team) {
  if (pyf_images.transport) pyf_images.transport->serve();
  return status_of(pyf_image_in(where, team_or_current(where, team), index));
}

int64_t pyf_list_images(const char *where, int32_t status, pyf_argument *given,
                        pyf_argument *list) {
  const team *team = team_or_current(where, given);
  int64_t count = 0;
  if (pyf_images.transport) pyf_images.transport->serve();
  for (int32_t i = 0; i < team->size; i++)
    if (status_of(team->images[i]) == status) pyf_set_integer_at(list, count++, i + 1);
  return count;
}

static int by_number_then_place(const void *one, const void *other) {
  const membership *a = *(membership *const *)one, *b = *(membership *const *)other;
  if (a->number != b->number) return a->number < b->number ? -1 : 1;
  if (a->index != b->index) return a->index < b->index ? -1 : 1;
  return (a > b) - (a < b);
}

/* An index of zero stands for any. The result is whether those that were asked for can be given. */
static bool assign_indices(membership *formation, int32_t count) {
  membership **order = pyf_allocate(count * sizeof *order, NULL);
  bool is_possible = true;
  for (int32_t i = 0; i < count; i++) order[i] = &formation[i];
  qsort(order, count, sizeof *order, by_number_then_place);
  for (int32_t i = 0; i < count; i++) {
    int64_t index = i && order[i - 1]->number == order[i]->number ? order[i - 1]->index + 1 : 1;
    is_possible &= !order[i]->index || order[i]->index == index;
    order[i]->index = index;
  }
  free(order);
  return is_possible;
}

/* A team value may be copied anywhere, so teams are never freed. One formed again is used again. */
static team *child_for(team *parent, membership *formation) {
  for (team *child = parent->children; child; child = child->next_sibling)
    if (!memcmp(child->formation, formation, parent->size * sizeof *formation))
      return free(formation), child;
  team *new = pyf_allocate(sizeof *new, NULL);
  membership own = formation[parent->index];
  *new = (team){parent, NULL, parent->children, own.number, 0, own.index - 1,
                pyf_allocate(parent->size * sizeof(int32_t), NULL), formation, true, NULL};
  for (int32_t i = 0; i < parent->size; i++) {
    int32_t image = parent->images[i];
    if (formation[i].number != own.number) continue;
    new->images[formation[i].index - 1] = image;
    new->is_on_one_node &= image == pyf_images.me || mailbox_of(image);
    new->size++;
  }
  return parent->children = new;
}

void pyf_form_team(const char *where, pyf_argument *number, pyf_argument *result,
                   pyf_argument *new_index, STATUS_ARGUMENTS) {
  team *parent = pyf_images.current;
  membership own = {get_integer(number), get_integer_or(new_index, 0)};
  if (own.number < 1) pyf_fatal(where, "a team number must be positive");
  if (is_present(new_index) && own.index < 1) pyf_fatal(where, "NEW_INDEX must be positive");
  membership *formation = zeroed(parent->size * sizeof own);
  formation[parent->index] = own;
  int status = pyf_agree(parent, (int64_t *)formation, 2 * parent->size);
  if (!pyf_report_images(where, status, parent, stat, errmsg)) return free(formation);
  if (!assign_indices(formation, parent->size))
    pyf_fatal(where, "NEW_INDEX must give each image of a team another index, from 1 to its size");
  *(team **)result->base = child_for(parent, formation);
}

static void enter(team *team) {
  pyf_images.current = team;
  pyf_this_image = team->index + 1, pyf_num_images = team->size;
}

void pyf_change_team(const char *where, pyf_argument *given, STATUS_ARGUMENTS) {
  team *team = team_or_current(where, given);
  if (team->parent != pyf_images.current)
    pyf_fatal(where, "CHANGE TEAM needs a team that was formed in the current team");
  enter(team);
  pyf_sync_all(where, stat, errmsg);
}

void pyf_end_team(const char *where, STATUS_ARGUMENTS) {
  team *team = pyf_images.current;
  if (pyf_report_images(where, pyf_barrier(team), team, stat, errmsg)) pyf_end_coarrays_of(team);
  enter(team->parent);
}

void pyf_sync_team(const char *where, pyf_argument *given, STATUS_ARGUMENTS) {
  team *team = team_or_current(where, given);
  pyf_report_images(where, pyf_barrier(team), team, stat, errmsg);
}
