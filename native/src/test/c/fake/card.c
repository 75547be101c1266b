#include "card.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const uint8_t GID[16] = {[10] = 0xff, 0xff, 192, 0, 2, 1};

struct card card;
struct rkt_options options;
struct rkt_transport *transport;
struct rkt_error error;

static struct verbs_context provider;
static struct rdma_event_channel cm_channel = {.fd = -1};
static struct ibv_comp_channel cq_channel = {.fd = -1};
static struct ibv_pd pd;
static struct ibv_mr mr = {.pd = &pd, .lkey = 7};
static struct ibv_cq cq = {.context = &provider.context};
static struct ibv_flow flow = {.context = &provider.context};
static struct ibv_device *devices[] = {&card.device, NULL};
static struct rdma_cm_id *latest_id;

static struct {
    struct rdma_cm_event connection;
    struct ibv_async_event card;
    struct ibv_wc completion;
    bool has_connection;
    bool has_card;
    bool has_completion;
} pending;

static void note(const char *call) {
    size_t used = strlen(card.calls);
    (void)snprintf(card.calls + used, sizeof card.calls - used, "%s ", call);
}

static bool take(bool *flag) {
    bool was = *flag;
    *flag = false;
    return was;
}

/* Most functions use few of their parameters. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters, readability-non-const-parameter) */

static struct ibv_device **fake_ibv_get_device_list(int *count) {
    *count = 1;
    return devices;
}

static void fake_ibv_free_device_list(struct ibv_device **list) {}
static struct ibv_context *fake_ibv_open_device(struct ibv_device *d) { return &provider.context; }
static int fake_ibv_close_device(struct ibv_context *context) { return 0; }
static struct ibv_pd *fake_ibv_alloc_pd(struct ibv_context *context) { return &pd; }
static int fake_ibv_dealloc_pd(struct ibv_pd *domain) { return 0; }
static struct ibv_mr *fake_ibv_reg_mr(struct ibv_pd *p, void *at, size_t n, int how) { return &mr; }
static int fake_ibv_dereg_mr(struct ibv_mr *region) { return 0; }
static struct ibv_comp_channel *fake_ibv_create_comp_channel(struct ibv_context *context) {
    return &cq_channel;
}
static int fake_ibv_destroy_comp_channel(struct ibv_comp_channel *channel) { return 0; }
static int fake_ibv_destroy_cq(struct ibv_cq *queue) { return 0; }
static void fake_ibv_ack_async_event(struct ibv_async_event *event) {}
static struct rdma_event_channel *fake_rdma_create_event_channel(void) { return &cm_channel; }
static void fake_rdma_destroy_event_channel(struct rdma_event_channel *channel) {}
static int fake_rdma_ack_cm_event(struct rdma_cm_event *event) { return 0; }
static int fake_rdma_listen(struct rdma_cm_id *id, int backlog) { return 0; }
static int fake_rdma_resolve_addr(struct rdma_cm_id *id, struct sockaddr *from, struct sockaddr *to,
                                  int ms) {
    return 0;
}
static int fake_rdma_establish(struct rdma_cm_id *id) { return 0; }
static int fake_rdma_disconnect(struct rdma_cm_id *id) { return 0; }

static const char *fake_ibv_wc_status_str(enum ibv_wc_status status) { return "a status"; }

static int fake_ibv_query_device(struct ibv_context *context, struct ibv_device_attr *limits) {
    *limits = (struct ibv_device_attr){.max_cqe = 64,
                                       .max_qp_wr = 64,
                                       .max_mr_size = UINT32_MAX,
                                       .max_qp_rd_atom = 8,
                                       .max_qp_init_rd_atom = 8};
    return 0;
}

static struct ibv_cq *fake_ibv_create_cq(struct ibv_context *context, int depth, void *owner,
                                         struct ibv_comp_channel *channel, int vector) {
    assert_in_range(vector, 0, VECTORS - 1);
    card.vector = vector;
    return &cq;
}

