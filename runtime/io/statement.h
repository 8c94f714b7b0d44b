/* The state of one I/O statement, and what the parts of the library offer each other.
 *
 * A function that gives bool or a pointer gives false or null after it has called pyf_io_fail. */
#ifndef PYFLANG_IO_STATEMENT_H
#define PYFLANG_IO_STATEMENT_H

#include <string.h>

#include "editing/format.h"
#include "units/environment.h"
#include "units/unit.h"
#include "scalars.h"

typedef unsigned __int128 uint128_t;

/* IOSTAT= values, the same as gfortran's. A failed system call gives its errno. */
enum {
  IO_EOR = -2, IO_END = -1, IO_CONFLICT = 5001, IO_BAD_OPTION = 5002, IO_MISSING_OPTION = 5003,
  IO_BAD_UNIT = 5005, IO_BAD_FORMAT = 5006, IO_BAD_ACTION = 5007,
  IO_BAD_VALUE = 5010, IO_OVERFLOW = 5011, IO_RECORD_TOO_LONG = 5015, IO_RECORD_TOO_SHORT = 5016,
  IO_CORRUPT_FILE = 5017, IO_INQUIRE_INTERNAL = 5018, IO_BAD_WAIT_ID = 5019,
};

enum { STYLE_LENGTH = PYF_NAMELIST + 1, FORMAT_CACHE_SIZE = 64, MESSAGE_SIZE = 512 };

/* One scalar. The parts of a complex value are passed as two reals where they are edited apart. */
typedef struct {
  char *address;
  int category, kind;
  int64_t size;
} pyf_item;

typedef struct {
  const char *name;
  int32_t depth, type, rank;
  int64_t address, size;
  pyf_dim dim[PYF_MAX_RANK];
  const pyf_type *dynamic_type;
  void *procedure;
} pyf_member;

/* A list-directed value, kept for as long as its repeat count lasts. */
typedef struct {
  enum { VALUE_NULL, VALUE_PLAIN, VALUE_STRING, VALUE_COMPLEX } form;
  const char *text;      /* a plain value, within the record */
  int64_t length, split; /* the other forms are in the scratch space; `split` ends a real part */
  int64_t repeats_left;
  bool separator_due, finished;
  const pyf_member *next_name; /* of a namelist variable, read in place of a value */
} pyf_list_value;

struct pyf_io {
  /* Everything up to `modes` is cleared for each statement, which is quick only for a few words. */
  pyf_unit *unit; /* locked, unless it is internal */
  int32_t status;
  pyf_choices given;
  bool has_choices, has_file, has_rec, has_pos, has_recl, has_id, wants_new_unit;
  bool transferring, reading, is_child, in_defined_io, may_spill, after_string, saw_dollar;
  bool takes_empty_exponent; /* `8e` is a list-directed value under -fdec */
  int8_t style;
  int32_t scale;
  int64_t item_count, characters_read;
  const char *item_name; /* of a namelist member */
  const int32_t *format_values;

  pyf_choices modes;
  int32_t handled;
  const char *where, *group;
  int64_t number, group_length, rec, pos, recl, id;

  pyf_format *format;
  pyf_edit *next_edit;
  pyf_edit *repeated_edit;
  int64_t repeats_left;
  pyf_list_value value;

  /* What is kept from one statement to the next, to spare allocations. */
  pyf_io *outer, *inner; /* a statement runs inside another through a function or defined I/O */
  pyf_unit internal_unit;
  pyf_member *members;
  char *scratch, *path;
  uint32_t *wide_line;
  int64_t member_count, members_capacity, scratch_capacity, path_capacity, wide_line_capacity;
  char message[MESSAGE_SIZE];
  pyf_format formats[FORMAT_CACHE_SIZE];
};

/* statement.c */
bool pyf_io_fail(pyf_io *io, int status, const char *format, ...)
    __attribute__((format(printf, 3, 4), cold));
bool pyf_io_fail_system(pyf_io *io, const char *attempt) __attribute__((cold));
bool pyf_io_fail_at_end(pyf_io *io) __attribute__((cold));
void pyf_hold_unit(pyf_io *io, pyf_unit *unit);
/* Locks the statement's unit, connected or not. Without `create`, null need not be a failure. */
pyf_unit *pyf_acquire_unit(pyf_io *io, bool create);
/* Fails if an enclosing statement is using the unit, unless both only write formatted records. */
bool pyf_require_idle(pyf_io *io);
/* The enclosing statement that is running a defined I/O procedure on this unit, if any. */
pyf_io *pyf_parent_statement(pyf_io *io);

/* specifiers.c */
void pyf_override_choices(pyf_choices *choices, const pyf_choices *given, bool changeable_only);
/* The name of a keyword specifier's value, or null if it is another kind of specifier. */
const char *pyf_choice_name(const char *specifier, const pyf_choices *choices);

/* open.c */
bool pyf_open_implicitly(pyf_io *io, int form);

/* transfer.c */
void pyf_finish_transfer(pyf_io *io);
bool pyf_call_defined(pyf_io *io, void *object, int64_t size, const pyf_type *type, void *procedure,
                      const char *iotype, int64_t iotype_length, int32_t *values, int32_t count);

/* record.c */
bool pyf_begin_record(pyf_io *io);
bool pyf_end_record(pyf_io *io);
bool pyf_next_record(pyf_io *io);
bool pyf_suspend_record(pyf_io *io);
char *pyf_make_room(pyf_io *io, int64_t count);
bool pyf_put_characters(pyf_io *io, const char *text, int64_t count, int kind);
/* The next character of the record, decoded if `wide`. There must be one. */
uint32_t pyf_take_character(pyf_io *io, bool wide);

