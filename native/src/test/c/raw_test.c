/* Raw-packet inlets against a fake provider, since Soft-RoCE has none. It notes each call. */
#include <arpa/inet.h>
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

#include "verbs/verbs.h"

enum { PORT = 2, UDP_PORT = 9000, GID_INDEX = 5 };

static const uint8_t GID[16] = {[10] = 0xff, 0xff, 192, 0, 2, 1};

static char calls[256];
static int queue_pair_errno;
static int flow_errno;
static uint8_t rule[256];
static uint64_t receive_id;

static struct ibv_device device = {.name = "fake0"};
static struct verbs_context provider;
static struct ibv_cq cq;
static struct ibv_qp qp;
static struct ibv_flow flow;
static struct rdma_cm_id bound;
static struct verbs_transport verbs;
static struct rkt_error error;

static void note(const char *call) {
    size_t used = strlen(calls);
    (void)snprintf(calls + used, sizeof calls - used, "%s ", call);
}

static int query_port(struct ibv_context *context, uint8_t port,
                      struct _compat_ibv_port_attr *out) {
    (void)context, (void)port;
    *(struct ibv_port_attr *)out = (struct ibv_port_attr){
        .active_mtu = IBV_MTU_1024, .max_mtu = IBV_MTU_2048, .gid_tbl_len = 8};
    return 0;
}

/* A table as in a pod: holes, and then the address for RoCE v1 and for v2. */
static int query_gid(struct ibv_context *context, uint32_t port, uint32_t index,
                     struct ibv_gid_entry *entry, uint32_t flags, size_t size) {
    (void)context, (void)port, (void)flags, (void)size;
    if (index < GID_INDEX - 1 || index > GID_INDEX) {
        return ENODATA;
    }
    *entry = (struct ibv_gid_entry){.gid_index = index,
                                    .gid_type = index == GID_INDEX ? IBV_GID_TYPE_ROCE_V2
                                                                   : IBV_GID_TYPE_ROCE_V1};
    memcpy(entry->gid.raw, GID, sizeof GID);
    return 0;
}

static struct ibv_qp *create_qp(struct ibv_pd *pd, struct ibv_qp_init_attr *shape) {
    (void)pd;
    note(shape->qp_type == IBV_QPT_RAW_PACKET ? "create" : "create-other");
    qp = (struct ibv_qp){.context = &provider.context, .qp_type = shape->qp_type, .qp_num = 77};
    errno = queue_pair_errno;
    return queue_pair_errno == 0 ? &qp : NULL;
}

/* A raw-packet queue pair takes a port on the way to INIT, and nothing else. */
static int modify_qp(struct ibv_qp *target, struct ibv_qp_attr *attributes, int mask) {
    bool init = attributes->qp_state == IBV_QPS_INIT;
    if (target->qp_type == IBV_QPT_RAW_PACKET) {
        assert_int_equal(mask, IBV_QP_STATE | (init ? IBV_QP_PORT : 0));
    } else if (attributes->qp_state == IBV_QPS_RTR) {
        assert_int_equal(attributes->ah_attr.grh.sgid_index, GID_INDEX);
        assert_int_equal(attributes->ah_attr.grh.traffic_class, 26 << 2);
        assert_int_equal(attributes->path_mtu, IBV_MTU_2048);
    }
    assert_true(!init || attributes->port_num == PORT);
    note(init ? "init" : attributes->qp_state == IBV_QPS_RTR ? "ready" : "stop");
    return 0;
}

static int destroy_qp(struct ibv_qp *target) {
    (void)target;
    note("destroy");
    return 0;
}

static struct ibv_flow *create_flow(struct ibv_qp *target, struct ibv_flow_attr *head) {
    note("steer");
    assert_in_range(head->size, sizeof *head, sizeof rule);
    memcpy(rule, head, head->size);
    flow.context = target->context;
    errno = flow_errno;
    return flow_errno == 0 ? &flow : NULL;
}

static int destroy_flow(struct ibv_flow *target) {
    (void)target;
    note("unsteer");
    return 0;
}

static int post_recv(struct ibv_qp *target, struct ibv_recv_wr *work, struct ibv_recv_wr **bad) {
    (void)target, (void)bad;
    note("receive");
    receive_id = work->wr_id;
    return 0;
}

static int poll_cq(struct ibv_cq *target, int room, struct ibv_wc *completions) {
    (void)target, (void)room;
    completions[0] = (struct ibv_wc){.wr_id = receive_id, .opcode = IBV_WC_RECV, .byte_len = 60};
    return 1;
}

static int open_fake(void **state) {
    (void)state;
    calls[0] = '\0';
    queue_pair_errno = flow_errno = 0;
    rdma_core = (struct rdma_core){.ibv_query_port = query_port,
                                   ._ibv_query_gid_ex = query_gid,
                                   .ibv_create_qp = create_qp,
                                   .ibv_modify_qp = modify_qp,
                                   .ibv_destroy_qp = destroy_qp};
    provider =
        (struct verbs_context){.sz = sizeof provider,
                               .ibv_create_flow = create_flow,
                               .ibv_destroy_flow = destroy_flow,
                               .context = {.device = &device,
                                           .abi_compat = __VERBS_ABI_IS_EXTENDED, /* NOLINT */
                                           .ops = {.post_recv = post_recv, .poll_cq = poll_cq}}};
    cq.context = &provider.context;
    bound = (struct rdma_cm_id){.verbs = &provider.context, .port_num = PORT};
    memcpy(bound.route.addr.addr.ibaddr.sgid.raw, GID, sizeof GID);
    static struct ibv_mr registration;
    static char buffer[64];
    verbs =
        (struct verbs_transport){.base = {.driver = &rkt_verbs_driver,
                                          .options = {.local_ip = "192.0.2.1",
                                                      .completion_depth = 4,
                                                      .receive_depth = 4,
                                                      .send_depth = 4},
                                          .regions = {{buffer, sizeof buffer, RKT_ACCESS_RECEIVE,
                                                       true, &registration, 0, 0}},
                                          .service_due_ms = INT64_MAX},
                                 .device_id = &bound,
                                 .context = &provider.context,
                                 .cq = &cq};
    return rkt_parse_address("192.0.2.1", 0, &verbs.base.local, &error);
}

