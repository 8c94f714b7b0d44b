/* A GPU emulated on one host thread: each CUDA thread is a coroutine, and blocks run in turn. */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

enum { GENERIC, GLOBAL, SHARED, LOCAL, CONST, PARAM, NOWHERE };
enum { READ, WRITE, ATOMIC };
enum { UP, DOWN, BFLY, IDX, BALLOT, MATCH };
enum { WARP = 32, MOST_THREADS = 1024, MOST_DYNAMIC_BYTES = 227 << 10 };
static const uint64_t DEVICE_BASE = 0x200000000000;

typedef struct {
  const char *name;
  int space;
  size_t size;
  bool is_visible;
  uint64_t address;
} variable;

typedef struct {
  const char *name;
  void (*entry)(char (*parameters)[8]);
  const short *sizes; /* of its parameters, then 0; each takes whole words */
} kernel;

extern struct position {
  uint32_t tid[3], ntid[3], ctaid[3], nctaid[3];
  uint32_t thread; /* its number in the block */
  uint32_t dynamic_bytes;
  uint64_t dynamic_shared; /* their address */
} position;

/* For translated code. `reach` checks an access and gives the host's address for it. */
void *reach(uint64_t address, size_t size, int space, int how, const void *new_value);
int space_of(uint64_t address);
void *storage_at(uint64_t address);
void poison(void *storage, size_t size);
/* It counts the votes. The site is 0 unless the barrier is aligned. */
uint32_t barrier(bool vote, uint32_t site);
uint32_t live_lanes(void);
uint32_t shuffle(int mode, uint32_t value, uint32_t choice, uint32_t bounds, uint32_t mask,
                 uint32_t site);
void sync_warp(uint32_t mask, uint32_t site);
void fence(void);
_Noreturn void end_thread(void);
_Noreturn void trap(void);

/* For the driver. The host cannot use a device address. */
uint64_t reserve(size_t size, int space);
size_t release(uint64_t address);
bool is_device_memory(uint64_t address, size_t size);
void add_pinned(void *start, size_t size, bool is_mapped);
void remove_pinned(void *start);
bool is_pinned(const void *start, size_t size, bool must_be_mapped);
extern size_t heap_limit;
bool run_kernel(const kernel *code, char (*parameters)[8], const struct position *shape,
                const variable *variables); /* false if it trapped */
_Noreturn void violation(const char *format, ...);
void *sparse(size_t size);

/* counters.c. A phase ends at each barrier, and with its block. */
void count_block(uint32_t site, uint32_t line, uint32_t length);
void count_access(uint32_t site, uint64_t address, size_t size, int how);
void count_phase(bool ends_block);
void write_counts(FILE *log); /* of the kernel that ran last */
