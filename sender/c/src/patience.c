#include "patience.h"

#include "clock.h"

/* Bounds how long a dead host or a replaced task can keep a sender. */
enum { MOST_PATIENT = 8 };

static int64_t doubled(const struct patience *patience, int64_t time) {
    int64_t least = patience->progress_timeout;
    return 2 * time < least ? least : earlier(2 * time, MOST_PATIENT * least);
}

void patience_init(struct patience *patience, int64_t progress_timeout, int64_t retry_timeout) {
    *patience = (struct patience){.progress_timeout = progress_timeout,
                                  .retry_timeout = retry_timeout,
                                  .stall_timeout = progress_timeout};
}

void patience_begin_wait(struct patience *patience, int64_t now) { patience->waiting_since = now; }

void patience_on_progress(struct patience *patience, int64_t now) {
    patience->stall_timeout = doubled(patience, now - patience->waiting_since);
    patience_begin_wait(patience, now);
    patience_forgive(patience);
}

void patience_on_kept(struct patience *patience, int64_t now) {
    if (now - patience->waiting_since >= patience->progress_timeout) {
        patience_forgive(patience);
    }
}

void patience_forgive(struct patience *patience) { patience->failing = false; }

int64_t patience_stalls_at(const struct patience *patience) {
    return patience->waiting_since + patience->stall_timeout;
}

int64_t patience_on_stall(struct patience *patience) {
    int64_t waited = patience->stall_timeout;
    patience->stall_timeout = doubled(patience, waited);
    return waited;
}

void patience_on_failure(struct patience *patience, int64_t now) {
    patience->failing_since = patience->failing ? patience->failing_since : now;
    patience->failing = true;
}

bool patience_is_exhausted(const struct patience *patience, int64_t now) {
    return patience->failing && now - patience->failing_since >= patience->retry_timeout;
}