static int add(enum rkt_inlet_type type) {
    struct rkt_queue_pair local;
    struct rkt_inlet inlet = {.type = type, .ring = -1, .udp_port = UDP_PORT};
    return rkt_add_inlet(&verbs.base, &inlet, &local, &error);
}

static void expect_calls_after_close(const char *expected) {
    rkt_destroy_endpoints(&verbs.base);
    assert_string_equal(calls, expected);
}

static void it_receives_sends_nothing_and_is_undone_in_reverse(void **state) {
    (void)state;
    struct rkt_work work = {
        .op = RKT_OP_RECEIVE, .endpoint = (uint32_t)add(RKT_INLET_RAW), .length = 64, .tag = 9};
    struct rkt_event event;

    assert_int_equal(rkt_post(&verbs.base, &work, 1, &error), 0);
    assert_int_equal(rkt_poll(&verbs.base, &event, 1, &error), 1);
    work.op = RKT_OP_PROBE;
    assert_int_equal(rkt_post(&verbs.base, &work, 1, &error), -1);

    assert_true(event.kind == RKT_EVENT_RECEIVED && event.tag == 9 && event.length == 60);
    expect_calls_after_close("create init ready steer receive stop unsteer destroy ");
}

/* Walks the rule as libibverbs does: by each part's own size. */
static void the_rule_matches_only_our_address_and_port(void **state) {
    (void)state;
    assert_true(add(RKT_INLET_RAW) >= 0);
    struct ibv_flow_attr head;
    struct ibv_flow_spec_eth ethernet;
    struct ibv_flow_spec_ipv4 ip;
    struct ibv_flow_spec_tcp_udp udp;
    memcpy(&head, rule, sizeof head);
    memcpy(&ethernet, rule + sizeof head, sizeof ethernet);
    memcpy(&ip, rule + sizeof head + ethernet.size, sizeof ip);
    memcpy(&udp, rule + sizeof head + ethernet.size + ip.size, sizeof udp);

    assert_true(head.type == IBV_FLOW_ATTR_NORMAL && head.port == PORT && head.num_of_specs == 3);
    assert_true(ethernet.type == IBV_FLOW_SPEC_ETH && ethernet.mask.vlan_tag == 0);
    assert_true(ip.type == IBV_FLOW_SPEC_IPV4 && ip.mask.src_ip == 0 &&
                ip.mask.dst_ip == UINT32_MAX);
    assert_memory_equal(&ip.val.dst_ip, &GID[12], 4);
    assert_true(udp.type == IBV_FLOW_SPEC_UDP && udp.mask.src_port == 0 &&
                udp.mask.dst_port == UINT16_MAX);
    assert_int_equal(ntohs(udp.val.dst_port), UDP_PORT);
    rkt_destroy_endpoints(&verbs.base);
}

static void each_refusal_is_explained_and_leaves_nothing(void **state) {
    (void)state;
    queue_pair_errno = EPERM;
    assert_int_equal(add(RKT_INLET_RAW), -1);
    assert_non_null(strstr(error.text, "Give it CAP_NET_RAW"));
    queue_pair_errno = EOPNOTSUPP;
    assert_int_equal(add(RKT_INLET_RAW), -1);
    assert_non_null(strstr(error.text, "fake0 refuses raw-packet queue pairs"));
    queue_pair_errno = 0;
    flow_errno = EINVAL;
    assert_int_equal(add(RKT_INLET_RAW), -1);
    assert_non_null(strstr(error.text, "refuses a flow rule for UDP port 9000"));

    expect_calls_after_close("create create create init ready steer destroy ");
}

static void a_peer_gets_the_roce_v2_gid_and_only_uc_may_pass_the_mtu(void **state) {
    (void)state;
    uint32_t inlet = (uint32_t)add(RKT_INLET_RC);
    struct rkt_queue_pair peer = {.mtu = 2048, .dscp = 26};

    assert_int_equal(rkt_pair(&verbs.base, inlet, &peer, &error), -1);
    assert_non_null(strstr(error.text, "from 256 to 1024"));
    inlet = (uint32_t)add(RKT_INLET_UC);
    assert_int_equal(rkt_pair(&verbs.base, inlet, &peer, &error), 0);

    expect_calls_after_close(
        "create-other init create-other init ready stop destroy stop destroy ");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(it_receives_sends_nothing_and_is_undone_in_reverse, open_fake),
        cmocka_unit_test_setup(the_rule_matches_only_our_address_and_port, open_fake),
        cmocka_unit_test_setup(each_refusal_is_explained_and_leaves_nothing, open_fake),
        cmocka_unit_test_setup(a_peer_gets_the_roce_v2_gid_and_only_uc_may_pass_the_mtu, open_fake),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
