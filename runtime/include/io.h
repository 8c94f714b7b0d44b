/* Input and output. A statement is a sequence of calls:
 *
 *   pyf_io_begin, its specifiers, one action, its items, pyf_io_ask for each result, pyf_io_end.
 *
 * After a failure that the statement handles, the remaining calls do nothing; any other failure
 * stops the program. Specifiers go by their Fortran names, in lower case. */
#ifndef PYFLANG_IO_H
#define PYFLANG_IO_H

#include "descriptor.h"

typedef struct pyf_io pyf_io;

enum { PYF_HANDLES_END = 1, PYF_HANDLES_EOR = 2, PYF_HANDLES_ERROR = 4 };
enum { PYF_UNFORMATTED, PYF_FORMATTED, PYF_LIST, PYF_NAMELIST };

/* `unit` means nothing with an internal file, NEWUNIT=, or an inquiry by file or by length. */
ENTRY pyf_io *pyf_io_begin(const char *where, int32_t handled, int64_t unit);
/* Gives the IOSTAT= value. `message`, which may be null, is set only on failure. */
ENTRY int32_t pyf_io_end(pyf_io *io, char *message, int64_t length);
/* Right after that: the message of a failure, or else the text of a growing internal file. */
ENTRY const void *pyf_io_final_text(pyf_io *io, int64_t *length);

ENTRY void pyf_io_set_text(pyf_io *io, const char *specifier, const char *text, int64_t length);
ENTRY void pyf_io_set_integer(pyf_io *io, const char *specifier, int64_t value);
ENTRY void pyf_io_set_internal(pyf_io *io, void *text, int64_t length, int32_t kind);
ENTRY void pyf_io_set_internal_array(pyf_io *io, const pyf_descriptor *records);
/* An internal file of one record, as long as what is written. See pyf_io_final_text. */
ENTRY void pyf_io_set_internal_growing(pyf_io *io, int32_t kind);
/* What `<0>`, `<1>` and so on stand for. Each is read when the format reaches it. */
ENTRY void pyf_io_set_format_values(pyf_io *io, const int32_t *values);
/* Stores what INQUIRE found, or NEWUNIT=, SIZE=, ID= or IOLENGTH=, in `size` bytes. */
ENTRY void pyf_io_ask(pyf_io *io, const char *specifier, void *result, int64_t size);

/* Actions. `text` is the format, or the name of the namelist group as a C string. */
ENTRY void pyf_io_read(pyf_io *io, int32_t style, const char *text, int64_t length);
ENTRY void pyf_io_write(pyf_io *io, int32_t style, const char *text, int64_t length);
ENTRY void pyf_io_iolength(pyf_io *io);
ENTRY void pyf_io_open(pyf_io *io);
ENTRY void pyf_io_close(pyf_io *io);
ENTRY void pyf_io_inquire(pyf_io *io);
ENTRY void pyf_io_backspace(pyf_io *io);
ENTRY void pyf_io_rewind(pyf_io *io);
ENTRY void pyf_io_endfile(pyf_io *io);
ENTRY void pyf_io_flush(pyf_io *io);
ENTRY void pyf_io_wait(pyf_io *io);

/* Items give false once the statement has failed. `size` is that of one element, in bytes. */
ENTRY bool pyf_io_items(pyf_io *io, void *first, int32_t type, int64_t size, int64_t count);
ENTRY bool pyf_io_array(pyf_io *io, const pyf_descriptor *array);
/* That what was just read is one of the `count` values of an enumeration type. */
ENTRY bool pyf_io_check_enumerator(pyf_io *io, int32_t number, int32_t count);
/* Defined I/O. `type` is the object's dynamic type if the procedure takes CLASS, otherwise null. */
ENTRY bool pyf_io_defined(pyf_io *io, void *object, int64_t size, const pyf_type *type,
                          void *procedure);

/* A namelist group is described before the action. A variable has depth 0; the components of a
 * member follow it one level deeper, with an offset in place of an address. The other two calls
 * add to the latest member. */
ENTRY void pyf_io_member(pyf_io *io, const char *name, int32_t depth, int64_t address, int32_t type,
                         int64_t size);
ENTRY void pyf_io_member_dimension(pyf_io *io, int64_t lower, int64_t extent, int64_t stride);
ENTRY void pyf_io_member_defined(pyf_io *io, const pyf_type *type, void *procedure);

/* The vendor intrinsics. A status is 0 for success, -1 at the end of the file, otherwise errno. */
ENTRY void pyf_io_flush_all(void); /* never blocks for long, so it is safe while failing */
ENTRY int32_t pyf_unit_flush(int32_t unit);
ENTRY int32_t pyf_unit_seek(int32_t unit, int64_t offset, int32_t whence);
ENTRY int64_t pyf_unit_tell(int32_t unit);
ENTRY int32_t pyf_unit_descriptor(int32_t unit); /* flushes; -1 if not connected */
ENTRY bool pyf_unit_is_terminal(int32_t unit);
ENTRY int32_t pyf_unit_get(int32_t unit, char *character, int64_t length);
ENTRY int32_t pyf_unit_put(int32_t unit, const char *character);

/* The byte order of unformatted files whose OPEN names none, spelt as for -fconvert=. */
ENTRY void pyf_io_set_default_convert(const char *name);
/* The bytes in a record's marker, and in the longest subrecord, or 0 for as many as fit. */
ENTRY void pyf_io_set_record_layout(int32_t marker, int64_t longest);
/* A real that is written as zero gets no minus sign from now on. */
ENTRY void pyf_io_drop_sign_of_zero(void);

#endif
