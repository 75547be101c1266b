/* Connections on a fake card: what real cards and networks need, and Soft-RoCE does not show. */
#include <errno.h>
#include <string.h>

#include "card.h"

static struct rkt_event events[4];

static int deliver(struct rdma_cm_event event) {
    raise_connection_event(event);
    return poll_events(events);
}

/* Returns the number of events. The first is the request. */
static int request(void) {
    return deliver((struct rdma_cm_event){.event = RDMA_CM_EVENT_CONNECT_REQUEST});
}

static uint32_t accept_one(void) {
    assert_true(request() >= 1);
    assert_int_equal(rkt_accept(transport, events[0].endpoint, &error), 0);
    return events[0].endpoint;
}

static uint32_t start_connecting(void) {
    struct rkt_address peer = {"192.0.2.2", 7471};
    int endpoint = rkt_connect(transport, &peer, NULL, 0, &error);
    assert_int_equal(deliver((struct rdma_cm_event){.event = RDMA_CM_EVENT_ROUTE_RESOLVED}), 0);
    return (uint32_t)endpoint;
}

/* iWARP's connection manager moves the queue pair itself, and so has no response to report. */
static uint32_t connect_one(void) {
    uint32_t endpoint = start_connecting();
    bool iwarp = card.device.transport_type == IBV_TRANSPORT_IWARP;
    struct rdma_cm_event answer = {.event = iwarp ? RDMA_CM_EVENT_ESTABLISHED
                                                  : RDMA_CM_EVENT_CONNECT_RESPONSE,
                                   .param.conn.initiator_depth = 2};
    assert_int_equal(deliver(answer), 1);
    assert_int_equal(events[0].kind, RKT_EVENT_CONNECTED);
    return endpoint;
}

static void post(uint32_t endpoint, enum rkt_op op, uint32_t length) {
    struct rkt_work work = {.op = op, .endpoint = endpoint, .length = length};
    assert_int_equal(rkt_post(transport, &work, 1, &error), 0);
}

static void finish_send(enum ibv_wc_status status) {
    raise_completion((struct ibv_wc){.wr_id = card.sent.wr_id, .status = status});
    assert_int_equal(poll_events(events), 1);
}

static void expect_end(uint32_t endpoint, const char *words) {
    struct rkt_error reason;
    assert_int_equal(rkt_release(transport, endpoint, &reason, &error), 0);
    if (strstr(reason.text, words) == NULL) {
        fail_msg("'%s' lacks '%s'", reason.text, words);
    }
}

/* The send before each leaves a real entry on the stack, where the next would find it. */
static void work_without_a_buffer_still_has_an_empty_entry(void **state) {
    (void)state;
    open_transport();
    uint32_t endpoint = accept_one();

    post(endpoint, RKT_OP_SEND, 64);
    post(endpoint, RKT_OP_PROBE, 0);
    post(endpoint, RKT_OP_RECEIVE, 64);
    post(endpoint, RKT_OP_RECEIVE, 0);

    assert_true(card.sent.opcode == IBV_WR_RDMA_WRITE && card.sent.num_sge == 0);
}

static void on_iwarp_a_probe_is_a_read_if_the_peer_allows_one(void **state) {
    (void)state;
    card.device.transport_type = IBV_TRANSPORT_IWARP;
    open_transport();

    post(connect_one(), RKT_OP_PROBE, 0);
    assert_int_equal(card.asked.initiator_depth, 1);
    assert_int_equal(card.sent.opcode, IBV_WR_RDMA_READ);

    post(accept_one(), RKT_OP_PROBE, 0);
    assert_int_equal(card.sent.opcode, IBV_WR_RDMA_WRITE);
}

static void a_probe_that_a_send_has_overtaken_is_not_counted_again(void **state) {
    (void)state;
    open_transport();
    uint32_t endpoint = accept_one();
    post(endpoint, RKT_OP_PROBE, 0);
    uint64_t probe = card.sent.wr_id;
    post(endpoint, RKT_OP_SEND, 8);
    finish_send(IBV_WC_SUCCESS);
    assert_int_equal(events[0].length, 2);

    raise_completion((struct ibv_wc){.wr_id = probe});

    assert_int_equal(poll_events(events), 0);
}

