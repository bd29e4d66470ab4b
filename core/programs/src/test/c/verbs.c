/* Exercises the edges of the verbs device. Each case, named by the argument, prints what it sees. */
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <infiniband/verbs.h>
#include <poll.h>
#include <rdma/ib_user_verbs.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define ALL_ACCESS (IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ)
#define MUST(condition) must(!!(condition), #condition)
#define DEPTH 5

static struct ibv_context *context;
static struct ibv_pd *pd;
static struct ibv_comp_channel *channel;
static struct ibv_cq *cq;
static struct ibv_mr *mr;
static char buffer[4096] __attribute__((aligned(4096)));

static void must(int holds, const char *condition) {
  if (!holds) {
    perror(condition);
    exit(1);
  }
}

static void open_device(void) {
  struct ibv_device **devices = ibv_get_device_list(NULL);
  MUST(devices && devices[0] && (context = ibv_open_device(devices[0])));
  MUST((pd = ibv_alloc_pd(context)) && (channel = ibv_create_comp_channel(context)));
  MUST((cq = ibv_create_cq(context, 16, NULL, channel, 0)) && (mr = ibv_reg_mr(pd, buffer, sizeof buffer, ALL_ACCESS)));
}

static struct ibv_qp *create(struct ibv_srq *srq) {
  struct ibv_qp_init_attr init = {
      .send_cq = cq, .recv_cq = cq, .srq = srq, .cap = {DEPTH, DEPTH, 1, 1, 64}, .qp_type = IBV_QPT_RC};
  struct ibv_qp *qp = ibv_create_qp(pd, &init);
  MUST(qp);
  return qp;
}

static struct ibv_qp *connect_to(struct ibv_qp *qp, struct ibv_qp *peer) {
  struct ibv_port_attr port;
  MUST(!ibv_query_port(context, 1, &port));
  struct ibv_qp_attr attr = {.qp_state = IBV_QPS_INIT,
                             .port_num = 1,
                             .qp_access_flags = ALL_ACCESS,
                             .path_mtu = IBV_MTU_1024,
                             .dest_qp_num = peer->qp_num,
                             .ah_attr = {.dlid = port.lid, .sl = 3, .port_num = 1},
                             .max_rd_atomic = 1,
                             .max_dest_rd_atomic = 1,
                             .timeout = 14};
  MUST(!ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS));
  attr.qp_state = IBV_QPS_RTR;
  MUST(!ibv_modify_qp(qp, &attr,
                      IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
                          IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER));
  attr.qp_state = IBV_QPS_RTS;
  MUST(!ibv_modify_qp(qp, &attr,
                      IBV_QP_STATE | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_SQ_PSN |
                          IBV_QP_MAX_QP_RD_ATOMIC));
  return qp;
}

/* Makes a queue pair that is connected to itself. */
static struct ibv_qp *loopback(struct ibv_srq *srq) {
  struct ibv_qp *qp = create(srq);
  return connect_to(qp, qp);
}

static int post(struct ibv_qp *qp, struct ibv_send_wr wr) {
  struct ibv_send_wr *bad;
  return ibv_post_send(qp, &wr, &bad);
}

static int receive(struct ibv_qp *qp, uint64_t id) {
  struct ibv_sge sge = {(uintptr_t)buffer, 64, mr->lkey};
  struct ibv_recv_wr wr = {.wr_id = id, .sg_list = &sge, .num_sge = 1}, *bad;
  return qp->srq ? ibv_post_srq_recv(qp->srq, &wr, &bad) : ibv_post_recv(qp, &wr, &bad);
}

static struct ibv_wc next_completion(void) {
  struct ibv_wc wc;
  while (ibv_poll_cq(cq, 1, &wc) == 0)
    ;
  return wc;
}

/* Writes a text inline, and returns the status. */
static const char *write_text(struct ibv_qp *qp, const char *text, uint64_t address, uint32_t rkey) {
  struct ibv_sge sge = {(uintptr_t)text, strlen(text) + 1, 0};
  MUST(!post(qp, (struct ibv_send_wr){.opcode = IBV_WR_RDMA_WRITE,
                                      .send_flags = IBV_SEND_SIGNALED | IBV_SEND_INLINE,
                                      .sg_list = &sge,
                                      .num_sge = 1,
                                      .wr.rdma = {address, rkey}}));
  return ibv_wc_status_str(next_completion().status);
}

