/* The shim is preloaded into a real program, and forwards its system calls to
 * the simulator. It knows nothing of RDMA and decides nothing. Syscall user
 * dispatch turns every system call from outside the shim's own code into
 * SIGSYS. */
#pragma once

#include "raw.h"

#include <signal.h>
#include <ucontext.h>

#pragma GCC visibility push(hidden)

/* The protocol, which ShimConnection.java mirrors. Times are nanoseconds from
 * the start of the run. */
#define PROTOCOL_VERSION 1

enum request_kind { SYSTEM_CALL, YIELD, POLL, SPIN, FAULT, HANDLER_RETURNED, HELLO, RESULT };

enum reply_kind { RETURN, PASS, EXECUTE, CLONE, RUN_HANDLER, EXIT };

struct message {
  uint64_t time;
  long kind;
  /* A system call's number, or a result. */
  long value;
  long args[6];
};

/* The longest loop, in instructions, that is recognised as spinning. */
#define MAX_LOOP 96

struct step {
  uint64_t address;
  uint64_t registers;
};

/* The search for a loop that waits for memory. */
struct probe {
  int cpu_timer;
  int quick_timer;
  /* For this many more calls the thread is expected to spin again, so it is
   * probed at once. */
  int expected;
  int ticks_to_skip;
  int backoff;
  /* How many steps have been traced. It is 0 while the thread runs freely. */
  int steps;
  struct step trace[2 * MAX_LOOP + 1];
  /* A loop that has been found: its lowest step in the trace, its length, and
   * the step that the thread is at. */
  const struct step *loop;
  int period;
  int position;
  /* Whether the thread has only gone round this loop since it was last parked.
   */
  bool idle;
};

/* The GS register points here. Thread-local storage would not do, since a vfork
 * child shares its parent's. */
struct thread {
  char guard[4096];
  char stack[1 << 20];
  struct thread *self;
  long socket;
  uint64_t now;
  uint64_t yield_at;
  unsigned clock_reads;
  unsigned spin_locks;
  /* The last vfork child's struct, which it leaves behind in this address
   * space. */
  struct thread *vfork_child;
  struct probe probe;
  /* The simulator puts the arguments of real calls here. */
  char scratch[1 << 17];
};

#define PROBE_SIGNAL 64

extern const char __ehdr_start[], etext[];

static inline struct thread *current(void) {
  struct thread *thread;
  __asm__ volatile("mov %%gs:%c1, %0" : "=r"(thread) : "i"(offsetof(struct thread, self)));
  return thread;
}

void *memcpy(void *to, const void *from, size_t count);
void *memset(void *to, int byte, size_t count);

/* calls.c */
struct thread *new_thread(void);
void connect_thread(struct thread *thread, bool new_process, long tid_address);
long forward(struct message request, ucontext_t *context, siginfo_t *fault);
void return_from_signal(void) __asm__("__restore_rt");

/* clock.c */
uint64_t read_clock(void);
long clock_time(long clock, struct timespec *time);
bool emulate_rdtsc(greg_t *registers);
void patch_vdso(char *image);

/* spin.c */
void start_probes(struct probe *probe);
void call_returned(struct probe *probe);
void stop_tracing(greg_t *registers);
void on_probe_timer(int signal, siginfo_t *info, ucontext_t *context);
bool trace_step(ucontext_t *context);

#pragma GCC visibility pop
