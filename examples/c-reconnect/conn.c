#include "conn.h"

#include <endian.h>
#include <rdma/rdma_verbs.h>
#include <stdio.h>
#include <stdlib.h>

enum { DEPTH = 8 };

void check(int ok, const char *what) {
  if (!ok) {
    perror(what);
    exit(EXIT_FAILURE);
  }
}

static int post_receive(struct conn *conn) {
  return rdma_post_recv(conn->id, NULL, &conn->incoming, sizeof conn->incoming, conn->mr);
}

int conn_open(struct conn *conn, struct rdma_cm_id *id) {
  conn->id = id;
  conn->channel = ibv_create_comp_channel(id->verbs);
  check(conn->channel != NULL, "ibv_create_comp_channel");
  conn->cq = ibv_create_cq(id->verbs, 2 * DEPTH, NULL, conn->channel, 0);
  check(conn->cq != NULL && ibv_req_notify_cq(conn->cq, 0) == 0, "ibv_create_cq");
  conn->mr = rdma_reg_msgs(id, &conn->incoming, sizeof conn->incoming);
  check(conn->mr != NULL, "rdma_reg_msgs");

  struct ibv_qp_init_attr attr = {
      .send_cq = conn->cq,
      .recv_cq = conn->cq,
      .cap = {.max_send_wr = DEPTH, .max_recv_wr = DEPTH, .max_send_sge = 1, .max_recv_sge = 1, .max_inline_data = 8},
      .qp_type = IBV_QPT_RC,
      .sq_sig_all = 1,
  };
  return rdma_create_qp(id, NULL, &attr) ? -1 : post_receive(conn);
}

void conn_close(struct conn *conn) {
  if (conn->id->qp)
    rdma_destroy_qp(conn->id);
  rdma_dereg_mr(conn->mr);
  ibv_destroy_cq(conn->cq);
  ibv_destroy_comp_channel(conn->channel);
}

int conn_send(struct conn *conn, uint64_t value) {
  uint64_t wire = htobe64(value);
  return rdma_post_send(conn->id, NULL, &wire, sizeof wire, NULL, IBV_SEND_INLINE);
}

int conn_receive(struct conn *conn, uint64_t *value) {
  struct ibv_cq *cq;
  void *context;
  check(ibv_get_cq_event(conn->channel, &cq, &context) == 0, "ibv_get_cq_event");
  ibv_ack_cq_events(cq, 1);
  check(ibv_req_notify_cq(cq, 0) == 0, "ibv_req_notify_cq");

  int arrived = 0;
  struct ibv_wc wc;
  while (ibv_poll_cq(cq, 1, &wc) > 0) {
    if (wc.status != IBV_WC_SUCCESS)
      return -1;
    if (wc.opcode == IBV_WC_RECV) {
      *value = be64toh(conn->incoming);
      arrived = 1;
    }
  }
  return arrived && post_receive(conn) ? -1 : arrived;
}
