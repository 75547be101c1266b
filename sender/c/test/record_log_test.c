/* The ring and the reports, against simple models. */
#include "tests.h"

#include "record.h"
#include "record_log.h"
#include "reports.h"

enum { CAPACITY = 512, STEPS = 2000, START = 40 };

struct model {
    struct record_log log;
    unsigned short seed[3];
    size_t sizes[START + STEPS + 1];
    bool zero_copy[START + STEPS + 1];
    uint8_t *room; /* found, and written, but not yet appended */
};

static size_t entry_size(const struct model *model, uint64_t number) {
    return RECORD_HEADER_BYTES +
           (model->zero_copy[number] ? REFERENCE_BYTES : model->sizes[number]);
}

/* Room is found in one step and appended in a later one, as a reservation's is. */
static void write_or_append(struct model *model) {
    uint64_t number = model->log.end.number + 1;
    if (model->room != NULL) {
        record_log_append(&model->log, model->room, entry_size(model, number));
        model->room = NULL;
        return;
    }
    bool huge = random_below(model->seed, 20) == 0;
    size_t size = random_below(model->seed, huge ? CAPACITY - RECORD_HEADER_BYTES + 1 : 60);
    bool zero_copy = random_below(model->seed, 5) == 0;
    model->sizes[number] = size;
    model->zero_copy[number] = zero_copy;
    uint8_t *room = model->room = record_log_find_room(&model->log, entry_size(model, number));
    if (room == NULL) {
        assert_true(model->log.settled.number < model->log.end.number);
        return;
    }
    write_head(zero_copy ? write_reference(room, 3, number) : room, RECORD_HEADER_BYTES, NULL,
               (uint32_t)size);
    memset(room + RECORD_HEADER_BYTES, (uint8_t)number, zero_copy ? 0 : size);
}

static void take(struct model *model) {
    uint64_t number = model->log.cursor.number + 1;
    size_t room = 12 + random_below(model->seed, 200);
    struct batch batch = record_log_take(&model->log, room);
    assert_int_equal(model->log.cursor.number, number - 1 + batch.count);
    if (model->zero_copy[number]) {
        assert_true(batch.count == 1 && batch.rest.region == 3 && batch.rest.offset == number);
        assert_int_equal(batch.rest.size, model->sizes[number]);
        return;
    }
    assert_true(batch.count == 1 || batch.rest.size <= room);
    const uint8_t *at = model->log.memory + batch.rest.offset;
    for (; number <= model->log.cursor.number; number++) {
        uint8_t expected[CAPACITY];
        memset(expected, (uint8_t)number, sizeof expected);
        assert_int_equal(value_size_of(at), model->sizes[number]);
        assert_memory_equal(at + RECORD_HEADER_BYTES, expected, model->sizes[number]);
        at += entry_size(model, number);
    }
    assert_ptr_equal(at, model->log.memory + batch.rest.offset + batch.rest.size);
}

static void step(struct model *model) {
    struct record_log *log = &model->log;
    uint64_t settled = log->settled.number;
    size_t choice = random_below(model->seed, 16);
    if (choice < 10) {
        write_or_append(model);
    } else if (choice < 13 && log->cursor.number < log->end.number) {
        take(model);
    } else if (choice < 15) {
        record_log_settle(log,
                          settled + random_below(model->seed, log->cursor.number - settled + 1));
    } else {
        record_log_seek(log, settled + random_below(model->seed, log->end.number - settled + 1));
    }
    uint64_t unsent = 0;
    for (uint64_t number = log->cursor.number + 1; number <= log->end.number; number++) {
        unsent += entry_size(model, number);
    }
    assert_int_equal(record_log_unsent_bytes(log), unsent);
}

static void records_come_out_whole_in_any_order_of_events(void **state) {
    (void)state;
    static struct model model;
    for (unsigned short seed = 0; seed < 50; seed++) {
        model =
            (struct model){.log = {malloc(CAPACITY), .capacity = CAPACITY}, .seed = {1, 2, seed}};
        record_log_start_after(&model.log, START);
        for (int i = 0; i < STEPS; i++) {
            step(&model);
        }
        assert_true(model.log.settled.bytes > UINT64_C(10) * CAPACITY);
        free(model.log.memory);
    }
}

static void unread_reports_merge_but_the_counts_stay_exact(void **state) {
    (void)state;
    static struct reports reports;
    for (uint64_t number = 1; number <= 3000; number++) {
        bool miss = number % 3 == 0;
        reports_add(&reports, number, number, miss ? RDMAKAFKA_DROPPED : RDMAKAFKA_COMMITTED,
                    bytes_of_text(miss ? "Filtered." : ""));
    }
    assert_int_equal(reports.counts[RDMAKAFKA_COMMITTED], 2000);
    assert_int_equal(reports.counts[RDMAKAFKA_DROPPED] + reports.counts[RDMAKAFKA_REFUSED] +
                         reports.counts[RDMAKAFKA_UNKNOWN],
                     1000);

    struct rdmakafka_report report = {0};
    for (int i = 0; i < MAX_REPORTS; i++) {
        uint64_t next = report.last + 1;
        assert_true(reports_take(&reports, &report));
        assert_int_equal(report.first, next);
    }
    assert_false(reports_take(&reports, &report));
    assert_int_equal(report.last, 3000);
    assert_int_equal(report.outcome, RDMAKAFKA_UNKNOWN);
}

static void reports_stay_apart_up_to_a_raised_limit(void **state) {
    (void)state;
    static struct reports reports = {.limit = 1000};
    struct rdmakafka_report report = {0};
    for (uint64_t number = 1; number <= 2000; number++) {
        reports_add(&reports, number, number, number % 2 ? RDMAKAFKA_DROPPED : RDMAKAFKA_REFUSED,
                    bytes_of_text("No."));
        if (number <= 100) { /* so that the queue has wrapped when it grows */
            assert_true(reports_take(&reports, &report));
        }
    }
    for (uint64_t number = 101; number < 1100; number++) {
        assert_true(reports_take(&reports, &report));
        assert_int_equal(report.first, number);
        assert_int_equal(report.last, number);
    }
    assert_true(reports_take(&reports, &report));
    assert_int_equal(report.last, 2000);
    assert_int_equal(report.outcome, RDMAKAFKA_UNKNOWN);
    reports_destroy(&reports);
}

int run_record_log_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(records_come_out_whole_in_any_order_of_events),
        cmocka_unit_test(unread_reports_merge_but_the_counts_stay_exact),
        cmocka_unit_test(reports_stay_apart_up_to_a_raised_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
