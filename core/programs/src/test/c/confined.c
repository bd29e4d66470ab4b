/* Shows what confines a program besides the shim. It stays in the namespace
 * that the launcher has made. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int main(void) {
  char line[200] = "";
  if (readlink("/proc/thread-self/ns/net", line, sizeof line - 1) < 0)
    return 1;
  puts(line);
  FILE *status = fopen("/proc/self/status", "r");
  while (fgets(line, sizeof line, status))
    if (!strncmp(line, "Seccomp:", 8) || !strncmp(line, "NoNewPrivs:", 11))
      printf("%s", strchr(line, '\t') + 1);
  return 0;
}