static int fake_ibv_query_port(struct ibv_context *context, uint8_t port,
                               struct _compat_ibv_port_attr *out) {
    assert_int_equal(port, PORT);
    *(struct ibv_port_attr *)out = card.port;
    return 0;
}

/* A table as in a pod: holes, and then the address for RoCE v1 and for v2. */
static int query_gid(struct ibv_context *context, uint32_t port, uint32_t index,
                     struct ibv_gid_entry *entry, uint32_t flags, size_t size) {
    if (!card.has_gid || index < card.gid_index - 1 || index > card.gid_index) {
        return ENODATA;
    }
    *entry = (struct ibv_gid_entry){.gid_index = index,
                                    .gid_type = index == card.gid_index ? IBV_GID_TYPE_ROCE_V2
                                                                        : IBV_GID_TYPE_ROCE_V1};
    memcpy(entry->gid.raw, GID, sizeof GID);
    return 0;
}

static struct ibv_qp *fake_ibv_create_qp(struct ibv_pd *domain, struct ibv_qp_init_attr *shape) {
    note("create");
    struct ibv_qp *qp = card.queue_pair_errno == 0 ? malloc(sizeof *qp) : NULL;
    if (qp != NULL) {
        *qp =
            (struct ibv_qp){.context = &provider.context, .qp_type = shape->qp_type, .qp_num = 77};
    }
    errno = card.queue_pair_errno;
    return qp;
}

/* A raw-packet queue pair takes a port on the way to INIT, and nothing else. */
static int fake_ibv_modify_qp(struct ibv_qp *qp, struct ibv_qp_attr *attributes, int mask) {
    enum ibv_qp_state state = attributes->qp_state;
    if (qp->qp_type == IBV_QPT_RAW_PACKET) {
        assert_int_equal(mask, IBV_QP_STATE | (state == IBV_QPS_INIT ? IBV_QP_PORT : 0));
    }
    assert_true(state != IBV_QPS_INIT || attributes->port_num == PORT);
    if (state <= IBV_QPS_RTS) {
        card.moves[state] = *attributes;
    }
    static const char *const NAMES[] = {[IBV_QPS_INIT] = "init",
                                        [IBV_QPS_RTR] = "ready",
                                        [IBV_QPS_RTS] = "start",
                                        [IBV_QPS_ERR] = "stop"};
    note(NAMES[state]);
    return 0;
}

static int fake_ibv_destroy_qp(struct ibv_qp *qp) {
    note("destroy");
    free(qp);
    return 0;
}

static int fake_ibv_query_ece(struct ibv_qp *qp, struct ibv_ece *ece) {
    *ece = card.ece;
    return card.ece.vendor_id != 0 ? 0 : EOPNOTSUPP;
}

/* Keeps only the options that it has too. */
static int fake_ibv_set_ece(struct ibv_qp *qp, struct ibv_ece *ece) {
    note("ece");
    card.ece.options &= ece->options;
    return ece->vendor_id == card.ece.vendor_id ? 0 : EINVAL;
}

static int fake_ibv_get_async_event(struct ibv_context *context, struct ibv_async_event *event) {
    *event = pending.card;
    return take(&pending.has_card) ? 0 : -1;
}

static struct ibv_flow *create_flow(struct ibv_qp *qp, struct ibv_flow_attr *head) {
    note("steer");
    assert_in_range(head->size, sizeof *head, sizeof card.rule);
    memcpy(card.rule, head, head->size);
    errno = card.flow_errno;
    return card.flow_errno == 0 ? &flow : NULL;
}

static int destroy_flow(struct ibv_flow *target) {
    note("unsteer");
    return 0;
}

/* Intel's provider copies the first entry to the card even if none counts. */
static void check_entries(const struct ibv_sge *entries, int count) {
    assert_true(count > 0 ? entries->length > 0 && entries->lkey == mr.lkey
                          : entries->addr == 0 && entries->length == 0 && entries->lkey == 0);
}