static void the_connecting_side_reads_no_deeper_than_it_is_granted(void **state) {
    (void)state;
    options.read_depth = 4;
    open_transport();

    connect_one();

    assert_int_equal(card.asked.initiator_depth, 4);
    assert_int_equal(card.moves[IBV_QPS_RTS].max_rd_atomic, 2);
}

static void each_end_sends_in_its_own_traffic_class(void **state) {
    (void)state;
    options.traffic_class = 106;
    open_transport();
    connect_one();
    assert_int_equal(card.tos, 106);
    card.tos = 0;
    assert_true(rkt_listen(transport, 7471, &error) >= 0);
    assert_int_equal(card.tos, 106);

    card.path.ah_attr.grh.traffic_class = 104; /* only the ECN bits differ */
    assert_int_equal(request(), 1);
    card.path.ah_attr.grh.traffic_class = 32;
    accept_one();

    assert_true(events[1].tag == RKT_NOTICE_PEER_TRAFFIC_CLASS && events[1].length == 32 &&
                events[1].immediate == 106);
    assert_int_equal(card.moves[IBV_QPS_RTR].ah_attr.grh.traffic_class, 106);
}

static void without_a_traffic_class_a_peer_is_answered_in_its_own(void **state) {
    (void)state;
    card.path.ah_attr.grh.traffic_class = 32;
    open_transport();

    assert_int_equal(request(), 1);
    assert_int_equal(rkt_accept(transport, events[0].endpoint, &error), 0);

    assert_int_equal(card.moves[IBV_QPS_RTR].ah_attr.grh.traffic_class, 32);
}

static void a_request_with_a_larger_mtu_is_reported(void **state) {
    (void)state;
    card.path.path_mtu = IBV_MTU_4096;
    open_transport();

    assert_int_equal(request(), 2);

    assert_true(events[1].tag == RKT_NOTICE_PEER_MTU && events[1].length == 4096 &&
                events[1].immediate == 1024);
}

static void the_mtu_is_blamed_only_if_no_large_message_has_arrived(void **state) {
    (void)state;
    card.path.path_mtu = IBV_MTU_4096;
    open_transport();
    const struct {
        uint32_t arrives;
        uint32_t fails;
        const char *words;
    } cases[] = {{1024, 1025, "MTU of 4096"}, {2000, 2000, "is down"}, {10, 1024, "is down"}};

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        uint32_t endpoint = connect_one();
        post(endpoint, RKT_OP_SEND, cases[i].arrives);
        finish_send(IBV_WC_SUCCESS);
        post(endpoint, RKT_OP_SEND, cases[i].fails);
        finish_send(IBV_WC_RETRY_EXC_ERR);
        expect_end(endpoint, cases[i].words);
    }
}

static void both_ends_agree_on_the_options_that_they_share(void **state) {
    (void)state;
    open_transport();
    card.ece = (struct ibv_ece){.vendor_id = VENDOR, .options = 0x6};
    card.peer_ece = (struct ibv_ece){.vendor_id = VENDOR, .options = 0x3};
    connect_one();
    assert_true(card.offered.options == 0x6 && card.ece.options == 0x2);

    card.ece.options = 0x6;
    card.calls[0] = '\0';
    accept_one();
    assert_int_equal(card.offered.options, 0x2);
    assert_string_equal(card.calls, "create init ece init ready start handshake ");

    card.peer_ece.vendor_id++;
    accept_one();
    assert_true(card.offered.options == 0 && card.ece.options == 0);
}

static void a_rejection_keeps_its_reason(void **state) {
    (void)state;
    open_transport();
    const struct {
        int status;
        const char *text;
        const char *words;
    } cases[] = {
        {8, "", "Check that the receiver is running"},
        {26, "", "does not take the MTU (reject reason 26)"},
        {99, "", "reject reason 99"},
        {28, "", "gave no reason"},
        {28, "Full.", "The peer refused the connection: Full."},
        {-ECONNREFUSED, "Full.", "The peer refused the connection: Full."},
    };

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        uint32_t endpoint = start_connecting();
        struct rdma_conn_param text = {.private_data = cases[i].text,
                                       .private_data_len = (uint8_t)(strlen(cases[i].text) + 1)};
        deliver((struct rdma_cm_event){
            .event = RDMA_CM_EVENT_REJECTED, .status = cases[i].status, .param.conn = text});
        expect_end(endpoint, cases[i].words);
    }
}

