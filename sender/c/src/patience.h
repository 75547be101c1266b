/* Decides when to leave a connection, and when to give up. It is told the time. */
#ifndef PATIENCE_H
#define PATIENCE_H

#include <stdbool.h>
#include <stdint.h>

struct patience {
    int64_t progress_timeout;
    int64_t retry_timeout;
    int64_t stall_timeout;
    int64_t waiting_since;
    bool failing;
    int64_t failing_since;
};

void patience_init(struct patience *patience, int64_t progress_timeout, int64_t retry_timeout);

/* The sender begins to wait: for a new connection, or after a time with nothing to wait for. */
void patience_begin_wait(struct patience *patience, int64_t now);

/* A record has settled. The next may be as slow. */
void patience_on_progress(struct patience *patience, int64_t now);

/* A task that keeps the sender for long is alive, whatever ends the connection later. */
void patience_on_kept(struct patience *patience, int64_t now);

/* Says that failures so far are over. A welcome alone does not: a record may break each link. */
void patience_forgive(struct patience *patience);

int64_t patience_stalls_at(const struct patience *patience);

/* The task may just be slow, so it gets longer next time. Returns how long it had. */
int64_t patience_on_stall(struct patience *patience);

void patience_on_failure(struct patience *patience, int64_t now);

bool patience_is_exhausted(const struct patience *patience, int64_t now);

#endif
