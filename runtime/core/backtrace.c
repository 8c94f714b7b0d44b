/* Backtraces. The C library unwinds the stack, and binutils' addr2line reads the debugging
 * information. After a crash the heap may be damaged, so nothing here allocates from it. */
#include "backtrace.h"

#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "thread_exit.h"

enum { MOST_FRAMES = 64, LINE_BYTES = 1024, SIGNAL_STACK_BYTES = 1 << 17 };

extern const char pyf_program_name[] __attribute__((weak));

typedef struct {
  uintptr_t address; /* at run time, and then within the file */
  const char *file;  /* empty for the program itself; null if none has the address */
} frame;

static int locate(struct dl_phdr_info *object, size_t size, void *data) {
  frame *wanted = data;
  (void)size;
  uintptr_t address = wanted->address - object->dlpi_addr;
  for (const ElfW(Phdr) *each = object->dlpi_phdr; each < object->dlpi_phdr + object->dlpi_phnum; each++)
    if (each->p_type == PT_LOAD && address - each->p_vaddr < each->p_memsz)
      return *wanted = (frame){address, object->dlpi_name}, 1;
  return 0;
}

static bool is_users(const char *file) {
  static const char *const others[] = {"/libc.",   "/libc-",  "/libm.",    "/libm-",
                                       "/libgomp", "/libomp", "/libgcc_s", "/libpthread",
                                       "/ld-",     "vdso",    "/libasan"};
  for (size_t i = 0; file && i < sizeof others / sizeof *others; i++)
    if (strstr(file, others[i])) return false;
  return file != NULL;
}

/* Gives the process, whose output can be read from `output`. */
static pid_t start_addr2line(const frame *frames, int count, int *output) {
  char program[32], numbers[MOST_FRAMES][20];
  snprintf(program, sizeof program, "/proc/%d/exe", (int)getpid());
  char *arguments[MOST_FRAMES + 4] = {"addr2line", "-Cfie", *frames->file ? (char *)frames->file : program};
  for (int i = 0; i < count; i++)
    snprintf(arguments[3 + i] = numbers[i], sizeof *numbers, "%#lx", (unsigned long)frames[i].address);
  int ends[2];
  if (pipe2(ends, O_CLOEXEC)) return -1;
  pid_t child = vfork();
  if (child == 0) {
    dup2(ends[1], STDOUT_FILENO);
    dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
    execvp(*arguments, arguments);
    _exit(127);
  }
  close(ends[1]);
  if (child < 0) close(ends[0]);
  *output = ends[0];
  return child;
}

static bool read_line(int input, char *line) {
  int length = 0;
  for (char next; read(input, &next, 1) == 1;) {
    if (next == '\n') return line[length] = 0, true;
    if (length < LINE_BYTES - 1) line[length++] = next;
  }
  return false;
}

static void say(const char *text, int length) {
  if (write(STDERR_FILENO, text, length) < 0) return;
}

typedef struct {
  int shown, repeats;
  char last[3 * LINE_BYTES];
} listing;

static void end_repeats(listing *list) {
  char text[64];
  if (list->repeats)
    say(text, snprintf(text, sizeof text, "      and %d more of the same\n", list->repeats));
  list->repeats = 0;
}

/* `__fields_MOD_solve.parallel.7` is a parallel region of `solve`. */
static const char *source_name(char *symbol, const char **region) {
  static const char *const kinds[] = {".parallel", ".task", ".teams", ".kernel", ".workshare"};
  const char *last = NULL;
  for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
    const char *found = strstr(symbol, kinds[i]);
    if (found && (!last || found > last)) last = found, *region = kinds[i] + 1;
  }
  char *end = symbol + strcspn(symbol, "."), *name = symbol;
  *end = 0;
  if (!strcmp(symbol, "MAIN__")) return pyf_program_name ? pyf_program_name : "the main program";
  for (char *at = symbol; at < end; at++)
    if (!strncmp(at, "_MOD_", 5) || !strncmp(at, "_IN_", 4)) name = strchr(at + 1, '_') + 1;
  if (name == symbol && end > symbol && end[-1] == '_') end[-1] = 0;
  return name;
}