/* The place for the next `count` characters of output. */
static inline char *pyf_reserve(pyf_io *io, int64_t count) {
  pyf_record *record = &io->unit->record;
  if (record->position != record->length || record->length + count > record->room)
    return pyf_make_room(io, count);
  record->position = record->length += count;
  return record->text + record->length - count;
}

static inline bool pyf_put(pyf_io *io, const char *text, int64_t count) {
  char *to = pyf_reserve(io, count);
  if (to) memmove(to, text, count);
  return to;
}

static inline bool pyf_put_repeated(pyf_io *io, char character, int64_t count) {
  char *to = pyf_reserve(io, count);
  if (to) memset(to, character, count);
  return to;
}

/* unformatted.c */
bool pyf_begin_unformatted(pyf_io *io);
bool pyf_transfer_unformatted(pyf_io *io, const pyf_item *first, int64_t count);
bool pyf_end_unformatted(pyf_io *io);
bool pyf_backspace_unformatted(pyf_io *io);

/* formatted.c */
/* Runs the format up to the descriptor for the next item; without one, as far as it goes. */
const pyf_edit *pyf_next_data_edit(pyf_io *io, bool has_item);
bool pyf_transfer_formatted(pyf_io *io, const pyf_item *item);

/* edit_output.c, edit_real.c, edit_input.c */
bool pyf_write_field(pyf_io *io, const pyf_edit *edit, const pyf_item *item);
bool pyf_write_real(pyf_io *io, const pyf_edit *edit, const pyf_item *item);
enum { REAL_TEXT_SIZE = 64 };
/* A real as list-directed output shows it, less leading blanks; gives the length. */
int pyf_list_real_text(pyf_io *io, const pyf_item *item, bool in_complex, char *text);
int pyf_list_real_width(int kind);
int pyf_integer_width(const pyf_item *item);
/* Of an integer, signed or not. */
uint128_t pyf_load_magnitude(const pyf_item *item, bool *is_negative);
int pyf_default_width(const pyf_edit *edit, const pyf_item *item);
bool pyf_read_field(pyf_io *io, const pyf_edit *edit, const pyf_item *item);
bool pyf_parse_integer(pyf_io *io, const char *text, int64_t length, const pyf_item *item);
bool pyf_parse_logical(pyf_io *io, const char *text, int64_t length, const pyf_item *item);
bool pyf_parse_real(pyf_io *io, const char *text, int64_t length, int implied_decimals,
                    const pyf_item *item);
bool pyf_fail_value(pyf_io *io, const char *expected, const char *text, int64_t length);

/* list_output.c, list_input.c, namelist.c, namelist_input.c */
bool pyf_write_list_item(pyf_io *io, const pyf_item *item);
int64_t pyf_list_value_width(const pyf_item *item);
bool pyf_separate_list_item(pyf_io *io, int64_t width);
bool pyf_write_list_value(pyf_io *io, const pyf_item *item, bool left_justified);
bool pyf_read_list_item(pyf_io *io, const pyf_item *item);
/* Moves to the next thing that is not a blank, a record's end or a namelist comment; -1 fails. */
int pyf_skip_blanks(pyf_io *io);
/* Moves past a separator that is due, to where a value would start; gives its first character. */
int pyf_find_value(pyf_io *io);
bool pyf_write_namelist(pyf_io *io);
bool pyf_read_namelist(pyf_io *io);
/* Steps through the components of `parent`, or the group's variables if that is null. */
const pyf_member *pyf_next_member(const pyf_io *io, const pyf_member *parent,
                                  const pyf_member *previous);
int64_t pyf_member_count(const pyf_member *member);
bool pyf_transfer_defined_member(pyf_io *io, const pyf_member *member, char *element);

static inline pyf_item pyf_make_item(void *address, int32_t type, int64_t size) {
  return (pyf_item){address, PYF_CATEGORY(type), PYF_KIND(type), size};
}

static inline pyf_item pyf_complex_part(const pyf_item *item, int part) {
  return (pyf_item){item->address + part * item->size / 2, PYF_REAL, item->kind, item->size / 2};
}

static inline uint32_t pyf_load_character(const char *text, int64_t index, int kind) {
  return kind == 4 ? (uint32_t)pyf_load_integer(text + 4 * index, 4) : (unsigned char)text[index];
}

static inline void pyf_store_character(char *text, int64_t index, int kind, uint32_t character) {
  if (kind == 4) pyf_store_integer(text + 4 * index, 4, character);
  else text[index] = character > 255 ? '?' : character;
}

static inline char pyf_decimal_mark(const pyf_io *io) {
  return io->modes.decimal == DECIMAL_COMMA ? ',' : '.';
}

static inline bool pyf_shows_plus(const pyf_io *io) {
  return io->modes.sign == SIGN_PLUS ||
         (pyf_io_environment.optional_plus && io->modes.sign != SIGN_SUPPRESS);
}

static inline char pyf_separator(const pyf_io *io) {
  return io->modes.decimal == DECIMAL_COMMA ? ';' : ',';
}

/* The C library's versions depend on the locale. */
static inline bool pyf_is_digit(int c) { return c >= '0' && c <= '9'; }
static inline bool pyf_is_blank(int c) { return c == ' ' || c == '\t' || c == '\r'; }
static inline int pyf_upper(int c) { return c >= 'a' && c <= 'z' ? c - 'a' + 'A' : c; }
static inline bool pyf_is_letter(int c) { return pyf_upper(c) >= 'A' && pyf_upper(c) <= 'Z'; }

static inline bool pyf_same_word(const char *text, int64_t length, const char *word) {
  for (int64_t i = 0; i < length; i++)
    if (!word[i] || pyf_upper(text[i]) != pyf_upper(word[i])) return false;
  return !word[length];
}

#endif
