/* Cuts a program off from the real network, fixes its address space, and
 * executes it. If any step fails, the program does not start.
 *
 * usage: launch FOLDER required|optional
 *
 * The second word says whether an empty network namespace is required.
 * FOLDER/command holds NUL-terminated strings: the executable, the environment,
 * an empty string, and the arguments. */
#include "raw.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#define STACK_BYTES (8 << 20)
#define X32_BIT 0x40000000

static void write_file(const char *path, const char *text, size_t length) {
  long fd = RAW(SYS_open, path, O_WRONLY);
  RAW(SYS_write, fd, text, length);
  RAW(SYS_close, fd);
}

/* Inside a new user namespace, this gives the user's files the id that the simulator reports as the program's. */
static void map_id(const char *path, long id) {
  static const char inside[] = "1000 ";
  char line[48];
  char *start = line + sizeof line;
  *--start = '1';
  *--start = ' ';
  start = decimal(start, (unsigned long)id);
  for (size_t i = sizeof inside - 1; i > 0; i--)
    *--start = inside[i - 1];
  write_file(path, start, (size_t)(line + sizeof line - start));
}

/* The IPC namespace frees the program's System V segments when it is killed. */
static long enter_namespaces(void) {
  long user = RAW(SYS_geteuid);
  long group = RAW(SYS_getegid);
  if (RAW(SYS_unshare, CLONE_NEWNET | CLONE_NEWIPC) == 0)
    return 0;
  long result = RAW(SYS_unshare, CLONE_NEWUSER | CLONE_NEWNET | CLONE_NEWIPC);
  if (result == 0) {
    write_file("/proc/self/setgroups", "deny", 4);
    map_id("/proc/self/uid_map", user);
    map_id("/proc/self/gid_map", group);
  }
  return result;
}

/* Unlike the shim, this filter survives exec and needs no namespace. The shim's
 * own unix socket is all that it allows. */
static void forbid_network_sockets(void) {
  struct sock_filter rules[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, arch)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, AUDIT_ARCH_X86_64, 0, 7),
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, X32_BIT, 5, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_io_uring_setup, 4, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_socket, 0, 2),
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[0])),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, AF_UNIX, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EACCES),
  };
  struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
  need(RAW(SYS_prctl, PR_SET_NO_NEW_PRIVS, 1), "no_new_privs");
  need(RAW(SYS_prctl, PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter), "a seccomp filter");
}

/* The stack's limit decides where libraries are mapped, so it is the same
 * everywhere. */
static void fix_address_space(void) {
  struct rlimit stack = {STACK_BYTES, STACK_BYTES};
  need(RAW(SYS_setrlimit, RLIMIT_STACK, &stack), "a stack of 8 MiB (ulimit -Hs)");
  need(RAW(SYS_personality, ADDR_NO_RANDOMIZE), "turning address space randomisation off (personality)");
}

static void open_folder(const char *folder) {
  struct rlimit files = {FD_LIMIT, FD_LIMIT};
  need(RAW(SYS_setrlimit, RLIMIT_NOFILE, &files), "4096 open files (ulimit -Hn)");
  long fd = need(RAW(SYS_open, folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC), "opening the program's folder");
  need(RAW(SYS_dup2, fd, FOLDER_FD), "opening the program's folder");
}

/* Nothing is ever sent on this socket. When the simulator closes it, or dies,
 * the kernel kills the whole process group, whatever its threads are doing. The
 * group is a new one, so a terminal's Ctrl-C goes to the simulator alone. */
static void hold_lifeline(void) {
  const char *step = "a signal when the simulator ends (F_SETSIG)";
  long group = need(RAW(SYS_setsid), "a new session (setsid)");
  long fd = connect_to_simulator(F_DUPFD, LIFELINE_FD);
  need(RAW(SYS_fcntl, fd, F_SETOWN, -group), step);
  need(RAW(SYS_fcntl, fd, F_SETSIG, SIGKILL), step);
  need(RAW(SYS_fcntl, fd, F_SETFL, O_ASYNC), step);
}

static void execute(void) {
  const char *step = "reading the command through /proc";
  long fd = need(RAW(SYS_open, FOLDER "/command", O_RDONLY | O_CLOEXEC), step);
  long size = need(RAW(SYS_lseek, fd, 0, SEEK_END), step);
  char *text = (char *)need(RAW(SYS_mmap, 0, size, PROT_READ, MAP_PRIVATE, fd, 0), step);
  char **words = (char **)need(
      RAW(SYS_mmap, 0, (size + 1) * sizeof *words, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), step);
  char **arguments = NULL;
  long count = 0;
  for (char *word = text; word < text + size; word += length_of(word) + 1) {
    words[count++] = word;
    if (!*word && !arguments) {
      words[count - 1] = NULL;
      arguments = words + count;
    }
  }
  /* The loader ignores LD_PRELOAD for a file that has capabilities. */
  if (RAW(SYS_getxattr, words[0], "security.capability", 0, 0) > 0)
    need(-EPERM, "preloading the shim into a program that has file capabilities");
  need(RAW(SYS_execve, words[0], arguments, words + 1), "executing the program");
}

__attribute__((used)) static void launch(long *stack) {
  char **arguments = (char **)(stack + 1);
  need(stack[0] == 3 ? 0 : -EINVAL, "the launcher's arguments");
  struct rlimit no_core = {0, 0};
  RAW(SYS_setrlimit, RLIMIT_CORE, &no_core);
  RAW(SYS_umask, 022);
  open_folder(arguments[1]);
  hold_lifeline();
  long isolated = enter_namespaces();
  if (arguments[2][0] == 'r')
    need(isolated, "an empty network namespace (unshare)");
  forbid_network_sockets();
  fix_address_space();
  execute();
}

__asm__(".text\n"
        ".globl _start\n"
        "_start: mov %rsp, %rdi\n"
        "  call launch\n");
