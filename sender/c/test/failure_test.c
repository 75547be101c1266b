/* What a caller is told when it, the connector or the network does wrong. */
#include <errno.h>
#include <stdio.h>

#include "fixture.h"

static void send_some(int count) {
    for (int i = 0; i < count; i++) {
        assert_succeeds(rdmakafka_send(sender, "a", 1, NULL, 0, NULL));
    }
}

static void a_null_pointer_is_an_error(void **state) {
    struct rdmakafka_report report;
    char text[8];
    assert_int_equal(rdmakafka_open("s", "a:1", NULL, 0, NULL), EINVAL);
    assert_int_equal(rdmakafka_open(NULL, NULL, NULL, 0, &sender), EINVAL);
    assert_succeeds(rdmakafka_close(NULL, 0, NULL));
    assert_succeeds(open_sender(state, NULL, NULL, NULL));
    const int codes[] = {
        rdmakafka_send(NULL, "a", 1, NULL, 0, NULL),
        rdmakafka_send(sender, NULL, 1, NULL, 0, NULL),
        rdmakafka_reserve(NULL, 1, NULL, 0, &(void *){NULL}),
        rdmakafka_reserve(sender, 1, NULL, 0, NULL),
        rdmakafka_publish(NULL, 0, NULL),
        rdmakafka_abandon(NULL),
        rdmakafka_send_zero_copy(NULL, text, 1, NULL, 0, NULL),
        rdmakafka_send_zero_copy(sender, NULL, 0, NULL, 0, NULL),
        rdmakafka_register(NULL, text, 1),
        rdmakafka_register(sender, NULL, 1),
        rdmakafka_unregister(NULL, text),
        rdmakafka_wait(NULL, 0, 0),
        rdmakafka_flush(NULL, 0),
        rdmakafka_poll(NULL, 0, &report),
        rdmakafka_poll(sender, 0, NULL),
        rdmakafka_fd(sender, NULL),
        rdmakafka_statistic(sender, RDMAKAFKA_LAST_SETTLED, NULL),
        rdmakafka_trouble(sender, NULL, 1),
    };
    for (size_t i = 0; i < sizeof codes / sizeof *codes; i++) {
        assert_int_equal(codes[i], EINVAL);
    }
}

static void a_wrong_record_is_an_error_and_takes_no_number(void **state) {
    static uint8_t zero_copy[2000];
    const struct rdmakafka_fields wrong[] = {
        {.flags = 4},
        {.flags = RDMAKAFKA_HAS_PARTITION, .partition = -1},
        {.flags = RDMAKAFKA_HAS_TIMESTAMP, .timestamp_ms = -1},
        {.key_size = 1},
        {.header_count = 1},
        {.headers = &(struct rdmakafka_header){0}, .header_count = 1},
        {.headers = &(struct rdmakafka_header){"h", NULL, 1}, .header_count = 1},
    };
    assert_succeeds(open_sender(state, NULL, "memory=4096", NULL));
    assert_succeeds(rdmakafka_register(sender, zero_copy, sizeof zero_copy));

    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++) {
        assert_int_equal(rdmakafka_send(sender, "a", 1, &wrong[i], 0, NULL), EINVAL);
    }
    struct rdmakafka_fields key = {.key = zero_copy, .key_size = SIZE_MAX};
    assert_fails(rdmakafka_send(sender, "a", 1, &key, 0, NULL), EMSGSIZE, "2 GiB");
    assert_fails(rdmakafka_send(sender, "a", SIZE_MAX, NULL, 0, NULL), EMSGSIZE, "2 GiB");
    assert_fails(rdmakafka_send(sender, "a", 4089, NULL, -1, NULL), EMSGSIZE, "memory=4096");
    assert_fails(rdmakafka_send(sender, "a", 1, NULL, -2, NULL), EINVAL, "not -2");
    key.key_size = 967;
    assert_fails(rdmakafka_send_zero_copy(sender, zero_copy, 1, &key, 0, NULL), EMSGSIZE,
                 "as a copy");
    assert_fails(rdmakafka_send_zero_copy(sender, zero_copy + 1, sizeof zero_copy, NULL, 0, NULL),
                 EINVAL, "registered");
    assert_int_equal(statistic(RDMAKAFKA_LAST_ACCEPTED), 0);
}

