/* Finds a thread that waits for memory to change without making any call.
 *
 * A timer starts single-stepping. If a loop runs twice with the same registers
 * at every step, and has no instruction that changes memory by its old value,
 * then it will run like that until someone else writes. So it does not matter
 * at which real moment it is found. The thread stops at the loop's lowest
 * address, and the simulator parks it. */
#include "shim.h"

#include <time.h>

#define TRAP_FLAG 0x100
#define CPU_TICK_NS 1000000
#define QUICK_PROBE_NS 30000
#define CALLS_EXPECTING_A_SPIN 16

/* Stepping is slow, so a thread that is really computing is probed only at
 * every so many ticks. */
#define MAX_BACKOFF 32

/* The x87 and SSE registers, at the start of the saved floating-point state. */
#define VECTOR_WORDS 52

static int new_timer(int clock) {
  struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = PROBE_SIGNAL};
  event._sigev_un._tid = (int)RAW(SYS_gettid);
  int timer = 0;
  need(RAW(SYS_timer_create, clock, &event, &timer), "a POSIX timer (ulimit -i)");
  return timer;
}

void start_probes(struct probe *probe) {
  probe->cpu_timer = new_timer(CLOCK_THREAD_CPUTIME_ID);
  probe->quick_timer = new_timer(CLOCK_MONOTONIC);
  struct itimerspec ticks = {{0, CPU_TICK_NS}, {0, CPU_TICK_NS}};
  RAW(SYS_timer_settime, probe->cpu_timer, 0, &ticks, 0);
}

void call_returned(struct probe *probe) {
  probe->backoff = probe->ticks_to_skip = 0;
  if (probe->expected > 0) {
    probe->expected--;
    struct itimerspec soon = {{0, 0}, {0, QUICK_PROBE_NS}};
    RAW(SYS_timer_settime, probe->quick_timer, 0, &soon, 0);
  }
}

static bool in_shim(const greg_t *registers) {
  const char *address = (const char *)registers[REG_RIP];
  return address >= __ehdr_start && address < etext;
}

static bool is_prefix(uint8_t byte) {
  return (byte & 0xf0) == 0x40 || (byte & 0xe7) == 0x26 || (byte & 0xfc) == 0x64 || byte == 0xf0 ||
         (byte & 0xfe) == 0xf2;
}

/* Whether a repetition of the instruction can change memory although the
 * registers are the same. */
static bool accumulates(const uint8_t *code) {
  bool two_bytes = code[0] == 0x0f;
  uint8_t opcode = code[two_bytes];
  unsigned operations; /* A bit for each value of the ModRM byte's middle field
                          that accumulates. */
  if (two_bytes)
    operations = opcode == 0xba ? 0x80 : opcode == 0xbb || (opcode & 0xf6) == 0xa4 ? 0xff : 0; /* btc, shld, shrd */
  else if (opcode < 0x38)
    operations = (opcode & 6) == 0 && (opcode & 0xf8) != 0x08 && (opcode & 0xf8) != 0x20 ? 0xff : 0; /* not or, and */
  else if ((opcode & 0xfc) == 0x80)
    operations = 0x6d; /* add, adc, sbb, sub, xor */
  else if ((opcode & 0xfe) == 0xc0 || (opcode & 0xfc) == 0xd0)
    operations = 0xff; /* shifts */
  else if ((opcode & 0xfe) == 0xf6)
    operations = 0x0c; /* not, neg */
  else
    operations = (opcode & 0xfe) == 0xfe ? 0x03 : 0; /* inc, dec */
  if (!operations)
    return false;
  uint8_t modrm = code[two_bytes + 1];
  return modrm >> 6 != 3 && operations >> (modrm >> 3 & 7) & 1;
}

static bool can_step(const greg_t *registers) {
  if (in_shim(registers))
    return false;
  const uint8_t *code = (const uint8_t *)registers[REG_RIP];
  while (is_prefix(*code))
    code++;
  /* pushf would show the trap flag, and syscall, rdtsc and rdtscp enter the
   * shim. */
  bool traps = code[0] == 0x9c || (code[0] == 0x0f && (code[1] == 0x05 || code[1] == 0x31 || code[1] == 0x01));
  return !traps && !accumulates(code);
}

