/* System calls without libc, so that one binary works with every version of it.
 */
#pragma once

#define _GNU_SOURCE
#include <fcntl.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>

/* The program's folder is open at a fixed descriptor, so that its paths are the
 * same in every run. The program cannot reach that descriptor, or those above
 * it. */
#define FOLDER_FD 3072
#define FOLDER "/proc/self/fd/3072"
#define LIFELINE_FD 3073
#define FIRST_THREAD_FD 3074
#define FD_LIMIT 4096

static inline long raw_call(long number, long a, long b, long c, long d, long e, long f) {
  register long r10 __asm__("r10") = d;
  register long r8 __asm__("r8") = e;
  register long r9 __asm__("r9") = f;
  long result;
  __asm__ volatile("syscall"
                   : "=a"(result)
                   : "a"(number), "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                   : "rcx", "r11", "memory");
  return result;
}

#define RAW6(number, a, b, c, d, e, f, ...)                                                                            \
  raw_call(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))
#define RAW(...) RAW6(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)

static inline size_t length_of(const char *text) {
  size_t length = 0;
  while (text[length])
    length++;
  return length;
}

/* Writes a number before `end`, and returns where it begins. */
static inline char *decimal(char *end, unsigned long number) {
  do
    *--end = (char)('0' + number % 10);
  while (number /= 10);
  return end;
}

/* Returns a call's result. If that is an error, it tells the simulator which
 * step the system has refused, and exits. */
static inline long need(long result, const char *step) {
  if (result >= 0)
    return result;
  static const char prefix[] = "rdmasim-refused ";
  char buffer[24];
  char *errno_text = decimal(buffer + sizeof buffer - 1, (unsigned long)-result);
  buffer[sizeof buffer - 1] = ' ';
  RAW(SYS_write, 2, prefix, sizeof prefix - 1);
  RAW(SYS_write, 2, errno_text, buffer + sizeof buffer - errno_text);
  RAW(SYS_write, 2, step, length_of(step));
  for (;;)
    RAW(SYS_exit_group, 126);
}

/* Returns a new socket to the simulator, at `least` or above. `how` is F_DUPFD
 * or F_DUPFD_CLOEXEC. */
static inline long connect_to_simulator(int how, int least) {
  const char *step = "connecting to the simulator";
  static const struct sockaddr_un address = {AF_UNIX, FOLDER "/socket"};
  long low = need(RAW(SYS_socket, AF_UNIX, SOCK_STREAM, 0), step);
  long high = need(RAW(SYS_fcntl, low, how, least), step);
  RAW(SYS_close, low);
  need(RAW(SYS_connect, high, &address, sizeof address), step);
  return high;
}