static int post_recv(struct ibv_qp *qp, struct ibv_recv_wr *work, struct ibv_recv_wr **bad) {
    note("receive");
    check_entries(work->sg_list, work->num_sge);
    card.receive_id = work->wr_id;
    return 0;
}

static int post_send(struct ibv_qp *qp, struct ibv_send_wr *work, struct ibv_send_wr **bad) {
    if (work->opcode == IBV_WR_RDMA_READ) {
        assert_int_equal(work->num_sge, 1); /* Soft-iWARP would use an old entry */
    } else {
        check_entries(work->sg_list, work->num_sge);
    }
    card.sent = *work;
    return 0;
}

static int poll_cq(struct ibv_cq *queue, int room, struct ibv_wc *completions) {
    *completions = pending.completion;
    return take(&pending.has_completion);
}

static int fake_rdma_create_id(struct rdma_event_channel *channel, struct rdma_cm_id **id,
                               void *owner, enum rdma_port_space space) {
    latest_id = *id = malloc(sizeof **id);
    **id = (struct rdma_cm_id){.verbs = &provider.context, .port_num = PORT, .context = owner};
    (*id)->route.addr.dst_addr.sa_family = (*id)->route.addr.src_addr.sa_family = AF_INET;
    memcpy((*id)->route.addr.addr.ibaddr.sgid.raw, GID, sizeof GID);
    return 0;
}

static int fake_rdma_destroy_id(struct rdma_cm_id *id) {
    free(id);
    return 0;
}

static int fake_rdma_bind_addr(struct rdma_cm_id *id, struct sockaddr *address) { return 0; }

static int fake_rdma_set_option(struct rdma_cm_id *id, int level, int name, void *value,
                                size_t size) {
    assert_true(level == RDMA_OPTION_ID && name == RDMA_OPTION_ID_TOS && size == 1);
    card.tos = *(uint8_t *)value;
    return 0;
}

static int fake_rdma_init_qp_attr(struct rdma_cm_id *id, struct ibv_qp_attr *attributes,
                                  int *mask) {
    enum ibv_qp_state state = attributes->qp_state;
    bool has_path = state == IBV_QPS_RTR && card.device.transport_type == IBV_TRANSPORT_IB;
    *attributes =
        has_path ? card.path : (struct ibv_qp_attr){.pkey_index = PKEY_INDEX, .port_num = PORT};
    attributes->qp_state = state;
    attributes->retry_cnt = card.path.retry_cnt;
    attributes->timeout = card.path.timeout;
    *mask = IBV_QP_STATE | (has_path ? IBV_QP_AV | IBV_QP_PATH_MTU : 0);
    return 0;
}

static int fake_rdma_set_local_ece(struct rdma_cm_id *id, struct ibv_ece *ece) {
    card.offered = *ece;
    return 0;
}

static int fake_rdma_get_remote_ece(struct rdma_cm_id *id, struct ibv_ece *ece) {
    *ece = card.peer_ece;
    return 0;
}

static int fake_rdma_connect(struct rdma_cm_id *id, struct rdma_conn_param *parameters) {
    note("handshake");
    card.asked = *parameters;
    return 0;
}

static int fake_rdma_reject(struct rdma_cm_id *id, const void *text, uint8_t length) {
    (void)snprintf(card.rejection, sizeof card.rejection, "%.*s", length, (const char *)text);
    return 0;
}

static int fake_rdma_get_cm_event(struct rdma_event_channel *channel,
                                  struct rdma_cm_event **event) {
    *event = &pending.connection;
    return take(&pending.has_connection) ? 0 : -1;
}

#define FAKE(name) .name = fake_##name

