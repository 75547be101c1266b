#include "watch.h"

#include <errno.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "clock.h"

static bool follow(const struct watch *watch, int fd) {
    return watch->epoll_fd < 0 || epoll_ctl(watch->epoll_fd, EPOLL_CTL_ADD, fd,
                                            &(struct epoll_event){.events = EPOLLIN}) == 0;
}

static bool keep(int *place, int fd) {
    *place = fd;
    return fd >= 0;
}

int watch_open(struct watch *watch, bool threaded) {
    *watch = (struct watch){.wake_fd = -1, .news_fd = -1, .timer_fd = -1, .epoll_fd = -1};
    bool opened = keep(&watch->wake_fd, eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) &&
                  keep(&watch->news_fd, eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
    if (opened && !threaded) {
        opened = keep(&watch->timer_fd, timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC)) &&
                 keep(&watch->epoll_fd, epoll_create1(EPOLL_CLOEXEC)) &&
                 follow(watch, watch->wake_fd) && follow(watch, watch->news_fd) &&
                 follow(watch, watch->timer_fd);
    }
    return opened ? 0 : errno;
}

void watch_close(struct watch *watch) {
    const int fds[] = {watch->epoll_fd, watch->timer_fd, watch->news_fd, watch->wake_fd};
    for (size_t i = 0; i < sizeof fds / sizeof *fds; i++) {
        if (fds[i] >= 0) {
            close(fds[i]);
        }
    }
}

int watch_transport(struct watch *watch, const struct rkt_transport *transport) {
    watch->transport_fd_count = rkt_wait_fds(transport, watch->transport_fds);
    for (int i = 0; i < watch->transport_fd_count; i++) {
        if (!follow(watch, watch->transport_fds[i])) {
            return errno;
        }
    }
    return 0;
}

void watch_forget_transport(struct watch *watch) {
    for (int i = 0; watch->epoll_fd >= 0 && i < watch->transport_fd_count; i++) {
        epoll_ctl(watch->epoll_fd, EPOLL_CTL_DEL, watch->transport_fds[i], NULL);
    }
    watch->transport_fd_count = 0;
}

void watch_set_due(struct watch *watch, int64_t due) {
    watch->due = due;
    /* A timer that rings too early costs less than setting it at each step. */
    if (watch->timer_fd >= 0 && (due < watch->timer_due || watch->timer_due <= clock_now())) {
        struct itimerspec time = {.it_value = as_timespec(due == NEVER ? 0 : due)};
        timerfd_settime(watch->timer_fd, TFD_TIMER_ABSTIME, &time, NULL);
        watch->timer_due = due;
    }
}

void watch_sleep(const struct watch *watch, int64_t deadline) {
    int64_t until = earlier(deadline, watch->due);
    int64_t now = clock_now();
    if (until <= now) {
        return;
    }
    /* A timer that has rung would keep the caller's descriptor readable until the next step. */
    struct pollfd fds[2 + RKT_MAX_WAIT_FDS] = {{.fd = watch->wake_fd, .events = POLLIN},
                                               {.fd = watch->timer_fd, .events = POLLIN}};
    for (int i = 0; i < watch->transport_fd_count; i++) {
        fds[2 + i] = (struct pollfd){.fd = watch->transport_fds[i], .events = POLLIN};
    }
    struct timespec length = as_timespec(until - now);
    ppoll(fds, 2 + (nfds_t)watch->transport_fd_count, until == NEVER ? NULL : &length, NULL);
}
