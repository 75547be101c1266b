/* Checks and counts work on its way to the device, and turns completions into events. */
#include "core/driver.h"

/*
 * A failed completion tells little but its id, so the id holds all that is needed: the direction,
 * the endpoint, and a receive's tag or a send's number on that endpoint.
 */
static const uint64_t SEND_BIT = UINT64_C(1) << 63;

static uint64_t work_id(const struct rkt_endpoint *endpoint, bool receive, uint32_t value) {
    return (receive ? 0 : SEND_BIT) | (uint64_t)endpoint->id << 32 | value;
}

bool rkt_is_receive(uint64_t work_id) { return (work_id & SEND_BIT) == 0; }

static int resolve_buffer(const struct rkt_transport *transport, const struct rkt_work *work,
                          struct rkt_request *request, struct rkt_error *error) {
    if (work->region >= transport->region_count) {
        return rkt_fail(error, RKT_MISUSE, "Region %u does not exist.", work->region);
    }
    const struct rkt_region *region = &transport->regions[work->region];
    if (work->offset > region->size || work->length > region->size - work->offset) {
        return rkt_fail(error, RKT_MISUSE, "%u bytes at offset %zu lie outside a region of %zu.",
                        work->length, (size_t)work->offset, region->size);
    }
    if (work->op == RKT_OP_RECEIVE && region->access != RKT_ACCESS_RECEIVE) {
        return rkt_fail(error, RKT_MISUSE, "A region for sending cannot take a receive.");
    }
    request->buffer = region->memory + work->offset;
    request->length = work->length;
    request->registration = region->registration;
    return 0;
}

static int prepare(const struct rkt_transport *transport, const struct rkt_work *work,
                   struct rkt_request *request, struct rkt_error *error) {
    *request = (struct rkt_request){.op = work->op, .immediate = work->immediate};
    switch (work->op) {
    case RKT_OP_RECEIVE:
    case RKT_OP_SEND:
    case RKT_OP_SEND_IMMEDIATE:
        return resolve_buffer(transport, work, request, error);
    case RKT_OP_WRITE_IMMEDIATE:
        return 0;
    case RKT_OP_PROBE:
        return transport->driver->can_probe
                   ? 0
                   : rkt_fail(error, RKT_MISUSE, "Only the verbs transport can probe a peer.");
    default:
        return rkt_fail(error, RKT_MISUSE, "Operation %u does not exist.", work->op);
    }
}

/* Refusing work past these depths is what keeps the completion queue from overflowing. */
static int check_room(const struct rkt_transport *transport, const struct rkt_endpoint *endpoint,
                      bool receive, size_t count, struct rkt_error *error) {
    const struct rkt_options *options = &transport->options;
    uint32_t used = receive ? endpoint->receives : endpoint->sends_posted - endpoint->sends_retired;
    uint32_t depth = receive ? options->receive_depth : options->send_depth;
    if (endpoint->state == RKT_CONNECTING || (endpoint->state == RKT_REQUESTED && !receive)) {
        return rkt_fail(error, RKT_MISUSE, "The endpoint is not connected yet.");
    }
    if (used + count > depth) {
        return rkt_fail(error, RKT_MISUSE, "%zu outstanding would overfill a %s queue of %u.",
                        used + count, receive ? "receive" : "send", depth);
    }
    if (transport->outstanding + count > options->completion_depth) {
        return rkt_fail(error, RKT_MISUSE,
                        "%zu outstanding would overfill a completion queue of %u.",
                        transport->outstanding + count, options->completion_depth);
    }
    return 0;
}

static int post_chain(struct rkt_transport *transport, const struct rkt_work *work, size_t count,
                      struct rkt_error *error) {
    struct rkt_endpoint *endpoint = rkt_require_endpoint(transport, work->endpoint, error);
    if (endpoint == NULL) {
        return -1;
    }
    if (endpoint->state >= RKT_CLOSING) {
        return 0;
    }
    bool receive = work->op == RKT_OP_RECEIVE;
    if (check_room(transport, endpoint, receive, count, error) < 0) {
        return -1;
    }
    struct rkt_request requests[RKT_MAX_CHAIN];
    for (uint32_t i = 0; i < count; i++) {
        if (prepare(transport, &work[i], &requests[i], error) < 0) {
            return -1;
        }
        requests[i].id =
            work_id(endpoint, receive, receive ? work[i].tag : endpoint->sends_posted + i + 1);
    }
    if (rkt_ensure_queues(transport, endpoint)) {
        const struct rkt_driver *driver = transport->driver;
        uint32_t posted = (uint32_t)(receive ? driver->post_receives : driver->post_sends)(
            transport, endpoint, requests, count);
        *(receive ? &endpoint->receives : &endpoint->sends_posted) += posted;
        transport->outstanding += posted;
    }
    return 0;
}

static bool share_a_queue(const struct rkt_work *a, const struct rkt_work *b) {
    return a->endpoint == b->endpoint && (a->op == RKT_OP_RECEIVE) == (b->op == RKT_OP_RECEIVE);
}

int rkt_post(struct rkt_transport *transport, const struct rkt_work *work, size_t count,
             struct rkt_error *error) {
    while (count > 0) {
        size_t chain = 1;
        while (chain < count && chain < RKT_MAX_CHAIN && share_a_queue(work, &work[chain])) {
            chain++;
        }
        if (post_chain(transport, work, chain, error) < 0) {
            return -1;
        }
        work += chain;
        count -= chain;
    }
    return 0;
}

struct rkt_endpoint *rkt_retire(struct rkt_transport *transport, uint64_t work_id) {
    struct rkt_endpoint *endpoint =
        rkt_find_endpoint(transport, (uint32_t)((work_id & ~SEND_BIT) >> 32));
    if (endpoint == NULL || endpoint->state == RKT_CLOSED) {
        return NULL;
    }
    if (rkt_is_receive(work_id)) {
        endpoint->receives--;
        transport->outstanding--;
        return endpoint;
    }
    /* A send's completion also covers the earlier ones, which asked for none. */
    int32_t covered = (int32_t)((uint32_t)work_id - endpoint->sends_retired);
    if (covered > 0) {
        endpoint->sends_retired += (uint32_t)covered;
        transport->outstanding -= (uint32_t)covered;
    }
    return endpoint;
}

void rkt_complete(struct rkt_transport *transport, struct rkt_sink *sink, uint64_t work_id,
                  uint32_t length, const uint32_t *immediate) {
    struct rkt_endpoint *endpoint = rkt_retire(transport, work_id);
    /* libfabric 1.19 and later read on past an oversized message. We end there, to leave no gap. */
    if (endpoint == NULL || (rkt_is_receive(work_id) && endpoint->overrun)) {
        return;
    }
    struct rkt_event event = {.endpoint = endpoint->id};
    if (rkt_is_receive(work_id)) {
        event.kind = RKT_EVENT_RECEIVED;
        event.tag = (uint32_t)work_id;
        event.length = length;
        event.has_immediate = immediate != NULL;
        event.immediate = immediate != NULL ? *immediate : 0;
    } else {
        event.kind = RKT_EVENT_SENT;
        event.length = (uint32_t)work_id - endpoint->sends_reported;
        endpoint->sends_reported = (uint32_t)work_id;
    }
    rkt_emit(sink, event);
}
