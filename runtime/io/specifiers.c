/* The specifiers that a statement is given. */
#include "statement.h"

enum { CHANGEABLE_MODES = offsetof(pyf_choices, access) };

#define KEYWORD(name, ...) {#name, offsetof(pyf_choices, name), {__VA_ARGS__}}
static const struct keyword {
  const char *name;
  size_t offset;
  const char *values[8];
} keywords[] = {
    KEYWORD(advance, "YES", "NO"),
    KEYWORD(access, "SEQUENTIAL", "DIRECT", "STREAM", "APPEND"),
    KEYWORD(action, "READWRITE", "READ", "WRITE"),
    KEYWORD(asynchronous, "YES", "NO"),
    KEYWORD(blank, "NULL", "ZERO"),
    KEYWORD(carriagecontrol, "LIST", "FORTRAN", "NONE"),
    KEYWORD(convert, "NATIVE", "SWAP", "BIG_ENDIAN", "LITTLE_ENDIAN"),
    KEYWORD(decimal, "POINT", "COMMA"),
    KEYWORD(delim, "NONE", "APOSTROPHE", "QUOTE"),
    KEYWORD(encoding, "DEFAULT", "UTF-8"),
    KEYWORD(form, "FORMATTED", "UNFORMATTED"),
    KEYWORD(leading_zero, "PROCESSOR_DEFINED", "PRINT", "SUPPRESS"),
    KEYWORD(pad, "YES", "NO"),
    KEYWORD(position, "ASIS", "REWIND", "APPEND"),
    KEYWORD(readonly, "YES", "NO"),
    KEYWORD(round, "PROCESSOR_DEFINED", "UP", "DOWN", "ZERO", "NEAREST", "COMPATIBLE"),
    KEYWORD(share, "NODENY", "DENYNONE", "DENYRW"),
    KEYWORD(sign, "PROCESSOR_DEFINED", "PLUS", "SUPPRESS"),
    KEYWORD(status, "UNKNOWN", "OLD", "NEW", "REPLACE", "SCRATCH", "KEEP", "DELETE"),
};

static const struct keyword *find_keyword(const char *name) {
  for (size_t i = 0; i < sizeof keywords / sizeof *keywords; i++)
    if (strcmp(keywords[i].name, name) == 0) return &keywords[i];
  return NULL;
}

void pyf_io_set_text(pyf_io *io, const char *specifier, const char *text, int64_t length) {
  while (length > 0 && text[length - 1] == ' ') length--;
  const struct keyword *keyword = find_keyword(specifier);
  if (!keyword) {
    io->has_file = true;
    io->path = pyf_grow(io->path, &io->path_capacity, length + 1, 1);
    pyf_copy_padded(io->path, length, text, length);
    io->path[length] = '\0';
    return;
  }
  for (int i = 0; keyword->values[i]; i++) {
    if (!pyf_same_word(text, length, keyword->values[i])) continue;
    ((int8_t *)&io->given)[keyword->offset] = i + 1;
    io->has_choices = true;
    return;
  }
  pyf_io_fail(io, IO_BAD_OPTION, "'%.*s' is not a value of %s=", (int)pyf_min(length, 40), text,
              specifier);
}

void pyf_io_set_integer(pyf_io *io, const char *specifier, int64_t value) {
  if (strcmp(specifier, "rec") == 0) io->has_rec = true, io->rec = value;
  else if (strcmp(specifier, "pos") == 0) io->has_pos = true, io->pos = value;
  else if (strcmp(specifier, "recl") == 0) io->has_recl = true, io->recl = value;
  else if (strcmp(specifier, "id") == 0) io->has_id = true, io->id = value;
  else if (strcmp(specifier, "newunit") == 0) io->wants_new_unit = true;
  else if (strcmp(specifier, "dec") == 0) io->takes_empty_exponent = true;
}

void pyf_io_set_internal(pyf_io *io, void *text, int64_t length, int32_t kind) {
  pyf_unit *unit = io->unit = &io->internal_unit;
  unit->internal = (pyf_internal_file){.base = text, .count = 1, .kind = kind};
  unit->record_limit = pyf_max(length, 0);
  unit->record.state = RECORD_NONE;
}

void pyf_io_set_internal_growing(pyf_io *io, int32_t kind) {
  pyf_io_set_internal(io, NULL, UNLIMITED_RECORD, kind);
  io->unit->internal.grows = true;
}

void pyf_io_set_format_values(pyf_io *io, const int32_t *values) { io->format_values = values; }

void pyf_io_set_internal_array(pyf_io *io, const pyf_descriptor *records) {
  int kind = PYF_KIND(records->type);
  pyf_io_set_internal(io, records->base, records->element_size / kind, kind);
  io->unit->internal.array = records;
  io->unit->internal.count = pyf_element_count(records);
}

void pyf_override_choices(pyf_choices *choices, const pyf_choices *given, bool changeable_only) {
  size_t count = changeable_only ? CHANGEABLE_MODES : sizeof *choices;
  for (size_t i = 0; i < count; i++)
    if (((const int8_t *)given)[i]) ((int8_t *)choices)[i] = ((const int8_t *)given)[i];
}

const char *pyf_choice_name(const char *specifier, const pyf_choices *choices) {
  const struct keyword *keyword = find_keyword(specifier);
  if (!keyword) return NULL;
  return keyword->values[pyf_max(((const int8_t *)choices)[keyword->offset], 1) - 1];
}
