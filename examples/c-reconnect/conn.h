/* One RC connection on which each side sends 64-bit numbers, one at a time. */
#ifndef CONN_H
#define CONN_H

#include <rdma/rdma_cma.h>
#include <stdint.h>

#define PORT "7500"

struct conn {
  struct rdma_cm_id *id;
  struct ibv_comp_channel *channel; /* Its descriptor is readable when conn_receive has work. */
  struct ibv_cq *cq;
  struct ibv_mr *mr;
  uint64_t incoming;
};

/* Prints the reason and exits unless the call named `what` has succeeded. */
void check(int ok, const char *what);

/* Gives the id a queue pair with a receive posted. Returns -1 if the id cannot have one. */
int conn_open(struct conn *conn, struct rdma_cm_id *id);

/* Frees what conn_open has made, even if it failed. The id stays the caller's. */
void conn_close(struct conn *conn);

int conn_send(struct conn *conn, uint64_t value);

/* Takes the completions. Returns 1 if a number has arrived, 0 if none has, and -1 if the connection has failed. */
int conn_receive(struct conn *conn, uint64_t *value);

#endif
