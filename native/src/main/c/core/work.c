/* Checks and counts work on its way to the card, and turns completions into events. */
#include <netinet/in.h>
#include <string.h>

#include "core/driver.h"

/*
 * A failed completion tells little but its id, so the id holds all that is needed: the queue, the
 * endpoint, and a tag, or a send's number on that endpoint.
 */
enum { QUEUE_SHIFT = 62, ENDPOINT_SHIFT = 32, ENDPOINT_MASK = (1 << 30) - 1 };

static uint64_t work_id(const struct rkt_endpoint *endpoint, enum rkt_queue queue, uint32_t value) {
    return (uint64_t)queue << QUEUE_SHIFT | (uint64_t)endpoint->id << ENDPOINT_SHIFT | value;
}

enum rkt_queue rkt_queue_of(uint64_t work_id) { return (enum rkt_queue)(work_id >> QUEUE_SHIFT); }

struct rkt_endpoint *rkt_endpoint_of(struct rkt_transport *transport, uint64_t work_id) {
    return rkt_find_endpoint(transport, (uint32_t)(work_id >> ENDPOINT_SHIFT) & ENDPOINT_MASK);
}

static enum rkt_queue queue_for(const struct rkt_work *work) {
    switch (work->op) {
    case RKT_OP_RECEIVE:
        return RKT_RECEIVES;
    case RKT_OP_READ:
        return RKT_READS;
    default:
        return RKT_SENDS;
    }
}

static int resolve(struct rkt_transport *transport, enum rkt_op op, struct rkt_piece piece,
                   struct rkt_buffer *buffer, struct rkt_error *error) {
    const struct rkt_region *region = rkt_require_region(transport, piece.region, error);
    if (region == NULL) {
        return -1;
    }
    if (piece.offset > region->size || piece.length > region->size - piece.offset) {
        return rkt_fail(error, RKT_MISUSE, "%u bytes at offset %zu lie outside a region of %zu.",
                        piece.length, (size_t)piece.offset, region->size);
    }
    if (region->access != RKT_ACCESS_READ_INTO &&
        (op == RKT_OP_READ || (op == RKT_OP_RECEIVE && region->access != RKT_ACCESS_RECEIVE))) {
        return rkt_fail(error, RKT_MISUSE, "Region %u cannot take a %s: it has another access.",
                        piece.region, op == RKT_OP_READ ? "READ" : "receive");
    }
    *buffer =
        (struct rkt_buffer){region->memory + piece.offset, region->registration, piece.length};
    return 0;
}

static int prepare(struct rkt_transport *transport, const struct rkt_work *work,
                   struct rkt_request *request, struct rkt_error *error) {
    *request = (struct rkt_request){.op = work->op,
                                    .immediate = work->immediate,
                                    .remote_key = work->remote_key,
                                    .remote_address = work->remote_address};
    if ((work->op == RKT_OP_PROBE || work->op == RKT_OP_TEST_PATH) &&
        !transport->driver->can_probe) {
        return rkt_fail(error, RKT_MISUSE, "Only the verbs transport can probe a peer.");
    }
    switch (work->op) {
    case RKT_OP_RECEIVE:
    case RKT_OP_SEND:
    case RKT_OP_SEND_IMMEDIATE:
    case RKT_OP_READ:
    case RKT_OP_TEST_PATH:
        return resolve(transport, work->op,
                       (struct rkt_piece){work->region, work->length, work->offset},
                       &request->buffer, error);
    case RKT_OP_WRITE_IMMEDIATE:
    case RKT_OP_PROBE:
        return 0;
    default:
        return rkt_fail(error, RKT_MISUSE, "Operation %u does not exist.", work->op);
    }
}

/* Refusing work past these depths is what keeps the completion queue from overflowing. */
static int check_room(const struct rkt_transport *transport, const struct rkt_endpoint *endpoint,
                      enum rkt_queue queue, size_t count, struct rkt_error *error) {
    const struct rkt_options *options = &transport->options;
    const struct {
        const char *name;
        uint32_t used;
        uint32_t depth;
    } queues[] = {
        [RKT_RECEIVES] = {"receive", endpoint->receives, options->receive_depth},
        [RKT_SENDS] = {"send", endpoint->sends_posted - endpoint->sends_retired,
                       options->send_depth},
        [RKT_READS] = {"READ", endpoint->reads, options->read_depth},
    };
    if (endpoint->state == RKT_CONNECTING ||
        (endpoint->state == RKT_REQUESTED && queue != RKT_RECEIVES)) {
        return rkt_fail(error, RKT_MISUSE, "The endpoint is not connected yet.");
    }
    if (endpoint->is_inlet && queue != RKT_RECEIVES) {
        return rkt_fail(error, RKT_MISUSE, "An inlet only receives.");
    }
    if (queues[queue].used + count > queues[queue].depth) {
        return rkt_fail(error, RKT_MISUSE, "%zu outstanding would overfill a %s queue of %u.",
                        queues[queue].used + count, queues[queue].name, queues[queue].depth);
    }
    if (transport->outstanding + count > options->completion_depth) {
        return rkt_fail(error, RKT_MISUSE,
                        "%zu outstanding would overfill a completion queue of %u.",
                        transport->outstanding + count, options->completion_depth);
    }
    return 0;
}

static uint32_t *tagged_count(struct rkt_endpoint *endpoint, enum rkt_queue queue) {
    return queue == RKT_RECEIVES ? &endpoint->receives : &endpoint->reads;
}

