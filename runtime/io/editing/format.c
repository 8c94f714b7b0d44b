/* The format parser. It allows what old programs rely on: missing commas and missing widths. */
#include <stdlib.h>

#include "../statement.h"

enum { END_OF_TEXT = -1, NO_GROUP = -1 };

/* Longer names come before their prefixes. */
static const struct spelling {
  const char *name;
  pyf_edit_kind kind;
  int mode;
} spellings[] = {
    {"AT", EDIT_AT, 0}, {"Q", EDIT_Q, 0},
    {"LZS", EDIT_LZ, LEADING_ZERO_SUPPRESS}, {"LZP", EDIT_LZ, LEADING_ZERO_PRINT},
    {"LZ", EDIT_LZ, LEADING_ZERO_PROCESSOR},
    {"I", EDIT_I, 0},   {"F", EDIT_F, 0},   {"A", EDIT_A, 0},   {"X", EDIT_TR, 0},
    {"ES", EDIT_ES, 0}, {"EN", EDIT_EN, 0}, {"EX", EDIT_EX, 0}, {"E", EDIT_E, 0},
    {"G", EDIT_G, 0},   {"L", EDIT_L, 0},   {"O", EDIT_O, 0},   {"Z", EDIT_Z, 0},
    {"TL", EDIT_TL, 0}, {"TR", EDIT_TR, 0}, {"T", EDIT_T, 0},   {"P", EDIT_P, 0},
    {"H", EDIT_TEXT, 0}, {"/", EDIT_SLASH, 0}, {":", EDIT_COLON, 0}, {"$", EDIT_DOLLAR, 0},
    {"\\", EDIT_DOLLAR, 0}, {"(", EDIT_GROUP, 0},
    {"BN", EDIT_BLANK, BLANK_NULL}, {"BZ", EDIT_BLANK, BLANK_ZERO}, {"B", EDIT_B, 0},
    {"DC", EDIT_DECIMAL, DECIMAL_COMMA}, {"DP", EDIT_DECIMAL, DECIMAL_POINT},
    {"DT", EDIT_DT, 0}, {"D", EDIT_D, 0},
    {"SP", EDIT_SIGN, SIGN_PLUS}, {"SS", EDIT_SIGN, SIGN_SUPPRESS},
    {"S", EDIT_SIGN, SIGN_PROCESSOR},
    {"RU", EDIT_ROUND, ROUND_UP}, {"RD", EDIT_ROUND, ROUND_DOWN}, {"RZ", EDIT_ROUND, ROUND_ZERO},
    {"RN", EDIT_ROUND, ROUND_NEAREST}, {"RC", EDIT_ROUND, ROUND_COMPATIBLE},
    {"RP", EDIT_ROUND, ROUND_PROCESSOR}, {NULL, EDIT_END, 0},
};

const char *pyf_edit_name(pyf_edit_kind kind) {
  const struct spelling *spelling = spellings;
  while (spelling->kind != kind) spelling++;
  return spelling->name;
}

typedef struct {
  pyf_io *io;
  pyf_format *format;
  const char *text;
  int64_t length, at;
  int32_t edit_count, string_length, value_count, last_data_edit;
  int32_t variable; /* the latest number, if that was `<n>`: n + 1 */
} parser;

static bool fail(parser *p, const char *problem) {
  int64_t shown = p->length;
  while (shown > 0 && p->text[shown - 1] == ' ') shown--;
  return pyf_io_fail(p->io, IO_BAD_FORMAT, "%s at character %ld of the format %.*s", problem,
                     pyf_min(p->at, shown) + 1, (int)pyf_min(shown, 200), p->text);
}

static int peek(parser *p) {
  while (p->at < p->length && (pyf_is_blank(p->text[p->at]) || p->text[p->at] == '\n')) p->at++;
  return p->at < p->length ? pyf_upper((uint8_t)p->text[p->at]) : END_OF_TEXT;
}

static bool accept(parser *p, int character) { return peek(p) == character && ++p->at; }

static int32_t number(parser *p) {
  p->variable = 0;
  if (p->io->format_values && accept(p, '<')) {
    int32_t position = number(p);
    p->variable = position + 1;
    return accept(p, '>'), 1;
  }
  if (!pyf_is_digit(peek(p))) return ABSENT;
  int64_t value = 0;
  while (pyf_is_digit(peek(p))) value = pyf_min(10 * value + p->text[p->at++] - '0', INT32_MAX);
  if (value > INT32_MAX / 2) return fail(p, "A number is too large"), 1;
  return value;
}

