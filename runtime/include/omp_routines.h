/* The routines of omp_lib that are ours. A call to `omp_NAME_` goes to `pyf_omp_NAME_` if that is
 * listed here. So code from other compilers, which passes some arguments differently and knows
 * nothing of our devices, still reaches the thread runtime's own. */
#ifndef PYFLANG_OMP_ROUTINES_H
#define PYFLANG_OMP_ROUTINES_H

#include "descriptor.h"
#include "entry.h"

/* threads/routines.c */
ENTRY int32_t pyf_omp_get_team_num_(void);
ENTRY int32_t pyf_omp_get_num_teams_(void);
ENTRY int32_t pyf_omp_get_max_teams_(void);
ENTRY int32_t pyf_omp_get_teams_thread_limit_(void);
ENTRY int32_t pyf_omp_get_thread_limit_(void);
ENTRY int32_t pyf_omp_get_max_threads_(void);
ENTRY int32_t pyf_omp_get_level_(void);
ENTRY int32_t pyf_omp_get_active_level_(void);
ENTRY int32_t pyf_omp_in_parallel_(void);
ENTRY int32_t pyf_omp_in_explicit_task_(void);
ENTRY int32_t pyf_omp_is_free_agent_(void);
ENTRY int32_t pyf_omp_ancestor_is_free_agent_(const int32_t *level);
ENTRY int32_t pyf_omp_get_max_progress_width_(const int32_t *device);
ENTRY void pyf_omp_set_num_threads_(const int32_t *value);
ENTRY void pyf_omp_set_num_threads_8_(const int64_t *value);
ENTRY void pyf_omp_set_dynamic_(const int32_t *value);
ENTRY void pyf_omp_set_dynamic_8_(const int64_t *value);
ENTRY void pyf_omp_set_max_active_levels_(const int32_t *value);
ENTRY void pyf_omp_set_max_active_levels_8_(const int64_t *value);
ENTRY void pyf_omp_set_num_teams_(const int32_t *value);
ENTRY void pyf_omp_set_num_teams_8_(const int64_t *value);
ENTRY void pyf_omp_set_teams_thread_limit_(const int32_t *value);
ENTRY void pyf_omp_set_teams_thread_limit_8_(const int64_t *value);
ENTRY void pyf_omp_set_default_device_(const int32_t *value);
ENTRY void pyf_omp_set_default_device_8_(const int64_t *value);
ENTRY void pyf_omp_set_nested_(const int32_t *value);
ENTRY void pyf_omp_set_nested_8_(const int64_t *value);
ENTRY void pyf_omp_display_env_(const int32_t *value);
ENTRY void pyf_omp_display_env_8_(const int64_t *value);
ENTRY int32_t pyf_omp_get_team_size_(const int32_t *level);
ENTRY int32_t pyf_omp_get_team_size_8_(const int64_t *level);
ENTRY int32_t pyf_omp_get_ancestor_thread_num_(const int32_t *level);
ENTRY int32_t pyf_omp_get_ancestor_thread_num_8_(const int64_t *level);
ENTRY void pyf_omp_set_schedule_(const int32_t *kind, const int32_t *chunk);
ENTRY void pyf_omp_set_schedule_8_(const int32_t *kind, const int64_t *chunk);
ENTRY void pyf_omp_get_schedule_(int32_t *kind, int32_t *chunk);
ENTRY void pyf_omp_get_schedule_8_(int32_t *kind, int64_t *chunk);
ENTRY int32_t pyf_omp_get_place_num_procs_(const int32_t *place);
ENTRY void pyf_omp_get_place_proc_ids_(const int32_t *place, int32_t *ids);
ENTRY int32_t pyf_omp_pause_resource_all_(const int32_t *kind);
ENTRY int32_t pyf_omp_pause_resource_(const int32_t *kind, const int32_t *device);
ENTRY int32_t pyf_omp_control_tool_(const int32_t *command, const int32_t *modifier);
ENTRY void pyf_omp_fulfill_event_(const uintptr_t *event);

