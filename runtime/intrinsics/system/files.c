/* The vendor intrinsics for files and units. A status is 0, or else errno. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../arguments.h"
#include "io.h"

enum { INPUT_UNIT = 5, OUTPUT_UNIT = 6 };

static int32_t status_of(int result) { return result ? errno : 0; }

static int32_t on_path(int (*action)(const char *), pyf_argument *argument) {
  C_STRING(path, argument);
  return status_of(action(path));
}

static int32_t on_paths(int (*action)(const char *, const char *), pyf_argument *first,
                        pyf_argument *second) {
  C_STRING(from, first);
  C_STRING(to, second);
  return status_of(action(from, to));
}

int32_t pyf_chdir(pyf_argument *path) { return on_path(chdir, path); }
int32_t pyf_unlink(pyf_argument *path) { return on_path(unlink, path); }
int32_t pyf_rename(pyf_argument *from, pyf_argument *to) { return on_paths(rename, from, to); }
int32_t pyf_link(pyf_argument *from, pyf_argument *to) { return on_paths(link, from, to); }
int32_t pyf_symlnk(pyf_argument *from, pyf_argument *to) { return on_paths(symlink, from, to); }
int32_t pyf_umask(pyf_argument *mask) { return (int32_t)umask((mode_t)get_integer(mask)); }

int32_t pyf_getcwd(pyf_argument *path) {
  char text[PATH_MAX];
  if (!getcwd(text, sizeof text)) return errno;
  return pyf_set_text(path, text) ? 0 : ERANGE;
}

int32_t pyf_access(pyf_argument *name, pyf_argument *mode) {
  C_STRING(path, name);
  C_STRING(letters, mode);
  if (letters[strspn(letters, "rwxRWX ")]) return EINVAL;
  int wanted = (strpbrk(letters, "rR") ? R_OK : 0) | (strpbrk(letters, "wW") ? W_OK : 0) |
               (strpbrk(letters, "xX") ? X_OK : 0);
  return status_of(access(path, wanted));
}

/* The union of the bits that the next letters stand for. */
static mode_t read_letters(const char **text, const char *letters, const mode_t *bits) {
  mode_t found = 0;
  for (const char *letter; **text && (letter = strchr(letters, **text)); ++*text)
    found |= bits[letter - letters];
  return found;
}

/* Applies clauses such as "u+x,go=r". False if they are malformed. */
static bool change_mode(const char *text, mode_t *mode) {
  mode_t mask = umask(0);
  umask(mask);
  do {
    mode_t who = read_letters(&text, "ugoa", (mode_t[]){04700, 02070, 01007, 07777});
    if (!*text || !strchr("+-=", *text)) return false;
    while (*text && strchr("+-=", *text)) {
      char operation = *text++;
      mode_t search = S_ISDIR(*mode) || *mode & 0111 ? 0111 : 0;
      mode_t meanings[] = {0444,  0222,  0111, search, 06000, 01000, (*mode >> 6 & 7) * 0111,
                           (*mode >> 3 & 7) * 0111, (*mode & 7) * 0111};
      mode_t bits = read_letters(&text, "rwxXstugo", meanings) & (who ? who : ~mask);
      if (operation == '=') *mode &= ~(who ? who : 07777);
      *mode = operation == '-' ? *mode & ~bits : *mode | bits;
    }
  } while (*text == ',' && text++);
  return !*text;
}

int32_t pyf_chmod(pyf_argument *name, pyf_argument *mode) {
  C_STRING(path, name);
  C_STRING(text, mode);
  struct stat file;
  if (stat(path, &file)) return errno;
  if (*text && !text[strspn(text, "01234567")]) file.st_mode = (mode_t)strtol(text, NULL, 8);
  else if (!change_mode(text, &file.st_mode)) return EINVAL;
  return status_of(chmod(path, file.st_mode & 07777));
}

static int32_t describe(int result, const struct stat *file, pyf_argument *values) {
  if (result) return errno;
  int64_t numbers[] = {file->st_dev,   file->st_ino,   file->st_mode,  file->st_nlink,
                       file->st_uid,   file->st_gid,   file->st_rdev,  file->st_size,
                       file->st_atime, file->st_mtime, file->st_ctime, file->st_blksize,
                       file->st_blocks};
  pyf_set_integers(values, numbers, 13);
  return 0;
}

int32_t pyf_stat(pyf_argument *name, pyf_argument *values) {
  C_STRING(path, name);
  struct stat file;
  return describe(stat(path, &file), &file, values);
}

int32_t pyf_lstat(pyf_argument *name, pyf_argument *values) {
  C_STRING(path, name);
  struct stat file;
  return describe(lstat(path, &file), &file, values);
}

static int32_t number_of(pyf_argument *unit) { return (int32_t)get_integer(unit); }

int32_t pyf_fnum(pyf_argument *unit) { return pyf_unit_descriptor(number_of(unit)); }
bool pyf_isatty(pyf_argument *unit) { return pyf_unit_is_terminal(number_of(unit)); }
int64_t pyf_ftell(pyf_argument *unit) { return pyf_unit_tell(number_of(unit)); }

const char *pyf_ttynam(pyf_argument *unit) {
  static _Thread_local char name[256];
  return ttyname_r(pyf_fnum(unit), name, sizeof name) ? "" : name;
}

int32_t pyf_fstat(pyf_argument *unit, pyf_argument *values) {
  struct stat file;
  return describe(fstat(pyf_fnum(unit), &file), &file, values);
}

void pyf_flush(pyf_argument *unit) {
  if (is_present(unit)) pyf_unit_flush(number_of(unit));
  else pyf_io_flush_all();
}

int32_t pyf_fseek(pyf_argument *unit, pyf_argument *offset, pyf_argument *whence) {
  return pyf_unit_seek(number_of(unit), get_integer(offset), (int32_t)get_integer(whence));
}

int32_t pyf_fget(pyf_argument *c) { return pyf_unit_get(INPUT_UNIT, c->base, c->element_size); }
int32_t pyf_fput(pyf_argument *c) { return pyf_unit_put(OUTPUT_UNIT, c->base); }

int32_t pyf_fgetc(pyf_argument *unit, pyf_argument *c) {
  return pyf_unit_get(number_of(unit), c->base, c->element_size);
}

int32_t pyf_fputc(pyf_argument *unit, pyf_argument *c) {
  return pyf_unit_put(number_of(unit), c->base);
}
