/* The module curand_device on the cores. runtime/gpu/curand.f90 explains it. */
#include <math.h>
#include <stdint.h>
#include <string.h>

typedef struct {
  uint32_t d, v[5];
  int32_t single_is, dual_is;
  float single;
  double dual;
} state;

typedef struct {
  uint64_t words[3];
} polynomial;

enum { DEGREE = 160, INCREMENT = 362437 };

static const polynomial CHARACTERISTIC = {{0x861003000060001, 0xf3c003500062121, 0x100000f0e}};
static const polynomial ONE_STEP = {{2}};
static const polynomial ONE_SEQUENCE = {{0x77bbc24826294934, 0x930052d41a87dad0, 0x947e6dd2}};

static void step(uint32_t v[5]) {
  uint32_t t = v[0] ^ v[0] >> 2;
  v[0] = v[1], v[1] = v[2], v[2] = v[3], v[3] = v[4];
  v[4] ^= v[4] << 4 ^ t ^ t << 1;
}

static uint64_t mask_of(const polynomial *p, int power) {
  return -(p->words[power / 64] >> power % 64 & 1);
}

static polynomial times(polynomial a, polynomial b) {
  polynomial r = {{0}};
  uint64_t *w = r.words;
  for (int power = DEGREE - 1; power >= 0; power--) {
    w[2] = w[2] << 1 | w[1] >> 63, w[1] = w[1] << 1 | w[0] >> 63, w[0] <<= 1;
    uint64_t overflows = mask_of(&r, DEGREE), adds = mask_of(&b, power);
    for (int i = 0; i < 3; i++) w[i] ^= (CHARACTERISTIC.words[i] & overflows) ^ (a.words[i] & adds);
  }
  return r;
}

static void jump(polynomial stride, uint64_t count, state *s) {
  if (!count) return;
  polynomial whole = stride;
  for (int bit = 62 - __builtin_clzll(count); bit >= 0; bit--) {
    whole = times(whole, whole);
    if (count >> bit & 1) whole = times(whole, stride);
  }
  uint32_t sum[5] = {0};
  for (int power = 0; power < DEGREE; power++, step(s->v))
    for (int i = 0; i < 5; i++) sum[i] ^= s->v[i] & mask_of(&whole, power);
  memcpy(s->v, sum, sizeof sum);
}

void pyf_curand_skip(uint64_t count, state *s) {
  jump(ONE_STEP, count, s);
  s->d += INCREMENT * (uint32_t)count;
}

void pyf_curand_skip_sequences(uint64_t count, state *s) { jump(ONE_SEQUENCE, count, s); }

void pyf_curand_init(uint64_t seed, uint64_t sequence, uint64_t offset, state *s) {
  uint32_t a = ((uint32_t)seed ^ 0xaad26b49) * 1099087573;
  uint32_t b = ((uint32_t)(seed >> 32) ^ 0xf7dcefdd) * 2591861531u;
  *s = (state){6615241 + a + b,
               {123456789 + a, 362436069 ^ a, 521288629 + b, 88675123 ^ b, 5783321 + a}};
  pyf_curand_skip_sequences(sequence, s);
  pyf_curand_skip(offset, s);
}

uint32_t pyf_curand_bits(state *s) {
  step(s->v);
  return s->v[4] + (s->d += INCREMENT);
}

float pyf_curand_uniform(state *s) { return pyf_curand_bits(s) * 0x1p-32f + 0x1p-33f; }

double pyf_curand_uniform_double(state *s) {
  uint64_t low = pyf_curand_bits(s), high = pyf_curand_bits(s);
  return (low ^ high << 21) * 0x1p-53 + 0x1p-54;
}

enum { NOTHING, NORMAL, LOG_NORMAL };

#define NORMALS(type, suffix, kept, f)                                                   \
  static type draw##suffix(state *s, int32_t kind, type mean, type deviation) {          \
    s->kept##_is = s->kept##_is == kind ? NOTHING : kind;                                \
    if (s->kept##_is == NOTHING) return s->kept;                                         \
    type radius = deviation * sqrt##f(-2 * log##f(pyf_curand_uniform##suffix(s)));       \
    type angle = (type)(2 * M_PI) * pyf_curand_uniform##suffix(s);                       \
    type first = mean + radius * sin##f(angle), second = mean + radius * cos##f(angle);  \
    s->kept = kind == NORMAL ? second : exp##f(second);                                  \
    return kind == NORMAL ? first : exp##f(first);                                       \
  }                                                                                      \
  type pyf_curand_normal##suffix(state *s) { return draw##suffix(s, NORMAL, 0, 1); }     \
  type pyf_curand_log_normal##suffix(state *s, type mean, type deviation) {              \
    return draw##suffix(s, LOG_NORMAL, mean, deviation);                                 \
  }

NORMALS(float, , single, f)
NORMALS(double, _double, dual, )
