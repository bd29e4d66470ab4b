/* A child copies from and to its parent's memory. */
#define _GNU_SOURCE
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

int main(void) {
  char text[8] = "parent", copy[8] = "";
  if (fork()) {
    wait(NULL);
    printf("written: %s\n", text);
    return 0;
  }
  strcpy(text, "child");
  struct iovec there = {text, 6}, here = {copy, 8}, nowhere = {NULL, 6};
  long count = process_vm_readv(getppid(), &here, 1, &there, 1, 0);
  printf("read %ld: %s\n", count, copy);
  if (process_vm_readv(1 << 20, &here, 1, &there, 1, 0) < 0)
    puts(strerror(errno));
  if (process_vm_readv(getppid(), &here, 1, &nowhere, 1, 0) < 0)
    puts(strerror(errno));
  return process_vm_writev(getppid(), &there, 1, &there, 1, 0) != 6;
}
