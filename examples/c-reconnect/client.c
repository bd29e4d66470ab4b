/* Asks a server to add 1 to its total, ten times a second, and reconnects whenever the connection is lost. */
#include "conn.h"

#include <poll.h>
#include <stdio.h>
#include <unistd.h>

enum { TIMEOUT_MS = 500, PAUSE_US = 100000 };

/* Waits for the next event of the channel's one id. Returns whether it came in time and is the wanted one. */
static int await(struct rdma_event_channel *events, enum rdma_cm_event_type wanted) {
  struct pollfd fd = {.fd = events->fd, .events = POLLIN};
  if (poll(&fd, 1, TIMEOUT_MS) != 1)
    return 0;
  struct rdma_cm_event *event;
  check(rdma_get_cm_event(events, &event) == 0, "rdma_get_cm_event");
  enum rdma_cm_event_type type = event->event;
  rdma_ack_cm_event(event);
  return type == wanted;
}

/* Waits for the answer to a request. Returns 0 if the connection has ended instead. */
static int await_answer(struct conn *conn) {
  int result = 0;
  while (result == 0) {
    struct pollfd fds[] = {{.fd = conn->id->channel->fd, .events = POLLIN},
                           {.fd = conn->channel->fd, .events = POLLIN}};
    if (poll(fds, 2, TIMEOUT_MS) < 1)
      return 0;
    if (fds[0].revents) {
      await(conn->id->channel, RDMA_CM_EVENT_DISCONNECTED);
      return 0;
    }
    uint64_t total;
    result = conn_receive(conn, &total);
  }
  return result > 0;
}

/* Makes one connection, and uses it for as long as it lasts. */
static void converse(struct rdma_cm_id *id, struct sockaddr *server) {
  if (rdma_resolve_addr(id, NULL, server, TIMEOUT_MS) || !await(id->channel, RDMA_CM_EVENT_ADDR_RESOLVED) ||
      rdma_resolve_route(id, TIMEOUT_MS) || !await(id->channel, RDMA_CM_EVENT_ROUTE_RESOLVED))
    return;

  struct conn conn;
  struct rdma_conn_param param = {.retry_count = 7, .rnr_retry_count = 7};
  if (conn_open(&conn, id) == 0 && rdma_connect(id, &param) == 0 && await(id->channel, RDMA_CM_EVENT_ESTABLISHED)) {
    puts("connected");
    do
      usleep(PAUSE_US);
    while (conn_send(&conn, 1) == 0 && await_answer(&conn));
    puts("connection lost");
    rdma_disconnect(id);
  }
  conn_close(&conn);
}

int main(int argc, char **argv) {
  if (argc != 2) {
    fprintf(stderr, "usage: %s SERVER\n", argv[0]);
    return 2;
  }
  setlinebuf(stdout);
  struct rdma_addrinfo hints = {.ai_port_space = RDMA_PS_TCP}, *server;
  check(rdma_getaddrinfo(argv[1], PORT, &hints, &server) == 0, argv[1]);
  struct rdma_event_channel *events = rdma_create_event_channel();
  check(events != NULL, "rdma_create_event_channel");

  for (;;) {
    struct rdma_cm_id *id;
    check(rdma_create_id(events, &id, NULL, RDMA_PS_TCP) == 0, "rdma_create_id");
    converse(id, server->ai_dst_addr);
    rdma_destroy_id(id);
    usleep(PAUSE_US);
  }
}
