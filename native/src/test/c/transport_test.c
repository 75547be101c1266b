/*
 * Drives the C API under the sanitizers, mostly along the paths that free things.
 * Usage: rkt_test verbs|fabric LOCAL_IP
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cmocka.h>

#include "verbs/verbs.h"

enum { BUFFER_BYTES = 256, BUFFERS = 300, TIMEOUT_MS = 60000 };

static struct rkt_options options = {
    .completion_depth = 2 * BUFFERS,
    .receive_depth = BUFFERS,
    .send_depth = BUFFERS,
    .rnr_delay_us = 640,
    .tcp_keepalive_ms = 30000,
};

static struct rkt_error error;

struct side {
    struct rkt_transport *transport;
    char *memory;
    uint32_t seen[RKT_EVENT_DROPPED + 1];
    struct rkt_event latest[RKT_EVENT_DROPPED + 1];
    struct rkt_error reason;
};

static struct side server;
static struct side client;
static struct rkt_address address;

/* libfabric finds these three before the C library's. */
static int socket_writes;
static int epoll_changes;

#define EXPORTED __attribute__((visibility("default")))

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
EXPORTED ssize_t send(int fd, const void *start, size_t size, int flags) {
    socket_writes++;
    return syscall(SYS_sendto, fd, start, size, flags, NULL, 0);
}

EXPORTED ssize_t sendmsg(int fd, const struct msghdr *message, int flags) {
    socket_writes++;
    return syscall(SYS_sendmsg, fd, message, flags);
}

