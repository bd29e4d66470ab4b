/* Keeps a total for each client, and answers each number with the new total. */
#include "conn.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_CLIENTS = 64 };

struct session {
  uint64_t total;
};

struct client {
  struct conn conn;
  struct session *session;
};

/* A place is free while its conn.id is NULL. */
static struct client clients[MAX_CLIENTS];

static void open_session(struct client *client) {
  client->session = calloc(1, sizeof *client->session);
  check(client->session != NULL, "calloc");
}

static void drop(struct client *client) {
  conn_close(&client->conn);
  rdma_destroy_id(client->conn.id);
  free(client->session);
  *client = (struct client){0};
}

static void admit(struct rdma_cm_id *id) {
  struct client *client = clients;
  while (client < clients + MAX_CLIENTS && client->conn.id)
    client++;
  if (client == clients + MAX_CLIENTS) {
    rdma_destroy_id(id); /* This rejects the request. */
    return;
  }
  id->context = client;
  struct rdma_conn_param param = {.rnr_retry_count = 7};
  if (conn_open(&client->conn, id) || rdma_accept(id, &param))
    drop(client);
}

static void on_event(struct rdma_event_channel *events) {
  struct rdma_cm_event *event;
  check(rdma_get_cm_event(events, &event) == 0, "rdma_get_cm_event");
  struct rdma_cm_id *id = event->id;
  enum rdma_cm_event_type type = event->event;
  rdma_ack_cm_event(event);

  if (type == RDMA_CM_EVENT_CONNECT_REQUEST)
    admit(id);
  else if (type == RDMA_CM_EVENT_ESTABLISHED)
    open_session(id->context);
  else if (id->context)
    drop(id->context);
}

static void on_completion(struct client *client) {
  uint64_t amount;
  int result = conn_receive(&client->conn, &amount);
  if (result > 0) {
    client->session->total += amount;
    result = conn_send(&client->conn, client->session->total);
  }
  if (result < 0)
    drop(client);
}

int main(void) {
  struct rdma_addrinfo hints = {.ai_flags = RAI_PASSIVE, .ai_port_space = RDMA_PS_TCP}, *local;
  check(rdma_getaddrinfo(NULL, PORT, &hints, &local) == 0, "rdma_getaddrinfo");
  struct rdma_event_channel *events = rdma_create_event_channel();
  check(events != NULL, "rdma_create_event_channel");
  struct rdma_cm_id *listener;
  check(rdma_create_id(events, &listener, NULL, RDMA_PS_TCP) == 0, "rdma_create_id");
  check(rdma_bind_addr(listener, local->ai_src_addr) == 0, "rdma_bind_addr");
  check(rdma_listen(listener, MAX_CLIENTS) == 0, "rdma_listen");

  for (;;) {
    struct pollfd fds[MAX_CLIENTS + 1] = {[MAX_CLIENTS] = {.fd = events->fd, .events = POLLIN}};
    for (int i = 0; i < MAX_CLIENTS; i++)
      fds[i] = (struct pollfd){.fd = clients[i].conn.id ? clients[i].conn.channel->fd : -1, .events = POLLIN};
    check(poll(fds, MAX_CLIENTS + 1, -1) > 0, "poll");

    /* An event can drop a client, so the descriptors are polled again after each. */
    if (fds[MAX_CLIENTS].revents) {
      on_event(events);
      continue;
    }
    for (int i = 0; i < MAX_CLIENTS; i++)
      if (fds[i].revents)
        on_completion(&clients[i]);
  }
}
