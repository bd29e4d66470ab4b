/* The exchange with the simulator, and the birth and the end of threads. */
#include "shim.h"

#include <asm/prctl.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>

/* A thread that only reads clocks lets the simulation catch up this often. */
#define YIELD_NS 50000

/* The kernel's ucontext ends after the first word of the signal mask. */
#define CONTEXT_BYTES (offsetof(ucontext_t, uc_sigmask) + sizeof(long))

/* Where the saved floating-point state gives its own size. */
#define XSAVE_SIZE_OFFSET 468

__attribute__((visibility("hidden"))) long clone_to(long flags, ucontext_t *context, struct thread *thread,
                                                    bool new_process, long tls);

/* A debugger knows a signal frame by these two instructions, and by the name.
 * The child of clone_to starts on its own stack, just below the context that it
 * then resumes. */
__asm__(".text\n"
        "  nop\n"
        ".globl __restore_rt, clone_to\n"
        ".hidden __restore_rt, clone_to\n"
        ".type __restore_rt, @function\n"
        "__restore_rt: movq $15, %rax\n"
        "  syscall\n"
        ".size __restore_rt, . - __restore_rt\n"
        "clone_to: movzbl %cl, %r9d\n"
        "  mov $56, %eax\n"
        "  syscall\n"
        "  test %rax, %rax\n"
        "  jz 1f\n"
        "  ret\n"
        "1: mov %rdx, %rdi\n"
        "  mov %r9, %rsi\n"
        "  xor %edx, %edx\n"
        "  call connect_thread\n"
        "  jmp __restore_rt\n");

/* Sends a request and replaces it with the reply. The process ends if the
 * simulator has gone. */
static void exchange(struct thread *thread, struct message *message) {
  message->time = thread->now;
  if (RAW(SYS_write, thread->socket, message, sizeof *message) != sizeof *message ||
      RAW(SYS_recvfrom, thread->socket, message, sizeof *message, MSG_WAITALL) != sizeof *message)
    RAW(SYS_exit_group, 125);
  thread->now = message->time;
  thread->yield_at = thread->now + YIELD_NS;
}

static void trap_rdtsc(void) { need(RAW(SYS_prctl, PR_SET_TSC, PR_TSC_SIGSEGV), "trapping rdtsc (PR_SET_TSC)"); }

static long execute(long number, const long *args) {
  /* The trap would outlast exec, and kill the loader before the next shim could
   * handle it. */
  if (number == SYS_execve)
    RAW(SYS_prctl, PR_SET_TSC, PR_TSC_ENABLE);
  long result = raw_call(number, args[0], args[1], args[2], args[3], args[4], args[5]);
  if (number == SYS_execve)
    trap_rdtsc();
  return result;
}

static stack_t stack_of(struct thread *thread) { return (stack_t){thread->stack, 0, sizeof thread->stack}; }

