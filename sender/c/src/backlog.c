#include "backlog.h"

#include <sys/eventfd.h>

void backlog_init(struct backlog *backlog, int wake_fd, int news_fd) {
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&backlog->changed, &monotonic);
    pthread_condattr_destroy(&monotonic);
    pthread_mutex_init(&backlog->lock, NULL);
    backlog->wake_at = NEVER_WAKE;
    backlog->wake_fd = wake_fd;
    backlog->news_fd = news_fd;
}

void backlog_destroy(struct backlog *backlog) {
    pthread_mutex_destroy(&backlog->lock);
    pthread_cond_destroy(&backlog->changed);
}

/* The flag spares a system call when the eventfd already is as it should be. */
static void set_event(int fd, bool *flag, bool raised) {
    eventfd_t ignored;
    if (*flag != raised) {
        (void)(raised ? eventfd_write(fd, 1) : eventfd_read(fd, &ignored));
        *flag = raised;
    }
}

void backlog_wake_courier(struct backlog *backlog) {
    set_event(backlog->wake_fd, &backlog->woken, true);
}

void backlog_clear_wake(struct backlog *backlog) {
    set_event(backlog->wake_fd, &backlog->woken, false);
}

void backlog_announce(struct backlog *backlog) {
    pthread_cond_broadcast(&backlog->changed);
    set_event(backlog->news_fd, &backlog->has_news, backlog->has_listener);
}

void backlog_clear_news(struct backlog *backlog) {
    set_event(backlog->news_fd, &backlog->has_news, false);
}

void backlog_end(struct backlog *backlog, int failure, const char *text) {
    const struct log *log = &backlog->stream.log;
    backlog->failure = failure;
    format_text(backlog->trouble, sizeof backlog->trouble, "%s", text);
    reports_add(&backlog->stream.reports, log->settled.number + 1, log->end.number,
                RDMAKAFKA_UNKNOWN, bytes_of_text(text));
    backlog_announce(backlog);
}
