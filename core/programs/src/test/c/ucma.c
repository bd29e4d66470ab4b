/* Writes commands to /dev/infiniband/rdma_cm that librdmacm does not send here. Usage: ucma OWN_ADDRESS */
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <rdma/rdma_user_cm.h>
#include <stdint.h>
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
#define SEND(fd, command, room, type, ...)                                                                             \
  send_command(fd, RDMA_USER_CM_CMD_##command, &(struct rdma_ucm_##type){__VA_ARGS__}, sizeof(struct rdma_ucm_##type), \
               room)
#define AT(object) ((uintptr_t) & (object))

enum { ADDR_RESOLVED = 0, ROUTE_RESOLVED = 2, MULTICAST_JOIN = 12, PORT = 7000, UID = 77 };

static struct sockaddr_in own = {.sin_family = AF_INET};
static struct rdma_ucm_event_resp event;

static int send_command(int fd, int command, const void *body, int length, int room) {
  struct {
    struct rdma_ucm_cmd_hdr header;
    char body[512];
  } message = {.header = {command, length, room}};
  memcpy(message.body, body, length);
  return write(fd, &message, sizeof message.header + length) < 0 ? -1 : 0;
}

static int open_device(void) {
  int fd = open("/dev/infiniband/rdma_cm", O_RDWR | O_NONBLOCK);
  CHECK(fd >= 0);
  return fd;
}

static int readable(int fd) { return poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, 100); }

static void expect(int fd, unsigned type) {
  CHECK(readable(fd) && SEND(fd, GET_EVENT, sizeof event, get_event, AT(event)) == 0 && event.event == type);
}

/* Makes an id and resolves our own address with it. The event is left unread. */
static uint32_t resolving(int fd, int space) {
  uint32_t id;
  CHECK(SEND(fd, CREATE_ID, 4, create_id, .uid = UID, .response = AT(id), .ps = space) == 0);
  struct rdma_ucm_resolve_addr command = {.id = id, .timeout_ms = -1, .dst_size = sizeof own};
  memcpy(&command.dst_addr, &own, sizeof own);
  CHECK(send_command(fd, RDMA_USER_CM_CMD_RESOLVE_ADDR, &command, sizeof command, 0) == 0);
  return id;
}

static void errors(int fd) {
  uint32_t id, reported;
  FAILS(write(fd, "1234", 4), EINVAL);
  FAILS(send_command(fd, RDMA_USER_CM_CMD_JOIN_MCAST + 1, "", 0, 0), EINVAL);
  FAILS(send_command(fd, RDMA_USER_CM_CMD_GET_OPTION, "", 0, 0), ENOSYS);
  FAILS(SEND(fd, CREATE_ID, 0, create_id, .response = AT(id), .ps = RDMA_PS_TCP), ENOSPC);
  FAILS(SEND(fd, CREATE_ID, 4, create_id, .response = AT(id), .ps = 1), EINVAL);
  FAILS(SEND(fd, CREATE_ID, 4, create_id, .ps = RDMA_PS_TCP), EFAULT);
  FAILS(SEND(fd, LISTEN, 0, listen, .id = 0), ENOENT);
  FAILS(SEND(fd, GET_EVENT, sizeof event, get_event, AT(event)), EAGAIN);

  id = resolving(fd, RDMA_PS_TCP);
  FAILS(SEND(open_device(), LISTEN, 0, listen, .id = id), EINVAL);
  CHECK(readable(fd));
  FAILS(SEND(fd, GET_EVENT, sizeof event, get_event, 0), EFAULT);
  expect(fd, ADDR_RESOLVED);
  CHECK(event.uid == UID && event.id == id);
  FAILS(SEND(fd, RESOLVE_ROUTE, 0, resolve_route, .id = id), EINVAL);
  FAILS(SEND(fd, DISCONNECT, 0, disconnect, .id = id), EINVAL);
  FAILS(SEND(fd, SET_OPTION, 0, set_option, .optval = AT(id), .id = id, .optname = 9, .optlen = 4), ENOSYS);
  CHECK(SEND(fd, DESTROY_ID, 4, destroy_id, .response = AT(reported), .id = id) == 0 && reported == 1);
}

