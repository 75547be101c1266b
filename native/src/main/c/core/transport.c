/* A transport as a whole: opening, polling and sleeping. */
#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "core/driver.h"

enum {
    SERVICE_INTERVAL_MS = 2, /* reading connection events costs system calls; completions do not */
    MAX_EMPTY_WAKES = 1000,
    NAP_MS = 5,
};

static int start(struct rkt_transport *transport, struct rkt_error *error) {
    transport->wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (transport->wake_fd < 0) {
        return rkt_fail_system(error, "create a wake-up descriptor", errno);
    }
    if (rkt_parse_address(transport->options.local_ip, 0, &transport->local, error) < 0) {
        return -1;
    }
    transport->local_text = rkt_format_address(&transport->local);
    transport->options.local_ip = transport->local_text.ip;
    return transport->driver->open(transport, error);
}

struct rkt_transport *rkt_open(const struct rkt_options *options, struct rkt_error *error) {
    if (options->kind > RKT_FABRIC || options->completion_depth == 0 ||
        options->receive_depth == 0 || options->send_depth == 0) {
        rkt_fail(error, RKT_MISUSE, "The options need a known kind and depths of 1 or more.");
        return NULL;
    }
    const struct rkt_driver *driver =
        options->kind == RKT_VERBS ? &rkt_verbs_driver : &rkt_fabric_driver;
    struct rkt_transport *transport = calloc(1, driver->transport_size);
    if (transport == NULL) {
        rkt_fail_system(error, "allocate a transport", ENOMEM);
        return NULL;
    }
    transport->driver = driver;
    transport->options = *options;
    if (start(transport, error) < 0) {
        rkt_close(transport);
        return NULL;
    }
    return transport;
}

void rkt_close(struct rkt_transport *transport) {
    if (transport == NULL) {
        return;
    }
    rkt_destroy_endpoints(transport);
    rkt_destroy_regions(transport);
    transport->driver->close(transport);
    if (transport->wake_fd >= 0) {
        close(transport->wake_fd);
    }
    free(transport);
}

int rkt_listen(struct rkt_transport *transport, uint16_t port, struct rkt_error *error) {
    if (transport->listening) {
        return rkt_fail(error, RKT_MISUSE, "The transport is already listening.");
    }
    struct sockaddr_storage address;
    if (rkt_parse_address(transport->options.local_ip, port, &address, error) < 0) {
        return -1;
    }
    int bound = transport->driver->listen(transport, &address, error);
    transport->listening = bound >= 0;
    return bound;
}

/* Returns true if nothing is left to report. */
static bool drain(struct rkt_transport *transport, struct rkt_sink *sink) {
    bool drained = rkt_room(sink) > 0 && transport->driver->drain(transport, sink);
    transport->first_polled++; /* They take turns, or a busy one could fill every poll. */
    for (uint32_t i = 0; i < transport->polled_count; i++) {
        struct rkt_polled_inlet *inlet =
            transport->polled[(transport->first_polled + i) % transport->polled_count];
        drained &= rkt_room(sink) > 0 && inlet->base.driver->drain_inlet(transport, inlet, sink);
    }
    return drained;
}

int rkt_poll(struct rkt_transport *transport, struct rkt_event *events, int capacity,
             struct rkt_error *error) {
    if (capacity < 1) {
        return rkt_fail(error, RKT_MISUSE, "A poll needs room for at least one event.");
    }
    struct rkt_sink sink = {.events = events, .capacity = capacity};
    int64_t now = rkt_now_ms();
    if (now >= transport->service_due_ms || transport->empty_wakes > 1) {
        transport->driver->service(transport, &sink);
        transport->service_due_ms = rkt_room(&sink) == 0 ? now : now + SERVICE_INTERVAL_MS;
    }
    if (drain(transport, &sink)) {
        rkt_finish_closes(transport, &sink);
    }
    if (sink.count > 0) {
        transport->empty_wakes = 0;
    } else if (transport->failed) {
        *error = transport->failure;
        return -1;
    }
    return sink.count;
}

static int at_most(int timeout_ms, int limit_ms) {
    return timeout_ms < 0 || timeout_ms > limit_ms ? limit_ms : timeout_ms;
}

int rkt_wait_fds(const struct rkt_transport *transport, int fds[RKT_MAX_WAIT_FDS]) {
    memcpy(fds, transport->wait_fds, sizeof transport->wait_fds);
    return transport->wait_fd_count;
}

int rkt_arm(struct rkt_transport *transport) {
    if (transport->failed || transport->driver->arm(transport) == RKT_READY) {
        return 0;
    }
    int longest_ms = transport->closing > 0 ? NAP_MS : -1;
    for (uint32_t i = 0; i < transport->polled_count; i++) {
        struct rkt_polled_inlet *inlet = transport->polled[i];
        int limit_ms = inlet->base.receives > 0 && inlet->base.driver->arm_inlet != NULL
                           ? inlet->base.driver->arm_inlet(inlet)
                           : -1;
        longest_ms = limit_ms < 0 ? longest_ms : at_most(longest_ms, limit_ms);
    }
    if (transport->deadline_ms == 0) {
        return longest_ms;
    }
    int64_t left_ms = transport->deadline_ms - rkt_now_ms();
    return at_most(longest_ms, left_ms < 1 ? 1 : (int)(left_ms < INT_MAX ? left_ms : INT_MAX));
}

int rkt_wait(struct rkt_transport *transport, int timeout_ms, struct rkt_error *error) {
    int longest_ms = rkt_arm(transport);
    if (longest_ms == 0) {
        return 0;
    }
    /*
     * A descriptor can stay readable with nothing to report: libfabric's does while a reset socket
     * has no receive posted. Then nap without it, or a long Kafka outage would burn a core.
     */
    bool napping = transport->empty_wakes >= MAX_EMPTY_WAKES;
    if (napping) {
        timeout_ms = at_most(timeout_ms, NAP_MS);
    }
    if (longest_ms > 0) {
        timeout_ms = at_most(timeout_ms, longest_ms);
    }
    struct pollfd fds[1 + RKT_MAX_WAIT_FDS + RKT_MAX_POLLED_INLETS];
    nfds_t count = 0;
    fds[count++] = (struct pollfd){.fd = transport->wake_fd, .events = POLLIN};
    for (int i = 0; !napping && i < transport->wait_fd_count; i++) {
        fds[count++] = (struct pollfd){.fd = transport->wait_fds[i], .events = POLLIN};
    }
    for (uint32_t i = 0; !napping && i < transport->polled_count; i++) {
        const struct rkt_polled_inlet *inlet = transport->polled[i];
        fds[count++] =
            (struct pollfd){.fd = inlet->base.receives > 0 ? inlet->fd : -1, .events = POLLIN};
    }
    int ready = poll(fds, count, timeout_ms);
    if (ready < 0 && errno != EINTR) {
        return rkt_fail_system(error, "wait for completions", errno);
    }
    if (fds[0].revents != 0) {
        eventfd_t ignored;
        eventfd_read(transport->wake_fd, &ignored);
    } else if (napping) {
        transport->empty_wakes--; /* look at the descriptors once more */
    } else {
        transport->empty_wakes = ready > 0 ? transport->empty_wakes + 1 : 0;
    }
    return 0;
}

void rkt_wake(struct rkt_transport *transport) { eventfd_write(transport->wake_fd, 1); }
