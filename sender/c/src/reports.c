#include "reports.h"

#include <stdlib.h>

#include "error.h"

static const char MERGED[] = "Not all of these were committed. Their reports were merged, since "
                             "too many were waiting. Call rdmakafka_poll() more often.";

static size_t capacity_of(const struct reports *reports) {
    return reports->grown != NULL ? reports->grown_capacity : MAX_REPORTS;
}

/* Counts from the oldest. */
static struct rdmakafka_report *report_at(struct reports *reports, size_t index) {
    struct rdmakafka_report *queue = reports->grown != NULL ? reports->grown : reports->queue;
    return &queue[(reports->oldest + index) % capacity_of(reports)];
}

static bool make_room(struct reports *reports) {
    size_t capacity = capacity_of(reports);
    if (reports->waiting < capacity) {
        return true;
    }
    size_t larger = 2 * capacity < reports->limit ? 2 * capacity : reports->limit;
    struct rdmakafka_report *grown = larger > capacity ? malloc(larger * sizeof *grown) : NULL;
    if (grown == NULL) {
        return false;
    }
    for (size_t i = 0; i < reports->waiting; i++) {
        grown[i] = *report_at(reports, i);
    }
    free(reports->grown);
    reports->grown = grown;
    reports->grown_capacity = larger;
    reports->oldest = 0;
    return true;
}

void reports_destroy(struct reports *reports) { free(reports->grown); }

void reports_add(struct reports *reports, uint64_t first, uint64_t last,
                 enum rdmakafka_outcome outcome, struct bytes reason) {
    if (first > last) {
        return;
    }
    struct rdmakafka_report report = {.first = first, .last = last, .outcome = (int32_t)outcome};
    copy_printable(report.reason, sizeof report.reason, reason.start, reason.size);
    reports->counts[outcome] += last - first + 1;
    if (outcome != RDMAKAFKA_COMMITTED) {
        reports->latest_miss = report;
    }
    struct rdmakafka_report *newest =
        report_at(reports, reports->waiting > 0 ? reports->waiting - 1 : 0);
    if (reports->waiting > 0 && newest->outcome == report.outcome &&
        strcmp(newest->reason, report.reason) == 0) {
        newest->last = last;
    } else if (!make_room(reports)) {
        newest->last = last;
        newest->outcome = RDMAKAFKA_UNKNOWN;
        memcpy(newest->reason, MERGED, sizeof MERGED);
    } else {
        *report_at(reports, reports->waiting) = report;
        reports->waiting++;
    }
}

bool reports_take(struct reports *reports, struct rdmakafka_report *report) {
    if (reports->waiting == 0) {
        return false;
    }
    *report = *report_at(reports, 0);
    reports->oldest = (reports->oldest + 1) % capacity_of(reports);
    reports->waiting--;
    return true;
}
