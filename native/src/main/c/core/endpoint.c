/* The table of endpoints, and the life of one: requested or connecting, open, closing, closed. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/driver.h"

/* An id is a generation above an index, in 30 bits, so a late completion finds no endpoint. */
enum { INDEX_BITS = 16, MAX_ENDPOINTS = 1 << INDEX_BITS, GENERATIONS = 1 << 14 };

struct rkt_endpoint_entry {
    struct rkt_endpoint *endpoint;
    uint32_t generation;
};

static bool grow_table(struct rkt_transport *transport) {
    uint32_t old = transport->endpoint_capacity;
    uint32_t capacity = old == 0 ? 16 : old * 2;
    if (capacity > MAX_ENDPOINTS) {
        return false;
    }
    struct rkt_endpoint_entry *entries = realloc(transport->endpoints, capacity * sizeof *entries);
    if (entries == NULL) {
        return false;
    }
    memset(entries + old, 0, (capacity - old) * sizeof *entries);
    transport->endpoints = entries;
    transport->endpoint_capacity = capacity;
    transport->next_endpoint = old;
    return true;
}

static bool advance_to_empty_entry(struct rkt_transport *transport) {
    for (uint32_t tried = 0; tried < transport->endpoint_capacity; tried++) {
        transport->next_endpoint = (transport->next_endpoint + 1) % transport->endpoint_capacity;
        if (transport->endpoints[transport->next_endpoint].endpoint == NULL) {
            return true;
        }
    }
    return grow_table(transport);
}

struct rkt_endpoint *rkt_add_endpoint(struct rkt_transport *transport, enum rkt_state state,
                                      const void *peer) {
    return rkt_add_endpoint_of(transport, transport->driver, state, peer);
}

struct rkt_endpoint *rkt_add_endpoint_of(struct rkt_transport *transport,
                                         const struct rkt_driver *driver, enum rkt_state state,
                                         const void *peer) {
    struct rkt_endpoint *endpoint =
        advance_to_empty_entry(transport) ? calloc(1, driver->endpoint_size) : NULL;
    if (endpoint == NULL) {
        return NULL;
    }
    struct rkt_endpoint_entry *entry = &transport->endpoints[transport->next_endpoint];
    entry->endpoint = endpoint;
    entry->generation = entry->generation % (GENERATIONS - 1) + 1;
    endpoint->id = entry->generation << INDEX_BITS | transport->next_endpoint;
    endpoint->driver = driver;
    endpoint->state = state;
    memcpy(&endpoint->peer, peer, rkt_address_size(peer));
    return endpoint;
}

void rkt_forget_endpoint(struct rkt_transport *transport, struct rkt_endpoint *endpoint) {
    transport->endpoints[endpoint->id % MAX_ENDPOINTS].endpoint = NULL;
    free(endpoint);
}

void rkt_destroy_endpoint(struct rkt_transport *transport, struct rkt_endpoint *endpoint) {
    endpoint->driver->destroy(transport, endpoint);
    for (uint32_t i = 0; i < transport->polled_count; i++) {
        if (&transport->polled[i]->base == endpoint) {
            free(transport->polled[i]->unused);
            transport->polled[i] = transport->polled[--transport->polled_count];
        }
    }
}

void rkt_keep_greeting(struct rkt_endpoint *endpoint, const void *greeting, size_t size) {
    if (greeting != NULL) {
        endpoint->greeting_size = (uint8_t)(size < RKT_GREETING_BYTES ? size : RKT_GREETING_BYTES);
        memcpy(endpoint->greeting, greeting, endpoint->greeting_size);
    }
}

struct rkt_endpoint *rkt_endpoint_at(struct rkt_transport *transport, uint32_t index) {
    return index < transport->endpoint_capacity ? transport->endpoints[index].endpoint : NULL;
}

struct rkt_endpoint *rkt_find_endpoint(struct rkt_transport *transport, uint32_t id) {
    struct rkt_endpoint *endpoint = rkt_endpoint_at(transport, id % MAX_ENDPOINTS);
    return endpoint != NULL && endpoint->id == id ? endpoint : NULL;
}

struct rkt_endpoint *rkt_require_endpoint(struct rkt_transport *transport, uint32_t id,
                                          struct rkt_error *error) {
    struct rkt_endpoint *endpoint = rkt_find_endpoint(transport, id);
    if (endpoint == NULL) {
        rkt_fail(error, RKT_MISUSE, "Endpoint %u does not exist, or was released.", id);
    }
    return endpoint;
}

bool rkt_ensure_queues(struct rkt_transport *transport, struct rkt_endpoint *endpoint) {
    if (endpoint->state < RKT_CLOSING && !endpoint->has_queues) {
        endpoint->has_queues = true;
        transport->driver->create_queues(transport, endpoint);
    }
    return endpoint->state < RKT_CLOSING;
}