static void a_peer_hears_why_its_request_could_not_be_accepted(void **state) {
    (void)state;
    card.queue_pair_errno = EOPNOTSUPP;
    open_transport();

    accept_one();

    assert_non_null(strstr(card.rejection, "fake0 refuses RC queue pairs"));
}

static void transports_take_the_interrupt_vectors_in_turn(void **state) {
    unsigned used = 0;
    for (int i = 0; i < VECTORS; i++) {
        open_transport();
        used |= 1U << card.vector;
        close_transport(state);
    }

    assert_int_equal(used, (1U << VECTORS) - 1);
}

static uint32_t connect_reader(bool repeats, struct rdma_conn_param accept) {
    struct rkt_address peer = {"192.0.2.2", 7000};
    int endpoint = rkt_connect_reader(transport, &peer, 1000, repeats, &error);
    assert_int_equal(deliver((struct rdma_cm_event){.event = RDMA_CM_EVENT_ROUTE_RESOLVED}), 0);
    struct rdma_cm_event answer = {.event = RDMA_CM_EVENT_CONNECT_RESPONSE, .param.conn = accept};
    assert_int_equal(deliver(answer), 1);
    return (uint32_t)endpoint;
}

static void only_a_reader_that_may_repeat_has_retries_and_a_timer(void **state) {
    (void)state;
    options.read_depth = 4;
    card.path.timeout = 14;
    open_transport();

    connect_reader(false, (struct rdma_conn_param){.initiator_depth = 1});
    const struct ibv_qp_attr *started = &card.moves[IBV_QPS_RTS];
    assert_true(card.asked.retry_count == 0 && started->retry_cnt == 0 && started->timeout == 0);

    connect_reader(true, (struct rdma_conn_param){.initiator_depth = 1});
    assert_true(card.asked.retry_count == 7 && started->timeout == 18);
}

static void a_reader_learns_the_private_data_and_the_largest_read(void **state) {
    (void)state;
    options.read_depth = 4;
    open_transport();
    uint8_t reply[UINT8_MAX];
    memset(reply, 0xab, sizeof reply);
    const struct {
        uint8_t length;
        uint32_t largest_message;
        uint32_t largest_read;
    } cases[] = {{12, 1U << 23, 1U << 23}, {UINT8_MAX, 1U << 31, 1U << 30}};

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        card.port.max_msg_sz = cases[i].largest_message;
        uint32_t reader =
            connect_reader(false, (struct rdma_conn_param){.private_data = reply,
                                                           .private_data_len = cases[i].length,
                                                           .initiator_depth = 1});
        struct rkt_details details;
        assert_int_equal(rkt_details(transport, reader, &details, &error), 0);
        assert_int_equal(details.largest_read, cases[i].largest_read);
        for (size_t at = 0; at < RKT_REPLY_BYTES; at++) {
            assert_int_equal(details.reply[at], at < cases[i].length ? 0xab : 0);
        }
        assert_string_equal(details.address, ""); /* It lies behind the reply. */
    }
}

static void a_device_that_allows_no_read_is_refused(void **state) {
    (void)state;
    options.read_depth = 4;
    open_transport();

    expect_end(connect_reader(false, (struct rdma_conn_param){0}), "allows no RDMA READ");
}

static void a_readers_failures_are_told_apart(void **state) {
    (void)state;
    options.read_depth = 4;
    open_transport();
    struct rkt_memory memory;
    int region = rkt_add_region(transport, BUFFER_BYTES, RKT_ACCESS_READ_INTO, &memory, &error);
    const struct {
        bool repeats;
        enum ibv_wc_status status;
        enum rkt_cause cause;
        const char *words;
    } cases[] = {
        {false, IBV_WC_REM_ACCESS_ERR, RKT_READ_REFUSED, "refused by the peer"},
        {false, IBV_WC_REM_INV_REQ_ERR, RKT_READ_REFUSED, "refused by the peer"},
        {false, IBV_WC_REM_OP_ERR, RKT_CONNECTION_BROKEN, "READ failed"},
        {false, IBV_WC_RETRY_EXC_ERR, RKT_CONNECTION_BROKEN, "must not be repeated"},
        {true, IBV_WC_RETRY_EXC_ERR, RKT_UNREACHABLE, "in time"},
    };

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct rkt_work read = {.op = RKT_OP_READ, .region = (uint32_t)region, .length = 64};
        read.endpoint =
            connect_reader(cases[i].repeats, (struct rdma_conn_param){.initiator_depth = 1});
        assert_int_equal(rkt_post(transport, &read, 1, &error), 0);
        finish_send(cases[i].status);
        struct rkt_error reason;
        assert_int_equal(rkt_release(transport, read.endpoint, &reason, &error), 0);
        assert_int_equal(reason.cause, cases[i].cause);
        assert_non_null(strstr(reason.text, cases[i].words));
    }
}

