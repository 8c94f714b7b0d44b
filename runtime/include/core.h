/* Starting, stopping and failing. A `where` is a source position, "file:line:column". */
#ifndef PYFLANG_CORE_H
#define PYFLANG_CORE_H

#include "descriptor.h"

extern int pyf_argc;
extern char **pyf_argv;

ENTRY void pyf_start(int32_t argc, char **argv);
ENTRY NORETURN void pyf_stop(bool is_error, bool has_code, int32_t code, const char *text,
                             int64_t length, bool quiet, const char *where);
/* A sum of 1 invalid, 2 denormal, 4 division by zero, 8 overflow, 16 underflow, 32 inexact. */
ENTRY void pyf_enable_traps(int32_t exceptions);
/* The exceptions, in the same code, that STOP notes if they are signaling. */
ENTRY void pyf_choose_summary(int32_t exceptions);
ENTRY void pyf_pause(const char *text, int64_t length);
ENTRY NORETURN void pyf_fail(const char *where, const char *message);
ENTRY NORETURN void pyf_fail_bounds(const char *where, const char *name, int32_t dimension,
                                    int64_t index, int64_t lower, int64_t upper);
ENTRY NORETURN void pyf_fail_shapes(const char *where, const char *what, int32_t dimension,
                                    int64_t one, int64_t other);

/* Prints "where: error: message" and exits with status 2. `where` may be null. */
NORETURN void pyf_fatal(const char *where, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* If set, it is asked first about an invalid access, and returns unless it knows the cause. */
extern void (*pyf_explain_fault)(void *address);
/* If set, it is called after a crash has been reported. */
extern void (*pyf_after_crash)(int signal);
/* Why exit handlers run. After STOP they must not take the status for an error. */
extern enum pyf_ending { PYF_ENDS_BY_EXIT, PYF_ENDS_BY_STOP, PYF_ENDS_IN_ERROR } pyf_ending;

#endif
