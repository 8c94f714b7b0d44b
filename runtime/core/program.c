/* Starting, stopping and failing. */
#define _GNU_SOURCE
#include <execinfo.h>
#include <fenv.h>
#include <inttypes.h>
#include <malloc.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "backtrace.h"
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

/* Present if the program was linked with -fcoarray=lib. */
extern void pyf_start_images(void) __attribute__((weak));

int pyf_argc;
char **pyf_argv;

static void flush_units(void) {
  if (pyf_io_flush_all) pyf_io_flush_all();
}

static void say(const char *text) {
  if (write(STDERR_FILENO, text, strlen(text)) < 0) return;
}

void (*pyf_explain_fault)(void *address);
void (*pyf_after_crash)(int signal);
enum pyf_ending pyf_ending;

static const char *meaning_of(int number, int code) {
  if (number == SIGILL) return "SIGILL: an illegal instruction";
  if (number == SIGABRT) return "SIGABRT: it was aborted";
  if (number != SIGFPE) return "SIGSEGV: an invalid memory reference (try -fcheck=all)";
  switch (code) {
    case FPE_INTDIV: return "SIGFPE: an integer division by zero, or one that overflows";
    case FPE_FLTDIV: return "SIGFPE: a floating-point division by zero";
    case FPE_FLTOVF: return "SIGFPE: a floating-point overflow";
    case FPE_FLTINV: return "SIGFPE: an invalid floating-point operation";
    default: return "SIGFPE: an erroneous arithmetic operation";
  }
}

/* Of threads that crash at once, one reports. If it crashes again, it just dies. */
static void report_crash(int number, siginfo_t *details, void *context) {
  static bool is_reporting;
  static _Thread_local bool is_this_thread;
  (void)context;
  if (!is_this_thread) {
    is_this_thread = true;
    if (__atomic_test_and_set(&is_reporting, __ATOMIC_SEQ_CST)) sleep(30);
    if (number == SIGSEGV && pyf_explain_fault) pyf_explain_fault(details->si_addr);
    flush_units();
    say("\nerror: the program received ");
    say(meaning_of(number, details->si_code));
    say("\n");
    pyf_print_backtrace(true, true);
    if (pyf_after_crash) pyf_after_crash(number);
  }
  signal(number, SIG_DFL);
  raise(number);
}

static void catch_crashes(void) {
  static char stack[1 << 17]; /* the crash may be an overflow of the real one */
  static const int signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
  struct sigaction action = {.sa_sigaction = report_crash,
                             .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
  struct sigaction previous;
  stack_t current;
  if (!sigaltstack(NULL, &current) && current.ss_flags & SS_DISABLE)
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
  for (size_t i = 0; i < sizeof signals / sizeof *signals - !&pyf_has_lines; i++)
    /* A crash of one image must end the others, whatever handler MPI's libraries have set. */
    if (pyf_start_images ||
        (!sigaction(signals[i], NULL, &previous) && previous.sa_handler == SIG_DFL))
      sigaction(signals[i], &action, NULL);
  void *frame;
  if (&pyf_has_lines) backtrace(&frame, 1); /* loads the unwinder while the heap is sound */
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
  if (pyf_start_images) pyf_start_images();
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

static int32_t summarized = 31;

void pyf_choose_summary(int32_t exceptions) { summarized = exceptions; }

/* In gfortran's words, which scripts look for. */
static void note_exceptions(void) {
  static const int flags[] = {FE_INVALID,  DENORMAL_FLAG, FE_DIVBYZERO,
                              FE_OVERFLOW, FE_UNDERFLOW,  FE_INEXACT};
  static const char *const names[] = {"INVALID_FLAG",  "DENORMAL",       "DIVIDE_BY_ZERO",
                                      "OVERFLOW_FLAG", "UNDERFLOW_FLAG", "INEXACT_FLAG"};
  const char *heading = "Note: The following floating-point exceptions are signalling:";
  int signaling = signaling_flags();
  for (int bit = 0; bit < 6; bit++)
    if (summarized >> bit & 1 && signaling & flags[bit])
      fprintf(stderr, "%s IEEE_%s", heading, names[bit]), heading = "";
  if (!*heading) fputc('\n', stderr);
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
  if (!quiet) note_exceptions();
  if (!quiet && has_code) fprintf(stderr, "%s %" PRId32 "\n", keyword, code);
  else if (!quiet && text) fprintf(stderr, "%s %.*s\n", keyword, (int)length, text);
  else if (!quiet && is_error) fprintf(stderr, "%s\n", keyword);
  if (!quiet && is_error) pyf_print_backtrace(false, false);
  pyf_ending = is_error ? PYF_ENDS_IN_ERROR : PYF_ENDS_BY_STOP;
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
  pyf_print_backtrace(false, false);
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
