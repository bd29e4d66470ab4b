/* Exercises the simulated kernel. The first argument names a case, which prints
 * what it has seen. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <x86intrin.h>

static long started;

static long milliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (now.tv_sec * 1000000000L + now.tv_nsec - started) / 1000000;
}

static void clocks(void) {
  unsigned long cycles = __rdtsc();
  sleep(3600);
  printf("slept %ld ms, %llu Gcycles, until %ld\n", milliseconds(), (__rdtsc() - cycles) / 1000000000, time(NULL));
  while (milliseconds() < 3600002)
    ;
  printf("used %ld ms of CPU\n", (clock() + 500) / 1000);
}

/* Prints what differs between two real runs of any program. */
static void identity(void) {
  unsigned long random, canary;
  char folder[100], host[20];
  if (getrandom(&random, sizeof random, 0) < 0 || gethostname(host, sizeof host))
    abort();
  __asm__("mov %%fs:0x28, %0" : "=r"(canary));
  printf("%s pid %d in %s cpu %d\n", host, getpid(), getcwd(folder, sizeof folder), sched_getcpu());
  printf("stack %p heap %p code %p canary %lx random %lx\n", (void *)&random, malloc(1), (void *)printf, canary,
         random);
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static long total;

static void *add(void *amount) {
  for (int i = 0; i < 10; i++) {
    pthread_mutex_lock(&mutex);
    long before = total;
    usleep(100);
    total = before + (long)amount;
    pthread_mutex_unlock(&mutex);
  }
  return amount;
}

static void threads(void) {
  pthread_t workers[8];
  long returned = 0;
  for (long i = 0; i < 8; i++)
    pthread_create(&workers[i], NULL, add, (void *)(i + 1));
  for (int i = 0; i < 8; i++) {
    void *result;
    pthread_join(workers[i], &result);
    returned += (long)result;
  }
  printf("total %ld, returned %ld\n", total, returned);
  pthread_cond_t never = PTHREAD_COND_INITIALIZER;
  struct timespec limit = {time(NULL) + 2, 0};
  pthread_mutex_lock(&mutex);
  int result = pthread_cond_timedwait(&never, &mutex, &limit);
  printf("%s at %ld s\n", strerror(result), (milliseconds() + 500) / 1000);
}

static void *sleep_for_ever(void *unused) {
  for (;;)
    pause();
  return unused;
}

static void cancel(void) {
  pthread_t sleeper;
  void *result;
  pthread_create(&sleeper, NULL, sleep_for_ever, NULL);
  usleep(1000);
  pthread_cancel(sleeper);
  pthread_join(sleeper, &result);
  printf("cancelled %d\n", result == PTHREAD_CANCELED);
}

static volatile int ball;

static void *return_ball(void *unused) {
  for (int i = 0; i < 50; i++) {
    while (ball != 1)
      ;
    ball = 0;
  }
  return unused;
}

/* Two threads that wait for each other's stores, with no call in between. */
static void spin(void) {
  pthread_t other;
  pthread_create(&other, NULL, return_ball, NULL);
  for (int i = 0; i < 50; i++) {
    ball = 1;
    while (ball != 0)
      ;
  }
  pthread_join(other, NULL);
  puts("50 rallies");
}

static volatile long counter;

/* A loop that ends by itself must not be taken for one that waits. */
static void count(void) {
  __asm__ volatile("1: incq %0; cmpq $100000000, %0; jne 1b" : "+m"(counter));
  printf("counted to %ld\n", counter);
}

static void endless(void) {
  printf("pid %d\n", getpid());
  for (;;)
    counter++;
}

static volatile sig_atomic_t caught;
static sigjmp_buf escape;

static void note(int signal) { caught = signal; }

static void leave(int signal) { siglongjmp(escape, signal); }

static void signals(void) {
  sigaction(SIGALRM, &(struct sigaction){.sa_handler = note}, NULL);
  alarm(1);
  printf("sleep left %u s\n", sleep(5) > 2);
  caught = 0;
  alarm(1);
  while (!caught)
    ;
  printf("spun until %ld s\n", milliseconds() / 1000);

  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, SIGUSR1);
  sigprocmask(SIG_BLOCK, &set, NULL);
  signal(SIGUSR1, note);
  raise(SIGUSR1);
  printf("blocked %d", caught);
  sigprocmask(SIG_UNBLOCK, &set, NULL);
  printf(", unblocked %d\n", caught);

  sigprocmask(SIG_BLOCK, &set, NULL);
  kill(getpid(), SIGUSR1);
  struct signalfd_siginfo info;
  if (read(signalfd(-1, &set, 0), &info, sizeof info) > 0)
    printf("signalfd %u from self %d\n", info.ssi_signo, (int)info.ssi_pid == getpid());

  signal(SIGSEGV, leave);
  for (int i = 0; i < 2; i++)
    if (!sigsetjmp(escape, 1))
      *(volatile int *)counter = 1;
  puts("survived two faults");
}

