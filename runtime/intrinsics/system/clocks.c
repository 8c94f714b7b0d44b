/* Dates, times and timers. */
#include <math.h>
#include <stdio.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "../arguments.h"
#include "io.h"

enum { BILLION = 1000000000, MILLION = 1000000, SECONDS_PER_DAY = 86400 };

static struct timespec read_clock(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return now;
}

static struct tm local_time(time_t seconds) {
  struct tm parts = {0};
  tzset();
  localtime_r(&seconds, &parts);
  return parts;
}

double pyf_second(void) {
  struct timespec used = read_clock(CLOCK_PROCESS_CPUTIME_ID);
  return used.tv_sec + (double)used.tv_nsec / BILLION;
}

void pyf_cpu_time(pyf_argument *time) { pyf_set_real_at(time, 0, pyf_second()); }

/* As in gfortran, the smallest kind given decides: milliseconds for 4, nanoseconds above it. */
void pyf_system_clock(pyf_argument *count, pyf_argument *rate, pyf_argument *max) {
  pyf_argument *arguments[] = {count, rate, max};
  int kind = 8;
  for (int i = 0; i < 3; i++)
    if (is_present(arguments[i]) && PYF_KIND(arguments[i]->type) < kind)
      kind = PYF_KIND(arguments[i]->type);
  int64_t ticks = kind == 8 ? BILLION : kind == 4 ? 1000 : 0;
  int64_t largest = kind == 8 ? INT64_MAX : kind == 4 ? INT32_MAX : 0;
  struct timespec now = read_clock(CLOCK_MONOTONIC);
  if (ticks) set_integer(count, (now.tv_sec * ticks + now.tv_nsec / (BILLION / ticks)) & largest);
  else if (is_present(count)) set_integer(count, -pyf_largest_integer(count));
  if (is_present(rate) && PYF_CATEGORY(rate->type) == PYF_REAL) pyf_set_real_at(rate, 0, ticks);
  else set_integer(rate, ticks);
  set_integer(max, largest);
}

void pyf_date_and_time(pyf_argument *date, pyf_argument *time, pyf_argument *zone,
                       pyf_argument *values) {
  struct timespec now = read_clock(CLOCK_REALTIME);
  struct tm t = local_time(now.tv_sec);
  int milliseconds = (int)(now.tv_nsec / MILLION);
  char text[64];
  strftime(text, sizeof text, "%Y%m%d", &t);
  pyf_set_text(date, text);
  snprintf(text, sizeof text, "%02d%02d%02d.%03d", t.tm_hour, t.tm_min, t.tm_sec, milliseconds);
  pyf_set_text(time, text);
  strftime(text, sizeof text, "%z", &t);
  pyf_set_text(zone, text);
  int64_t numbers[] = {t.tm_year + 1900, t.tm_mon + 1, t.tm_mday, t.tm_gmtoff / 60,
                       t.tm_hour,        t.tm_min,     t.tm_sec,  milliseconds};
  pyf_set_integers(values, numbers, 8);
}

int64_t pyf_time(void) { return read_clock(CLOCK_REALTIME).tv_sec; }
int64_t pyf_time8(void) { return pyf_time(); }
int64_t pyf_mclock(void) { return clock(); }
int64_t pyf_mclock8(void) { return clock(); }

void pyf_idate(pyf_argument *values) {
  struct tm t = local_time(pyf_time());
  pyf_set_integers(values, (int64_t[]){t.tm_mday, t.tm_mon + 1, t.tm_year + 1900}, 3);
}

void pyf_itime(pyf_argument *values) {
  struct tm t = local_time(pyf_time());
  pyf_set_integers(values, (int64_t[]){t.tm_hour, t.tm_min, t.tm_sec}, 3);
}

static void set_parts(pyf_argument *values, struct tm t) {
  int64_t numbers[] = {t.tm_sec,  t.tm_min,  t.tm_hour, t.tm_mday, t.tm_mon,
                       t.tm_year, t.tm_wday, t.tm_yday, t.tm_isdst};
  pyf_set_integers(values, numbers, 9);
}

void pyf_ltime(pyf_argument *time, pyf_argument *values) {
  set_parts(values, local_time(get_integer(time)));
}

void pyf_gmtime(pyf_argument *time, pyf_argument *values) {
  struct tm parts = {0};
  gmtime_r(&(time_t){get_integer(time)}, &parts);
  set_parts(values, parts);
}

static const char *time_as_text(time_t seconds) {
  static _Thread_local char text[64];
  struct tm t = local_time(seconds);
  strftime(text, sizeof text, "%a %b %e %H:%M:%S %Y", &t);
  return text;
}

const char *pyf_fdate(void) { return time_as_text(pyf_time()); }
const char *pyf_ctime(pyf_argument *time) { return time_as_text(get_integer(time)); }

double pyf_secnds(pyf_argument *since) {
  struct timespec now = read_clock(CLOCK_REALTIME);
  struct tm t = local_time(now.tv_sec);
  double today = t.tm_hour * 3600 + t.tm_min * 60 + t.tm_sec + now.tv_nsec / MILLION * 0.001;
  double elapsed = (float)today - fmod(pyf_get_real(since), SECONDS_PER_DAY);
  return elapsed < 0 ? elapsed + SECONDS_PER_DAY : elapsed;
}

/* The user and system seconds since those in `last`, which become the current ones. */
static double usage_since(double last[2], pyf_argument *values) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  struct timeval times[] = {usage.ru_utime, usage.ru_stime};
  double total = 0;
  for (int i = 0; i < 2; i++) {
    double now = times[i].tv_sec + (double)times[i].tv_usec / MILLION;
    pyf_set_real_at(values, i, now - last[i]);
    total += now - last[i];
    last[i] = now;
  }
  return total;
}

double pyf_etime(pyf_argument *values) { return usage_since((double[]){0, 0}, values); }

double pyf_dtime(pyf_argument *values) {
  static double last[2];
  return usage_since(last, values);
}

void pyf_sleep(pyf_argument *seconds) {
  pyf_io_flush_all();
  if (get_integer(seconds) > 0) sleep((unsigned)get_integer(seconds));
}