static void print_async_event(void) {
  struct ibv_async_event event;
  MUST(!ibv_get_async_event(context, &event));
  puts(ibv_event_type_str(event.event_type));
  ibv_ack_async_event(&event);
}

static void memory(void) {
  struct ibv_qp *qp = create(NULL), *peer = connect_to(create(NULL), qp);
  connect_to(qp, peer);
  char text[] = "inline";
  struct ibv_sge sge = {(uintptr_t)text, sizeof text, 0};
  MUST(!receive(peer, 1));
  MUST(!post(qp, (struct ibv_send_wr){.opcode = IBV_WR_SEND_WITH_IMM,
                                      .imm_data = htonl(0x01020304),
                                      .send_flags = IBV_SEND_INLINE,
                                      .sg_list = &sge,
                                      .num_sge = 1}));
  text[0] = 'X';
  struct ibv_wc wc = next_completion();
  printf("%s, %u bytes, immediate %08x, level %d\n", buffer, wc.byte_len, ntohl(wc.imm_data), wc.sl);

  uint64_t iova = 1UL << 63;
  struct ibv_mr *moved = ibv_reg_mr_iova(pd, buffer, sizeof buffer, iova, ALL_ACCESS);
  MUST(moved);
  printf("%s: %s\n", write_text(qp, "by iova", iova + 100, moved->rkey), buffer + 100);
  puts(write_text(qp, "by address", (uintptr_t)buffer, moved->rkey));

  char *pages = mmap(NULL, 3 * 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  munmap(pages + 4096, 4096);
  MUST(!ibv_reg_mr(pd, pages, 3 * 4096, ALL_ACCESS));
  printf("with a hole: %m\n");
  mprotect(pages, 4096, PROT_READ);
  MUST(ibv_reg_mr(pd, pages, 4096, IBV_ACCESS_REMOTE_READ) && !ibv_reg_mr(pd, pages, 4096, IBV_ACCESS_LOCAL_WRITE));
  printf("read-only: %m\n");
}

static void depths(void) {
  struct ibv_qp *qp = loopback(NULL);
  int count = 0, error;
  while (!(error = receive(qp, count)))
    count++;
  printf("%d receives: %s\n", count, strerror(error));
  for (count = 0; !(error = post(qp, (struct ibv_send_wr){.opcode = IBV_WR_RDMA_WRITE})); count++)
    usleep(1000);
  printf("%d unsignalled sends: %s\n", count, strerror(error));
  printf("the CQ: %s\n", strerror(ibv_destroy_cq(cq)));

  MUST(!ibv_modify_qp(qp, &(struct ibv_qp_attr){.qp_state = IBV_QPS_ERR}, IBV_QP_STATE));
  MUST(!receive(qp, DEPTH));
  usleep(1000);
  printf("shrinking: %s\n", strerror(ibv_resize_cq(cq, 2)));
  MUST(!ibv_resize_cq(cq, 500));
  for (int i = 0; i <= DEPTH; i++) {
    struct ibv_wc wc = next_completion();
    printf("%s%lu/%d", i ? " " : "", wc.wr_id, wc.status);
  }
  printf(" in %d entries\n", cq->cqe);
}

static void events(void) {
  struct ibv_srq *srq = ibv_create_srq(pd, &(struct ibv_srq_init_attr){.attr = {4, 1, 0}});
  MUST(srq);
  struct ibv_qp *qp = loopback(srq);
  MUST(!receive(qp, 1) && !receive(qp, 2));
  MUST(!ibv_modify_srq(srq, &(struct ibv_srq_attr){.srq_limit = 2}, IBV_SRQ_LIMIT));
  MUST(!ibv_req_notify_cq(cq, 1));
  struct pollfd ready = {channel->fd, POLLIN, 0};
  MUST(!post(qp, (struct ibv_send_wr){.opcode = IBV_WR_SEND}));
  printf("unsolicited %d\n", poll(&ready, 1, 10));
  MUST(!post(qp, (struct ibv_send_wr){.opcode = IBV_WR_SEND, .send_flags = IBV_SEND_SOLICITED}));
  printf("solicited %d\n", poll(&ready, 1, 10));
  print_async_event();
  MUST(!ibv_modify_qp(qp, &(struct ibv_qp_attr){.qp_state = IBV_QPS_ERR}, IBV_QP_STATE));
  print_async_event();
  /* Destroying the CQ would hang if its unread event were counted. */
  MUST(!ibv_destroy_qp(qp) && !ibv_destroy_srq(srq) && !ibv_destroy_cq(cq));
  printf("after destroying %d\n", poll(&ready, 1, 10));
}

static void windows(void) {
  struct ibv_qp *qp = create(NULL), *peer = connect_to(create(NULL), qp);
  connect_to(qp, peer);
  struct ibv_mr *region = ibv_reg_mr(pd, buffer, sizeof buffer, IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_MW_BIND);
  struct ibv_mw *window = ibv_alloc_mw(pd, IBV_MW_TYPE_2);
  MUST(region && window);
  uint32_t rkey = window->rkey ^ 0x55;
  uintptr_t start = (uintptr_t)buffer + 64;
  MUST(!post(peer, (struct ibv_send_wr){.opcode = IBV_WR_BIND_MW,
                                        .bind_mw = {window, rkey, {region, start, 16, IBV_ACCESS_REMOTE_WRITE}}}));
  printf("%s: %s\n", write_text(qp, "inside", start, rkey), buffer + 64);
  MUST(!post(peer, (struct ibv_send_wr){.opcode = IBV_WR_LOCAL_INV, .invalidate_rkey = rkey}));
  puts(write_text(qp, "revoked", start, rkey));
  qp = loopback(NULL);
  MUST(!post(qp, (struct ibv_send_wr){.opcode = IBV_WR_TSO}));
  puts(ibv_wc_status_str(next_completion().status));
}

static void closing(void) {
  struct ibv_context *first = context;
  struct ibv_qp *peer = create(NULL);
  uint32_t rkey = mr->rkey;
  open_device();
  struct ibv_qp *qp = connect_to(create(NULL), peer);
  connect_to(peer, qp);
  puts(write_text(qp, "open", (uintptr_t)buffer, rkey));
  MUST(!ibv_close_device(first));
  puts(write_text(qp, "closed", (uintptr_t)buffer, rkey));
}

static void removal(void) {
  struct ibv_qp *qp = loopback(NULL);
  print_async_event();
  printf("posting: %s\n", strerror(post(qp, (struct ibv_send_wr){.opcode = IBV_WR_SEND})));
  printf("destroying: %s\n", strerror(ibv_destroy_qp(qp)));
  struct ibv_cq *notified;
  void *unused;
  MUST(ibv_get_cq_event(channel, &notified, &unused));
  printf("waiting: %m\n");
  for (int i = 0, count; i < 2; i++, sleep(2)) {
    struct ibv_device **devices = ibv_get_device_list(&count);
    printf("%d devices, opened %d\n", count, count && ibv_open_device(devices[0]));
  }
}

/* Writes well-framed commands whose fields are small numbers, extreme numbers or noise. */
static void noise(void) {
  static uint32_t response[1 << 16];
  struct ibv_srq *srq = ibv_create_srq(pd, &(struct ibv_srq_init_attr){.attr = {4, 1, 0}});
  MUST(srq && loopback(srq) && loopback(NULL));
  int accepted = 0, refused = 0;
  for (int i = 0; i < 10000; i++) {
    uint32_t words[64];
    for (int j = 0; j < 64; j++) {
      uint32_t choices[] = {0, 1, rand() % 8, rand() % 8, rand() % 64, -1, INT32_MAX, rand()};
      words[j] = choices[rand() % 8];
    }
    struct ib_uverbs_cmd_hdr header = {rand() % 42, rand() % 4 ? 64 : 2 + rand() % 62, 64};
    uint64_t address = (uintptr_t)response;
    memcpy(words, &header, sizeof header);
    if (rand() % 4)
      memcpy(words + 2, &address, sizeof address);
    *(write(context->cmd_fd, words, 4 * header.in_words) < 0 ? &refused : &accepted) += 1;
  }
  printf("accepted some %d, refused some %d\n", accepted > 500, refused > 500);
}

int main(int argc, char **argv) {
  const struct {
    const char *name;
    void (*run)(void);
  } cases[] = {{"memory", memory},   {"depths", depths},   {"events", events}, {"windows", windows},
               {"removal", removal}, {"closing", closing}, {"noise", noise}};
  MUST(argc == 2);
  open_device();
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
    if (!strcmp(argv[1], cases[i].name))
      cases[i].run();
  return 0;
}