EXPORTED int epoll_ctl(int epoll, int op, int fd, struct epoll_event *event) {
    epoll_changes++;
    return (int)syscall(SYS_epoll_ctl, epoll, op, fd, event);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static void open_side(struct side *side) {
    *side = (struct side){.transport = rkt_open(&options, &error)};
    if (side->transport == NULL) {
        fail_msg("%s", error.text);
    }
    struct rkt_memory memory;
    size_t size = (size_t)BUFFER_BYTES * BUFFERS;
    assert_int_equal(rkt_add_region(side->transport, size, RKT_ACCESS_RECEIVE, &memory, &error), 0);
    side->memory = memory.start;
}

static int open_both(void **state) {
    (void)state;
    open_side(&server);
    open_side(&client);
    int port = rkt_listen(server.transport, 0, &error);
    assert_true(port > 0);
    address.port = (uint16_t)port;
    return 0;
}

static int close_both(void **state) {
    (void)state;
    rkt_close(server.transport);
    rkt_close(client.transport);
    return 0;
}

/* One event at a time, so that the sanitizer sees any write past the caller's array. */
static void step(struct side *side) {
    struct rkt_event event;
    int count = rkt_poll(side->transport, &event, 1, &error);
    assert_in_range(count, 0, 1);
    if (count == 0) {
        assert_int_equal(rkt_wait(side->transport, 1, &error), 0);
        return;
    }
    side->seen[event.kind] +=
        event.kind == RKT_EVENT_SENT || event.kind == RKT_EVENT_DROPPED ? event.length : 1;
    side->latest[event.kind] = event;
    if (event.kind == RKT_EVENT_CLOSED) {
        assert_int_equal(rkt_release(side->transport, event.endpoint, &side->reason, &error), 0);
    }
}

static struct rkt_event expect(struct side *side, enum rkt_event_kind kind, uint32_t count) {
    int64_t deadline = rkt_now_ms() + TIMEOUT_MS;
    while (side->seen[kind] < count) {
        assert_true(rkt_now_ms() < deadline);
        step(&server);
        step(&client);
    }
    side->seen[kind] -= count;
    return side->latest[kind];
}

static int post_buffers(struct side *side, enum rkt_op op, uint32_t endpoint, uint32_t count) {
    struct rkt_work work[BUFFERS + 1];
    for (uint32_t i = 0; i < count; i++) {
        work[i] = (struct rkt_work){.op = op,
                                    .endpoint = endpoint,
                                    .length = BUFFER_BYTES,
                                    .offset = (uint64_t)(i % BUFFERS) * BUFFER_BYTES,
                                    .tag = i};
    }
    return rkt_post(side->transport, work, count, &error);
}

static uint32_t request(uint32_t *at_client) {
    int id = rkt_connect(client.transport, &address, "hi", 2, &error);
    assert_true(id > 0);
    *at_client = (uint32_t)id;
    return expect(&server, RKT_EVENT_REQUESTED, 1).endpoint;
}

static uint32_t establish(uint32_t receives, uint32_t *at_client) {
    uint32_t at_server = request(at_client);
    assert_int_equal(post_buffers(&server, RKT_OP_RECEIVE, at_server, receives), 0);
    assert_int_equal(rkt_accept(server.transport, at_server, &error), 0);
    expect(&client, RKT_EVENT_CONNECTED, 1);
    return at_server;
}

static void assert_misuse(int result) {
    assert_int_equal(result, -1);
    assert_int_equal(error.cause, RKT_MISUSE);
}

static void a_post_longer_than_one_chain_arrives_whole(void **state) {
    (void)state;
    uint32_t at_client;
    establish(BUFFERS, &at_client);
    for (int i = 0; i < BUFFER_BYTES * BUFFERS; i++) {
        client.memory[i] = (char)(i % 251);
    }

    assert_int_equal(post_buffers(&client, RKT_OP_SEND, at_client, BUFFERS), 0);

    assert_int_equal(expect(&server, RKT_EVENT_RECEIVED, BUFFERS).tag, BUFFERS - 1);
    expect(&client, RKT_EVENT_SENT, BUFFERS);
    assert_memory_equal(server.memory, client.memory, (size_t)BUFFER_BYTES * BUFFERS);
}

static void a_chain_of_small_messages_takes_two_system_calls(void **state) {
    (void)state;
    uint32_t at_client;
    establish(RKT_MAX_CHAIN, &at_client);
    socket_writes = 0;

    assert_int_equal(post_buffers(&client, RKT_OP_SEND, at_client, RKT_MAX_CHAIN), 0);

    assert_int_equal(socket_writes, 2);
    expect(&client, RKT_EVENT_SENT, RKT_MAX_CHAIN);
}

static void receives_for_waiting_messages_do_not_each_take_a_system_call(void **state) {
    (void)state;
    uint32_t at_client;
    uint32_t at_server = establish(1, &at_client);
    assert_int_equal(post_buffers(&client, RKT_OP_SEND, at_client, BUFFERS), 0);
    expect(&server, RKT_EVENT_RECEIVED, 1);
    epoll_changes = 0;

    assert_int_equal(post_buffers(&server, RKT_OP_RECEIVE, at_server, BUFFERS - 1), 0);

    /* Those that libfabric has already read, some 9000 bytes, still take two each. */
    assert_in_range(epoll_changes, 0, BUFFERS / 3);
    expect(&client, RKT_EVENT_SENT, BUFFERS);
}

static void closed_connections_give_back_their_work_and_their_ids_go_stale(void **state) {
    (void)state;
    uint32_t at_client;
    uint32_t first = 0;
    for (int i = 0; i < 20; i++) {
        uint32_t at_server = establish(BUFFERS, &at_client);
        first = i == 0 ? at_server : first;
        if (i > 0) {
            assert_misuse(rkt_disconnect(server.transport, first, &error));
        }
        assert_int_equal(i % 2 ? rkt_disconnect(server.transport, at_server, &error)
                               : rkt_disconnect(client.transport, at_client, &error),
                         0);
        expect(&server, RKT_EVENT_CLOSED, 1);
        expect(&client, RKT_EVENT_CLOSED, 1);
        assert_int_equal(server.reason.cause, i % 2 ? RKT_CLOSED_HERE : RKT_CLOSED_BY_PEER);
        assert_int_equal(server.transport->outstanding, 0);
    }
}

static void close_frees_endpoints_in_every_state(void **state) {
    (void)state;
    uint32_t at_client;
    for (int i = 0; i < 20; i++) {
        establish(1, &at_client);
    }
    assert_int_equal(post_buffers(&client, RKT_OP_SEND, at_client, 9), 0);
    request(&at_client);
    assert_int_equal(post_buffers(&server, RKT_OP_RECEIVE, request(&at_client), 2), 0);
    assert_int_equal(rkt_reject(server.transport, request(&at_client), "No.", &error), 0);
    assert_true(rkt_connect(client.transport, &address, "hi", 2, &error) > 0);
}

static void misuse_is_an_error(void **state) {
    (void)state;
    uint32_t at_client;
    uint32_t at_server = request(&at_client);
    assert_misuse(post_buffers(&client, RKT_OP_SEND, at_client, 1));
    assert_misuse(post_buffers(&server, RKT_OP_SEND, at_server, 1));
    assert_misuse(post_buffers(&server, RKT_OP_RECEIVE, at_server, BUFFERS + 1));
    assert_misuse(rkt_accept(client.transport, at_client, &error));
    assert_misuse(rkt_release(server.transport, at_server, &server.reason, &error));
    assert_misuse(rkt_listen(server.transport, 0, &error));
    assert_misuse(rkt_accept(server.transport, UINT32_MAX, &error));
    struct rkt_work work = {.op = RKT_OP_RECEIVE, .endpoint = at_server, .region = 1};
    assert_misuse(rkt_post(server.transport, &work, 1, &error));
    struct rkt_memory exposed;
    assert_int_equal(rkt_add_region(server.transport, 8, RKT_ACCESS_EXPOSED, &exposed, &error), 1);
    assert_misuse(rkt_post(server.transport, &work, 1, &error));
    assert_int_equal(rkt_remove_region(server.transport, 1, &error), 0);
    assert_misuse(rkt_remove_region(server.transport, 1, &error));
    assert_misuse(rkt_connect(client.transport, &address, "", RKT_GREETING_BYTES + 1, &error));
}

static void timers_round_up_to_what_the_wire_can_say(void **state) {
    (void)state;
    static const uint32_t DELAYS[][2] = {{0, 1},    {11, 2},   {30, 3},      {41, 5},
                                         {640, 12}, {641, 13}, {491520, 31}, {491521, 0}};
    for (size_t i = 0; i < sizeof DELAYS / sizeof *DELAYS; i++) {
        assert_int_equal(verbs_encode_rnr_delay(DELAYS[i][0]), DELAYS[i][1]);
    }
    assert_int_equal(verbs_encode_ack_timeout(16), 12);
    assert_int_equal(verbs_encode_ack_timeout(17), 13);
    assert_int_equal(verbs_encode_ack_timeout(1000), 18);
    assert_int_equal(verbs_encode_ack_timeout(UINT32_MAX), 31);
}

static void a_peer_may_wait_for_ever_and_retries_after_our_delay(void **state) {
    (void)state;
    uint32_t at_client;
    uint32_t at_server = establish(0, &at_client);
    struct ibv_qp_attr attributes;
    struct ibv_qp_init_attr ignored;

    struct ibv_qp *qp = as_verbs_endpoint(rkt_find_endpoint(server.transport, at_server))->qp;
    assert_int_equal(ibv_query_qp(qp, &attributes, IBV_QP_MIN_RNR_TIMER, &ignored), 0);
    assert_int_equal(attributes.min_rnr_timer, 12);

    qp = as_verbs_endpoint(rkt_find_endpoint(client.transport, at_client))->qp;
    assert_int_equal(ibv_query_qp(qp, &attributes, IBV_QP_RNR_RETRY, &ignored), 0);
    assert_int_equal(attributes.rnr_retry, 7);
}

static void a_write_into_the_pool_is_refused(void **state) {
    (void)state;
    uint32_t at_client;
    establish(1, &at_client);
    const struct ibv_mr *source = client.transport->regions[0].registration;
    const struct ibv_mr *target = server.transport->regions[0].registration;
    client.memory[0] = 1;
    struct ibv_sge entry = {(uintptr_t)client.memory, 8, source->lkey};
    struct ibv_send_wr write = {.sg_list = &entry,
                                .num_sge = 1,
                                .opcode = IBV_WR_RDMA_WRITE_WITH_IMM,
                                .wr.rdma = {(uintptr_t)server.memory, target->rkey}};
    struct ibv_send_wr *refused = NULL;

    struct ibv_qp *qp = as_verbs_endpoint(rkt_find_endpoint(client.transport, at_client))->qp;
    assert_int_equal(ibv_post_send(qp, &write, &refused), 0);

    expect(&server, RKT_EVENT_CLOSED, 1);
    assert_non_null(strstr(server.reason.text, "not exposed to it"));
    assert_int_equal(server.seen[RKT_EVENT_RECEIVED], 0);
    assert_int_equal(server.memory[0], 0);
}

struct udp_port {
    uint32_t id;
    uint16_t port;
};

static int add_udp(const char *ip, uint16_t port) {
    struct rkt_inlet inlet = {
        .type = RKT_INLET_UDP, .ring = -1, .address = ip, .port = port, .socket_bytes = 1 << 16};
    struct rkt_queue_pair unused;
    return rkt_add_inlet(server.transport, &inlet, &unused, &error);
}

static struct udp_port open_udp(uint32_t receives) {
    int id = add_udp(NULL, 0);
    assert_true(id > 0);
    struct rkt_details details;
    assert_int_equal(rkt_details(server.transport, (uint32_t)id, &details, &error), 0);
    assert_int_equal(post_buffers(&server, RKT_OP_RECEIVE, (uint32_t)id, receives), 0);
    return (struct udp_port){(uint32_t)id,
                             (uint16_t)strtoul(strrchr(details.address, ':') + 1, NULL, 10)};
}

static void send_datagrams(struct udp_port to, int count, size_t size) {
    static const char PAYLOAD[2 * BUFFER_BYTES] = "datagram";
    struct sockaddr_storage target;
    assert_int_equal(rkt_parse_address(address.ip, to.port, &target, &error), 0);
    int fd = socket(target.ss_family, SOCK_DGRAM, 0);
    for (int i = 0; i < count; i++) {
        assert_int_equal(
            sendto(fd, PAYLOAD, size, 0, (struct sockaddr *)&target, rkt_address_size(&target)),
            size);
    }
    close(fd);
}

static void a_datagram_keeps_its_length_and_stays_inside_its_receive(void **state) {
    (void)state;
    static const size_t SIZES[] = {0, BUFFER_BYTES, BUFFER_BYTES + 1};
    struct udp_port udp = open_udp(0);
    server.memory[BUFFER_BYTES] = 1;
    for (size_t i = 0; i < sizeof SIZES / sizeof *SIZES; i++) {
        assert_int_equal(post_buffers(&server, RKT_OP_RECEIVE, udp.id, 1), 0);
        send_datagrams(udp, 1, SIZES[i]);
        assert_int_equal(expect(&server, RKT_EVENT_DATAGRAM, 1).length, SIZES[i]);
    }
    assert_string_equal(server.memory, "datagram");
    assert_int_equal(server.memory[BUFFER_BYTES], 1);
}

static void datagrams_are_received_or_counted_also_behind_the_last_and_at_a_close(void **state) {
    (void)state;
    enum { SENT = 1000, RECEIVES = 5 };
    struct udp_port udp = open_udp(RECEIVES);
    send_datagrams(udp, SENT, BUFFER_BYTES);
    expect(&server, RKT_EVENT_DATAGRAM, RECEIVES);
    expect(&server, RKT_EVENT_DROPPED, SENT / 2);

    assert_int_equal(rkt_disconnect(server.transport, udp.id, &error), 0);
    send_datagrams(udp, 1, 1);
    expect(&server, RKT_EVENT_CLOSED, 1);

    assert_int_equal(server.seen[RKT_EVENT_DROPPED], SENT / 2 + 1 - RECEIVES);
    assert_int_equal(server.transport->outstanding, 0);
}

static void a_busy_udp_port_does_not_keep_another_waiting(void **state) {
    (void)state;
    struct udp_port busy = open_udp(40);
    struct udp_port quiet = open_udp(1);
    send_datagrams(quiet, 1, 1);
    send_datagrams(busy, 40, 1);

    int before = 0;
    while (expect(&server, RKT_EVENT_DATAGRAM, 1).endpoint != quiet.id) {
        before++;
    }
    assert_in_range(before, 0, 1);
}

static void a_udp_port_that_does_not_open_leaves_nothing_behind(void **state) {
    (void)state;
    struct udp_port udp = open_udp(1);
    for (int i = 0; i < 2 * RKT_MAX_POLLED_INLETS; i++) {
        assert_int_equal(add_udp(i % 2 ? NULL : "nowhere", udp.port), -1);
        assert_int_equal(error.cause, i % 2 ? RKT_PORT_TAKEN : RKT_BAD_ADDRESS);
    }
    send_datagrams(udp, 1, 1);
    expect(&server, RKT_EVENT_DATAGRAM, 1);
}

#define WITH_BOTH(test) cmocka_unit_test_setup_teardown(test, open_both, close_both)

int main(int argc, char **argv) {
    if (argc != 3 && argc != 4) {
        (void)fputs("Usage: rkt_test verbs|fabric LOCAL_IP [TEST_TO_LEAVE_OUT]\n", stderr);
        return 2;
    }
    if (argc == 4) {
        (void)printf("Not run: %s\n", argv[3]);
        cmocka_set_skip_filter(argv[3]);
    }
    options.kind = strcmp(argv[1], "verbs") == 0 ? RKT_VERBS : RKT_FABRIC;
    options.local_ip = argv[2];
    (void)snprintf(address.ip, sizeof address.ip, "%s", argv[2]);

    const struct CMUnitTest any_kind[] = {
        WITH_BOTH(a_post_longer_than_one_chain_arrives_whole),
        WITH_BOTH(closed_connections_give_back_their_work_and_their_ids_go_stale),
        WITH_BOTH(close_frees_endpoints_in_every_state),
        WITH_BOTH(misuse_is_an_error),
        WITH_BOTH(a_datagram_keeps_its_length_and_stays_inside_its_receive),
        WITH_BOTH(datagrams_are_received_or_counted_also_behind_the_last_and_at_a_close),
        WITH_BOTH(a_busy_udp_port_does_not_keep_another_waiting),
        WITH_BOTH(a_udp_port_that_does_not_open_leaves_nothing_behind),
        cmocka_unit_test(timers_round_up_to_what_the_wire_can_say),
    };
    const struct CMUnitTest verbs_only[] = {
        WITH_BOTH(a_peer_may_wait_for_ever_and_retries_after_our_delay),
        WITH_BOTH(a_write_into_the_pool_is_refused),
    };
    const struct CMUnitTest fabric_only[] = {
        WITH_BOTH(a_chain_of_small_messages_takes_two_system_calls),
        WITH_BOTH(receives_for_waiting_messages_do_not_each_take_a_system_call),
    };
    int failures = cmocka_run_group_tests(any_kind, NULL, NULL);
    return failures + (options.kind == RKT_VERBS ? cmocka_run_group_tests(verbs_only, NULL, NULL)
                                                 : cmocka_run_group_tests(fabric_only, NULL, NULL));
}