void rkt_mark_connected(struct rkt_endpoint *endpoint, struct rkt_sink *sink) {
    if (endpoint->state < RKT_CLOSING) {
        endpoint->state = RKT_OPEN;
        rkt_emit(sink, (struct rkt_event){.kind = RKT_EVENT_CONNECTED, .endpoint = endpoint->id});
    }
}

/* One fault is reported on several queues, in any order. The most telling report wins. */
static int precedence(enum rkt_cause cause) {
    switch (cause) {
    case RKT_CLOSED_BY_PEER:
        return 0;
    case RKT_MESSAGE_TOO_LARGE:
        return 2;
    case RKT_CLOSED_HERE:
        return 3;
    default:
        return 1;
    }
}

void rkt_begin_close(struct rkt_transport *transport, struct rkt_endpoint *endpoint,
                     enum rkt_cause cause, const char *format, ...) {
    bool first = endpoint->state < RKT_CLOSING;
    if (first ||
        (cause != RKT_CLOSED_HERE && precedence(cause) > precedence(endpoint->reason.cause))) {
        va_list arguments;
        va_start(arguments, format);
        endpoint->reason.cause = cause;
        (void)vsnprintf(endpoint->reason.text, sizeof endpoint->reason.text, format, arguments);
        va_end(arguments);
    }
    if (first) {
        endpoint->driver->disconnect(transport, endpoint);
        endpoint->state = RKT_CLOSING;
        endpoint->flush_deadline_ms = rkt_now_ms() + endpoint->driver->flush_timeout_ms;
        transport->closing++;
    }
}

void rkt_close_on_error(struct rkt_transport *transport, struct rkt_endpoint *endpoint,
                        const char *action, int number) {
    struct rkt_error error;
    rkt_fail_system(&error, action, number);
    rkt_begin_close(transport, endpoint, error.cause, "%s", error.text);
}

void rkt_close_overrun(struct rkt_transport *transport, struct rkt_endpoint *endpoint) {
    endpoint->overrun = true;
    rkt_begin_close(transport, endpoint, RKT_MESSAGE_TOO_LARGE,
                    "The peer sent a message larger than a receive buffer.");
}

void rkt_close_refused(struct rkt_transport *transport, struct rkt_endpoint *endpoint,
                       const void *reason, size_t length) {
    /* These are a peer's bytes, padded with zeros, on their way to a log or a terminal. */
    const char *bytes = reason;
    char text[RKT_MAX_REJECT_TEXT + 1] = "";
    for (size_t i = 0; bytes != NULL && i < length && i < RKT_MAX_REJECT_TEXT && bytes[i]; i++) {
        text[i] = (char)(bytes[i] >= ' ' && bytes[i] <= '~' ? bytes[i] : '?');
    }
    if (text[0] != '\0') {
        rkt_begin_close(transport, endpoint, RKT_REFUSED, "The peer refused the connection: %s",
                        text);
    } else {
        rkt_begin_close(transport, endpoint, RKT_REFUSED,
                        "The connection was refused. Check that the receiver is running, on this "
                        "port and with the same transport.");
    }
}

/* Called only when no completion is waiting, so that CLOSED is the endpoint's last event. */
void rkt_finish_closes(struct rkt_transport *transport, struct rkt_sink *sink) {
    for (uint32_t i = 0; transport->closing > 0 && i < transport->endpoint_capacity; i++) {
        struct rkt_endpoint *endpoint = transport->endpoints[i].endpoint;
        if (endpoint == NULL || endpoint->state != RKT_CLOSING || rkt_room(sink) == 0) {
            continue;
        }
        uint32_t unflushed = endpoint->receives + endpoint->reads +
                             (endpoint->sends_posted - endpoint->sends_retired);
        if (unflushed == 0 || rkt_now_ms() >= endpoint->flush_deadline_ms) {
            rkt_destroy_endpoint(transport, endpoint);
            transport->outstanding -= unflushed;
            transport->closing--;
            endpoint->state = RKT_CLOSED;
            rkt_emit(sink, (struct rkt_event){.kind = RKT_EVENT_CLOSED, .endpoint = endpoint->id});
        }
    }
}

void rkt_destroy_endpoints(struct rkt_transport *transport) {
    for (uint32_t i = 0; i < transport->endpoint_capacity; i++) {
        struct rkt_endpoint *endpoint = transport->endpoints[i].endpoint;
        if (endpoint != NULL && endpoint->state < RKT_CLOSING) {
            endpoint->driver->disconnect(transport, endpoint);
        }
        if (endpoint != NULL && endpoint->state < RKT_CLOSED) {
            rkt_destroy_endpoint(transport, endpoint);
        }
        free(endpoint);
    }
    free(transport->endpoints);
}