static void a_call_out_of_place_is_an_error(void **state) {
    static uint8_t zero_copy[33];
    assert_succeeds(open_sender(state, NULL, NULL, NULL));
    assert_fails(rdmakafka_wait(sender, 1, -1), EINVAL, "no record 1");
    assert_fails(rdmakafka_statistic(sender, 99, &(uint64_t){0}), EINVAL, "99");
    assert_fails(rdmakafka_publish(sender, 0, NULL), EINVAL, "No reservation");
    assert_succeeds(rdmakafka_reserve(sender, 1, NULL, 0, &(void *){NULL}));
    assert_fails(rdmakafka_send(sender, "a", 1, NULL, -1, NULL), EINVAL, "reservation open");
    assert_fails(rdmakafka_publish(sender, 2, NULL), EINVAL, "2 bytes");
    assert_succeeds(rdmakafka_publish(sender, 0, NULL));

    assert_fails(rdmakafka_unregister(sender, zero_copy), EINVAL, "not the start");
    assert_fails(rdmakafka_register(sender, zero_copy, 0), EINVAL, "0 bytes");
    for (size_t i = 0; i < 32; i++) {
        assert_succeeds(rdmakafka_register(sender, zero_copy + i, 1));
    }
    assert_fails(rdmakafka_register(sender, zero_copy, 1), EINVAL, "already");
    assert_fails(rdmakafka_register(sender, zero_copy + 32, 1), ENOMEM, "up to 32");
}

static void closing_with_records_outstanding_says_how_many(void **state) {
    assert_succeeds(open_sender(state, NULL, NULL, NULL));
    connector_order(connector, (struct orders){.hold = true});
    send_some(3);
    uint64_t outstanding = 0;
    assert_fails(close_sender(10, &outstanding), ETIMEDOUT, "3 records outstanding");
    assert_int_equal(outstanding, 3);
}

static void a_refusal_is_reported_and_fails_each_flush(void **state) {
    assert_succeeds(open_sender(state, NULL, NULL, NULL));
    connector_order(connector, (struct orders){.refuse = 2});
    send_some(3);
    assert_fails(rdmakafka_flush(sender, -1), EIO, "number 2: No.");
    assert_succeeds(rdmakafka_wait(sender, 3, 0));
    for (uint64_t number = 1; number <= 3; number++) {
        struct rdmakafka_report report;
        assert_succeeds(rdmakafka_poll(sender, 0, &report));
        assert_true(report.first == number && report.last == number);
        assert_int_equal(report.outcome, number == 2 ? RDMAKAFKA_REFUSED : RDMAKAFKA_COMMITTED);
    }
    assert_fails(close_sender(-1, NULL), EIO, "number 2: No.");
}

static void a_final_close_reports_what_is_left_and_fails_all_that_follows(void **state) {
    const int failures[][2] = {{132, EACCES}, {133, ESTALE}, {134, ENOENT}, {999, EPROTO}};
    for (size_t i = 0; i < sizeof failures / sizeof *failures; i++) {
        connector_order(connector, (struct orders){.hold = true});
        assert_succeeds(open_sender(state, NULL, "linger.ms=2000000000", NULL));
        send_some(2);
        connector_order(connector, (struct orders){.close_code = (uint16_t)failures[i][0]});

        struct rdmakafka_report report;
        assert_succeeds(await_report(&report));
        assert_true(report.first == 1 && report.last == 2 && report.outcome == RDMAKAFKA_UNKNOWN);
        assert_fails(await_report(&report), failures[i][1], "As ordered.");
        assert_fails(rdmakafka_send(sender, "a", 1, NULL, -1, NULL), failures[i][1], "As ordered.");
        uint64_t outstanding = 0;
        assert_fails(close_sender(-1, &outstanding), failures[i][1], "As ordered.");
        assert_int_equal(outstanding, 2);
    }
}

static void opening_gives_up_with_the_reason(void **state) {
    connector_order(connector, (struct orders){.rejection = "Denied: not on the list."});
    assert_fails(open_sender(state, NULL, NULL, NULL), EACCES, "not on the list");
    assert_null(sender);
    connector_order(connector, (struct orders){.rejection = "Full."});
    assert_fails(open_sender(state, NULL, "retry.timeout.ms=100", NULL), EHOSTUNREACH, "Full.");
    assert_fails(open_sender(state, NULL, "local.address=192.0.2.99", NULL), ENODEV, "192.0.2.99");
    open_timeout_ms = 10;
    assert_fails(open_sender(state, NULL, NULL, NULL), ETIMEDOUT, "within 10 ms");
}

static void await_problem(const char *part) {
    for (char problem[1000] = ""; strstr(problem, part) == NULL;) {
        assert_int_equal(rdmakafka_poll(sender, 1, &(struct rdmakafka_report){0}), EAGAIN);
        assert_succeeds(rdmakafka_trouble(sender, problem, sizeof problem));
    }
}

static void memory_that_cannot_be_pinned_is_refused_also_between_connections(void **state) {
    static uint8_t zero_copy[100];
    assert_succeeds(open_sender(state, NULL, NULL, NULL));
    connector_order(connector, (struct orders){.rejection = "Away."});
    connector_crash(connector);
    await_problem("Away.");

    assert_int_equal(rdmakafka_register(sender, (void *)4096, 4096), is_verbs() ? ENOMEM : 0);
    assert_succeeds(rdmakafka_register(sender, zero_copy, sizeof zero_copy));

    connector_order(connector, (struct orders){0});
    assert_succeeds(rdmakafka_send_zero_copy(sender, zero_copy, sizeof zero_copy, NULL, 0, NULL));
    assert_succeeds(rdmakafka_flush(sender, -1));
}