static int32_t number_of(parser *p, pyf_edit *edit, int32_t *variable) {
  int32_t value = number(p);
  edit->has_variables |= (*variable = p->variable) != 0;
  return value;
}
#define NUMBER(field) (edit->field = number_of(p, edit, &edit->variables.field))

static pyf_edit *add(parser *p, pyf_edit_kind kind) {
  pyf_format *format = p->format;
  format->edits =
      pyf_grow(format->edits, &format->edits_capacity, p->edit_count + 1, sizeof(pyf_edit));
  if (kind <= EDIT_DT) p->last_data_edit = p->edit_count;
  pyf_edit *edit = &format->edits[p->edit_count++];
  *edit = (pyf_edit){kind, ABSENT, ABSENT, ABSENT, .text = p->string_length, .repeat = 1};
  return edit;
}

static void add_character(parser *p, pyf_edit *edit, char character) {
  p->format->strings[p->string_length++] = character;
  edit->text_length++;
}

static bool quoted_text(parser *p, pyf_edit *edit) {
  for (char quote = p->text[p->at++]; p->at < p->length; p->at++) {
    if (p->text[p->at] == quote && (++p->at == p->length || p->text[p->at] != quote)) return true;
    add_character(p, edit, p->text[p->at]);
  }
  return fail(p, "A string is not closed");
}

static bool defined_edit(parser *p, pyf_edit *edit) {
  pyf_format *format = p->format;
  add_character(p, edit, 'D');
  add_character(p, edit, 'T');
  if ((peek(p) == '\'' || peek(p) == '"') && !quoted_text(p, edit)) return false;
  edit->values = p->value_count;
  if (!accept(p, '(')) return true;
  do {
    bool negative = !accept(p, '+') && accept(p, '-');
    int32_t value = number(p);
    if (value == ABSENT) return fail(p, "DT needs a list of integers");
    format->values = pyf_grow(format->values, &format->values_capacity, p->value_count + 1, 4);
    format->values[p->value_count++] = negative ? -value : value;
    edit->value_count++;
  } while (accept(p, ','));
  return accept(p, ')') || fail(p, "Expected ')'");
}

static bool data_edit(parser *p, pyf_edit *edit) {
  pyf_edit_kind kind = edit->kind;
  if (kind == EDIT_DT) return defined_edit(p, edit);
  if (kind > EDIT_A || NUMBER(width) == ABSENT) return true;
  if (kind == EDIT_A && edit->width == 0) return fail(p, "The width of A must be positive");
  if (kind == EDIT_A || kind == EDIT_L) return true;
  if (!accept(p, '.'))
    return kind <= EDIT_Z || (kind == EDIT_G && edit->width == 0) ||
           fail(p, "Expected '.' and a number of digits");
  if (NUMBER(digits) == ABSENT) return fail(p, "Expected a number of digits");
  int64_t before = p->at;
  if (kind >= EDIT_E && accept(p, 'E') && NUMBER(exponent_digits) == ABSENT)
    p->at = before;
  return true;
}

/* Old formats leave out commas: AT10 is A,T10 and LZ8 is L,Z8. */
static bool is_two_descriptors(parser *p, const struct spelling *spelling) {
  bool is_at = spelling->kind == EDIT_AT;
  if (!is_at && !(spelling->kind == EDIT_LZ && spelling->mode == LEADING_ZERO_PROCESSOR))
    return false;
  int next = peek(p);
  return pyf_is_digit(next) || next == '<' || (is_at && (next == 'L' || next == 'R'));
}

static const struct spelling *descriptor_name(parser *p) {
  int first = peek(p);
  if (first == END_OF_TEXT) return NULL;
  int64_t after = ++p->at;
  for (const struct spelling *spelling = spellings; spelling->name; spelling++) {
    if (spelling->name[0] != first) continue;
    p->at = after;
    const char *rest = spelling->name + 1;
    while (*rest && accept(p, *rest)) rest++;
    if (!*rest && !is_two_descriptors(p, spelling)) return spelling;
  }
  p->at = after - 1;
  return NULL;
}