static void crash(void) { *(volatile int *)counter = 1; }

static void processes(void) {
  int ends[2], status;
  char text[20] = "";
  sem_t *shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  sem_init(shared, 1, 0);
  signal(SIGCHLD, note);
  if (pipe(ends))
    abort();
  pid_t child = fork();
  if (!child) {
    sem_wait(shared);
    usleep(1000);
    _exit(write(ends[1], "hello", 5) == 5 ? 7 : 1);
  }
  usleep(1000);
  sem_post(shared);
  close(ends[1]);
  long first = read(ends[0], text, sizeof text);
  printf("read %ld %s, then %zd\n", first, text, read(ends[0], text + 10, 1));
  pid_t ended = waitpid(child, &status, 0);
  printf("child %d exited %d, signal %d\n", ended == child, WEXITSTATUS(status), caught);

  if (!(child = fork()))
    pause();
  kill(child, SIGTERM);
  waitpid(child, &status, 0);
  printf("killed by %d\n", WTERMSIG(status));

  /* Without an environment the child would escape, unless the shim is put back
   * into it. */
  posix_spawn(&child, "/bin/uname", NULL, NULL, (char *[]){"uname", "-n", NULL}, (char *[]){NULL});
  waitpid(child, &status, 0);
  printf("spawn of a missing file: %s\n",
         strerror(posix_spawn(&child, "/missing", NULL, NULL, (char *[]){"x", NULL}, NULL)));
}

static void events(void) {
  int epoll = epoll_create1(0), timer = timerfd_create(CLOCK_MONOTONIC, 0), event = eventfd(0, EFD_NONBLOCK);
  struct epoll_event ready = {EPOLLIN, {.fd = 1}};
  epoll_ctl(epoll, EPOLL_CTL_ADD, timer, &ready);
  epoll_ctl(epoll, EPOLL_CTL_ADD, event, &(struct epoll_event){EPOLLIN | EPOLLET, {.fd = 2}});
  eventfd_write(event, 3);
  int edge = epoll_wait(epoll, &ready, 1, 0);
  printf("edge %d from %d, then %d\n", edge, ready.data.fd, epoll_wait(epoll, &(struct epoll_event){0}, 1, 0));
  timerfd_settime(timer, 0, &(struct itimerspec){{1, 0}, {2, 0}}, NULL);
  epoll_wait(epoll, &ready, 1, -1);
  printf("timer %d at %ld s\n", ready.data.fd, milliseconds() / 1000);
  poll(NULL, 0, 3500);
  eventfd_t expiries, count;
  eventfd_read(timer, &expiries);
  eventfd_read(event, &count);
  printf("%lu expiries, count %lu\n", expiries, count);
  /* Ten seconds of busy-polling must not take ten million calls. */
  timerfd_settime(timer, 0, &(struct itimerspec){{0, 0}, {10, 0}}, NULL);
  while (!poll(&(struct pollfd){timer, POLLIN, 0}, 1, 0))
    ;
  printf("polled until %ld s\n", milliseconds() / 1000);
}

static void lacking(void) { printf("%ld %s\n", syscall(SYS_inotify_init1, 0), "returned"); }

static void fork_many(void) {
  pthread_t thread;
  int made = 0;
  while (!pthread_create(&thread, NULL, sleep_for_ever, NULL))
    made++;
  printf("made %d threads\n", made);
}

static void last_descriptor(void) {
  int last = -1, ends[2];
  for (int fd; (fd = dup(0)) >= 0;)
    last = fd;
  close(last);
  int result = pipe(ends);
  printf("pipe %d, %s\n", result, strerror(errno));
  printf("last descriptor is %s\n", dup(0) == last ? "free" : "taken");
}

static void kill_signalfd_reader(void) {
  pid_t child = fork();
  if (!child) {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    struct signalfd_siginfo info;
    _exit(read(signalfd(-1, &all, 0), &info, sizeof info) > 0 ? (int)info.ssi_signo : 0);
  }
  sleep(1);
  kill(child, SIGKILL);
  int status;
  waitpid(child, &status, 0);
  printf("killed by %d\n", WIFSIGNALED(status) ? WTERMSIG(status) : 0);
}

int main(int count_of_words, char **words) {
  static const struct {
    const char *name;
    void (*run)(void);
  } cases[] = {{"clocks", clocks},
               {"identity", identity},
               {"threads", threads},
               {"cancel", cancel},
               {"spin", spin},
               {"count", count},
               {"endless", endless},
               {"signals", signals},
               {"crash", crash},
               {"processes", processes},
               {"events", events},
               {"lacking", lacking},
               {"many", fork_many},
               {"last", last_descriptor},
               {"kill", kill_signalfd_reader}};
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  started = now.tv_sec * 1000000000L + now.tv_nsec;
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
    if (count_of_words > 1 && !strcmp(words[1], cases[i].name)) {
      cases[i].run();
      return 0;
    }
  return 2;
}