static void show(listing *list, char *symbol, char *place) {
  char entry[sizeof list->last], text[sizeof entry + 32], directory[LINE_BYTES];
  char *remark = strstr(place, " (discriminator");
  if (remark) *remark = 0;
  char *line = strrchr(place, ':');
  bool is_start = !strcmp(symbol, "main") && !strstr(place, ".c"); /* it calls the main program */
  bool is_runtime = !strncmp(symbol, "pyf_", 4) || (line && line[1] == '?' && strstr(place, ".c:"));
  if (!line || line == place || *place == '?' || is_start || is_runtime) return;
  if (line[1] == '?' || line[1] == '0') *line = 0;
  size_t prefix = getcwd(directory, sizeof directory) ? strlen(directory) : 0;
  if (prefix && !strncmp(place, directory, prefix) && place[prefix] == '/') place += prefix + 1;
  const char *region = NULL, *name = source_name(symbol, &region);
  if (region)
    snprintf(entry, sizeof entry, "%s (%s region) at %s", name, region, place);
  else
    snprintf(entry, sizeof entry, "%s at %s", name, place);
  if (!strcmp(entry, list->last)) return (void)list->repeats++;
  end_repeats(list);
  strcpy(list->last, entry);
  say(text, snprintf(text, sizeof text, "%s  #%-2d %s\n", list->shown ? "" : "Backtrace:\n",
                     list->shown, entry));
  list->shown++;
}

/* Of frames that are all in one file. */
static void show_frames(listing *list, const frame *frames, int count) {
  char procedure[LINE_BYTES], place[LINE_BYTES];
  int input;
  pid_t child = start_addr2line(frames, count, &input);
  if (child < 0) return;
  while (read_line(input, procedure) && read_line(input, place)) show(list, procedure, place);
  close(input);
  while (waitpid(child, NULL, 0) < 0 && errno == EINTR) continue;
}

void pyf_print_backtrace(bool interrupted, bool always) {
  void *addresses[MOST_FRAMES];
  frame frames[MOST_FRAMES];
  if (!&pyf_has_lines && !always) return;
  int count = backtrace(addresses, MOST_FRAMES);
  /* A frame has the address after its call, but for the one that a signal interrupted. That follows
   * this function's, the handler's and the kernel's. */
  for (int i = 0; i < count; i++) {
    frames[i] = (frame){(uintptr_t)addresses[i] - !(interrupted && i == 3), NULL};
    dl_iterate_phdr(locate, frames + i);
  }
  listing list = {0};
  for (int first = 0, end; &pyf_has_lines && first < count; first = end) {
    for (end = first; end < count && frames[end].file == frames[first].file;) end++;
    if (is_users(frames[first].file)) show_frames(&list, frames + first, end - first);
  }
  end_repeats(&list);
  if (list.shown) return;
  const char *heading = &pyf_has_lines
                            ? "Backtrace (binutils' addr2line would give procedures and lines):\n"
                            : "Backtrace (compile with -g to see procedures and lines):\n";
  say(heading, strlen(heading));
  backtrace_symbols_fd(addresses, count, STDERR_FILENO);
}

static void at_thread_exit(void *stack) {
  sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
  munmap(stack, SIGNAL_STACK_BYTES);
}

void pyf_add_signal_stack(void) {
  static _Thread_local bool has_one;
  stack_t current;
  if (has_one) return;
  has_one = true;
  if (sigaltstack(NULL, &current) || !(current.ss_flags & SS_DISABLE)) return;
  void *stack =
      mmap(NULL, SIGNAL_STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (stack != MAP_FAILED && watch_thread_exit(stack))
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = SIGNAL_STACK_BYTES}, NULL);
}
