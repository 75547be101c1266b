/* Inlets on a fake card, since Soft-RoCE has no raw packets, partitions or LIDs. */
#include <arpa/inet.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "card.h"

enum { UDP_PORT = 9000 };

static int add(enum rkt_inlet_type type) {
    struct rkt_queue_pair local;
    struct rkt_inlet inlet = {.type = type, .ring = -1, .port = UDP_PORT};
    return rkt_add_inlet(transport, &inlet, &local, &error);
}

static void expect_calls_after_close(const char *expected) {
    close_transport(NULL);
    assert_string_equal(card.calls, expected);
}

static void it_receives_sends_nothing_and_is_undone_in_reverse(void **state) {
    (void)state;
    open_transport();
    struct rkt_work work = {
        .op = RKT_OP_RECEIVE, .endpoint = (uint32_t)add(RKT_INLET_RAW), .length = 64, .tag = 9};
    struct rkt_event event;

    assert_int_equal(rkt_post(transport, &work, 1, &error), 0);
    raise_completion(
        (struct ibv_wc){.wr_id = card.receive_id, .opcode = IBV_WC_RECV, .byte_len = 60});
    assert_int_equal(rkt_poll(transport, &event, 1, &error), 1);
    work.op = RKT_OP_PROBE;
    assert_int_equal(rkt_post(transport, &work, 1, &error), -1);

    assert_true(event.kind == RKT_EVENT_RECEIVED && event.tag == 9 && event.length == 60);
    expect_calls_after_close("create init ready steer receive stop unsteer destroy ");
}

/* Walks the rule as libibverbs does: by each part's own size. */
static void the_rule_matches_only_our_address_and_port(void **state) {
    (void)state;
    open_transport();
    assert_true(add(RKT_INLET_RAW) >= 0);
    struct ibv_flow_attr head;
    struct ibv_flow_spec_eth ethernet;
    struct ibv_flow_spec_ipv4 ip;
    struct ibv_flow_spec_tcp_udp udp;
    memcpy(&head, card.rule, sizeof head);
    memcpy(&ethernet, card.rule + sizeof head, sizeof ethernet);
    memcpy(&ip, card.rule + sizeof head + ethernet.size, sizeof ip);
    memcpy(&udp, card.rule + sizeof head + ethernet.size + ip.size, sizeof udp);

    assert_true(head.type == IBV_FLOW_ATTR_NORMAL && head.port == PORT && head.num_of_specs == 3);
    assert_true(ethernet.type == IBV_FLOW_SPEC_ETH && ethernet.mask.vlan_tag == 0);
    assert_true(ip.type == IBV_FLOW_SPEC_IPV4 && ip.mask.src_ip == 0 &&
                ip.mask.dst_ip == UINT32_MAX);
    assert_memory_equal(&ip.val.dst_ip, &GID[12], 4);
    assert_true(udp.type == IBV_FLOW_SPEC_UDP && udp.mask.src_port == 0 &&
                udp.mask.dst_port == UINT16_MAX);
    assert_int_equal(ntohs(udp.val.dst_port), UDP_PORT);
}

static void each_refusal_is_explained_and_leaves_nothing(void **state) {
    (void)state;
    open_transport();
    card.queue_pair_errno = EPERM;
    assert_int_equal(add(RKT_INLET_RAW), -1);
    assert_non_null(strstr(error.text, "Give it CAP_NET_RAW"));
    card.queue_pair_errno = EOPNOTSUPP;
    assert_int_equal(add(RKT_INLET_RAW), -1);
    assert_non_null(strstr(error.text, "fake0 refuses raw-packet queue pairs"));
    card.queue_pair_errno = 0;
    card.flow_errno = EINVAL;
    assert_int_equal(add(RKT_INLET_RAW), -1);
    assert_non_null(strstr(error.text, "refuses a flow rule for UDP port 9000"));

    expect_calls_after_close("create create create init ready steer destroy ");
}

static void a_peer_gets_the_roce_v2_gid_and_only_uc_may_pass_the_mtu(void **state) {
    (void)state;
    open_transport();
    uint32_t inlet = (uint32_t)add(RKT_INLET_RC);
    struct rkt_queue_pair peer = {.mtu = 2048, .dscp = 26};

    assert_int_equal(rkt_pair(transport, inlet, &peer, &error), -1);
    assert_non_null(strstr(error.text, "from 256 to 1024"));
    inlet = (uint32_t)add(RKT_INLET_UC);
    assert_int_equal(rkt_pair(transport, inlet, &peer, &error), 0);

    const struct ibv_qp_attr *path = &card.moves[IBV_QPS_RTR];
    assert_int_equal(path->ah_attr.grh.sgid_index, GID_INDEX);
    assert_int_equal(path->ah_attr.grh.traffic_class, 26 << 2);
    assert_int_equal(path->path_mtu, IBV_MTU_2048);
    expect_calls_after_close("create init create init ready stop destroy stop destroy ");
}

