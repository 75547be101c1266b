/* What the courier sleeps on. Without a thread, the caller's descriptor follows the same things. */
#ifndef WATCH_H
#define WATCH_H

#include <poll.h>
#include <stdbool.h>

#include "rkt.h"

struct watch {
    int wake_fd;  /* an eventfd: the courier has work */
    int news_fd;  /* an eventfd: the caller has */
    int timer_fd; /* these two are -1 with a thread */
    int epoll_fd;
    int transport_fds[RKT_MAX_WAIT_FDS];
    int transport_fd_count;
    int64_t due;
    int64_t timer_due;
};

/* Returns 0 or an errno. It needs closing either way. */
int watch_open(struct watch *watch, bool threaded);
void watch_close(struct watch *watch);

static inline int watch_callers_fd(const struct watch *watch) {
    return watch->epoll_fd >= 0 ? watch->epoll_fd : watch->news_fd;
}

/* Returns 0 or an errno. Forget the transport before it is closed. */
int watch_transport(struct watch *watch, const struct rkt_transport *transport);
void watch_forget_transport(struct watch *watch);

/* Says when the courier has work even if nothing happens. */
void watch_set_due(struct watch *watch, int64_t due);

/* May return early. */
void watch_sleep(const struct watch *watch, int64_t deadline);

#endif