static bool item(parser *p) {
  if (peek(p) == '\'' || peek(p) == '"') return quoted_text(p, add(p, EDIT_TEXT));
  bool unlimited = accept(p, '*'), negative = accept(p, '-'),
       is_signed = negative || accept(p, '+');
  int32_t count = number(p);
  const struct spelling *spelling = descriptor_name(p);
  if (!spelling)
    return fail(p, peek(p) == END_OF_TEXT ? "Expected ')'" : "Expected an edit descriptor");
  pyf_edit *edit = add(p, spelling->kind);
  bool is_width = edit->kind == EDIT_P || spelling->name[0] == 'X';
  *(is_width ? &edit->variables.width : &edit->variables.repeat) = p->variable;
  edit->has_variables = p->variable != 0;
  if (unlimited && (edit->kind != EDIT_GROUP || count != ABSENT))
    return fail(p, "Expected '(' after '*'");
  if (edit->kind == EDIT_P) {
    edit->width = negative ? -count : count;
    return count != ABSENT || fail(p, "P needs a scale factor");
  }
  if (is_signed) return fail(p, "Only a scale factor may have a sign");
  if (count == 0 && spelling->name[0] != 'X') return fail(p, "A count must be positive");
  if (edit->kind <= EDIT_DT || edit->kind == EDIT_GROUP || edit->kind == EDIT_SLASH) {
    edit->repeat = unlimited ? INT64_MAX : count == ABSENT ? 1 : count;
    return edit->kind > EDIT_DT || data_edit(p, edit);
  }
  if (edit->kind == EDIT_TEXT) {
    if (count == ABSENT || count > p->length - p->at) return fail(p, "H has a wrong count");
    while (count-- > 0) add_character(p, edit, p->text[p->at++]);
    return true;
  }
  if (spelling->name[0] == 'X') return edit->width = count == ABSENT ? 1 : count, true;
  if (count != ABSENT) return fail(p, "This descriptor cannot be repeated");
  if (spelling->name[0] != 'T') return edit->width = spelling->mode, true;
  p->format->may_tab_left |= edit->kind != EDIT_TR;
  return NUMBER(width) >= (edit->kind == EDIT_T) || fail(p, "Expected a position");
}

/* While a group is open, its `width` holds the group around it. */
static bool parse(parser *p) {
  pyf_format *format = p->format;
  if (!accept(p, '(')) return fail(p, "Expected '('");
  for (int32_t group = NO_GROUP; !p->io->status;) {
    if (accept(p, ',')) continue;
    if (!accept(p, ')')) {
      if (!item(p) || format->edits[p->edit_count - 1].kind != EDIT_GROUP) continue;
      format->edits[p->edit_count - 1].width = group;
      if (group == NO_GROUP) format->reversion = p->edit_count - 1;
      group = p->edit_count - 1;
    } else if (group != NO_GROUP) {
      if (format->edits[group].repeat == INT64_MAX && p->last_data_edit < group)
        return fail(p, "An unlimited group needs a data edit descriptor");
      add(p, EDIT_GROUP_END)->width = group;
      group = format->edits[group].width;
    } else {
      format->reverts_to_data = p->last_data_edit >= format->reversion;
      return add(p, EDIT_END);
    }
  }
  return false;
}

pyf_format *pyf_parse_format(pyf_io *io, const char *text, int64_t length) {
  pyf_format *format =
      &io->formats[((uintptr_t)text * 0x9e3779b97f4a7c15u >> 32) % FORMAT_CACHE_SIZE];
  if (format->valid && format->source_length == length && !io->format_values &&
      memcmp(format->source, text, length) == 0)
    return format;
  format->source = pyf_grow(format->source, &format->source_capacity, length, 1);
  format->strings = pyf_grow(format->strings, &format->strings_capacity, length, 1);
  if (length > 0) memcpy(format->source, text, length);
  format->source_length = length;
  format->reversion = 0;
  format->may_tab_left = false;
  parser p = {io, format, format->source, length, .last_data_edit = -1};
  bool is_parsed = parse(&p);
  format->valid = is_parsed && !io->format_values;
  return is_parsed ? format : NULL;
}

void pyf_free_format(pyf_format *format) {
  free(format->source);
  free(format->strings);
  free(format->edits);
  free(format->values);
}
