/* Checks rdma_cm on one host against what Linux 6.1 does. Usage: rdma-cm CASE OWN_ADDRESS [OTHER_ADDRESS] */
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <rdma/rdma_cma.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CHECK(condition)                                                                                               \
  do {                                                                                                                 \
    if (!(condition)) {                                                                                                \
      printf("line %d: %s (errno %d)\n", __LINE__, #condition, errno);                                                 \
      exit(1);                                                                                                         \
    }                                                                                                                  \
  } while (0)
#define FAILS(call, error) CHECK((call) == -1 && errno == (error))

enum { PORT = 7000 };

static struct rdma_event_channel *events;
static const char *own, *other;

static struct sockaddr *at(const char *ip, int port) {
  static struct sockaddr_in6 ring[4];
  static int next;
  struct sockaddr_in6 *v6 = &ring[next++ % 4];
  struct sockaddr_in *v4 = (struct sockaddr_in *)v6;
  *v6 = (struct sockaddr_in6){.sin6_family = strchr(ip, ':') ? AF_INET6 : AF_INET, .sin6_port = htons(port)};
  CHECK(inet_pton(v6->sin6_family, ip, strchr(ip, ':') ? (void *)&v6->sin6_addr : &v4->sin_addr) == 1);
  return (struct sockaddr *)v6;
}

static int is(struct sockaddr *address, const char *ip, int port) {
  return !memcmp(address, at(ip, port), sizeof(struct sockaddr_in));
}

static struct rdma_cm_id *new_id(struct rdma_event_channel *channel) {
  struct rdma_cm_id *id;
  CHECK(rdma_create_id(channel, &id, NULL, RDMA_PS_TCP) == 0);
  return id;
}

static struct rdma_cm_id *with(int option) {
  struct rdma_cm_id *id = new_id(events);
  int on = 1;
  CHECK(rdma_set_option(id, RDMA_OPTION_ID, option, &on, sizeof on) == 0);
  return id;
}

static int readable(struct rdma_event_channel *channel, int timeout_ms) {
  return poll(&(struct pollfd){.fd = channel->fd, .events = POLLIN}, 1, timeout_ms);
}

/* Reads an event of this type. The copy's private data lasts until the next call. */
static struct rdma_cm_event expect(struct rdma_event_channel *channel, enum rdma_cm_event_type type) {
  static char data[256];
  struct rdma_cm_event *event;
  CHECK(rdma_get_cm_event(channel, &event) == 0);
  struct rdma_cm_event copy = *event;
  if (copy.event != type)
    printf("%s instead of %s\n", rdma_event_str(copy.event), rdma_event_str(type));
  CHECK(copy.event == type);
  if (copy.param.conn.private_data_len)
    copy.param.conn.private_data = memcpy(data, copy.param.conn.private_data, copy.param.conn.private_data_len);
  rdma_ack_cm_event(event);
  return copy;
}

static struct rdma_cm_id *listening(struct rdma_event_channel *channel, const char *ip, int backlog) {
  struct rdma_cm_id *id = new_id(channel);
  CHECK(rdma_bind_addr(id, at(ip, PORT)) == 0 && rdma_listen(id, backlog) == 0);
  return id;
}

/* Sends a REQ from an id without a QP, on a channel of its own. */
static struct rdma_cm_id *dial(const char *ip) {
  static int qp_num = 1000;
  struct rdma_cm_id *id = new_id(rdma_create_event_channel());
  CHECK(rdma_resolve_addr(id, NULL, at(ip, PORT), 1000) == 0);
  expect(id->channel, RDMA_CM_EVENT_ADDR_RESOLVED);
  CHECK(rdma_resolve_route(id, 1000) == 0);
  expect(id->channel, RDMA_CM_EVENT_ROUTE_RESOLVED);
  struct rdma_conn_param param = {.private_data = "hello",
                                  .private_data_len = 6,
                                  .responder_resources = 2,
                                  .initiator_depth = 3,
                                  .retry_count = 5,
                                  .rnr_retry_count = 6,
                                  .srq = 1,
                                  .qp_num = qp_num++};
  CHECK(rdma_connect(id, &param) == 0);
  return id;
}

static void binding(void) {
  struct rdma_cm_id *id = new_id(events);
  FAILS(rdma_bind_addr(id, at("10.9.9.9", PORT)), EADDRNOTAVAIL);
  FAILS(rdma_bind_addr(id, at(own, 80)), EACCES);
  CHECK(rdma_bind_addr(id, at(own, 0)) == 0 && id->verbs && id->port_num == 1);
  int port = ntohs(rdma_get_src_port(id));
  CHECK(port >= 32768 && port <= 60999 && is(rdma_get_local_addr(id), own, port));
  FAILS(rdma_bind_addr(id, at(own, 0)), EINVAL);
  FAILS(rdma_bind_addr(new_id(events), at(own, port)), EADDRINUSE);
  FAILS(rdma_bind_addr(new_id(events), at("0.0.0.0", port)), EADDRNOTAVAIL);
  rdma_destroy_id(id);

  id = new_id(events);
  CHECK(rdma_bind_addr(id, at("127.0.0.1", port)) == 0 && !id->verbs);
  id = new_id(events);
  CHECK(rdma_listen(id, 1) == 0 && rdma_get_src_port(id) != 0);

  id = with(RDMA_OPTION_ID_REUSEADDR);
  struct rdma_cm_id *second = with(RDMA_OPTION_ID_REUSEADDR);
  CHECK(rdma_bind_addr(id, at(own, PORT)) == 0 && rdma_bind_addr(second, at(own, PORT)) == 0);
  FAILS(rdma_listen(id, 1), EADDRINUSE);
  rdma_destroy_id(second);
  CHECK(rdma_listen(id, 1) == 0);
  FAILS(rdma_bind_addr(with(RDMA_OPTION_ID_REUSEADDR), at(own, PORT)), EADDRINUSE);

  FAILS(rdma_bind_addr(new_id(events), at("::", PORT)), EADDRNOTAVAIL);
  CHECK(rdma_bind_addr(with(RDMA_OPTION_ID_AFONLY), at("::", PORT)) == 0);

  close(events->fd);
  listening(rdma_create_event_channel(), "0.0.0.0", 1);
}

static void handshake(void) {
  struct rdma_cm_id *listener = listening(events, "0.0.0.0", 1), *active = dial(own);
  struct rdma_cm_event request = expect(events, RDMA_CM_EVENT_CONNECT_REQUEST);
  struct rdma_conn_param *got = &request.param.conn;
  struct rdma_cm_id *passive = request.id;
  CHECK(request.listen_id == listener && got->private_data_len == 56 && !strcmp(got->private_data, "hello"));
  CHECK(got->responder_resources == 3 && got->initiator_depth == 2 && got->retry_count == 5);
  CHECK(got->rnr_retry_count == 6 && got->srq == 1 && got->qp_num == 1000);
  CHECK(is(rdma_get_local_addr(passive), own, PORT) &&
        is(rdma_get_peer_addr(passive), own, ntohs(rdma_get_src_port(active))));
  CHECK(passive->route.num_paths == 1 && passive->route.path_rec->mtu == active->route.path_rec->mtu);

  uint8_t timeout = 9;
  struct ibv_qp_attr attr = {.qp_state = IBV_QPS_RTR};
  int mask;
  CHECK(rdma_set_option(passive, RDMA_OPTION_ID, RDMA_OPTION_ID_ACK_TIMEOUT, &timeout, 1) == 0);
  CHECK(rdma_init_qp_attr(passive, &attr, &mask) == 0 && (mask & IBV_QP_AV) && attr.dest_qp_num == 1000);
  attr.qp_state = IBV_QPS_RTS;
  CHECK(rdma_init_qp_attr(passive, &attr, &mask) == 0 && attr.timeout == 9 && attr.retry_cnt == 5);

  CHECK(rdma_accept(passive, &(struct rdma_conn_param){.private_data = "hi", .private_data_len = 3, .qp_num = 2000}) ==
        0);
  struct rdma_cm_event reply = expect(active->channel, RDMA_CM_EVENT_CONNECT_RESPONSE);
  CHECK(reply.param.conn.qp_num == 2000 && reply.param.conn.private_data_len == 196 &&
        !strcmp(reply.param.conn.private_data, "hi"));
  CHECK(rdma_notify(passive, IBV_EVENT_COMM_EST) == 0);
  FAILS(rdma_notify(passive, IBV_EVENT_COMM_EST), EISCONN);
  CHECK(rdma_establish(active) == 0);

  /* The unread ESTABLISHED moves with its id. */
  struct rdma_event_channel *second = rdma_create_event_channel();
  CHECK(readable(events, 100) && rdma_migrate_id(passive, second) == 0 && !readable(events, 0));
  CHECK(expect(second, RDMA_CM_EVENT_ESTABLISHED).id == passive);
  CHECK(rdma_disconnect(active) == 0);
  expect(second, RDMA_CM_EVENT_DISCONNECTED);
  CHECK(rdma_disconnect(passive) == 0);
  expect(active->channel, RDMA_CM_EVENT_DISCONNECTED);
  CHECK(readable(second, 10000) && rdma_destroy_id(passive) == 0 && !readable(second, 0));
}

static void refusals(void) {
  struct rdma_cm_id *listener = listening(events, "0.0.0.0", 1), *first = dial(own), *second = dial(own);
  usleep(100000);
  CHECK(rdma_reject(expect(events, RDMA_CM_EVENT_CONNECT_REQUEST).id, "busy", 5) == 0);
  struct rdma_cm_event event = expect(first->channel, RDMA_CM_EVENT_REJECTED);
  CHECK(event.status == 28 && !strcmp(event.param.conn.private_data, "busy"));

  /* The backlog had no room for the second REQ, so that is heard only when it is sent again. */
  CHECK(!readable(events, 1000) && readable(events, 10000));
  CHECK(expect(dial("127.0.0.1")->channel, RDMA_CM_EVENT_REJECTED).status == 28);
  rdma_destroy_id(listener);
  CHECK(!readable(events, 0) && expect(second->channel, RDMA_CM_EVENT_REJECTED).status == 28);
  CHECK(expect(dial(own)->channel, RDMA_CM_EVENT_REJECTED).status == 8);

  listener = with(RDMA_OPTION_ID_AFONLY);
  CHECK(rdma_bind_addr(listener, at("::", PORT)) == 0 && rdma_listen(listener, 1) == 0);
  CHECK(expect(dial(own)->channel, RDMA_CM_EVENT_REJECTED).status == 28);
  listener = listening(events, own, 1);
  dial(own);
  CHECK(expect(events, RDMA_CM_EVENT_CONNECT_REQUEST).listen_id == listener);
}

/* OTHER_ADDRESS is that of a second adapter. */
static void adapters(void) {
  struct rdma_cm_id *first = listening(events, own, 1), *second = listening(events, other, 1);
  CHECK(first->verbs != second->verbs && dial(other)->verbs == second->verbs);
  struct rdma_cm_event request = expect(events, RDMA_CM_EVENT_CONNECT_REQUEST);
  CHECK(request.listen_id == second && request.id->verbs == second->verbs);
}

/* The adapter is removed and comes back within five seconds. */
static void removal(void) {
  struct rdma_cm_id *wildcard = listening(events, "0.0.0.0", 1), *bound = new_id(events);
  CHECK(rdma_bind_addr(bound, at(own, PORT + 1)) == 0 && rdma_listen(bound, 1) == 0);
  CHECK(expect(events, RDMA_CM_EVENT_DEVICE_REMOVAL).id == bound);
  FAILS(rdma_listen(bound, 1), ENXIO);
  CHECK(rdma_destroy_id(bound) == 0);
  FAILS(rdma_bind_addr(new_id(events), at(own, PORT + 1)), EADDRNOTAVAIL);
  CHECK(!readable(events, 5000));
  FAILS(rdma_listen(wildcard, 1), EINVAL);
}

int main(int argc, char **argv) {
  static const struct {
    const char *name;
    void (*run)(void);
  } cases[] = {{"binding", binding},
               {"handshake", handshake},
               {"refusals", refusals},
               {"adapters", adapters},
               {"removal", removal}};
  CHECK(argc >= 3 && (events = rdma_create_event_channel()));
  own = argv[2];
  other = argv[3];
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
    if (!strcmp(argv[1], cases[i].name)) {
      cases[i].run();
      puts("ok");
    }
  return 0;
}