static void queries(int fd) {
  uint32_t id = resolving(fd, RDMA_PS_TCP);
  expect(fd, ADDR_RESOLVED);
  CHECK(SEND(fd, RESOLVE_ROUTE, 0, resolve_route, .id = id, .timeout_ms = -1) == 0);
  expect(fd, ROUTE_RESOLVED);

  struct rdma_ucm_query_route_resp route;
  struct rdma_ucm_query_addr_resp addresses;
  struct {
    uint32_t count, reserved;
    struct ib_path_rec_data path;
  } paths;
  CHECK(SEND(fd, QUERY_ROUTE, sizeof route, query, AT(route), id, 0) == 0 && route.num_paths == 1);
  CHECK(route.port_num == 1 && route.ib_route[0].pkey == 0xffff && route.ib_route[0].reversible);
  CHECK(SEND(fd, QUERY, sizeof addresses, query, AT(addresses), id, RDMA_USER_CM_QUERY_ADDR) == 0);
  CHECK(addresses.node_guid == route.node_guid && addresses.dst_size == sizeof own &&
        !memcmp(&addresses.dst_addr, &own, sizeof own));
  CHECK(SEND(fd, QUERY, sizeof addresses, query, AT(addresses), id, RDMA_USER_CM_QUERY_GID) == 0);
  CHECK(addresses.dst_addr.ss_family == AF_IB && !memcmp((char *)&addresses.dst_addr + 8, route.ib_route[0].dgid, 16));
  CHECK(SEND(fd, QUERY, sizeof paths, query, AT(paths), id, RDMA_USER_CM_QUERY_PATH) == 0 && paths.count == 1);
  CHECK(ntohl(paths.path.path_rec[1]) == (RDMA_PS_TCP << 16 | PORT) &&
        !memcmp(&paths.path.path_rec[2], route.ib_route[0].dgid, 16));

  id = resolving(fd, RDMA_PS_TCP);
  expect(fd, ADDR_RESOLVED);
  struct ib_path_rec_data empty = {.flags = paths.path.flags};
  FAILS(SEND(fd, SET_OPTION, 0, set_option, AT(empty), id, RDMA_OPTION_IB, RDMA_OPTION_IB_PATH, sizeof empty), EINVAL);
  CHECK(SEND(fd, SET_OPTION, 0, set_option, AT(paths.path), id, RDMA_OPTION_IB, RDMA_OPTION_IB_PATH, sizeof empty) ==
        0);
  expect(fd, ROUTE_RESOLVED);
}

static void groups(int fd) {
  uint32_t id = resolving(fd, RDMA_PS_UDP), group, reported;
  expect(fd, ADDR_RESOLVED);
  struct rdma_ucm_join_mcast join = {.response = AT(group), .uid = UID + 1, .id = id, .addr_size = sizeof own};
  memcpy(&join.addr, &(struct sockaddr_in){.sin_family = AF_INET, .sin_addr = {inet_addr("239.1.2.3")}}, sizeof own);
  for (unsigned reads = 0; reads < 2; reads++) {
    CHECK(send_command(fd, RDMA_USER_CM_CMD_JOIN_MCAST, &join, sizeof join, 4) == 0 && readable(fd));
    if (reads) {
      expect(fd, MULTICAST_JOIN);
      CHECK(event.uid == UID + 1 && event.id == group && event.param.ud.qp_num == 0xffffff &&
            event.param.ud.qkey == 0x01234567);
    }
    CHECK(SEND(fd, LEAVE_MCAST, 4, destroy_id, .response = AT(reported), .id = group) == 0 && reported == reads &&
          !readable(fd));
  }
}

/* Sends commands whose words are mostly small or valid, so that many name one of four ids and get past the first
 * checks. */
static void nonsense(void) {
  static uint64_t scratch[128];
  const uint32_t words[] = {
      0, 0, 0, 1, 2, 3, -1, 0x01010101, RDMA_PS_TCP, AF_INET | htons(PORT) << 16, own.sin_addr.s_addr};
  int fd = open_device(), accepted = 0;
  for (int id = 0; id < 4; id++) {
    resolving(fd, id % 2 ? RDMA_PS_UDP : RDMA_PS_TCP);
    expect(fd, ADDR_RESOLVED);
    if (id < 2) {
      CHECK(SEND(fd, RESOLVE_ROUTE, 0, resolve_route, .id = id, .timeout_ms = 1000) == 0);
      expect(fd, ROUTE_RESOLVED);
    }
  }
  for (int i = 0; i < 150; i++) {
    uint32_t body[80];
    for (int word = 0; word < 80; word++)
      body[word] = words[rand() % (sizeof words / sizeof *words)];
    if (rand() % 2)
      memcpy(body + rand() % 2 * 2, &(uint64_t){AT(scratch)}, sizeof(uint64_t));
    accepted +=
        send_command(fd, rand() % 23, body, rand() % 8 ? sizeof body : rand() % sizeof body, rand() % 1024) == 0;
  }
  CHECK(accepted > 0 && close(fd) == 0);
}

int main(int argc, char **argv) {
  own.sin_port = htons(PORT);
  CHECK(argc == 2 && inet_pton(AF_INET, argv[1], &own.sin_addr) == 1);
  int fd = open_device();
  errors(fd);
  queries(fd);
  groups(fd);
  close(fd);
  for (int round = 0; round < 20; round++)
    nonsense();
  puts("ok");
  return 0;
}