struct thread *new_thread(void) {
  long area = RAW(SYS_mmap, 0, sizeof(struct thread), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (area < 0)
    return NULL;
  struct thread *thread = (struct thread *)area;
  RAW(SYS_mprotect, thread->guard, sizeof thread->guard, PROT_NONE);
  thread->self = thread;
  return thread;
}

static void close_inherited_sockets(void) {
  if (RAW(SYS_close_range, FIRST_THREAD_FD, FD_LIMIT, 0) < 0)
    for (int fd = FIRST_THREAD_FD; fd < FD_LIMIT; fd++)
      RAW(SYS_close, fd);
}

/* Puts the calling thread under the simulator, and returns at its first turn.
 */
void connect_thread(struct thread *thread, bool new_process, long tid_address) {
  need(RAW(SYS_arch_prctl, ARCH_SET_GS, thread), "setting the GS register");
  stack_t stack = stack_of(thread);
  need(RAW(SYS_sigaltstack, &stack, 0), "a signal stack");
  need(RAW(SYS_prctl, PR_SET_SYSCALL_USER_DISPATCH, PR_SYS_DISPATCH_ON, __ehdr_start, etext - __ehdr_start, 0),
       "syscall user dispatch, which needs Linux 5.11");
  trap_rdtsc();
  start_probes(&thread->probe);
  if (new_process)
    close_inherited_sockets();
  thread->socket = connect_to_simulator(F_DUPFD_CLOEXEC, FIRST_THREAD_FD);
  if (new_process) {
    /* Under Yama this lets the simulator, and a debugger that it starts, read
     * the process's memory. */
    struct ucred simulator = {0};
    socklen_t size = sizeof simulator;
    RAW(SYS_getsockopt, thread->socket, SOL_SOCKET, SO_PEERCRED, &simulator, &size);
    RAW(SYS_prctl, PR_SET_PTRACER, simulator.pid);
  }
  forward((struct message){.kind = HELLO,
                           .value = PROTOCOL_VERSION,
                           .args = {RAW(SYS_getpid), (long)thread->scratch, tid_address}},
          NULL, NULL);
}

/* The child resumes a copy of the parent's context, as if its own call had
 * returned 0. */
static long clone_thread(long flags, long stack, long tls, const ucontext_t *parent) {
  struct thread *thread = current();
  if (thread->vfork_child)
    RAW(SYS_munmap, thread->vfork_child, sizeof *thread);
  thread->vfork_child = NULL;
  struct thread *child = new_thread();
  if (!child)
    return -ENOMEM;
  const char *saved = (const char *)parent->uc_mcontext.fpregs;
  uint32_t saved_bytes = *(const uint32_t *)(saved + XSAVE_SIZE_OFFSET);
  if (saved_bytes < sizeof *parent->uc_mcontext.fpregs)
    saved_bytes = sizeof *parent->uc_mcontext.fpregs;
  uintptr_t state = ((uintptr_t)child->stack + sizeof child->stack - saved_bytes) & ~63UL;
  ucontext_t *context = (ucontext_t *)((state - sizeof *context) & ~15UL);
  memcpy(context, parent, CONTEXT_BYTES);
  context->uc_mcontext.fpregs = memcpy((void *)state, saved, saved_bytes);
  context->uc_stack = stack_of(child);
  context->uc_mcontext.gregs[REG_RAX] = 0;
  if (stack)
    context->uc_mcontext.gregs[REG_RSP] = stack;
  long result = clone_to(flags, context, child, !(flags & CLONE_THREAD), tls);
  if (result < 0 || !(flags & CLONE_VM))
    RAW(SYS_munmap, child, sizeof *child);
  else if (!(flags & CLONE_THREAD))
    thread->vfork_child = child;
  return result;
}

/* The simulator takes the closed socket to mean that the thread has left the
 * process's memory. The stack is gone by then, so the last three calls use
 * registers alone. */
static void exit_thread(struct thread *thread) {
  uint64_t all = ~0UL;
  RAW(SYS_rt_sigprocmask, SIG_BLOCK, &all, 0, sizeof all);
  RAW(SYS_timer_delete, thread->probe.cpu_timer);
  RAW(SYS_timer_delete, thread->probe.quick_timer);
  __asm__ volatile("syscall\n"
                   "mov %%rdx, %%rdi\n"
                   "mov %[close], %%eax\n"
                   "syscall\n"
                   "xor %%edi, %%edi\n"
                   "mov %[exit], %%eax\n"
                   "syscall"
                   :
                   : "a"(SYS_munmap), "D"(thread), "S"(sizeof *thread),
                     "d"(thread->socket), [close] "i"(SYS_close), [exit] "i"(SYS_exit));
  __builtin_unreachable();
}

/* Simulated signals are never real ones: the shim calls the program's handler
 * itself. */
static void run_handler(const struct message *order, ucontext_t *context, siginfo_t *fault) {
  ucontext_t blank = {0};
  siginfo_t info = order->args[2] ? *(siginfo_t *)order->args[2] : *fault;
  ((void (*)(int, siginfo_t *, void *))order->args[0])((int)order->args[1], &info, context ? context : &blank);
  forward((struct message){.kind = HANDLER_RETURNED, .args = {order->args[3]}}, context, NULL);
}

/* Makes a request, follows the simulator's orders until it is answered, and
 * returns the result. */
long forward(struct message request, ucontext_t *context, siginfo_t *fault) {
  struct thread *thread = current();
  if (request.kind != YIELD)
    thread->clock_reads = 0;
  struct message message = request;
  for (;;) {
    exchange(thread, &message);
    switch (message.kind) {
    case PASS:
      return execute(message.value, message.args);
    case EXECUTE:
      message.value = execute(message.value, message.args);
      message.kind = RESULT;
      break;
    case CLONE:
      message.value = clone_thread(message.args[0], message.args[1], message.args[2], context);
      message.kind = RESULT;
      break;
    case RUN_HANDLER:
      run_handler(&message, context, fault);
      thread->probe.loop = NULL;
      if (!message.args[4])
        return message.value;
      message = request;
      break;
    case EXIT:
      exit_thread(thread);
      break;
    default:
      call_returned(&thread->probe);
      return message.value;
    }
  }
}