static size_t keep_receives(struct rkt_transport *transport, struct rkt_endpoint *endpoint,
                            const struct rkt_request *requests, size_t count) {
    (void)transport;
    struct rkt_polled_inlet *inlet = (struct rkt_polled_inlet *)endpoint;
    for (size_t i = 0; i < count; i++) {
        inlet->unused[inlet->unused_count++] = (struct rkt_receive){
            requests[i].id, requests[i].buffer.start, requests[i].buffer.length};
    }
    return count;
}

static int submit(struct rkt_transport *transport, struct rkt_endpoint *endpoint,
                  enum rkt_queue queue, const struct rkt_request *requests, size_t count,
                  struct rkt_error *error) {
    if (check_room(transport, endpoint, queue, count, error) < 0) {
        return -1;
    }
    if (rkt_ensure_queues(transport, endpoint)) {
        const struct rkt_driver *driver = endpoint->driver;
        __typeof__(driver->post_sends) post =
            queue == RKT_RECEIVES ? driver->post_receives : driver->post_sends;
        uint32_t posted = (uint32_t)(driver->drain_inlet != NULL ? keep_receives : post)(
            transport, endpoint, requests, count);
        *(queue == RKT_SENDS ? &endpoint->sends_posted : tagged_count(endpoint, queue)) += posted;
        transport->outstanding += posted;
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
    enum rkt_queue queue = queue_for(work);
    struct rkt_request requests[RKT_MAX_CHAIN];
    for (uint32_t i = 0; i < count; i++) {
        if (prepare(transport, &work[i], &requests[i], error) < 0) {
            return -1;
        }
        requests[i].id = work_id(endpoint, queue,
                                 queue == RKT_SENDS ? endpoint->sends_posted + i + 1 : work[i].tag);
    }
    return submit(transport, endpoint, queue, requests, count, error);
}

int rkt_send_gathered(struct rkt_transport *transport, uint32_t id,
                      const struct rkt_message *messages, size_t count, struct rkt_error *error) {
    struct rkt_endpoint *endpoint = rkt_require_endpoint(transport, id, error);
    if (endpoint == NULL) {
        return -1;
    }
    if (count > RKT_MAX_CHAIN) {
        return rkt_fail(error, RKT_MISUSE, "One call takes up to %d messages.", RKT_MAX_CHAIN);
    }
    if (count == 0 || endpoint->state >= RKT_CLOSING) {
        return 0;
    }
    struct rkt_request requests[RKT_MAX_CHAIN];
    for (uint32_t i = 0; i < count; i++) {
        struct rkt_request *request = &requests[i];
        *request = (struct rkt_request){
            .id = work_id(endpoint, RKT_SENDS, endpoint->sends_posted + i + 1), .op = RKT_OP_SEND};
        if (resolve(transport, RKT_OP_SEND, messages[i].head, &request->buffer, error) < 0 ||
            (messages[i].tail.length > 0 &&
             resolve(transport, RKT_OP_SEND, messages[i].tail, &request->tail, error) < 0)) {
            return -1;
        }
    }
    return submit(transport, endpoint, RKT_SENDS, requests, count, error);
}

static bool share_a_queue(const struct rkt_work *a, const struct rkt_work *b) {
    return a->endpoint == b->endpoint && queue_for(a) == queue_for(b);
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
    struct rkt_endpoint *endpoint = rkt_endpoint_of(transport, work_id);
    if (endpoint == NULL || endpoint->state == RKT_CLOSED) {
        return NULL;
    }
    if (rkt_queue_of(work_id) != RKT_SENDS) {
        --*tagged_count(endpoint, rkt_queue_of(work_id));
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
    enum rkt_queue queue = rkt_queue_of(work_id);
    /* libfabric 1.19 and later read on past an oversized message. We end there, to leave no gap. */
    if (endpoint == NULL || (queue == RKT_RECEIVES && endpoint->overrun)) {
        return;
    }
    struct rkt_event event = {.endpoint = endpoint->id};
    if (queue == RKT_RECEIVES) {
        event.kind = RKT_EVENT_RECEIVED;
        event.tag = (uint32_t)work_id;
        event.length = length;
        event.has_immediate = immediate != NULL;
        event.immediate = immediate != NULL ? *immediate : 0;
    } else if (queue == RKT_READS) {
        event.kind = RKT_EVENT_READ;
        event.tag = (uint32_t)work_id;
    } else if ((int32_t)((uint32_t)work_id - endpoint->sends_reported) <= 0) {
        return; /* Soft-iWARP completes a send before the probe ahead of it. */
    } else {
        event.kind = RKT_EVENT_SENT;
        event.length = (uint32_t)work_id - endpoint->sends_reported;
        endpoint->sends_reported = (uint32_t)work_id;
    }
    rkt_emit(sink, event);
}

void rkt_complete_datagram(struct rkt_transport *transport, struct rkt_sink *sink, uint64_t work_id,
                           uint32_t length, const uint64_t *immediate, const void *source) {
    struct rkt_event event = {.kind = RKT_EVENT_DATAGRAM,
                              .endpoint = rkt_retire(transport, work_id)->id,
                              .tag = (uint32_t)work_id,
                              .length = length,
                              .immediate = immediate != NULL ? *immediate : 0,
                              .has_immediate = immediate != NULL,
                              .has_source = source != NULL,
                              .source = {[10] = 0xff, 0xff}};
    if (source != NULL && rkt_address_size(source) == sizeof(struct sockaddr_in6)) {
        memcpy(event.source, &((const struct sockaddr_in6 *)source)->sin6_addr, 16);
    } else if (source != NULL) {
        memcpy(&event.source[12], &((const struct sockaddr_in *)source)->sin_addr, 4);
    }
    rkt_emit(sink, event);
}
