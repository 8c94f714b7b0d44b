/* What the run-time checks call. A `name` is a variable as the source spells it. */
#ifndef PYFLANG_CHECKS_H
#define PYFLANG_CHECKS_H

#include "entry.h"

/* -fcheck=undefined. Storage without a value holds this word at each multiple of four bytes. It is
 * a NaN as a real of kind 4 or 8, and three of its bytes never occur in UTF-8. */
enum { PYF_UNDEFINED_WORD = 0x7ff5c1f9 };
ENTRY void pyf_undefine(void *storage, int64_t size);
/* Unless some file gives it initial values, or has already done this. */
ENTRY void pyf_undefine_common(void *block, int64_t size, const bool *has_values);
/* The word has been read. `rank` subscripts follow; a rank of -1 is some element of an array. */
ENTRY NORETURN void pyf_fail_undefined(const char *where, const char *name, int32_t rank, ...);
/* The program has computed the word as an integer, so it no longer shows that one has no value. */
ENTRY void pyf_allow_undefined_word(void);
extern bool pyf_is_word_allowed;
ENTRY void pyf_check_defined_text(const char *where, const char *name, const void *text,
                                  int64_t size);

/* -fcheck=dangling. Retiring is releasing, but the storage is not reused for a good while. */
ENTRY void pyf_retire(void *storage, const char *where, bool is_out_of_scope);
ENTRY void pyf_check_target(const char *where, const char *name, const void *target);

/* -fcheck=overflow. */
ENTRY NORETURN void pyf_fail_overflow(const char *where, const char *expression, int32_t kind,
                                      int64_t left, const char *operation, int64_t right);
ENTRY bool pyf_power_overflows(int64_t base, int64_t exponent, int32_t kind);

/* -fcheck=calls. A signature is described in ftn/lower/procedures/signatures.py. */
ENTRY void pyf_announce_call(const void *callee, const char *signature, const char *where);
/* `accepted` is a word in which the callee remembers the last signature that agreed. */
ENTRY void pyf_check_call(const void *callee, const char *signature, const char **accepted);

/* --coverage. `empty` is a data file whose counts are all zero, at those `offsets`. */
ENTRY void pyf_cover(const char *path, const char *empty, int64_t size, int64_t *counts,
                     const int64_t *offsets, int64_t count);

#endif