/* threads/allocators.c */
ENTRY size_t pyf_omp_init_allocator_(const uintptr_t *space, const int32_t *count,
                                     const void *traits);
ENTRY size_t pyf_omp_init_allocator_8_(const uintptr_t *space, const int64_t *count,
                                     const void *traits);
ENTRY void pyf_omp_destroy_allocator_(const uintptr_t *allocator);
ENTRY void pyf_omp_set_default_allocator_(const uintptr_t *allocator);
ENTRY size_t pyf_omp_get_default_allocator_(void);

/* threads/locks.c */
ENTRY void pyf_omp_init_lock_with_hint_(void *lock, const int32_t *hint);
ENTRY void pyf_omp_set_lock_(void *lock);
ENTRY void pyf_omp_init_nest_lock_with_hint_(void *lock, const int32_t *hint);
ENTRY void pyf_omp_set_nest_lock_(void *lock);
ENTRY int32_t pyf_omp_test_nest_lock_(void *lock);
ENTRY void pyf_omp_unset_nest_lock_(void *lock);
/* For the 4-byte locks that gfortran's modules declare. */
ENTRY void pyf_omp_init_lock_4_(void *lock);
ENTRY void pyf_omp_destroy_lock_4_(void *lock);
ENTRY void pyf_omp_set_lock_4_(void *lock);
ENTRY void pyf_omp_unset_lock_4_(void *lock);
ENTRY int32_t pyf_omp_test_lock_4_(void *lock);

/* device/openmp.c */
ENTRY int32_t pyf_omp_get_num_devices_(void);
ENTRY int32_t pyf_omp_get_initial_device_(void);
ENTRY int32_t pyf_omp_get_default_device_(void);
ENTRY int32_t pyf_omp_is_initial_device_(void);
ENTRY int32_t pyf_omp_get_device_num_(void);

/* device/memory_spaces.c */
enum { PYF_NULL_MEMORY_SPACE = -1 };
ENTRY int64_t pyf_omp_get_device_memspace_(const int32_t *number, const int64_t *space);
ENTRY int64_t pyf_omp_get_device_and_host_memspace_(const int32_t *number, const int64_t *space);
ENTRY int64_t pyf_omp_get_devices_memspace_(const int32_t *count, const int32_t *numbers,
                                            const int64_t *space);
ENTRY int64_t pyf_omp_get_devices_and_host_memspace_(const int32_t *count, const int32_t *numbers,
                                                     const int64_t *space);
ENTRY int64_t pyf_omp_get_devices_all_memspace_(const int64_t *space);
ENTRY int64_t pyf_omp_get_device_allocator_(const int32_t *number, const int64_t *space);
ENTRY int64_t pyf_omp_get_device_and_host_allocator_(const int32_t *number, const int64_t *space);
ENTRY int64_t pyf_omp_get_devices_allocator_(const int32_t *count, const int32_t *numbers,
                                             const int64_t *space);
ENTRY int64_t pyf_omp_get_devices_and_host_allocator_(const int32_t *count, const int32_t *numbers,
                                                      const int64_t *space);
ENTRY int64_t pyf_omp_get_devices_all_allocator_(const int64_t *space);

/* device/identities.c */
ENTRY void pyf_omp_get_uid_from_device_(pyf_descriptor *result, const int32_t *number);
ENTRY int32_t pyf_omp_get_device_from_uid_(const char *uid, int64_t length);

/* device/interop.c */
ENTRY void pyf_omp_get_interop_str_(pyf_descriptor *result, const void *object, int32_t property,
                                    int32_t *code);
ENTRY void pyf_omp_get_interop_name_(pyf_descriptor *result, const void *object, int32_t property);
ENTRY void pyf_omp_get_interop_type_desc_(pyf_descriptor *result, const void *object,
                                          int32_t property);
ENTRY void pyf_omp_get_interop_rc_desc_(pyf_descriptor *result, const void *object, int32_t code);

#endif
