/* Namelist input. */
#include <stdio.h>

#include "../statement.h"

/* One part of a designator, with its subscripts applied. */
typedef struct part {
  const pyf_member *member;
  struct part *outer, *inner;
  int64_t offset, size;
  pyf_dim dim[PYF_MAX_RANK];
  int64_t first, count; /* the elements to read, in array element order */
  bool is_element;
} part;

static bool is_name_character(int c) {
  return pyf_is_letter(c) || pyf_is_digit(c) || c == '_' || c == '$';
}

static int character_at(const pyf_record *record, int64_t at) {
  return at < record->length ? (uint8_t)record->text[at] : '\n';
}

static int64_t end_of_name(const pyf_record *record, int64_t at) {
  while (is_name_character(character_at(record, at))) at++;
  return at;
}

static int peek(pyf_record *record) {
  while (pyf_is_blank(character_at(record, record->position))) record->position++;
  return character_at(record, record->position);
}

static bool accept(pyf_record *record, int character) {
  return peek(record) == character && ++record->position;
}

static bool fail(pyf_io *io, const char *problem, const char *name, int64_t length) {
  return pyf_io_fail(io, IO_BAD_VALUE, "%s '%.*s' in namelist '%.*s'", problem,
                     (int)pyf_min(length, 80), name, (int)io->group_length, io->group);
}

static bool fail_at(pyf_io *io, const char *problem, const pyf_member *member) {
  return fail(io, problem, member->name, strlen(member->name));
}

static const pyf_member *find_member(pyf_io *io, const pyf_member *parent, const char *name,
                                     int64_t length) {
  const pyf_member *member = NULL;
  while ((member = pyf_next_member(io, parent, member)))
    if (pyf_same_word(name, length, member->name)) break;
  return member;
}

/* Whether what comes next starts another assignment, rather than being a value such as T or NaN. */
static bool at_name(pyf_io *io) {
  const pyf_record *record = &io->unit->record;
  int64_t start = record->position, end = end_of_name(record, start), at = end;
  if (!pyf_is_letter(character_at(record, start))) return false;
  while (pyf_is_blank(character_at(record, at))) at++;
  int next = character_at(record, at);
  if (next == '=' || next == '%') return true;
  return next == '(' && (find_member(io, NULL, record->text + start, end - start) ||
                         !pyf_same_word(record->text + start, end - start, "nan"));
}

/* A variable's name at the end of a line is a name only if '=' comes next, on a later line. */
static bool at_name_before_line_end(pyf_io *io) {
  pyf_record *record = &io->unit->record;
  int64_t start = record->position, end = end_of_name(record, start);
  if (!pyf_is_letter(character_at(record, start))) return false;
  const pyf_member *member = find_member(io, NULL, record->text + start, end - start);
  record->position = end;
  if (!member || (peek(record) != '\n' && peek(record) != '!')) {
    record->position = start;
    return false;
  }
  if (pyf_skip_blanks(io) == '=') {
    io->value.next_name = member;
    return true;
  }
  io->value = (pyf_list_value){VALUE_PLAIN, member->name, end - start, .repeats_left = 1,
                               .separator_due = true};
  return io->status;
}

static bool at_terminator(int character) {
  return character == '/' || character == '&' || character == '$';
}

/* These give false when the values run out, as well as on failure. */
static bool more_values(pyf_io *io) {
  if (io->value.repeats_left > 0) return true;
  int first = pyf_find_value(io);
  return first >= 0 && !at_terminator(first) && !at_name(io) && !at_name_before_line_end(io);
}

static bool read_part(pyf_io *io, const part *p, intptr_t outer_address);

static part whole(const pyf_member *member) {
  part p = {.member = member, .size = member->size, .count = pyf_member_count(member)};
  memcpy(p.dim, member->dim, sizeof p.dim);
  return p;
}

static bool read_element(pyf_io *io, const part *p, char *element) {
  const pyf_member *member = p->member;
  if (p->inner) return read_part(io, p->inner, (intptr_t)element);
  if (member->procedure) {
    if (!more_values(io)) return false;
    io->value.separator_due = true;
    return pyf_transfer_defined_member(io, member, element);
  }
  if (PYF_CATEGORY(member->type) != PYF_DERIVED) {
    pyf_item item = pyf_make_item(element, member->type, p->size);
    io->item_name = member->name;
    return more_values(io) && pyf_read_list_item(io, &item);
  }
  for (const pyf_member *component = NULL; (component = pyf_next_member(io, member, component));) {
    part inner = whole(component);
    if (!read_part(io, &inner, (intptr_t)element)) return false;
  }
  return true;
}

static bool read_part(pyf_io *io, const part *p, intptr_t outer_address) {
  char *base = (char *)(outer_address + p->member->address + p->offset);
  for (int64_t i = p->first; i < p->count; i++)
    if (!read_element(io, p, base + pyf_element_offset(p->dim, p->member->rank, i))) return false;
  return true;
}

static bool integer(pyf_record *record, int64_t *value) {
  int64_t start = record->position, magnitude = 0;
  bool negative = !accept(record, '+') && accept(record, '-');
  if (!pyf_is_digit(peek(record))) return record->position = start, false;
  while (pyf_is_digit(character_at(record, record->position)))
    magnitude = pyf_min(10 * magnitude + record->text[record->position++] - '0', INT64_MAX / 16);
  *value = negative ? -magnitude : magnitude;
  return true;
}