/* These two take the place of load.c. */
struct rdma_core rdma_core = {
    FAKE(ibv_get_device_list),
    FAKE(ibv_free_device_list),
    FAKE(ibv_open_device),
    FAKE(ibv_close_device),
    FAKE(ibv_query_device),
    FAKE(ibv_alloc_pd),
    FAKE(ibv_dealloc_pd),
    FAKE(ibv_reg_mr),
    FAKE(ibv_dereg_mr),
    FAKE(ibv_create_comp_channel),
    FAKE(ibv_destroy_comp_channel),
    FAKE(ibv_create_cq),
    FAKE(ibv_destroy_cq),
    FAKE(ibv_create_qp),
    FAKE(ibv_modify_qp),
    FAKE(ibv_destroy_qp),
    FAKE(ibv_get_async_event),
    FAKE(ibv_ack_async_event),
    FAKE(ibv_query_port),
    FAKE(ibv_wc_status_str),
    FAKE(ibv_query_ece),
    FAKE(ibv_set_ece),
    FAKE(rdma_create_event_channel),
    FAKE(rdma_destroy_event_channel),
    FAKE(rdma_create_id),
    FAKE(rdma_destroy_id),
    FAKE(rdma_bind_addr),
    FAKE(rdma_listen),
    FAKE(rdma_resolve_addr),
    FAKE(rdma_init_qp_attr),
    FAKE(rdma_connect),
    FAKE(rdma_establish),
    FAKE(rdma_reject),
    FAKE(rdma_disconnect),
    FAKE(rdma_get_cm_event),
    FAKE(rdma_ack_cm_event),
    FAKE(rdma_set_option),
    FAKE(rdma_set_local_ece),
    FAKE(rdma_get_remote_ece),
    .rdma_accept = fake_rdma_connect,
    ._ibv_query_gid_ex = query_gid,
};

int verbs_load(struct rkt_error *unused) { return 0; }

int reset_card(void **state) {
    memset(&pending, 0, sizeof pending);
    card = (struct card){
        .device = {.name = "fake0", .transport_type = IBV_TRANSPORT_IB},
        .port = {.active_mtu = IBV_MTU_1024,
                 .max_mtu = IBV_MTU_2048,
                 .gid_tbl_len = 8,
                 .link_layer = IBV_LINK_LAYER_ETHERNET},
        .has_gid = true,
        .gid_index = GID_INDEX,
        .path = {.path_mtu = IBV_MTU_1024},
    };
    provider = (struct verbs_context){
        .sz = sizeof provider,
        .ibv_create_flow = create_flow,
        .ibv_destroy_flow = destroy_flow,
        .context = {.device = &card.device,
                    .async_fd = -1,
                    .num_comp_vectors = VECTORS,
                    .abi_compat = __VERBS_ABI_IS_EXTENDED, /* NOLINT */
                    .ops = {.post_recv = post_recv, .post_send = post_send, .poll_cq = poll_cq}}};
    options = (struct rkt_options){
        .local_ip = "192.0.2.1", .completion_depth = 8, .receive_depth = 4, .send_depth = 4};
    return 0;
}

int close_transport(void **state) {
    rkt_close(transport);
    transport = NULL;
    return 0;
}

/* NOLINTEND(misc-unused-parameters, readability-non-const-parameter) */

void open_transport(void) {
    struct rkt_memory memory;
    transport = rkt_open(&options, &error);
    assert_non_null(transport);
    assert_int_equal(rkt_add_region(transport, BUFFER_BYTES, RKT_ACCESS_RECEIVE, &memory, &error),
                     0);
}

void raise_connection_event(struct rdma_cm_event event) {
    if (event.event == RDMA_CM_EVENT_CONNECT_REQUEST) {
        fake_rdma_create_id(&cm_channel, &latest_id, NULL, RDMA_PS_TCP);
    }
    pending.connection = event;
    pending.connection.id = latest_id;
    pending.has_connection = true;
}

void raise_card_event(enum ibv_event_type type) {
    pending.card = (struct ibv_async_event){.event_type = type, .element.port_num = PORT};
    pending.has_card = true;
}

void raise_completion(struct ibv_wc completion) {
    pending.completion = completion;
    pending.has_completion = true;
}

int poll_events(struct rkt_event events[4]) {
    transport->service_due_ms = 0;
    return rkt_poll(transport, events, 4, &error);
}
