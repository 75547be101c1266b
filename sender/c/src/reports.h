/* What became of the records: a bounded queue for the caller to read, and exact counts. */
#ifndef REPORTS_H
#define REPORTS_H

#include <stdbool.h>

#include "rdmakafka.h"
#include "wire.h"

enum { MAX_REPORTS = 256 }; /* by default */

struct reports {
    size_t oldest;
    size_t waiting;
    size_t limit;                   /* above MAX_REPORTS, it lets the queue grow */
    struct rdmakafka_report *grown; /* NULL, or what has replaced `queue` */
    size_t grown_capacity;
    uint64_t counts[RDMAKAFKA_UNKNOWN + 1];
    struct rdmakafka_report latest_miss;
    struct rdmakafka_report queue[MAX_REPORTS];
};

/* Adds the next records, of which there may be none. */
void reports_add(struct reports *reports, uint64_t first, uint64_t last,
                 enum rdmakafka_outcome outcome, struct bytes reason);

bool reports_take(struct reports *reports, struct rdmakafka_report *report);

void reports_destroy(struct reports *reports);

#endif