static bool subscripts(pyf_io *io, part *p) {
  pyf_record *record = &io->unit->record;
  const pyf_member *member = p->member;
  int64_t index = 0, span = 1;
  p->is_element = true;
  p->count = 1;
  for (int d = 0; d < member->rank; d++) {
    pyf_dim dim = member->dim[d];
    int64_t upper = dim.lower + dim.extent - 1, from = dim.lower, to = upper, step = 1;
    bool has_from = integer(record, &from), is_range = accept(record, ':');
    if (is_range) integer(record, &to);
    else to = from;
    bool valid = is_range ? !accept(record, ':') || (integer(record, &step) && step) : has_from;
    if (!valid || !accept(record, d + 1 < member->rank ? ',' : ')'))
      return fail_at(io, "Wrong subscripts for", member);
    int64_t extent = (to - from + step) / step, last = from + (extent - 1) * step;
    if (extent <= 0 || pyf_min(from, last) < dim.lower || pyf_max(from, last) > upper)
      return fail_at(io, "A subscript is out of range for", member);
    p->is_element &= !is_range;
    p->offset += (from - dim.lower) * dim.stride;
    p->dim[d] = (pyf_dim){1, extent, extent > 1 ? dim.stride * step : 0};
    p->count *= extent;
    index += (from - dim.lower) * span;
    span *= dim.extent;
  }
  if (!p->is_element) return true;
  *p = (part){.member = member, .outer = p->outer, .size = p->size, .first = index,
              .count = index + 1, .is_element = true};
  memcpy(p->dim, member->dim, sizeof p->dim);
  return true;
}

static bool substring(pyf_io *io, part *p) {
  pyf_record *record = &io->unit->record;
  if (PYF_CATEGORY(p->member->type) != PYF_CHARACTER)
    return fail_at(io, "Subscripts do not go with", p->member);
  int64_t kind = PYF_KIND(p->member->type), length = p->size / kind, from = 1, to = length;
  integer(record, &from);
  bool is_range = accept(record, ':');
  integer(record, &to);
  if (!is_range || !accept(record, ')') || from < 1 || to > length || from > to)
    return fail_at(io, "Wrong substring of", p->member);
  p->offset += (from - 1) * kind;
  p->size = (to - from + 1) * kind;
  return true;
}

/* By an extension that many input files rely on, `a(2) = 1, 2, 3` goes on through the array. */
static void extend_element(part *last) {
  part *array = NULL;
  for (part *p = last; p; p = p->outer) {
    if (p->member->rank > 0 && !p->is_element) return;
    if (p->member->rank > 0 && !array) array = p;
  }
  if (array) array->count = pyf_member_count(array->member);
}

static bool read_values(pyf_io *io, part *last) {
  int next = pyf_skip_blanks(io);
  if (next != '=') return next >= 0 && fail_at(io, "Expected '=' after", last->member);
  int sections = 0;
  for (const part *p = last; p; p = p->outer) sections += p->member->rank > 0 && !p->is_element;
  if (sections > 1) return fail_at(io, "Only one part may be an array in", last->member);
  io->unit->record.position++;
  io->value = (pyf_list_value){0};
  extend_element(last);
  part *first = last;
  while (first->outer) first = first->outer;
  read_part(io, first, 0);
  if (io->value.repeats_left > 0 && io->value.form != VALUE_NULL)
    return fail_at(io, "Too many values for", last->member);
  return !io->status;
}

static bool read_assignment(pyf_io *io, part *outer) {
  pyf_record *record = &io->unit->record;
  peek(record);
  const char *name = record->text + record->position;
  int64_t length = end_of_name(record, record->position) - record->position;
  if (length == 0 || !pyf_is_letter(*name))
    return fail(io, "Expected a name, not", name, record->length - record->position);
  const pyf_member *member = find_member(io, outer ? outer->member : NULL, name, length);
  if (!member)
    return fail(io, outer ? "There is no component" : "There is no variable", name, length);
  record->position += length;
  part p = whole(member);
  p.outer = outer;
  if (member->rank > 0 && accept(record, '(') && !subscripts(io, &p)) return false;
  if (accept(record, '(') && !substring(io, &p)) return false;
  if (outer) outer->inner = &p;
  bool done = accept(record, '%') ? read_assignment(io, &p) : read_values(io, &p);
  if (outer) outer->inner = NULL;
  return done;
}

/* Whatever precedes the group, other groups included, is passed over. */
static bool find_group(pyf_io *io) {
  pyf_record *record = &io->unit->record;
  for (int character; (character = pyf_skip_blanks(io)) >= 0;) {
    int64_t start = ++record->position;
    if (character != '&' && character != '$') continue;
    record->position = end_of_name(record, start);
    if (pyf_same_word(record->text + start, record->position - start, io->group)) return true;
  }
  return false;
}

bool pyf_read_namelist(pyf_io *io) {
  pyf_record *record = &io->unit->record;
  if (!find_group(io)) return false;
  for (int character; (character = pyf_skip_blanks(io)) >= 0;) {
    if (io->value.next_name) {
      part named = whole(io->value.next_name);
      if (!read_values(io, &named)) break;
    } else if (character == ',' || character == ';') {
      record->position++;
    } else if (at_terminator(character)) {
      int64_t start = ++record->position, length = end_of_name(record, start) - start;
      if (character == '/' || length == 0 || pyf_same_word(record->text + start, length, "end"))
        return true;
      return fail(io, "Expected '/' before", record->text + start - 1, length + 1);
    } else if (!read_assignment(io, NULL)) {
      break;
    }
  }
  return false;
}
