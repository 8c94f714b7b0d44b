/* The command line, the environment, and other processes. */
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../arguments.h"
#include "backtrace.h"
#include "core.h"
#include "io.h"
#include "storage.h"
#include "recovery.h"

enum { TRUNCATED = -1, MISSING = 1 };
enum { CANNOT_START = 1, INVALID_COMMAND = 3 };
enum { SHELL_CANNOT_EXECUTE = 126, SHELL_CANNOT_FIND = 127 };

/* A null `text` is one that does not exist, for the reason given. */
static void answer(const char *text, const char *reason, pyf_argument *value, pyf_argument *length,
                   pyf_argument *status, pyf_argument *message) {
  bool fits = pyf_set_text(value, text ? text : "");
  set_integer(length, text ? (int64_t)strlen(text) : 0);
  set_integer(status, !text ? MISSING : fits ? 0 : TRUNCATED);
  if (!text) pyf_set_text(message, reason);
}

int32_t pyf_command_argument_count(void) { return pyf_argc > 0 ? pyf_argc - 1 : 0; }

void pyf_get_command(pyf_argument *command, pyf_argument *length, pyf_argument *status,
                     pyf_argument *message) {
  int64_t size = 1;
  for (int i = 0; i < pyf_argc; i++) size += strlen(pyf_argv[i]) + 1;
  char *line = pyf_allocate(size, NULL), *end = line;
  for (int i = 0; i < pyf_argc; i++) end = stpcpy(stpcpy(end, i ? " " : ""), pyf_argv[i]);
  answer(pyf_argc ? line : NULL, "the command is not known", command, length, status, message);
  free(line);
}

void pyf_get_command_argument(pyf_argument *number, pyf_argument *value, pyf_argument *length,
                              pyf_argument *status, pyf_argument *message) {
  int64_t n = get_integer(number);
  const char *text = n >= 0 && n < pyf_argc ? pyf_argv[n] : NULL;
  answer(text, "there is no such argument", value, length, status, message);
}

void pyf_get_environment_variable(pyf_argument *name, pyf_argument *value, pyf_argument *length,
                                  pyf_argument *status, pyf_argument *trim_name,
                                  pyf_argument *message) {
  char *key = pyf_copy_text(name, get_integer_or(trim_name, true));
  answer(getenv(key), "the variable is not set", value, length, status, message);
  free(key);
}

void pyf_getarg(pyf_argument *number, pyf_argument *value) {
  pyf_get_command_argument(number, value, NULL, NULL, NULL);
}

void pyf_getenv(pyf_argument *name, pyf_argument *value) {
  pyf_get_environment_variable(name, value, NULL, NULL, NULL, NULL);
}

int32_t pyf_system(pyf_argument *argument) {
  C_STRING(command, argument);
  pyf_io_flush_all();
  return system(command);
}

/* The first shell ends at once, so that nobody has to wait for the second. */
static int start_in_background(pyf_argument *argument) {
  C_STRING(command, argument);
  char *words[] = {"sh", "-c", "/bin/sh -c \"$1\" &", "sh", command, NULL};
  pid_t shell;
  int outcome = -1;
  pyf_io_flush_all();
  if (!posix_spawn(&shell, "/bin/sh", NULL, NULL, words, environ)) waitpid(shell, &outcome, 0);
  return outcome;
}

void pyf_execute_command_line(pyf_argument *command, pyf_argument *wait, pyf_argument *exit_status,
                              pyf_argument *status, pyf_argument *message) {
  bool waits = get_integer_or(wait, true);
  int outcome = waits ? pyf_system(command) : start_in_background(command);
  int code = WIFEXITED(outcome) ? WEXITSTATUS(outcome) : outcome;
  bool is_invalid = code == SHELL_CANNOT_EXECUTE || code == SHELL_CANNOT_FIND;
  if (waits && outcome != -1) set_integer(exit_status, code);
  set_integer(status, outcome == -1 ? CANNOT_START : is_invalid ? INVALID_COMMAND : 0);
  if (outcome != -1 && !is_invalid) return;
  const char *reason = is_invalid ? "Invalid command line" : "The shell could not be started";
  if (!is_present(status)) pyf_fatal(NULL, "execute_command_line: %s", reason);
  pyf_set_text(message, reason);
}

void pyf_abort(void) {
  pyf_throw(&(pyf_failure){.kind = PYF_FAILED, .text = "ABORT was called"});
  pyf_io_flush_all();
  abort();
}

void pyf_exit(pyf_argument *status) {
  pyf_stop(false, true, (int32_t)get_integer_or(status, 0), NULL, 0, true, NULL);
}

void pyf_backtrace(void) {
  pyf_io_flush_all();
  pyf_print_backtrace(false, true);
}

int32_t pyf_kill(pyf_argument *process, pyf_argument *signal) {
  return kill((pid_t)get_integer(process), (int)get_integer(signal)) ? errno : 0;
}

/* A handler is an address, or 0 for the default action, or 1 to ignore the signal. */
int32_t pyf_signal(pyf_argument *number, pyf_argument *handler) {
  return (int32_t)(intptr_t)signal((int)get_integer(number), (sighandler_t)get_integer(handler));
}

int32_t pyf_alarm(pyf_argument *seconds, pyf_argument *handler) {
  if (signal(SIGALRM, (sighandler_t)get_integer(handler)) == SIG_ERR) return -1;
  return (int32_t)alarm((unsigned)get_integer(seconds));
}

int32_t pyf_getpid(void) { return getpid(); }
int32_t pyf_getuid(void) { return (int32_t)getuid(); }
int32_t pyf_getgid(void) { return (int32_t)getgid(); }

void pyf_getlog(pyf_argument *name) {
  const char *user = getenv("LOGNAME");
  if (!user) user = getenv("USER");
  pyf_set_text(name, user ? user : "");
}

int32_t pyf_hostnm(pyf_argument *name) {
  char text[256] = "";
  int status = gethostname(text, sizeof text - 1) ? errno : 0;
  pyf_set_text(name, text);
  return status;
}

int32_t pyf_ierrno(void) { return errno; }
void pyf_gerror(pyf_argument *message) { pyf_set_text(message, strerror(errno)); }

void pyf_perror(pyf_argument *argument) {
  C_STRING(prefix, argument);
  perror(prefix);
}

int64_t pyf_malloc(pyf_argument *size) { return (intptr_t)pyf_try_allocate(get_integer(size)); }
void pyf_free(pyf_argument *address) { free((void *)(intptr_t)get_integer(address)); }
