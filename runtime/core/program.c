/* Starting, stopping and failing. */
#define _GNU_SOURCE
#include <execinfo.h>
#include <inttypes.h>
#include <malloc.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core.h"
#include "machine.h"
#include "recovery.h"
#include "storage.h"

/* The linker's bounds of the program's static data that starts as zero. */
extern char __bss_start[], _end[];

/* Weak, so that a program that does no I/O links none. */
extern void pyf_io_flush_all(void) __attribute__((weak));

/* Present if the program has a library that gfortran built, which may ask for the arguments. */
extern void _gfortran_set_args(int argc, char **argv) __attribute__((weak));

int pyf_argc;
char **pyf_argv;

static void flush_units(void) {
  if (pyf_io_flush_all) pyf_io_flush_all();
}

static void say(const char *text) {
  if (write(STDERR_FILENO, text, strlen(text)) < 0) return;
}

void (*pyf_explain_fault)(void *address);

static void report_crash(int number, siginfo_t *details, void *context) {
  void *frames[64];
  (void)context;
  if (number == SIGSEGV && pyf_explain_fault) pyf_explain_fault(details->si_addr);
  flush_units();
  say("\nerror: the program received ");
  say(number == SIGFPE   ? "SIGFPE: an erroneous arithmetic operation"
      : number == SIGILL ? "SIGILL: an illegal instruction"
                         : "SIGSEGV: an invalid memory reference (try -fcheck=all)");
  say("\nBacktrace (addr2line gives the lines of a program built with -g):\n");
  backtrace_symbols_fd(frames, backtrace(frames, 64), STDERR_FILENO);
  raise(number);
}

static void catch_crashes(void) {
  static char stack[1 << 16]; /* the crash may be an overflow of the real one */
  static const int signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
  struct sigaction action = {.sa_sigaction = report_crash,
                             .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND | SA_NODEFER};
  struct sigaction previous;
  stack_t current;
  if (!sigaltstack(NULL, &current) && current.ss_flags & SS_DISABLE)
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
  for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
    if (!sigaction(signals[i], NULL, &previous) && previous.sa_handler == SIG_DFL)
      sigaction(signals[i], &action, NULL);
}

/* glibc passes these to constructors, so they are known under a C main program too. */
__attribute__((constructor)) static void remember_arguments(int argc, char **argv) {
  pyf_argc = argc;
  pyf_argv = argv;
}

void pyf_start(int32_t argc, char **argv) {
  remember_arguments(argc, argv);
  if (_gfortran_set_args) _gfortran_set_args(argc, argv);
  catch_crashes();
  /* Large arrays come and go on the heap: keep their pages mapped. */
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 256 << 20);
  pyf_watch_for_filling(__bss_start, _end - __bss_start);
}

/* Of threads that stop at once, one runs the exit handlers and the others wait for the end. */
static void become_the_one_to_stop(void) {
  static bool is_stopping;
  static _Thread_local bool is_this_thread;
  if (!is_this_thread && __atomic_test_and_set(&is_stopping, __ATOMIC_SEQ_CST))
    for (;;) pause();
  is_this_thread = true;
  flush_units();
}

void pyf_stop(bool is_error, bool has_code, int32_t code, const char *text, int64_t length,
              bool quiet, const char *where) {
  const char *keyword = is_error ? "ERROR STOP" : "STOP";
  if (pyf_innermost_guard) {
    pyf_failure failure = {is_error ? PYF_ERROR_STOPPED : PYF_STOPPED, has_code, code};
    snprintf(failure.where, sizeof failure.where, "%s", where ? where : "");
    snprintf(failure.text, sizeof failure.text, "%.*s", (int)length, text ? text : "");
    pyf_throw(&failure);
  }
  become_the_one_to_stop();
  if (!quiet && has_code) fprintf(stderr, "%s %" PRId32 "\n", keyword, code);
  else if (!quiet && text) fprintf(stderr, "%s %.*s\n", keyword, (int)length, text);
  else if (!quiet && is_error) fprintf(stderr, "%s\n", keyword);
  exit(has_code ? code : is_error);
}

void pyf_pause(const char *text, int64_t length) {
  char reply[16];
  flush_units();
  fprintf(stderr, "PAUSE %.*s\nType go to resume, or anything else to stop.\n", (int)length,
          text ? text : "");
  if (read(STDIN_FILENO, reply, sizeof reply) < 2 || strncmp(reply, "go", 2))
    pyf_stop(false, false, 0, NULL, 0, true, NULL);
}

void pyf_fatal(const char *where, const char *format, ...) {
  va_list arguments;
  if (pyf_innermost_guard) {
    pyf_failure failure = {.kind = PYF_FAILED};
    snprintf(failure.where, sizeof failure.where, "%s", where ? where : "");
    va_start(arguments, format);
    vsnprintf(failure.text, sizeof failure.text, format, arguments);
    va_end(arguments);
    pyf_throw(&failure);
  }
  become_the_one_to_stop();
  if (where) fprintf(stderr, "%s: ", where);
  fputs("error: ", stderr);
  va_start(arguments, format);
  vfprintf(stderr, format, arguments);
  va_end(arguments);
  fputc('\n', stderr);
  exit(2);
}

void pyf_raise(const pyf_failure *failure) {
  pyf_throw(failure);
  const char *where = *failure->where ? failure->where : NULL, *text = failure->text;
  if (failure->kind >= PYF_FAILED) pyf_fatal(where, "%s", text);
  pyf_stop(failure->kind == PYF_ERROR_STOPPED, failure->has_code, failure->code,
           *text ? text : NULL, strlen(text), false, where);
}

void pyf_fail(const char *where, const char *message) { pyf_fatal(where, "%s", message); }

/* Dimension 0 is a substring's. */
void pyf_fail_bounds(const char *where, const char *name, int32_t dimension, int64_t index,
                     int64_t lower, int64_t upper) {
  char what[32] = "a substring";
  if (dimension) snprintf(what, sizeof what, "dimension %d", dimension);
  pyf_fatal(where, "index %" PRId64 " of %s of '%s' is outside its bounds %" PRId64 ":%" PRId64,
            index, what, name, lower, upper);
}

void pyf_fail_shapes(const char *where, const char *what, int32_t dimension, int64_t one,
                     int64_t other) {
  pyf_fatal(where, "%s differ in the size of dimension %d: %" PRId64 " and %" PRId64, what,
            dimension, one, other);
}
