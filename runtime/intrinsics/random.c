/* RANDOM_NUMBER is SplitMix64: each number is a hash of a counter, so that an array fills in vector
 * lanes and still gets the numbers that as many scalar calls would. Each thread has a stream. */
#include <pthread.h>
#include <string.h>
#include <sys/random.h>
#include <time.h>

#include "arguments.h"
#include "core.h"
#include "machine.h"

enum { SEED_SIZE = 8, LANES = VECTOR_BYTES / 8 };
#define STEP UINT64_C(0x9e3779b97f4a7c15)

/* The first word counts the numbers drawn, and the others choose the stream. */
typedef struct {
  union {
    uint64_t words[4];
    int32_t integers[SEED_SIZE];
  };
  uint64_t excess[SEED_SIZE]; /* what integers of a wider kind had beyond those */
} seed;

static _Thread_local struct {
  bool is_seeded;
  uint64_t origin, key; /* hashes of the words that choose the stream */
  seed seed;
} own;

/* What a thread that has not yet drawn a number starts from. */
static struct {
  pthread_mutex_t lock;
  seed seed;
  uint64_t streams; /* handed out from this seed; 0 until there is one */
  uint64_t puts;
} shared = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* For scalars and vectors alike. */
#define SCRAMBLE(z, key)                                    \
  do {                                                      \
    z = (z ^ z >> 30) * UINT64_C(0xbf58476d1ce4e5b9);       \
    z = (z ^ z >> 27 ^ key) * UINT64_C(0x94d049bb133111eb); \
    z ^= z >> 31;                                           \
  } while (0)

static inline uint64_t hash(uint64_t z, uint64_t key) {
  SCRAMBLE(z, key);
  return z;
}

static void adopt(seed value) {
  own.seed = value;
  own.origin = hash(hash(value.words[1] + STEP, value.words[2]), value.words[3]);
  for (int i = 0; i < SEED_SIZE; i++) own.origin = hash(own.origin, value.excess[i]);
  own.key = hash(own.origin + value.words[2], value.words[1]);
  own.is_seeded = true;
}

static seed unpredictable(void) {
  seed value = {0};
  if (getrandom(value.words, sizeof value.words, GRND_NONBLOCK) != sizeof value.words) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    value = (seed){.words = {now.tv_nsec, now.tv_sec, (uintptr_t)&now, pyf_getpid()}};
  }
  return value;
}

static void put(seed value) {
  pthread_mutex_lock(&shared.lock);
  shared.seed = value;
  shared.streams = 1;
  shared.puts++;
  pthread_mutex_unlock(&shared.lock);
  adopt(value);
}

static void start_stream(void) {
  pthread_mutex_lock(&shared.lock);
  if (!shared.streams) shared.seed = unpredictable();
  seed value = shared.seed;
  value.words[3] += STEP * shared.streams++;
  pthread_mutex_unlock(&shared.lock);
  adopt(value);
}

uint64_t pyf_random_key(int32_t device, uint64_t *seeding) {
  if (!own.is_seeded) start_stream();
  pthread_mutex_lock(&shared.lock);
  uint64_t key = STEP * (device + 1);
  for (int i = 0; i < 4; i++) key = hash(key + STEP, shared.seed.words[i]);
  *seeding = shared.puts + 1;
  pthread_mutex_unlock(&shared.lock);
  return key;
}

/* Takes `count` numbers from the stream, and gives the counter of the first. */
static inline uint64_t take(uint64_t count) {
  if (__builtin_expect(!own.is_seeded, false)) start_stream();
  uint64_t first = own.origin + own.seed.words[0];
  own.seed.words[0] += count * STEP;
  return first;
}

static inline uint64_t next(void) {
  uint64_t counter = take(1);
  return hash(counter, own.key);
}

void pyf_random_bytes(void *to, int32_t count) {
  uint64_t words[2] = {next(), count > 8 ? next() : 0};
  if (count < 8) words[0] >>= 64 - 8 * count;
  memcpy(to, words, count);
}

float pyf_random_real4(void) { return (float)(int32_t)(next() >> 40) * 0x1p-24f; }

double pyf_random_real8(void) { return (double)(int64_t)(next() >> 12) * 0x1p-52; }

typedef uint64_t word_vector __attribute__((vector_size(VECTOR_BYTES)));
typedef double double_vector __attribute__((vector_size(VECTOR_BYTES)));
typedef float float_vector __attribute__((vector_size(VECTOR_BYTES / 2)));

