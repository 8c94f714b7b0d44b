/* Coarrays and images.
 *
 * An `image` counts from zero in the initial team, and -1 is the image that asks. An `address` is
 * that of the asker's own corresponding coarray, unless it `is_foreign`: then it is an address in the
 * image's process. Descriptors stand for Fortran's arguments, and may be absent. */
#ifndef PYFLANG_IMAGES_H
#define PYFLANG_IMAGES_H

#include "intrinsics.h"

/* In the current team. Compiled code loads them. */
extern int32_t pyf_this_image, pyf_num_images;

/* Only the first call has an effect. */
ENTRY void pyf_start_images(void);

ENTRY int32_t pyf_select_image(const char *where, int64_t index, pyf_argument *team,
                               pyf_argument *team_number, pyf_argument *stat);
ENTRY int64_t pyf_index_in_team(const char *where, pyf_argument *team);
ENTRY int64_t pyf_team_size(const char *where, pyf_argument *team, pyf_argument *team_number);
ENTRY int64_t pyf_number_of_team(const char *where, pyf_argument *team);
ENTRY void *pyf_get_team(const char *where, pyf_argument *level);
ENTRY int32_t pyf_image_status(const char *where, int64_t index, pyf_argument *team);
ENTRY int64_t pyf_list_images(const char *where, int32_t status, pyf_argument *team,
                              pyf_argument *list);
ENTRY void pyf_form_team(const char *where, pyf_argument *number, pyf_argument *team,
                         pyf_argument *new_index, pyf_argument *stat, pyf_argument *errmsg);
ENTRY void pyf_change_team(const char *where, pyf_argument *team, pyf_argument *stat,
                           pyf_argument *errmsg);
ENTRY void pyf_end_team(const char *where, pyf_argument *stat, pyf_argument *errmsg);
ENTRY void pyf_sync_team(const char *where, pyf_argument *team, pyf_argument *stat,
                         pyf_argument *errmsg);

/* `pointer` holds the address of a static coarray, and later that of its place among the others. */
ENTRY void pyf_register_coarray(void **pointer, int64_t size);
/* `cobounds` has each lower cobound and extent. `owner` is the allocatable, whose value `end` ends. */
ENTRY void *pyf_allocate_coarray(const char *where, int64_t size, int32_t corank,
                                 const int64_t *cobounds, void **owner, void (*end)(void *),
                                 pyf_argument *stat, pyf_argument *errmsg);
ENTRY void pyf_end_allocation(const char *where, pyf_argument *stat, pyf_argument *errmsg);
/* For a component of a temporary, which no other image knows. */
ENTRY void *pyf_allocate_coarray_copy(int64_t size, const char *where);
ENTRY bool pyf_may_deallocate(const char *where, pyf_argument *stat, pyf_argument *errmsg);
/* Waits until no image uses the coarray. Its value is ended between these two. */
ENTRY void pyf_leave_coarray(const char *where, void *data);
ENTRY void pyf_free_coarray(void *data);
ENTRY void pyf_move_coarray(const char *where, void **owner, pyf_argument *stat,
                            pyf_argument *errmsg);

enum { PYF_READS = 1, PYF_WRITES = 2, PYF_FOREIGN = 4, PYF_COPIES = 8 };
/* Changes the descriptor to one of memory that can be loaded and stored. Unless the result is null,
 * that is a buffer, and must be closed. A thread may hold back the closing of all its views. */
ENTRY void *pyf_open_view(pyf_descriptor *data, int32_t image, int32_t flags);
ENTRY void pyf_close_view(void *view);
ENTRY void pyf_hold_views(void);
ENTRY void pyf_release_views(void);
/* Between these, small transfers may be cached. They nest. */
ENTRY void pyf_begin_batch(void);
ENTRY void pyf_end_batch(void);
ENTRY void pyf_get_bytes(void *to, int32_t image, void *address, bool is_foreign, int64_t size);
ENTRY void *pyf_own_type(int32_t image, void *its_type);
/* A fetcher turns a bitwise copy of an image's object into a deep one. */
typedef void pyf_fetcher(void *copy, const int32_t *image);
ENTRY void pyf_register_fetcher(void *type, pyf_fetcher *fetch);
ENTRY void pyf_fetch_allocations(const char *where, pyf_descriptor *copies, int32_t image);

ENTRY void pyf_sync_all(const char *where, pyf_argument *stat, pyf_argument *errmsg);
ENTRY void pyf_sync_memory(const char *where, pyf_argument *stat, pyf_argument *errmsg);
ENTRY void pyf_sync_images(const char *where, pyf_argument *images, pyf_argument *stat,
                           pyf_argument *errmsg);
ENTRY void pyf_fail_image(const char *where);

typedef enum {
  PYF_REF, PYF_DEFINE, PYF_CAS, PYF_ADD, PYF_AND, PYF_OR, PYF_XOR
} pyf_atomic_operation;
ENTRY int32_t pyf_atomic(const char *where, int32_t operation, int32_t image, void *address,
                         bool is_foreign, int32_t value, int32_t compare, pyf_argument *stat);
ENTRY void pyf_take_lock(const char *where, int32_t image, void *address, bool is_foreign,
                         pyf_argument *acquired, pyf_argument *stat, pyf_argument *errmsg);
ENTRY void pyf_drop_lock(const char *where, int32_t image, void *address, bool is_foreign,
                      pyf_argument *stat, pyf_argument *errmsg);
ENTRY void pyf_critical(const char *where, int32_t image, void *address, bool is_foreign,
                        pyf_argument *stat, pyf_argument *errmsg);
ENTRY void pyf_end_critical(const char *where, int32_t image, void *address, bool is_foreign);
ENTRY void pyf_event_post(const char *where, int32_t image, void *address, bool is_foreign,
                          pyf_argument *stat, pyf_argument *errmsg);
ENTRY void pyf_event_wait(const char *where, int32_t image, void *address, bool is_foreign,
                          pyf_argument *until_count, pyf_argument *stat, pyf_argument *errmsg);
ENTRY void pyf_notify_wait(const char *where, int32_t image, void *address, bool is_foreign,
                           pyf_argument *until_count, pyf_argument *stat, pyf_argument *errmsg);
ENTRY void pyf_event_query(const char *where, int32_t image, void *address, bool is_foreign,
                           pyf_argument *count, pyf_argument *stat);

/* A combiner sets each element of `right` to the operation on it and that of `left`. */
typedef struct {
  void *left, *right, *function;
  int64_t count, size;
} pyf_operands;
typedef void pyf_combiner(const pyf_operands *operands);
/* The result is the source, if this is another image and it has received the value; or else -1. */
ENTRY int32_t pyf_co_broadcast(const char *where, pyf_argument *a, pyf_argument *source_image,
                               pyf_argument *stat, pyf_argument *errmsg);
ENTRY void pyf_co_reduce(const char *where, pyf_argument *a, pyf_combiner *combine, void *function,
                         pyf_argument *result_image, pyf_argument *stat, pyf_argument *errmsg);

#endif
