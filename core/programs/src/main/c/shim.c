/* The shim's start, and its signal handlers. */
#include "shim.h"

#include <elf.h>
#include <errno.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#define SA_RESTORER 0x04000000

/* The compiler calls these two for copies of structs. */
void *memcpy(void *to, const void *from, size_t count) {
  void *next = to;
  __asm__ volatile("rep movsb" : "+D"(next), "+S"(from), "+c"(count) : : "memory");
  return to;
}

void *memset(void *to, int byte, size_t count) {
  void *next = to;
  __asm__ volatile("rep stosb" : "+D"(next), "+c"(count) : "a"(byte) : "memory");
  return to;
}

/* These calls touch only the process's own memory, and are too frequent to
 * forward. */
static bool is_local(long number, const long *args) {
  return number == SYS_brk || number == SYS_munmap || number == SYS_mprotect || number == SYS_madvise ||
         number == SYS_mremap || (number == SYS_mmap && args[3] & MAP_ANONYMOUS);
}

static void on_system_call(int signal, siginfo_t *info, ucontext_t *context) {
  (void)signal;
  greg_t *registers = context->uc_mcontext.gregs;
  struct message call = {
      .kind = SYSTEM_CALL,
      .value = info->si_syscall,
      .args = {registers[REG_RDI], registers[REG_RSI], registers[REG_RDX], registers[REG_R10], registers[REG_R8],
               registers[REG_R9]},
  };
  const long *args = call.args;
  current()->spin_locks = 0;
  if (is_local(call.value, args))
    registers[REG_RAX] = raw_call(call.value, args[0], args[1], args[2], args[3], args[4], args[5]);
  else if (call.value == SYS_clock_gettime && args[1])
    registers[REG_RAX] = clock_time(args[0], (struct timespec *)args[1]);
  else
    registers[REG_RAX] = forward(call, context, NULL);
}

static void on_fault(int signal, siginfo_t *info, ucontext_t *context) {
  if (signal == SIGTRAP && info->si_code == TRAP_TRACE && trace_step(context))
    return;
  stop_tracing(context->uc_mcontext.gregs);
  if (signal != SIGSEGV || info->si_code != SI_KERNEL || !emulate_rdtsc(context->uc_mcontext.gregs))
    forward((struct message){.kind = FAULT, .args = {signal}}, context, info);
}

/* No real signal is ever blocked, so a program's handler may leave by longjmp.
 */
static void handle(int signal, uintptr_t handler) {
  struct {
    uintptr_t handler;
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
  } action = {handler, SA_SIGINFO | SA_NODEFER | SA_ONSTACK | SA_RESTART | SA_RESTORER, return_from_signal, 0};
  need(RAW(SYS_rt_sigaction, signal, &action, 0, sizeof action.mask), "a signal handler");
}

static void take_signals(void) {
  handle(SIGSYS, (uintptr_t)on_system_call);
  handle(PROBE_SIGNAL, (uintptr_t)on_probe_timer);
  const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};
  for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
    handle(faults[i], (uintptr_t)on_fault);
  /* The simulator keeps the children's statuses, so the real kernel may reap
   * them at once. */
  handle(SIGCHLD, (uintptr_t)SIG_IGN);
  handle(SIGPIPE, (uintptr_t)SIG_IGN);
  uint64_t none = 0;
  RAW(SYS_rt_sigprocmask, SIG_SETMASK, &none, 0, sizeof none);
}

/* glibc takes its stack canary and pointer guard from the kernel's random
 * bytes. Both end up in stack memory, which a program may send without
 * initialising it. */
static void fix_random_bytes(uint64_t *bytes) {
  bytes[0] = 0x5d1a6c0ffee0b100;
  bytes[1] = 0x2545f4914f6cdd1d;
  __asm__ volatile("mov %0, %%fs:0x28; mov %1, %%fs:0x30" : : "r"(bytes[0]), "r"(bytes[1]));
}

/* For the same reason this erases what the loader and the shim have left below
 * the stack pointer. */
__attribute__((noinline)) static void erase_used_stack(void) {
  char used[32 << 10];
  memset(used, 0, sizeof used);
  __asm__ volatile("" : : "r"(used) : "memory");
}

__attribute__((noinline)) static void take_over(char **environment) {
  while (*environment)
    environment++;
  for (Elf64_auxv_t *entry = (Elf64_auxv_t *)(environment + 1); entry->a_type != AT_NULL; entry++) {
    if (entry->a_type == AT_SYSINFO_EHDR)
      patch_vdso((char *)entry->a_un.a_val);
    if (entry->a_type == AT_RANDOM)
      fix_random_bytes((uint64_t *)entry->a_un.a_val);
  }
  struct thread *thread = new_thread();
  need(thread ? 0 : -ENOMEM, "memory for the shim");
  take_signals();
  long tid_address = 0;
  RAW(SYS_prctl, PR_GET_TID_ADDRESS, &tid_address);
  /* Were the real kernel to clear the id or walk the robust list, it would do
   * so at an unknown moment. */
  RAW(SYS_set_tid_address, 0);
  RAW(SYS_set_robust_list, 0, 3 * sizeof(long));
  connect_thread(thread, true, tid_address);
}

/* The shim is linked with -z initfirst, so this runs before any other library's
 * code. */
__attribute__((constructor)) static void start(int count, char **arguments, char **environment) {
  (void)count, (void)arguments;
  take_over(environment);
  erase_used_stack();
}

/* libstdc++'s std::random_device would execute rdseed, which cannot be trapped. */
unsigned random_device_value(void) __asm__("_ZNSt13random_device9_M_getvalEv");

__attribute__((visibility("default"))) unsigned random_device_value(void) {
  unsigned value = 0;
  forward((struct message){.kind = SYSTEM_CALL, .value = SYS_getrandom, .args = {(long)&value, sizeof value}}, NULL,
          NULL);
  return value;
}
