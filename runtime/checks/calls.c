/* -fcheck=calls. A caller leaves its view of the callee here, and the callee compares it with its
 * own. The arguments travel as ever, so either may be compiled without the check. */
#include <stdio.h>
#include <string.h>

#include "checks.h"
#include "core.h"

static _Thread_local struct {
  const void *callee;
  const char *signature, *where;
} announced;

void pyf_announce_call(const void *callee, const char *signature, const char *where) {
  announced.callee = callee, announced.signature = signature, announced.where = where;
}

typedef struct {
  char form, name[256], type[256];
} item;

static bool read_item(const char **text, item *next) {
  int length = 0;
  if (sscanf(*text, "%c %255s %255[^;];%n", &next->form, next->name, next->type, &length) < 3)
    return false;
  return *text += length, true;
}

static int count_items(const char *text) {
  int count = 0;
  for (; *text; text++) count += *text == ';';
  return count;
}

/* Numerical codes take an array of complex numbers for one of twice as many reals. */
static bool are_parts(const item *whole, const item *parts) {
  return !strncmp(whole->type, "complex", 7) && !strncmp(parts->type, "real", 4) &&
         !strcmp(whole->type + 7, parts->type + 4);
}

static const char *meaning_of(char form) {
  switch (form) {
    case 'a': return "an array";
    case 'e': return "an array element";
    case 'c': return "a constant or an expression";
    case 'w': return "a scalar with INTENT(OUT) or INTENT(INOUT)";
    case 'p': return "a procedure";
    case 'v': return "passed by value";
    case 'd': return "assumed-shape, assumed-rank or polymorphic";
    case 'm': return "allocatable or a pointer";
    default: return "a scalar";
  }
}

static bool can_receive(const item *dummy, char given) {
  bool is_text = !strncmp(dummy->type, "character", 9);
  switch (dummy->form) {
    case 'a': return strchr(is_text ? "aescw" : "ae", given);
    case 's': return strchr("secw", given);
    case 'w': return strchr("sew", given);
    default: return dummy->form == given;
  }
}

static void compare(const char *where, const char *theirs, const char *ours) {
  item procedure, used, dummy, actual;
  int given = count_items(theirs) - 1, wanted = count_items(ours) - 1;
  read_item(&ours, &procedure), read_item(&theirs, &used);
  if (strcmp(procedure.type, used.type))
    pyf_fatal(where, "'%s' is called as %s, but is %s", procedure.name, used.type, procedure.type);
  if (given != wanted)
    pyf_fatal(where, "'%s' is called with %d argument%s, but has %d", procedure.name, given,
              given == 1 ? "" : "s", wanted);
  while (read_item(&ours, &dummy) && read_item(&theirs, &actual)) {
    if (dummy.form == '?' || actual.form == '?') continue;
    if (!can_receive(&dummy, actual.form))
      pyf_fatal(where, "argument '%s' of '%s' is %s, but what it is given is %s%s", dummy.name,
                procedure.name, meaning_of(dummy.form), meaning_of(actual.form),
                strchr("dmv", dummy.form) ? "; the call needs an explicit interface" : "");
    bool is_split = dummy.form == 'a' && (are_parts(&dummy, &actual) || are_parts(&actual, &dummy));
    if (strcmp(dummy.type, actual.type) && !is_split)
      pyf_fatal(where, "argument '%s' of '%s' is %s, but what it is given is %s", dummy.name,
                procedure.name, dummy.type, actual.type);
  }
}

void pyf_check_call(const void *callee, const char *signature, const char **accepted) {
  bool is_announced = announced.callee == callee;
  announced.callee = NULL;
  if (!is_announced || __atomic_load_n(accepted, __ATOMIC_RELAXED) == announced.signature) return;
  compare(announced.where, announced.signature, signature);
  __atomic_store_n(accepted, announced.signature, __ATOMIC_RELAXED);
}