int rkt_connect(struct rkt_transport *transport, const struct rkt_address *peer,
                const void *greeting, size_t greeting_size, struct rkt_error *error) {
    if (greeting_size > RKT_GREETING_BYTES) {
        return rkt_fail(error, RKT_MISUSE, "A greeting has up to %d bytes.", RKT_GREETING_BYTES);
    }
    struct sockaddr_storage address;
    if (rkt_parse_address(peer->ip, peer->port, &address, error) < 0) {
        return -1;
    }
    struct rkt_endpoint *endpoint = rkt_add_endpoint(transport, RKT_CONNECTING, &address);
    if (endpoint == NULL) {
        return rkt_fail(error, RKT_SYSTEM_ERROR, "There is no memory for another connection.");
    }
    rkt_keep_greeting(endpoint, greeting, greeting_size);
    transport->driver->connect(transport, endpoint);
    return (int)endpoint->id;
}

int rkt_connect_reader(struct rkt_transport *transport, const struct rkt_address *peer,
                       uint32_t timeout_ms, bool repeats, struct rkt_error *error) {
    if (transport->options.kind != RKT_VERBS || transport->options.read_depth == 0 ||
        timeout_ms == 0) {
        return rkt_fail(error, RKT_MISUSE, "A reader needs verbs, a READ depth and a timeout.");
    }
    int id = rkt_connect(transport, peer, NULL, 0, error);
    if (id >= 0) { /* The request leaves only from a later poll. */
        struct rkt_endpoint *endpoint = rkt_find_endpoint(transport, (uint32_t)id);
        endpoint->read_timeout_ms = timeout_ms;
        endpoint->never_repeats = !repeats;
    }
    return id;
}

int rkt_details(struct rkt_transport *transport, uint32_t id, struct rkt_details *details,
                struct rkt_error *error) {
    struct rkt_endpoint *endpoint = rkt_require_endpoint(transport, id, error);
    if (endpoint == NULL) {
        return -1;
    }
    *details = endpoint->details;
    return 0;
}

int rkt_greeting(struct rkt_transport *transport, uint32_t id, uint8_t greeting[RKT_GREETING_BYTES],
                 struct rkt_error *error) {
    struct rkt_endpoint *endpoint = rkt_require_endpoint(transport, id, error);
    if (endpoint == NULL) {
        return -1;
    }
    memcpy(greeting, endpoint->greeting, RKT_GREETING_BYTES);
    return 0;
}

int rkt_peer(struct rkt_transport *transport, uint32_t id, struct rkt_address *peer,
             struct rkt_error *error) {
    struct rkt_endpoint *endpoint = rkt_require_endpoint(transport, id, error);
    if (endpoint == NULL) {
        return -1;
    }
    *peer = rkt_format_address(&endpoint->peer);
    return 0;
}

static struct rkt_endpoint *require_request(struct rkt_transport *transport, uint32_t id,
                                            struct rkt_error *error) {
    struct rkt_endpoint *endpoint = rkt_require_endpoint(transport, id, error);
    if (endpoint != NULL && (endpoint->state == RKT_CONNECTING || endpoint->state == RKT_OPEN)) {
        rkt_fail(error, RKT_MISUSE, "Only a connection request can be accepted or rejected.");
        return NULL;
    }
    return endpoint;
}

int rkt_accept(struct rkt_transport *transport, uint32_t id, struct rkt_error *error) {
    struct rkt_endpoint *endpoint = require_request(transport, id, error);
    if (endpoint == NULL) {
        return -1;
    }
    if (rkt_ensure_queues(transport, endpoint)) {
        transport->driver->accept(transport, endpoint);
    }
    if (endpoint->state == RKT_REQUESTED) {
        endpoint->state = RKT_OPEN;
    }
    return 0;
}

int rkt_reject(struct rkt_transport *transport, uint32_t id, const char *reason,
               struct rkt_error *error) {
    struct rkt_endpoint *endpoint = require_request(transport, id, error);
    if (endpoint == NULL) {
        return -1;
    }
    if (endpoint->state == RKT_REQUESTED) {
        transport->driver->reject(transport, endpoint, reason,
                                  strnlen(reason, RKT_MAX_REJECT_TEXT));
        rkt_begin_close(transport, endpoint, RKT_CLOSED_HERE, "This side refused the connection.");
    }
    return 0;
}

int rkt_disconnect(struct rkt_transport *transport, uint32_t id, struct rkt_error *error) {
    struct rkt_endpoint *endpoint = rkt_require_endpoint(transport, id, error);
    if (endpoint == NULL) {
        return -1;
    }
    rkt_begin_close(transport, endpoint, RKT_CLOSED_HERE, "This side closed the connection.");
    return 0;
}

int rkt_release(struct rkt_transport *transport, uint32_t id, struct rkt_error *reason,
                struct rkt_error *error) {
    struct rkt_endpoint *endpoint = rkt_require_endpoint(transport, id, error);
    if (endpoint == NULL) {
        return -1;
    }
    if (endpoint->state != RKT_CLOSED) {
        return rkt_fail(error, RKT_MISUSE, "An endpoint is released after its CLOSED event.");
    }
    *reason = endpoint->reason;
    rkt_forget_endpoint(transport, endpoint);
    return 0;
}
