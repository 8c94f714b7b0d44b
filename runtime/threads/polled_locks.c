/* Simple locks that are released by a plain store, in half the time of the thread runtime's. That
 * is safe only if no waiter sleeps, so the linker gives these OpenMP's own names in a program, where
 * they serve every library too. A shared library keeps the thread runtime's. */
#include <stdint.h>

void pyf_clear_polled_lock(int32_t *lock) { __atomic_store_n(lock, 0, __ATOMIC_RELEASE); }

int32_t pyf_test_polled_lock(int32_t *lock) {
  return !__atomic_exchange_n(lock, 1, __ATOMIC_SEQ_CST);
}
