/* For a file that keeps storage for each thread, and defines `at_thread_exit` to free it. */
#ifndef PYFLANG_THREAD_EXIT_H
#define PYFLANG_THREAD_EXIT_H

#include <pthread.h>
#include <stdbool.h>

static void at_thread_exit(void *value);

static pthread_key_t exit_key;
static bool has_exit_key;

static void make_exit_key(void) { has_exit_key = !pthread_key_create(&exit_key, at_thread_exit); }

/* Threads may outlive a library that is unloaded, and must not call into it then. */
__attribute__((destructor(101))) static void delete_exit_key(void) {
  if (has_exit_key) pthread_key_delete(exit_key);
  has_exit_key = false;
}

/* `value` is not null. */
static bool watch_thread_exit(void *value) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, make_exit_key);
  return has_exit_key && !pthread_setspecific(exit_key, value);
}

#endif
