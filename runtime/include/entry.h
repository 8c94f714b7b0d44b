/* Entry points: the functions that compiled code calls.
 *
 * The headers in this directory are the one table of them. The compiler reads every prototype that
 * starts a line with ENTRY, so these may use only void, pointers, bool, int8_t to int64_t, int128_t,
 * size_t, float and double. After ENTRY, NORETURN marks one that never comes back, FRESH one whose
 * result is new storage, and READS one that only reads what its arguments point to. */
#ifndef PYFLANG_ENTRY_H
#define PYFLANG_ENTRY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ENTRY extern
#define NORETURN __attribute__((noreturn))
#define FRESH __attribute__((malloc))
#define READS __attribute__((pure))

/* An entry point whose arguments or records have changed since a release gets another symbol, so
 * that an older object fails to link, and does not run wrongly. */
#define pyf_io_defined pyf_io_defined_2
#define pyf_launch_on_cores pyf_launch_on_cores_2
#define pyf_prepare_fork pyf_prepare_fork_2
#define pyf_reduction_enter pyf_reduction_enter_2
#define pyf_stop pyf_stop_2
#define pyf_task pyf_task_2

typedef __int128 int128_t;

#endif
