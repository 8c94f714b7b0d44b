/* The intrinsic procedures that are not compiled inline. */
#ifndef PYFLANG_INTRINSICS_H
#define PYFLANG_INTRINSICS_H

#include "descriptor.h"

/* Lengths are in characters, and positions count from 1. */
ENTRY READS int64_t pyf_len_trim(const void *text, int64_t length, int32_t kind);
ENTRY void pyf_adjustl(void *result, const void *text, int64_t length, int32_t kind);
ENTRY void pyf_adjustr(void *result, const void *text, int64_t length, int32_t kind);
ENTRY READS int64_t pyf_index(const void *text, int64_t length, const void *part,
                              int64_t part_length, bool back, int32_t kind);
ENTRY READS int64_t pyf_scan(const void *text, int64_t length, const void *set, int64_t set_length,
                             bool back, int32_t kind);
ENTRY READS int64_t pyf_verify(const void *text, int64_t length, const void *set,
                               int64_t set_length, bool back, int32_t kind);

/* The key of a device's streams. `seeding` counts, from 1, the seeds that the program has had. */
/* For RANDOM_INIT: this image's number from zero, and a seed that all share, if there are several. */
extern uint64_t pyf_random_image, pyf_random_common_seed;
uint64_t pyf_random_key(int32_t device, uint64_t *seeding);
ENTRY float pyf_random_real4(void);
ENTRY double pyf_random_real8(void);
ENTRY void pyf_random_bytes(void *to, int32_t count);
ENTRY void pyf_random_fill(void *to, int64_t count, int32_t kind, int64_t stride);

/* Gives back its argument, which the optimizer must not know. */
ENTRY void *pyf_change_owner(void *allocation);

/* The floating-point state around a procedure that uses the IEEE modules: 64 bytes. */
ENTRY void pyf_ieee_enter(void *saved);
ENTRY void pyf_ieee_leave(const void *saved);

/* The rest take each argument of the intrinsic by descriptor. An absent one is null, or has a null
 * base. What an argument marked `result` receives is the value returned. */
typedef const pyf_descriptor pyf_argument;

ENTRY bool pyf_same_elements(pyf_argument *pointer, pyf_argument *target);
ENTRY void pyf_matmul(pyf_argument *result, pyf_argument *left, pyf_argument *right);

ENTRY int32_t pyf_selected_char_kind(pyf_argument *name);
ENTRY int32_t pyf_selected_int_kind(pyf_argument *range);
ENTRY int32_t pyf_selected_logical_kind(pyf_argument *bits);
ENTRY int32_t pyf_selected_real_kind(pyf_argument *digits, pyf_argument *range,
                                     pyf_argument *radix);
ENTRY int32_t pyf_ieee_selected_real_kind(pyf_argument *digits, pyf_argument *range,
                                          pyf_argument *radix);

ENTRY void pyf_random_seed(pyf_argument *size, pyf_argument *put, pyf_argument *get);
ENTRY void pyf_random_init(pyf_argument *repeatable, pyf_argument *image_distinct);
ENTRY void pyf_srand(pyf_argument *seed);
ENTRY int32_t pyf_irand(pyf_argument *flag);
ENTRY float pyf_rand(pyf_argument *flag);

ENTRY void pyf_cpu_time(pyf_argument *time);
ENTRY void pyf_system_clock(pyf_argument *count, pyf_argument *rate, pyf_argument *max);
ENTRY void pyf_date_and_time(pyf_argument *date, pyf_argument *time, pyf_argument *zone,
                             pyf_argument *values);
ENTRY void pyf_idate(pyf_argument *values);
ENTRY void pyf_itime(pyf_argument *values);
ENTRY void pyf_ltime(pyf_argument *time, pyf_argument *values);
ENTRY void pyf_gmtime(pyf_argument *time, pyf_argument *values);
ENTRY int64_t pyf_time(void);
ENTRY int64_t pyf_time8(void);
ENTRY int64_t pyf_mclock(void);
ENTRY int64_t pyf_mclock8(void);
ENTRY double pyf_secnds(pyf_argument *since);
ENTRY double pyf_second(void);
ENTRY double pyf_etime(pyf_argument *values);
ENTRY double pyf_dtime(pyf_argument *values);
ENTRY const char *pyf_fdate(void);
ENTRY const char *pyf_ctime(pyf_argument *time);
ENTRY void pyf_sleep(pyf_argument *seconds);

ENTRY int32_t pyf_command_argument_count(void);
ENTRY void pyf_get_command(pyf_argument *command, pyf_argument *length, pyf_argument *status,
                           pyf_argument *message);