/* NetworkDirect's samples ask for no READs, and a program has no say in the retry counts. */
static void a_request_without_reads_or_retries_can_still_wait_and_be_probed(void **state) {
    (void)state;
    open_transport();

    accept_one();

    assert_true(card.asked.responder_resources == 0 && card.asked.initiator_depth == 0);
    assert_true(card.asked.rnr_retry_count == 7 && card.asked.private_data_len == 0);
    assert_int_equal(card.moves[IBV_QPS_RTS].retry_cnt, 7);

    card.path.retry_cnt = 3;
    struct rdma_conn_param many = {.responder_resources = 128, .initiator_depth = 128};
    deliver((struct rdma_cm_event){.event = RDMA_CM_EVENT_CONNECT_REQUEST, .param.conn = many});
    assert_int_equal(rkt_accept(transport, events[0].endpoint, &error), 0);

    assert_true(card.asked.responder_resources == 8 && card.asked.initiator_depth == 8);
    assert_int_equal(card.moves[IBV_QPS_RTS].retry_cnt, 3);
}

/* A message can overtake the confirmation of NetworkDirect's CompleteConnect. */
static void a_message_counts_before_the_connection_is_confirmed(void **state) {
    (void)state;
    open_transport();
    post(accept_one(), RKT_OP_RECEIVE, 64);

    raise_completion((struct ibv_wc){.wr_id = card.receive_id, .opcode = IBV_WC_RECV});

    assert_int_equal(poll_events(events), 1);
    assert_true(events[0].kind == RKT_EVENT_RECEIVED && events[0].length == 0);
}

/* A NetworkDirect program may call Reject in place of CompleteConnect. */
static void a_peer_may_reject_the_accept(void **state) {
    (void)state;
    open_transport();
    uint32_t endpoint = accept_one();

    deliver((struct rdma_cm_event){.event = RDMA_CM_EVENT_REJECTED, .status = 28});

    expect_end(endpoint, "gave up connecting");
}

int run_connection_tests(void) {
    const struct CMUnitTest tests[] = {
        CARD_TEST(work_without_a_buffer_still_has_an_empty_entry),
        CARD_TEST(on_iwarp_a_probe_is_a_read_if_the_peer_allows_one),
        CARD_TEST(the_connecting_side_reads_no_deeper_than_it_is_granted),
        CARD_TEST(a_probe_that_a_send_has_overtaken_is_not_counted_again),
        CARD_TEST(each_end_sends_in_its_own_traffic_class),
        CARD_TEST(without_a_traffic_class_a_peer_is_answered_in_its_own),
        CARD_TEST(a_request_with_a_larger_mtu_is_reported),
        CARD_TEST(the_mtu_is_blamed_only_if_no_large_message_has_arrived),
        CARD_TEST(both_ends_agree_on_the_options_that_they_share),
        CARD_TEST(a_rejection_keeps_its_reason),
        CARD_TEST(a_peer_hears_why_its_request_could_not_be_accepted),
        CARD_TEST(transports_take_the_interrupt_vectors_in_turn),
        CARD_TEST(only_a_reader_that_may_repeat_has_retries_and_a_timer),
        CARD_TEST(a_reader_learns_the_private_data_and_the_largest_read),
        CARD_TEST(a_device_that_allows_no_read_is_refused),
        CARD_TEST(a_readers_failures_are_told_apart),
        CARD_TEST(a_request_without_reads_or_retries_can_still_wait_and_be_probed),
        CARD_TEST(a_message_counts_before_the_connection_is_confirmed),
        CARD_TEST(a_peer_may_reject_the_accept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