/* `count` is a multiple of LANES. Random bits under the exponent of 1 make a number in [1, 2). */
WIDE static void fill_wide(char *to, int64_t count, int32_t kind) {
  word_vector counters = take(count) + (word_vector){0, 1, 2, 3} * STEP;
  uint64_t key = own.key, one = UINT64_C(0x3ff) << 52;
  for (; count; count -= LANES, to += LANES * kind, counters += LANES * STEP) {
    word_vector z = counters;
    SCRAMBLE(z, key);
    if (kind == 8) {
      double_vector numbers = (double_vector)(z >> 12 | one) - 1;
      memcpy(to, &numbers, sizeof numbers);
    } else {
      double_vector wide = (double_vector)(z >> 40 << 28 | one) - 1;
      float_vector numbers;
      for (int lane = 0; lane < LANES; lane++) numbers[lane] = wide[lane];
      memcpy(to, &numbers, sizeof numbers);
    }
  }
}

void pyf_random_fill(void *first, int64_t count, int32_t kind, int64_t stride) {
  char *to = first;
  if (kind <= 8 && stride == kind && count >= 2 * LANES && has_wide_vectors()) {
    int64_t whole = count - count % LANES;
    fill_wide(to, whole, kind);
    to += whole * kind;
    count -= whole;
  }
  for (; count > 0; count--, to += stride) {
    if (kind == 4) *(float *)to = pyf_random_real4();
    else if (kind == 8) *(double *)to = pyf_random_real8();
    else if (kind == 10) *(long double *)to = (long double)next() * 0x1p-64L;
    else {
      _Float128 high = (_Float128)next() * 0x1p-64;
      *(_Float128 *)to = high + (_Float128)(next() >> 15) * 0x1p-113;
    }
  }
}

static void check_seed_size(pyf_argument *array) {
  if (pyf_element_count(array) < SEED_SIZE)
    pyf_fatal(NULL, "the array given to random_seed must have at least %d elements", SEED_SIZE);
}

void pyf_random_seed(pyf_argument *size, pyf_argument *given, pyf_argument *wanted) {
  if (is_present(size) + is_present(given) + is_present(wanted) > 1)
    pyf_fatal(NULL, "random_seed takes at most one argument");
  set_integer(size, SEED_SIZE);
  if (is_present(given)) {
    seed value;
    check_seed_size(given);
    for (int i = 0; i < SEED_SIZE; i++) {
      uint64_t number = pyf_get_integer_at(given, i);
      value.integers[i] = (int32_t)number;
      value.excess[i] = number - value.integers[i];
    }
    put(value);
  } else if (is_present(wanted)) {
    check_seed_size(wanted);
    take(0);
    for (int64_t i = 0; i < pyf_element_count(wanted); i++)
      pyf_set_integer_at(wanted, i, i < SEED_SIZE ? own.seed.integers[i] + own.seed.excess[i] : 0);
  } else if (!is_present(size)) {
    put(unpredictable());
  }
}

uint64_t pyf_random_image, pyf_random_common_seed;

/* Zero gives zeros. */
static seed grown_from(uint64_t number) {
  seed value = {0};
  for (int i = 0; i < 4; i++) value.words[i] = number = hash(number, 0);
  return value;
}

void pyf_random_init(pyf_argument *repeatable, pyf_argument *image_distinct) {
  static uint64_t calls;
  bool is_distinct = get_integer(image_distinct);
  if (get_integer(repeatable)) put(grown_from(is_distinct ? pyf_random_image : 0));
  else if (is_distinct || !pyf_random_common_seed) put(unpredictable());
  else put(grown_from(pyf_random_common_seed + __atomic_add_fetch(&calls, 1, __ATOMIC_RELAXED)));
}

/* RAND and IRAND are Park and Miller's minimal standard generator, as in g77. */
enum { MODULUS = 2147483647, MULTIPLIER = 16807, SEED_FOR_ZERO = 123459876 };
static uint64_t minimal_state = 1;

static void restart_minimal(int64_t value) {
  __atomic_store_n(&minimal_state, value ? (uint64_t)value : SEED_FOR_ZERO, __ATOMIC_RELAXED);
}

void pyf_srand(pyf_argument *value) { restart_minimal(get_integer(value)); }

int32_t pyf_irand(pyf_argument *argument) {
  int64_t flag = get_integer_or(argument, 0);
  if (flag) restart_minimal(flag == 1 ? 0 : flag);
  uint64_t old = __atomic_load_n(&minimal_state, __ATOMIC_RELAXED), new;
  do new = old * MULTIPLIER % MODULUS;
  while (!__atomic_compare_exchange_n(&minimal_state, &old, new, true, __ATOMIC_RELAXED,
                                      __ATOMIC_RELAXED));
  return (int32_t) new;
}

float pyf_rand(pyf_argument *flag) { return (float)((pyf_irand(flag) - 1) >> 8) * 0x1p-23f; }
