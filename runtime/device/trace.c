/* PYFLANG_TRACE: a log of data movement, and a profile, on standard error. */
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "internal.h"

int pyf_tracing;

static const char *const EVENT_NAMES[] = {"allocate", "free", "to device", "to host", "launch"};

typedef struct {
  const char *where, *name;
  pyf_event event;
  int64_t calls, bytes, unchanged;
  double seconds;
  const void *last_host;
  uint64_t last_hash;
} row;

static struct {
  pthread_mutex_t lock;
  void *index; /* a search tree of the rows */
  row **rows;
  int64_t count;
} profile = {.lock = PTHREAD_MUTEX_INITIALIZER};

pyf_label pyf_label_of(const pyf_item *item) {
  pyf_label label;
  size_t room = sizeof label.text, used = snprintf(label.text, room, "%s", item->name);
  for (int d = 0; d < item->rank && used < room; d++) {
    char upper[24] = "*";
    if (item->upper[d] - item->lower[d] != -2)
      snprintf(upper, sizeof upper, "%lld", (long long)item->upper[d]);
    used += snprintf(label.text + used, room - used, "%s%lld:%s%s", d ? "," : "(",
                     (long long)item->lower[d], upper, d + 1 == item->rank ? ")" : "");
  }
  return label;
}

double pyf_trace_clock(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec + 1e-9 * now.tv_nsec;
}

void pyf_trace_wait(pyf_device *device, pyf_request request) {
  if (!(pyf_tracing & PYF_TRACE_PROFILE)) return;
  device->driver->finish(device, request);
  pyf_device_wait(device, request.queue, PYF_QUEUE_NONE, request.where);
}

static uint64_t hash(const unsigned char *data, int64_t size) {
  uint64_t sum = size;
  for (int64_t i = 0; i < size; i += 8) {
    uint64_t word = 0;
    memcpy(&word, data + i, size - i < 8 ? size - i : 8);
    sum = (sum ^ word) * 0x9e3779b97f4a7c15;
    sum ^= sum >> 32;
  }
  return sum;
}

static int compare_rows(const void *left, const void *right) {
  const row *a = left, *b = right;
  int order = strverscmp(a->where, b->where);
  if (!order) order = (int)a->event - (int)b->event;
  return order ? order : strcmp(a->name, b->name);
}

static void record(row key, const void *host, int64_t size, double seconds) {
  uint64_t sum = host ? hash(host, size) : 0;
  pthread_mutex_lock(&profile.lock);
  row **node = tfind(&key, &profile.index, compare_rows), *found = node ? *node : NULL;
  if (!found) {
    found = memcpy(pyf_device_realloc(NULL, sizeof key), &key, sizeof key);
    tsearch(found, &profile.index, compare_rows);
    if (!(profile.count & (profile.count - 1)))
      profile.rows = pyf_device_realloc(profile.rows, (2 * profile.count + 1) * sizeof(row *));
    profile.rows[profile.count++] = found;
  }
  found->calls++;
  found->bytes += size;
  found->seconds += seconds;
  found->unchanged += host && found->last_host == host && found->last_hash == sum;
  found->last_host = host;
  found->last_hash = sum;
  pthread_mutex_unlock(&profile.lock);
}

void pyf_trace(pyf_event event, const pyf_item *item, const void *host, int64_t size,
               const char *where, double started) {
  if (pyf_tracing & PYF_TRACE_PROFILE && event != PYF_ALLOCATE && event != PYF_FREE) {
    row key = {.where = where, .name = item ? item->name : "", .event = event};
    record(key, host, size, pyf_trace_clock() - started);
  }
  if (pyf_tracing & PYF_TRACE_DATA && item)
    fprintf(stderr, "%s: %s %s, %lld bytes\n", where, EVENT_NAMES[event], pyf_label_of(item).text,
            (long long)size);
}

static int costliest_first(const void *left, const void *right) {
  const row *a = *(row *const *)left, *b = *(row *const *)right;
  return a->seconds != b->seconds ? (a->seconds < b->seconds ? 1 : -1) : compare_rows(a, b);
}

static void print_row(const row *r, double all_seconds) {
  fprintf(stderr, "%6.1f%% %10lld %12.6f %14lld  %s: %s%s%s",
          all_seconds > 0 ? 100 * r->seconds / all_seconds : 0, (long long)r->calls, r->seconds,
          (long long)r->bytes, r->where, EVENT_NAMES[r->event], *r->name ? " " : "", r->name);
  if (r->unchanged) fprintf(stderr, " (%lld with unchanged data)", (long long)r->unchanged);
  fputc('\n', stderr);
}

static void print_profile(void) {
  row totals[PYF_LAUNCH + 1] = {0};
  double all_seconds = 0;
  for (int64_t i = 0; i < profile.count; i++) {
    const row *r = profile.rows[i];
    row *total = &totals[r->event];
    *total = (row){.where = "total", .name = "", .event = r->event,
                   .calls = total->calls + r->calls, .bytes = total->bytes + r->bytes,
                   .unchanged = total->unchanged + r->unchanged,
                   .seconds = total->seconds + r->seconds};
    all_seconds += r->seconds;
  }
  fprintf(stderr, "%7s %10s %12s %14s  %s\n", "time", "calls", "seconds", "bytes", "source");
  for (int event = PYF_LAUNCH; event >= 0; event--)
    if (totals[event].calls) print_row(&totals[event], all_seconds);
  if (!profile.count) return;
  fputc('\n', stderr);
  qsort(profile.rows, profile.count, sizeof(row *), costliest_first);
  for (int64_t i = 0; i < profile.count; i++) print_row(profile.rows[i], all_seconds);
}

void pyf_trace_start(void) {
  static const char *const NAMES[] = {"data", "profile", "stale"};
  const char *setting = getenv("PYFLANG_TRACE");
  for (const char *word = setting; word && *word; word += *word == ',') {
    size_t length = strcspn(word, ",");
    int bit = 0;
    while (bit < 3 && (strlen(NAMES[bit]) != length || strncmp(word, NAMES[bit], length))) bit++;
    if (bit == 3)
      pyf_fatal(NULL, "PYFLANG_TRACE is '%s'; it must list some of data, profile, stale", setting);
    pyf_tracing |= 1 << bit;
    word += length;
  }
  if (pyf_tracing & PYF_TRACE_PROFILE) atexit(print_profile);
}