static struct step step_of(const ucontext_t *context) {
  const greg_t *registers = context->uc_mcontext.gregs;
  const uint64_t *vectors = (const uint64_t *)context->uc_mcontext.fpregs;
  const uint64_t arithmetic_flags = 0x8d5;
  uint64_t hash = (uint64_t)registers[REG_EFL] & arithmetic_flags;
  for (int i = 0; i < REG_RIP + VECTOR_WORDS; i++) {
    hash = (hash ^ (i < REG_RIP ? (uint64_t)registers[i] : vectors[i - REG_RIP])) * 0x9e3779b97f4a7c15UL;
    hash ^= hash >> 32;
  }
  return (struct step){(uint64_t)registers[REG_RIP], hash};
}

static bool same_step(const struct step *a, const struct step *b) {
  return a->address == b->address && a->registers == b->registers;
}

/* Looks for two equal rounds of a loop at the end of the trace. */
static void find_loop(struct probe *probe) {
  const struct step *last = probe->trace + probe->steps - 1;
  for (int period = 1; 2 * period < probe->steps && !probe->loop; period++) {
    int equal = 0;
    while (equal <= period && same_step(last - equal, last - equal - period))
      equal++;
    if (equal <= period)
      continue;
    const struct step *lowest = last;
    for (const struct step *step = last - period + 1; step < last; step++)
      if (step->address < lowest->address || (step->address == lowest->address && step->registers < lowest->registers))
        lowest = step;
    probe->loop = lowest - period;
    probe->period = period;
    probe->position = (int)(last - probe->loop);
    probe->idle = false;
  }
}

void stop_tracing(greg_t *registers) {
  struct probe *probe = &current()->probe;
  if (probe->steps)
    registers[REG_EFL] &= ~TRAP_FLAG;
  probe->steps = 0;
}

/* When the thread goes on, it is traced for one more round, which shows whether
 * it has done anything at all. */
static void park(struct probe *probe, ucontext_t *context) {
  stop_tracing(context->uc_mcontext.gregs);
  probe->expected = CALLS_EXPECTING_A_SPIN;
  forward((struct message){.kind = SPIN, .args = {probe->idle}}, context, NULL);
  if (probe->loop) {
    probe->steps = 1;
    probe->position = 0;
    probe->idle = true;
    context->uc_mcontext.gregs[REG_EFL] |= TRAP_FLAG;
  }
}

static void step(struct probe *probe, ucontext_t *context) {
  greg_t *registers = context->uc_mcontext.gregs;
  struct step now = step_of(context);
  if (!probe->steps)
    probe->loop = NULL;
  if (!probe->loop) {
    probe->trace[probe->steps++] = now;
    find_loop(probe);
  } else if (!same_step(probe->loop + ++probe->position % probe->period, &now)) {
    stop_tracing(registers);
    call_returned(probe);
    return;
  }
  if (probe->loop && probe->position % probe->period == 0) {
    park(probe, context);
  } else if (can_step(registers) && (probe->loop || probe->steps <= 2 * MAX_LOOP)) {
    registers[REG_EFL] |= TRAP_FLAG;
  } else {
    stop_tracing(registers);
    probe->ticks_to_skip = probe->backoff;
    probe->backoff = probe->backoff < MAX_BACKOFF ? 2 * probe->backoff + 1 : MAX_BACKOFF;
  }
}

void on_probe_timer(int signal, siginfo_t *info, ucontext_t *context) {
  (void)signal, (void)info;
  if (in_shim(context->uc_mcontext.gregs))
    return;
  struct probe *probe = &current()->probe;
  if (!probe->steps && probe->ticks_to_skip-- <= 0)
    step(probe, context);
}

/* Handles SIGTRAP. Returns false if the program has raised it itself. */
bool trace_step(ucontext_t *context) {
  struct probe *probe = &current()->probe;
  if (!probe->steps)
    return false;
  step(probe, context);
  return true;
}

/* A program may poll a ring in memory under a spin lock, which the loop
 * changes. So taking locks counts as polling. The lock is glibc's on x86-64: 1
 * is free. */
#define LOCKS_PER_POLL 8

static void polled(volatile int *lock) { forward((struct message){.kind = POLL, .args = {(long)lock}}, NULL, NULL); }

__attribute__((visibility("default"))) int pthread_spin_lock(volatile int *lock) {
  read_clock();
  if (++current()->spin_locks % LOCKS_PER_POLL == 0)
    polled(lock);
  while (!__sync_bool_compare_and_swap(lock, 1, 0))
    polled(lock);
  return 0;
}
