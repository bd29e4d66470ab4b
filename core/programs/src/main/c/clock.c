/* Clocks, which the shim answers itself. Timespec.java has the same starting
 * values. */
#include "shim.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/time.h>
#include <time.h>

#define SECOND_NS 1000000000UL
#define REALTIME_START_S 1893456000
#define MONOTONIC_START_S 1000
#define TSC_GHZ 2

/* Time must pass for a program that waits by reading a clock. The cost rises so
 * that such a wait is soon over. */
#define READ_NS 20
#define CHEAP_READS 256
#define LATER_READ_NS 500

uint64_t read_clock(void) {
  struct thread *thread = current();
  thread->now += thread->clock_reads < CHEAP_READS ? (thread->clock_reads++, READ_NS) : LATER_READ_NS;
  if (thread->now > thread->yield_at)
    forward((struct message){.kind = YIELD}, NULL, NULL);
  return thread->now;
}

static long forward_call(long number, long a, long b, long c) {
  return forward((struct message){.kind = SYSTEM_CALL, .value = number, .args = {a, b, c}}, NULL, NULL);
}

long clock_time(long clock, struct timespec *time) {
  long start;
  switch ((int)clock) {
  case CLOCK_REALTIME:
  case CLOCK_REALTIME_COARSE:
  case CLOCK_TAI:
    start = REALTIME_START_S;
    break;
  case CLOCK_MONOTONIC:
  case CLOCK_MONOTONIC_RAW:
  case CLOCK_MONOTONIC_COARSE:
  case CLOCK_BOOTTIME:
    start = MONOTONIC_START_S;
    break;
  default:
    return forward_call(SYS_clock_gettime, clock, (long)time, 0);
  }
  uint64_t now = read_clock();
  *time = (struct timespec){start + (long)(now / SECOND_NS), (long)(now % SECOND_NS)};
  return 0;
}

static long time_of_day(struct timeval *time, struct timezone *zone) {
  struct timespec now;
  clock_time(CLOCK_REALTIME, &now);
  if (time)
    *time = (struct timeval){now.tv_sec, now.tv_nsec / 1000};
  if (zone)
    *zone = (struct timezone){0, 0};
  return 0;
}

static long seconds(long *copy) {
  struct timespec now;
  clock_time(CLOCK_REALTIME, &now);
  if (copy)
    *copy = now.tv_sec;
  return now.tv_sec;
}

static long first_cpu(unsigned *cpu, unsigned *node) {
  if (cpu)
    *cpu = 0;
  if (node)
    *node = 0;
  return 0;
}

static long resolution(long clock, long result) { return forward_call(SYS_clock_getres, clock, result, 0); }

static long random_bytes(long buffer, long length, long flags) {
  return forward_call(SYS_getrandom, buffer, length, flags);
}

/* Executes rdtsc or rdtscp, if that is the instruction which has trapped. */
bool emulate_rdtsc(greg_t *registers) {
  const uint8_t *code = (const uint8_t *)registers[REG_RIP];
  bool rdtsc = code[0] == 0x0f && code[1] == 0x31;
  bool rdtscp = code[0] == 0x0f && code[1] == 0x01 && code[2] == 0xf9;
  if (!rdtsc && !rdtscp)
    return false;
  uint64_t cycles = (MONOTONIC_START_S * SECOND_NS + read_clock()) * TSC_GHZ;
  registers[REG_RAX] = (uint32_t)cycles;
  registers[REG_RDX] = (greg_t)(cycles >> 32);
  if (rdtscp)
    registers[REG_RCX] = 0;
  registers[REG_RIP] += rdtscp ? 3 : 2;
  return true;
}

static bool same_text(const char *a, const char *b) {
  while (*a && *a == *b)
    a++, b++;
  return *a == *b;
}

static uintptr_t replacement_of(const char *name) {
  return same_text(name, "__vdso_clock_gettime")  ? (uintptr_t)clock_time
         : same_text(name, "__vdso_gettimeofday") ? (uintptr_t)time_of_day
         : same_text(name, "__vdso_time")         ? (uintptr_t)seconds
         : same_text(name, "__vdso_getcpu")       ? (uintptr_t)first_cpu
         : same_text(name, "__vdso_clock_getres") ? (uintptr_t)resolution
         : same_text(name, "__vdso_getrandom")    ? (uintptr_t)random_bytes
                                                  : 0;
}

/* Begins each function of the vDSO with a jump to ours. It writes through
 * /proc, since a sealed vDSO refuses mprotect. */
void patch_vdso(char *image) {
  const char *step = "patching the vDSO through /proc/self/mem";
  long memory = need(RAW(SYS_open, "/proc/self/mem", O_RDWR), step);
  const Elf64_Ehdr *header = (const Elf64_Ehdr *)image;
  const Elf64_Shdr *sections = (const Elf64_Shdr *)(image + header->e_shoff);
  for (const Elf64_Shdr *table = sections; table < sections + header->e_shnum; table++) {
    if (table->sh_type != SHT_DYNSYM)
      continue;
    const Elf64_Sym *symbols = (const Elf64_Sym *)(image + table->sh_offset);
    for (const Elf64_Sym *symbol = symbols; symbol < symbols + table->sh_size / sizeof *symbol; symbol++) {
      uintptr_t target = replacement_of(image + sections[table->sh_link].sh_offset + symbol->st_name);
      if (!target)
        continue;
      struct __attribute__((packed)) {
        uint8_t opcode;
        int32_t distance;
      } jump;
      long distance = (long)(target - ((uintptr_t)image + symbol->st_value + sizeof jump));
      need(distance == (int32_t)distance ? 0 : -ERANGE, step);
      jump.opcode = 0xe9;
      jump.distance = (int32_t)distance;
      need(RAW(SYS_pwrite64, memory, &jump, sizeof jump, image + symbol->st_value), step);
    }
  }
  RAW(SYS_close, memory);
}