ENTRY void pyf_get_command_argument(pyf_argument *number, pyf_argument *value, pyf_argument *length,
                                    pyf_argument *status, pyf_argument *message);
ENTRY void pyf_get_environment_variable(pyf_argument *name, pyf_argument *value,
                                        pyf_argument *length, pyf_argument *status,
                                        pyf_argument *trim_name, pyf_argument *message);
ENTRY void pyf_execute_command_line(pyf_argument *command, pyf_argument *wait,
                                    pyf_argument *exit_status, pyf_argument *status,
                                    pyf_argument *message);
ENTRY void pyf_getarg(pyf_argument *number, pyf_argument *value);
ENTRY void pyf_getenv(pyf_argument *name, pyf_argument *value);
ENTRY void pyf_getlog(pyf_argument *name);
ENTRY int32_t pyf_system(pyf_argument *command);
ENTRY NORETURN void pyf_abort(void);
ENTRY NORETURN void pyf_exit(pyf_argument *status);
ENTRY void pyf_backtrace(void);
ENTRY int32_t pyf_kill(pyf_argument *process, pyf_argument *signal);
ENTRY int32_t pyf_signal(pyf_argument *number, pyf_argument *handler);
ENTRY int32_t pyf_alarm(pyf_argument *seconds, pyf_argument *handler);
ENTRY int32_t pyf_getpid(void);
ENTRY int32_t pyf_getuid(void);
ENTRY int32_t pyf_getgid(void);
ENTRY int32_t pyf_hostnm(pyf_argument *name);
ENTRY int32_t pyf_ierrno(void);
ENTRY void pyf_perror(pyf_argument *prefix);
ENTRY void pyf_gerror(pyf_argument *message);
ENTRY int64_t pyf_malloc(pyf_argument *size);
ENTRY void pyf_free(pyf_argument *address);

ENTRY int32_t pyf_getcwd(pyf_argument *path);
ENTRY int32_t pyf_chdir(pyf_argument *path);
ENTRY int32_t pyf_unlink(pyf_argument *path);
ENTRY int32_t pyf_rename(pyf_argument *from, pyf_argument *to);
ENTRY int32_t pyf_link(pyf_argument *from, pyf_argument *to);
ENTRY int32_t pyf_symlnk(pyf_argument *from, pyf_argument *to);
ENTRY int32_t pyf_access(pyf_argument *path, pyf_argument *mode);
ENTRY int32_t pyf_chmod(pyf_argument *path, pyf_argument *mode);
ENTRY int32_t pyf_umask(pyf_argument *mask);
ENTRY int32_t pyf_stat(pyf_argument *path, pyf_argument *values);
ENTRY int32_t pyf_lstat(pyf_argument *path, pyf_argument *values);
ENTRY int32_t pyf_fstat(pyf_argument *unit, pyf_argument *values);
ENTRY void pyf_flush(pyf_argument *unit);
ENTRY bool pyf_isatty(pyf_argument *unit);
ENTRY const char *pyf_ttynam(pyf_argument *unit);
ENTRY int32_t pyf_fnum(pyf_argument *unit);
ENTRY int64_t pyf_ftell(pyf_argument *unit);
ENTRY int32_t pyf_fseek(pyf_argument *unit, pyf_argument *offset, pyf_argument *whence);
ENTRY int32_t pyf_fget(pyf_argument *character);
ENTRY int32_t pyf_fput(pyf_argument *character);
ENTRY int32_t pyf_fgetc(pyf_argument *unit, pyf_argument *character);
ENTRY int32_t pyf_fputc(pyf_argument *unit, pyf_argument *character);

ENTRY void pyf_ieee_get_flag(pyf_argument *flags, pyf_argument *values);
ENTRY void pyf_ieee_set_flag(pyf_argument *flags, pyf_argument *values);
ENTRY void pyf_ieee_get_halting_mode(pyf_argument *flags, pyf_argument *values);
ENTRY void pyf_ieee_set_halting_mode(pyf_argument *flags, pyf_argument *values);
ENTRY void pyf_ieee_get_status(pyf_argument *status);
ENTRY void pyf_ieee_set_status(pyf_argument *status);
ENTRY void pyf_ieee_get_modes(pyf_argument *modes);
ENTRY void pyf_ieee_set_modes(pyf_argument *modes);
ENTRY void pyf_ieee_get_rounding_mode(pyf_argument *mode, pyf_argument *radix);
ENTRY void pyf_ieee_set_rounding_mode(pyf_argument *mode, pyf_argument *radix);
ENTRY void pyf_ieee_get_underflow_mode(pyf_argument *gradual);
ENTRY void pyf_ieee_set_underflow_mode(pyf_argument *gradual);

#endif
