/* What the callers' threads and the courier share. Hold the lock for all of it. */
#ifndef BACKLOG_H
#define BACKLOG_H

#include <pthread.h>

#include "error.h"
#include "stream.h"

enum { MAX_REGIONS = 1 + 32 }; /* the log's, and the caller's */

#define NEVER_WAKE UINT64_MAX

/* Only the courier touches the device, so a caller asks (-ING) and waits for it to answer. */
enum region_state {
    REGION_FREE,
    REGION_ENTERING,
    REGION_READY,
    REGION_REFUSED,
    REGION_LEAVING,
    REGION_LEFT,
};

struct region {
    enum region_state state;
    const uint8_t *start;
    size_t size;
    uint64_t last_record;
    char refusal[640];
};

struct backlog {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    uint64_t wake_at;        /* the unsent bytes at which the courier wants to be woken */
    uint64_t urgent_through; /* records up to this one do not linger */
    int wake_fd;             /* this and the next are the watch's */
    int news_fd;
    bool woken;
    bool has_listener; /* whether the caller has asked for its descriptor */
    bool has_news;
    bool regions_changed;
    bool started; /* once the first link is ready for records */
    int failure; /* 0 until the sender has given up. The device has let go of everything by then. */
    struct stream stream;
    struct region regions[MAX_REGIONS];
    char trouble[ERROR_TEXT_BYTES]; /* why it is retrying, or has given up */
};

void backlog_init(struct backlog *backlog, int wake_fd, int news_fd);
void backlog_destroy(struct backlog *backlog);

static inline void lock(struct backlog *backlog) { pthread_mutex_lock(&backlog->lock); }

static inline void unlock(struct backlog *backlog) { pthread_mutex_unlock(&backlog->lock); }

void backlog_wake_courier(struct backlog *backlog);
void backlog_clear_wake(struct backlog *backlog);

/* Tells the callers that wait, here or on their descriptor, to look again. */
void backlog_announce(struct backlog *backlog);
void backlog_clear_news(struct backlog *backlog);

/* Gives up, and reports what had not settled. */
void backlog_end(struct backlog *backlog, int failure, const char *text);

/* Returns 0, or fails the calling thread as the sender has failed. */
static inline int backlog_check(const struct backlog *backlog) {
    return backlog->failure == 0 ? 0 : fail(backlog->failure, "%s", backlog->trouble);
}

#endif