static void a_sender_gives_up_only_after_an_attempt_past_its_timeout(void **state) {
    assert_succeeds(open_sender(state, NULL, "retry.timeout.ms=0", NULL));
    connector_crash(connector);
    send_some(1);
    assert_succeeds(rdmakafka_flush(sender, -1));
}

static void a_task_that_settles_nothing_is_left_for_its_successor(void **state) {
    struct connector *replaced = start_connector();
    connector_order(replaced, (struct orders){.hold = true});
    char workers[200];
    (void)snprintf(workers, sizeof workers, "%s,%s", connector_address(replaced),
                   connector_address(connector));
    connector_order(connector, (struct orders){.rejection = "Not yet."});
    assert_succeeds(open_sender(state, workers, "progress.timeout.ms=200", NULL));
    send_some(1);

    await_problem("settled nothing");
    connector_order(connector, (struct orders){0});

    /* Without a wait, the flush can return before the sender's thread has finished its step. */
    int code = ETIMEDOUT;
    while (code == ETIMEDOUT) {
        code = rdmakafka_flush(sender, 0);
    }
    assert_succeeds(code);
    char problem[8];
    assert_succeeds(rdmakafka_trouble(sender, problem, sizeof problem));
    assert_string_equal(problem, "");
    expect_record(1, "a", 1);
    assert_null(connector_stop(replaced));
}

static void another_connector_on_a_learned_port_neither_takes_nor_ends_the_stream(void **state) {
    struct connector *other = start_connector();
    long port = strtol(strrchr(connector_address(other), ':') + 1, NULL, 10);
    connector_order(connector, (struct orders){.close_code = 2, .redirect = (uint16_t)port});
    const struct orders orders[] = {
        {0}, {.rejection = "Denied: no."}, {.close_code = 132, .redirect = (uint16_t)port}};
    const char *complaints[] = {"not the connector", "Denied: no.", "As ordered."};
    for (size_t i = 0; i < sizeof orders / sizeof *orders; i++) {
        connector_order(other, orders[i]);
        assert_fails(open_sender(state, NULL, "retry.timeout.ms=0", NULL), EHOSTUNREACH,
                     complaints[i]);
    }
    assert_null(connector_stop(other));
}

static void the_connectors_last_reason_outlasts_later_failures(void **state) {
    connector_order(connector, (struct orders){.hold = true});
    assert_succeeds(open_sender(state, NULL, NULL, NULL));
    send_some(1);
    connector_order(connector, (struct orders){.close_code = 1, .rejection = "Away."});
    await_problem("Away.");
    assert_fails(close_sender(0, NULL), ETIMEDOUT, "The connector last said: As ordered.");

    assert_null(connector_stop(connector)); /* it may hold the first sender's record */
    connector = start_connector();
    connector_order(connector, (struct orders){.hold = true});
    assert_succeeds(open_sender(state, NULL, "retry.timeout.ms=100", NULL));
    send_some(1);
    connector_order(connector, (struct orders){.close_code = 1, .rejection = "Away."});
    assert_fails(rdmakafka_flush(sender, -1), EHOSTUNREACH, "The connector last said: As ordered.");
}

/* The lookup of an IPv6 address for an IPv4 socket fails without asking a name server. */
static void a_worker_that_cannot_be_looked_up_is_tried_again(void **state) {
    open_timeout_ms = 200;
    assert_fails(open_sender(state, "[::1]:1", "local.address=127.0.0.1", NULL), ETIMEDOUT,
                 "within 200 ms");
    open_timeout_ms = -1;
    assert_fails(open_sender(state, "[::1]:1", "local.address=127.0.0.1", "retry.timeout.ms=100"),
                 EHOSTUNREACH, "Cannot look up");
}

int run_failure_tests(void) {
    const struct CMUnitTest tests[] = {
        threaded_test(a_null_pointer_is_an_error),
        threaded_test(a_wrong_record_is_an_error_and_takes_no_number),
        threaded_test(a_call_out_of_place_is_an_error),
        both_tests(closing_with_records_outstanding_says_how_many),
        both_tests(a_refusal_is_reported_and_fails_each_flush),
        both_tests(a_final_close_reports_what_is_left_and_fails_all_that_follows),
        both_tests(opening_gives_up_with_the_reason),
        both_tests(a_sender_gives_up_only_after_an_attempt_past_its_timeout),
        threaded_test(memory_that_cannot_be_pinned_is_refused_also_between_connections),
        both_tests(a_task_that_settles_nothing_is_left_for_its_successor),
        both_tests(another_connector_on_a_learned_port_neither_takes_nor_ends_the_stream),
        both_tests(the_connectors_last_reason_outlasts_later_failures),
        both_tests(a_worker_that_cannot_be_looked_up_is_tried_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