static void a_peer_without_a_dscp_is_answered_in_our_traffic_class(void **state) {
    (void)state;
    options.traffic_class = 106;
    open_transport();
    struct rkt_queue_pair peer = {.mtu = 1024};

    assert_int_equal(rkt_pair(transport, (uint32_t)add(RKT_INLET_RC), &peer, &error), 0);

    assert_int_equal(card.moves[IBV_QPS_RTR].ah_attr.grh.traffic_class, 106);
}

static void an_inlet_is_in_the_partition_of_our_address(void **state) {
    (void)state;
    open_transport();

    assert_true(add(RKT_INLET_UD) >= 0);

    assert_int_equal(card.moves[IBV_QPS_INIT].pkey_index, PKEY_INDEX);
}

static void a_missing_type_is_named_with_the_driver(void **state) {
    (void)state;
    char folder[] = "/tmp/fake-card-XXXXXX";
    assert_non_null(mkdtemp(folder));
    char device[64];
    char driver[96];
    (void)snprintf(card.device.ibdev_path, sizeof card.device.ibdev_path, "%s", folder);
    (void)snprintf(device, sizeof device, "%s/device", folder);
    (void)snprintf(driver, sizeof driver, "%s/driver", device);
    assert_true(mkdir(device, 0700) == 0 && symlink("../../drivers/bnxt_en", driver) == 0);
    card.queue_pair_errno = EINVAL;
    open_transport();

    int result = add(RKT_INLET_UC);

    assert_true(unlink(driver) == 0 && rmdir(device) == 0 && rmdir(folder) == 0);
    assert_int_equal(result, -1);
    assert_non_null(strstr(error.text, "fake0 (driver bnxt_en) refuses UC queue pairs"));
}

static void only_a_change_of_our_own_gid_is_reported(void **state) {
    (void)state;
    open_transport();
    struct rkt_event events[4];
    raise_card_event(IBV_EVENT_GID_CHANGE);
    assert_int_equal(poll_events(events), 0);

    for (int back = 0; back <= 1; back++) {
        card.has_gid = back;
        raise_card_event(IBV_EVENT_GID_CHANGE);
        assert_int_equal(poll_events(events), 1);
        assert_int_equal(events[0].tag, back ? RKT_NOTICE_GID_BACK : RKT_NOTICE_GID_LOST);
    }
}

static void a_gid_that_comes_back_elsewhere_ends_only_the_paired_inlets(void **state) {
    (void)state;
    open_transport();
    uint32_t paired = (uint32_t)add(RKT_INLET_RC);
    assert_true(add(RKT_INLET_RC) >= 0);
    assert_int_equal(rkt_pair(transport, paired, &(struct rkt_queue_pair){.mtu = 1024}, &error), 0);
    struct rkt_event events[4];
    raise_card_event(IBV_EVENT_GID_CHANGE);
    assert_int_equal(poll_events(events), 0);

    card.gid_index += 2;
    raise_card_event(IBV_EVENT_GID_CHANGE);

    assert_int_equal(poll_events(events), 1);
    assert_true(events[0].kind == RKT_EVENT_CLOSED && events[0].endpoint == paired);
}

static void a_new_lid_ends_what_peers_reach_by_the_old_one(void **state) {
    (void)state;
    card.port.lid = 4;
    open_transport();
    uint32_t inlet = (uint32_t)add(RKT_INLET_UC);
    struct rkt_event events[4];
    raise_card_event(IBV_EVENT_LID_CHANGE);
    assert_int_equal(poll_events(events), 0);

    card.port.lid = 9;
    raise_card_event(IBV_EVENT_LID_CHANGE);

    assert_int_equal(poll_events(events), 2);
    assert_true(events[0].tag == RKT_NOTICE_LID_CHANGED && events[0].length == 4 &&
                events[0].immediate == 9);
    struct rkt_error reason;
    assert_int_equal(rkt_release(transport, inlet, &reason, &error), 0);
    assert_non_null(strstr(reason.text, "LID from 4 to 9"));
}

int run_inlet_tests(void) {
    const struct CMUnitTest tests[] = {
        CARD_TEST(it_receives_sends_nothing_and_is_undone_in_reverse),
        CARD_TEST(the_rule_matches_only_our_address_and_port),
        CARD_TEST(each_refusal_is_explained_and_leaves_nothing),
        CARD_TEST(a_peer_gets_the_roce_v2_gid_and_only_uc_may_pass_the_mtu),
        CARD_TEST(a_peer_without_a_dscp_is_answered_in_our_traffic_class),
        CARD_TEST(an_inlet_is_in_the_partition_of_our_address),
        CARD_TEST(a_missing_type_is_named_with_the_driver),
        CARD_TEST(only_a_change_of_our_own_gid_is_reported),
        CARD_TEST(a_gid_that_comes_back_elsewhere_ends_only_the_paired_inlets),
        CARD_TEST(a_new_lid_ends_what_peers_reach_by_the_old_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
