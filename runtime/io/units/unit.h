/* Units: the connection of a number to a file, and the position within it. */
#ifndef PYFLANG_IO_UNIT_H
#define PYFLANG_IO_UNIT_H

#include <pthread.h>
#include <sys/stat.h>

#include "descriptor.h"
#include "file.h"

enum { ERROR_UNIT = 0, INPUT_UNIT = 5, OUTPUT_UNIT = 6, INTERNAL_UNIT = -2, FIRST_NEW_UNIT = -10 };
#define UNLIMITED_RECORD (INT64_MAX / 4)

/* The values of keyword specifiers, in the order that specifiers.c spells them; 0 is "not given".
 */
enum { YES = 1, NO };
enum { ACCESS_SEQUENTIAL = 1, ACCESS_DIRECT, ACCESS_STREAM, ACCESS_APPEND };
enum { ACTION_READWRITE = 1, ACTION_READ, ACTION_WRITE };
enum { BLANK_NULL = 1, BLANK_ZERO };
enum { CARRIAGE_LIST = 1, CARRIAGE_FORTRAN, CARRIAGE_NONE };
enum { CONVERT_NATIVE = 1, CONVERT_SWAP, CONVERT_BIG, CONVERT_LITTLE };
enum { DECIMAL_POINT = 1, DECIMAL_COMMA };
enum { DELIM_NONE = 1, DELIM_APOSTROPHE, DELIM_QUOTE };
enum { ENCODING_DEFAULT = 1, ENCODING_UTF8 };
enum { FORM_FORMATTED = 1, FORM_UNFORMATTED };
enum { LEADING_ZERO_PROCESSOR = 1, LEADING_ZERO_PRINT, LEADING_ZERO_SUPPRESS };
enum { POSITION_ASIS = 1, POSITION_REWIND, POSITION_APPEND };
enum { ROUND_PROCESSOR = 1, ROUND_UP, ROUND_DOWN, ROUND_ZERO, ROUND_NEAREST, ROUND_COMPATIBLE };
enum { SHARE_NODENY = 1, SHARE_DENYNONE, SHARE_DENYRW };
enum { SIGN_PROCESSOR = 1, SIGN_PLUS, SIGN_SUPPRESS };
enum { STATUS_UNKNOWN = 1, STATUS_OLD, STATUS_NEW, STATUS_REPLACE, STATUS_SCRATCH, STATUS_KEEP,
       STATUS_DELETE };

typedef struct {
  int8_t blank, carriagecontrol, decimal, delim, leading_zero, pad, round, sign; /* changeable */
  int8_t access, action, advance, asynchronous, convert, encoding, form, position, readonly, share;
  int8_t status;
} pyf_choices;

/* The current record of formatted I/O. Positions count from `text`. */
typedef struct {
  enum { RECORD_NONE, RECORD_READING, RECORD_WRITING } state;
  char *text;
  int64_t length, position, left_limit;
  int64_t room;    /* how far writing may go without a second look */
  int64_t spilled; /* how much of the record has gone to the file, ahead of `text` */
  int64_t start;   /* where in the file a record being read starts */
  uint32_t *wide;  /* of a UCS-4 internal file; on output, zero where `text` has the character */
  char control;    /* the first character, under CARRIAGECONTROL='FORTRAN' */
} pyf_record;

typedef struct {
  char *base;
  const pyf_descriptor *array; /* null for a scalar */
  int64_t count, next;
  int kind;
  bool grows; /* then it has no `base`, and its one record stays in the unit's line */
} pyf_internal_file;

typedef struct pyf_unit {
  int32_t number;
  bool connected, is_internal;
  bool at_end;     /* nothing follows the position, so that writing need not truncate */
  bool swap_bytes; /* of unformatted data */
  bool is_unbuffered; /* each statement's output is written when it ends */
  enum { BEFORE_ENDFILE, READ_ENDFILE, WROTE_ENDFILE } endfile;
  pyf_choices choices;
  int64_t record_limit, next_record;
  pyf_record record;
  char *line; /* holds the record where it cannot be used in place */
  int64_t line_capacity;
  /* The current unformatted record. */
  int64_t subrecord_start, subrecord_left, record_size;
  bool continues, is_continuation;

  pyf_file file;
  pyf_internal_file internal;
  char *path;

  /* Units are never freed, so finding one takes no lock. The table's lock guards the last three. */
  pthread_mutex_t lock;
  struct pyf_unit *next;
  bool reserved;
  dev_t device;
  ino_t inode;
} pyf_unit;

extern const pyf_choices pyf_default_choices;

/* Null if the number has never been used and `create` is false. */
pyf_unit *pyf_find_unit(int32_t number, bool create);
pyf_unit *pyf_reserve_new_unit(void);
pyf_unit *pyf_unit_of_file(const struct stat *file);
void pyf_connect(pyf_unit *unit, int fd, bool inherited, char *path, pyf_choices choices);
/* Ends a record that non-advancing I/O left open. These two leave the cause of failure in errno. */
bool pyf_leave_record(pyf_unit *unit);
bool pyf_disconnect(pyf_unit *unit);
void pyf_release_number(pyf_unit *unit);
int64_t pyf_unit_position(const pyf_unit *unit);
void pyf_flush_standard_output(void);

#endif
