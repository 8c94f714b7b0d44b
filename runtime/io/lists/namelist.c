/* The description of a namelist group, and its output. */
#include <stdio.h>

#include "../statement.h"

enum { VALUES_PER_LINE = 5 };

void pyf_io_member(pyf_io *io, const char *name, int32_t depth, int64_t address, int32_t type,
                   int64_t size) {
  io->members =
      pyf_grow(io->members, &io->members_capacity, io->member_count + 1, sizeof(pyf_member));
  io->members[io->member_count++] =
      (pyf_member){.name = name, .depth = depth, .type = type, .address = address, .size = size};
}

void pyf_io_member_dimension(pyf_io *io, int64_t lower, int64_t extent, int64_t stride) {
  pyf_member *member = &io->members[io->member_count - 1];
  member->dim[member->rank++] = (pyf_dim){lower, extent, stride};
}

void pyf_io_member_defined(pyf_io *io, const pyf_type *type, void *procedure) {
  io->members[io->member_count - 1].dynamic_type = type;
  io->members[io->member_count - 1].procedure = procedure;
}

const pyf_member *pyf_next_member(const pyf_io *io, const pyf_member *parent,
                                  const pyf_member *previous) {
  int depth = parent ? parent->depth + 1 : 0;
  const pyf_member *member = previous ? previous + 1 : parent ? parent + 1 : io->members;
  const pyf_member *end = io->members + io->member_count;
  while (member < end && member->depth > depth) member++;
  return member < end && member->depth == depth ? member : NULL;
}

int64_t pyf_member_count(const pyf_member *member) {
  int64_t count = 1;
  for (int d = 0; d < member->rank; d++) count *= member->dim[d].extent;
  return count;
}

bool pyf_transfer_defined_member(pyf_io *io, const pyf_member *member, char *element) {
  int32_t none[1];
  return pyf_call_defined(io, element, member->size, member->dynamic_type, member->procedure,
                          "NAMELIST", 8, none, 0);
}

/* The designator of what is being written, from its last part outwards. */
typedef struct path {
  const struct path *outer;
  const pyf_member *member;
  int64_t index; /* of the element, or ABSENT for the whole */
} path;

static bool put_name(pyf_io *io, const char *name, int64_t length) {
  char *to = pyf_reserve(io, length);
  for (int64_t i = 0; to && i < length; i++) to[i] = pyf_upper(name[i]);
  return to;
}

static bool put_path(pyf_io *io, const path *part) {
  const pyf_member *member = part->member;
  if (part->outer && !(put_path(io, part->outer) && pyf_put(io, "%", 1))) return false;
  if (!put_name(io, member->name, strlen(member->name))) return false;
  if (part->index == ABSENT || member->rank == 0) return true;
  int64_t index = part->index;
  for (int d = 0; d < member->rank; index /= member->dim[d++].extent) {
    char text[24];
    int length = snprintf(text, sizeof text, "%c%ld", d ? ',' : '(',
                          member->dim[d].lower + index % member->dim[d].extent);
    if (!pyf_put(io, text, length)) return false;
  }
  return pyf_put(io, ")", 1);
}

/* A scalar internal file takes the whole group in its one record. */
static bool new_line(pyf_io *io) {
  bool single = io->is_child || (io->unit->is_internal && !io->unit->internal.array);
  return single ? pyf_put(io, "  ", 2) : pyf_next_record(io) && pyf_put(io, " ", 1);
}

static bool start_line(pyf_io *io, const path *designator) {
  return new_line(io) && put_path(io, designator) && pyf_put(io, "=", 1);
}

static bool write_values(pyf_io *io, const pyf_member *member, char *base) {
  int64_t count = pyf_member_count(member), on_line = 0;
  for (int64_t i = 0, repeat; i < count; i += repeat) {
    pyf_item item = pyf_make_item(base + pyf_element_offset(member->dim, member->rank, i),
                                  member->type, member->size);
    for (repeat = 1; i + repeat < count; repeat++) {
      char *other = base + pyf_element_offset(member->dim, member->rank, i + repeat);
      if (memcmp(item.address, other, item.kind == 10 && item.size == 16 ? 10 : item.size) != 0)
        break;
    }
    char prefix[24];
    int length = repeat > 1 ? snprintf(prefix, sizeof prefix, " %ld*", repeat) : 0;
    const pyf_unit *unit = io->unit;
    int64_t room = unit->record_limit - unit->record.spilled - unit->record.position;
    if (on_line++ == VALUES_PER_LINE || room <= length + pyf_list_value_width(&item)) {
      if (!new_line(io)) return false;
      on_line = 1;
    }
    if (!pyf_put(io, prefix, length) ||
        !pyf_write_list_value(io, &item, repeat > 1 || item.category <= PYF_INTEGER) ||
        !pyf_put_repeated(io, pyf_separator(io), 1))
      return false;
  }
  return true;
}

static bool write_members(pyf_io *io, const path *outer, intptr_t outer_address) {
  const pyf_member *parent = outer ? outer->member : NULL;
  for (const pyf_member *member = NULL; (member = pyf_next_member(io, parent, member));) {
    char *base = (char *)(outer_address + member->address);
    path part = {outer, member, ABSENT};
    int64_t count = pyf_member_count(member);
    if (PYF_CATEGORY(member->type) != PYF_DERIVED) {
      if (count > 0 && !(start_line(io, &part) && write_values(io, member, base))) return false;
      continue;
    }
    for (part.index = 0; part.index < count; part.index++) {
      char *element = base + pyf_element_offset(member->dim, member->rank, part.index);
      if (member->procedure
              ? !(start_line(io, &part) && pyf_transfer_defined_member(io, member, element))
              : !write_members(io, &part, (intptr_t)element))
        return false;
    }
  }
  return true;
}

bool pyf_write_namelist(pyf_io *io) {
  if (!io->modes.delim) io->modes.delim = DELIM_QUOTE; /* so that it can be read back */
  return pyf_put_repeated(io, ' ', io->unit->is_internal) && pyf_put(io, "&", 1) &&
         put_name(io, io->group, io->group_length) &&
         write_members(io, NULL, 0) && new_line(io) && pyf_put(io, "/", 1);
}
