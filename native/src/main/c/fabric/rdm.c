/*
 * Turns an RDM endpoint's completions into events. The provider takes in data whenever its queue is
 * read, so that is read only when all before has been delivered and the inlet still has receives.
 * The provider gets buffers of our own, since a write uses up a receive of the inlet's and none of
 * the provider's, which cannot be taken back.
 */
#include "fabric/rdm.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    GAP_MS = 1000, /* how long a message that is still arriving holds up those behind it */
    NOTICE_MS = 10000,
    BUSY_BATCH = 16, /* a read of so many shows that a pause could hold senders up */
    BUSY_MS = 2,
    RECENT_MS = 100, /* how long after anything has moved the pauses stay short */
    IDLE_NAP_MS = 10,
    CLOSING_READS = 8,
    DISCARD_MS = 1000, /* senders on shm can refill its queue for ever */
    WIND_DOWN_MS = 2000,
};

#define OVERSIZED UINT32_MAX
#define MOST_OVERFLOW ((size_t)1 << 38)

struct record {
    struct buffer *buffer; /* NULL for a write */
    uint64_t after;        /* it follows the buffers that were posted before this count */
    uint64_t immediate;
    uint32_t length;
    bool has_immediate;
    bool failed;
};

struct buffer {
    struct fi_context2 context;
    enum { FREE, POSTED, FILLED } state;
    bool in_line;
    uint64_t number;
    struct record record;
};

struct rdm_inlet {
    struct rkt_polled_inlet polled;
    struct rdm_endpoint rdm;
    char *memory; /* of the buffers, each as long as the inlet's first receive */
    size_t buffer_size;
    struct iovec overflow; /* for shm, which loops for ever on a message that does not fit */
    struct buffer buffers[RDM_RECEIVES];
    uint32_t posted;

    /* A provider gives a sender's messages buffers in order, but a large one can be filled late. */
    struct buffer *line[RDM_RECEIVES];
    uint64_t line_start;
    uint64_t line_filled; /* just past the last that is filled */
    uint64_t line_end;
    int64_t gap_ms; /* how long the first has held up others */
    int64_t gap_seen_ms;

    /* Writes, and messages that wait for no other. */
    struct record records[RDM_COMPLETIONS];
    uint64_t records_start;
    uint64_t records_end;

    struct fi_cq_tagged_entry completions[RDM_COMPLETIONS];
    int64_t moved_ms;
    int64_t busy_ms;
    int64_t notice_due_ms;
    bool closing;
    bool finished;
};

static char *start_of(const struct rdm_inlet *inlet, const struct buffer *buffer) {
    return inlet->memory + (size_t)(buffer - inlet->buffers) * inlet->buffer_size;
}

/* It costs memory only where it is touched. Returns NULL on failure. */
static void *reserve(size_t size) {
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED) {
        return NULL;
    }
    madvise(memory, size, MADV_NOHUGEPAGE);
    return memory;
}

static int map_buffers(struct rdm_inlet *inlet) {
    for (size_t size = MOST_OVERFLOW; inlet->rdm.is_shm && inlet->overflow.iov_len == 0 && size > 0;
         size /= 2) {
        inlet->overflow.iov_base = reserve(size);
        inlet->overflow.iov_len = inlet->overflow.iov_base != NULL ? size : 0;
    }
    inlet->rdm.gate.largest_message = inlet->polled.unused[0].length;
    inlet->buffer_size = inlet->rdm.gate.largest_message > 0 ? inlet->rdm.gate.largest_message : 1;
    size_t size = RDM_RECEIVES * inlet->buffer_size;
    inlet->memory = reserve(size);
    return inlet->memory == NULL
               ? -ENOMEM
               : rdm_register_buffers(&inlet->rdm, (struct iovec){inlet->memory, size});
}

/* A buffer that the provider does not take is offered again before the next read. */
static void post_buffers(struct rdm_inlet *inlet) {
    struct rdm_endpoint *rdm = &inlet->rdm;
    void *descriptors[2] = {rdm->buffers != NULL ? fi_mr_desc(rdm->buffers) : NULL};
    for (size_t i = 0; i < RDM_RECEIVES && inlet->posted < RDM_RECEIVES; i++) {
        struct buffer *buffer = &inlet->buffers[i];
        if (buffer->state != FREE) {
            continue;
        }
        struct iovec pieces[] = {{start_of(inlet, buffer), inlet->buffer_size}, inlet->overflow};
        if (fi_recvv(rdm->ep, pieces, descriptors, inlet->overflow.iov_len > 0 ? 2 : 1,
                     FI_ADDR_UNSPEC, &buffer->context) != 0) {
            return;
        }
        buffer->state = POSTED;
        inlet->posted++;
        /* The TCP provider alone finishes one message of a sender before it begins the next. */
        buffer->in_line = !rdm->is_gated || rdm->gate.has_rxm;
        if (buffer->in_line) {
            buffer->number = inlet->line_end++;
            inlet->line[buffer->number % RDM_RECEIVES] = buffer;
        }
    }
}

/* NULL if it is not a posted buffer's, as in some errors of a provider's own. */
static struct buffer *buffer_of(struct rdm_inlet *inlet, const void *context) {
    size_t offset = (uintptr_t)context - (uintptr_t)inlet->buffers;
    struct buffer *buffer = offset < sizeof inlet->buffers && offset % sizeof *buffer == 0
                                ? &inlet->buffers[offset / sizeof *buffer]
                                : NULL;
    return buffer != NULL && buffer->state == POSTED ? buffer : NULL;
}

static void keep(struct rdm_inlet *inlet, struct record record, uint64_t tag) {
    struct buffer *buffer = record.buffer;
    record.failed |= !gate_takes_back(&inlet->rdm.gate, tag);
    inlet->rdm.gate.notices |= record.failed ? 1U << RKT_NOTICE_RDM_CUT_OFF : 0;

    if (buffer != NULL) {
        buffer->state = FILLED;
        inlet->posted--;
    }
    if (buffer != NULL && buffer->in_line) {
        buffer->record = record;
        inlet->line_filled =
            buffer->number < inlet->line_filled ? inlet->line_filled : buffer->number + 1;
    } else {
        record.after = inlet->line_filled;
        inlet->records[inlet->records_end++ % RDM_COMPLETIONS] = record;
    }
}

static void keep_completion(struct rdm_inlet *inlet, const struct fi_cq_tagged_entry *completion) {
    bool is_write = (completion->flags & FI_REMOTE_WRITE) != 0;
    struct record record = {.buffer = is_write ? NULL : buffer_of(inlet, completion->op_context),
                            .immediate = completion->data,
                            .has_immediate = (completion->flags & FI_REMOTE_CQ_DATA) != 0};
    record.failed = completion->len == SHM_QUEUE_FAILED;
    size_t room = is_write ? 0 : inlet->buffer_size;
    record.length = completion->len <= room ? (uint32_t)completion->len : OVERSIZED;
    if (record.length == OVERSIZED && inlet->overflow.iov_len > 0) {
        madvise(inlet->overflow.iov_base, inlet->overflow.iov_len, MADV_DONTNEED);
    }
    if (is_write ? record.has_immediate : record.buffer != NULL) {
        keep(inlet, record, is_write ? 0 : completion->tag);
    }
}

static void keep_error(struct rdm_inlet *inlet) {
    struct fi_cq_err_entry error = {0};
    if (fi_cq_readerr(inlet->rdm.cq, &error, 0) < 1) {
        return;
    }
    struct record record = {.buffer = buffer_of(inlet, error.op_context),
                            .length = OVERSIZED,
                            .failed = abs(error.err) != FI_ETRUNC};
    if (record.buffer != NULL) {
        keep(inlet, record, error.tag);
    } else if (abs(error.err) != FI_ECANCELED) {
        inlet->rdm.gate.lost++;
        inlet->rdm.gate.notices |= 1U << RKT_NOTICE_RDM_CUT_OFF;
    }
}

static bool has_unreported(struct fabric_transport *owner, const struct gate *gate) {
    size_t fd = 0;
    for (struct fabric_socket *socket; (socket = fabric_next_socket(owner, &fd)) != NULL;) {
        if (socket->gate == gate && socket->lane.unreported > 0) {
            return true;
        }
    }
    return false;
}

static size_t room_for_records(const struct rdm_inlet *inlet) {
    return RDM_COMPLETIONS - (size_t)(inlet->records_end - inlet->records_start);
}

/* Lets the provider work once. Returns true if anything came of it. */
static bool read_queue(struct rkt_transport *transport, struct rdm_inlet *inlet, uint32_t wanted) {
    struct gate *gate = &inlet->rdm.gate;
    post_buffers(inlet);
    uint32_t spare = gate->passed < inlet->posted ? inlet->posted - (uint32_t)gate->passed : 0;
    gate->allowance = spare < wanted ? spare : wanted;
    gate->moved = false;
    gate->response_held = false;
    ssize_t count = inlet->rdm.has_shm_queue
                        ? shm_queue_read(&inlet->rdm.shm_queue, inlet->rdm.cq, inlet->posted,
                                         inlet->completions)
                        : fi_cq_read(inlet->rdm.cq, inlet->completions, room_for_records(inlet));
    gate->round += gate->allowance > 0; /* Every socket that wanted its share has had it. */
    gate->allowance = 0;
    for (ssize_t i = 0; i < count; i++) {
        keep_completion(inlet, &inlet->completions[i]);
    }
    if (count == -FI_EAVAIL) {
        keep_error(inlet);
    } else if (count < 0 && count != -FI_EAGAIN) {
        rkt_close_on_error(transport, &inlet->polled.base, "read the RDM endpoint's queue",
                           (int)-count);
    }
    gate->all_fetching =
        count == -FI_EAGAIN && inlet->posted == RDM_RECEIVES && gate->passed >= RDM_RECEIVES;
    bool moved = count > 0 || count == -FI_EAVAIL || gate->moved;
    if (!moved && gate->passed > 0 && inlet->posted > 0 &&
        !has_unreported(as_fabric(transport), gate)) {
        gate->passed = 0; /* They went with their connection. */
    }
    inlet->moved_ms = moved ? rkt_now_ms() : inlet->moved_ms;
    inlet->busy_ms = count >= BUSY_BATCH ? inlet->moved_ms : inlet->busy_ms;
    return moved;
}

/* Time in which the provider was not driven does not count against the sender. */
static bool gap_has_ended(struct rdm_inlet *inlet) {
    int64_t now_ms = rkt_now_ms();
    int64_t passed_ms = now_ms - inlet->gap_seen_ms;
    inlet->gap_ms += passed_ms < IDLE_NAP_MS ? passed_ms : IDLE_NAP_MS;
    inlet->gap_seen_ms = now_ms;
    return inlet->gap_ms >= GAP_MS || room_for_records(inlet) < SHM_QUEUE_ENTRIES ||
           inlet->closing || inlet->rdm.gate.response_held;
}

/* Takes the record whose turn it is, and frees its buffer, which keeps its bytes until a read. */
static bool next_record(struct rdm_inlet *inlet, struct record *record) {
    for (;;) {
        *record = inlet->records[inlet->records_start % RDM_COMPLETIONS];
        if (inlet->records_start < inlet->records_end && record->after <= inlet->line_start) {
            inlet->records_start++;
            break;
        }
        struct buffer *first = inlet->line[inlet->line_start % RDM_RECEIVES];
        if (inlet->line_start >= inlet->line_filled) {
            inlet->gap_ms = 0;
            return false;
        }
        if (first->state != FILLED && !gap_has_ended(inlet)) {
            return false;
        }
        inlet->line_start++;
        first->in_line = false;
        if (first->state == FILLED) {
            *record = first->record;
            inlet->gap_ms =
                inlet->gap_ms < GAP_MS ? 0 : inlet->gap_ms; /* One wait ends all gaps. */
            break;
        }
    }
    if (record->buffer != NULL) {
        record->buffer->state = FREE;
    }
    return true;
}

/* Returns true if the inlet and the sink could take more. */
static bool deliver(struct rkt_transport *transport, struct rdm_inlet *inlet,
                    struct rkt_sink *sink) {
    struct rkt_polled_inlet *polled = &inlet->polled;
    while (polled->unused_count > 0 && rkt_room(sink) > 0) {
        struct record record = {.length = OVERSIZED};
        if (inlet->rdm.gate.oversized > 0) {
            inlet->rdm.gate.oversized--;
        } else if (!next_record(inlet, &record)) {
            return true;
        }
        if (record.failed) {
            inlet->rdm.gate.lost++;
            continue;
        }
        struct rkt_receive receive = polled->unused[--polled->unused_count];
        if (record.buffer != NULL && record.length <= receive.length) {
            memcpy(receive.start, start_of(inlet, record.buffer), record.length);
        }
        rkt_complete_datagram(transport, sink, receive.id, record.length,
                              record.has_immediate ? &record.immediate : NULL, NULL);
    }
    return false;
}

/* Counts what the provider and the kernel have taken for which no receive is left. */
static void discard_rest(struct rkt_transport *transport, struct rdm_inlet *inlet) {
    struct gate *gate = &inlet->rdm.gate;
    int64_t end_ms = rkt_now_ms() + DISCARD_MS;
    bool moved = inlet->memory != NULL;
    for (int reads = 0;; reads++) {
        for (struct record record; next_record(inlet, &record);) {
            gate->lost++;
        }
        if (!moved || reads >= CLOSING_READS || rkt_now_ms() >= end_ms) {
            break;
        }
        moved = read_queue(transport, inlet, 0);
        reads -= inlet->rdm.has_shm_queue && inlet->rdm.shm_queue.keeps_messages;
    }
    size_t fd = 0;
    for (struct fabric_socket *socket;
         (socket = fabric_next_socket(as_fabric(transport), &fd)) != NULL;) {
        if (socket->gate == gate && socket->wire.handshake_received) {
            gate_discard(socket);
            gate_end(socket);
        }
    }
    gate->lost += gate->passed + gate->oversized;
}

/* A sender that is refused connects again at once, so these are spaced out. */
static void report_notices(struct rdm_inlet *inlet, struct rkt_sink *sink) {
    uint32_t *notices = &inlet->rdm.gate.notices;
    if (*notices == 0 || rkt_now_ms() < inlet->notice_due_ms) {
        return;
    }
    for (; *notices != 0 && rkt_room(sink) > 0; *notices &= *notices - 1) {
        rkt_emit_notice(sink, (enum rkt_notice)__builtin_ctz(*notices));
    }
    inlet->notice_due_ms = rkt_now_ms() + NOTICE_MS;
}

static bool rdm_drain(struct rkt_transport *transport, struct rkt_polled_inlet *polled,
                      struct rkt_sink *sink) {
    struct rdm_inlet *inlet = (struct rdm_inlet *)polled;
    if (inlet->finished) {
        return true;
    }
    int result = inlet->memory == NULL && polled->unused_count > 0 ? map_buffers(inlet) : 0;
    if (result != 0) {
        rkt_close_on_error(transport, &polled->base, "set up the RDM endpoint's buffers", -result);
        inlet->finished = true;
        return true;
    }
    report_notices(inlet, sink);
    /* A message that never ends must not keep the thread here. */
    for (int reads = 0; deliver(transport, inlet, sink) && reads < RDM_RECEIVES &&
                        read_queue(transport, inlet, polled->unused_count);
         reads++) {
    }
    if (rkt_room(sink) == 0) {
        return false;
    }
    if (inlet->closing) {
        discard_rest(transport, inlet);
        inlet->finished = true;
    }
    if (inlet->rdm.gate.lost > 0) {
        rkt_emit_dropped(sink, &polled->base, (uint32_t)inlet->rdm.gate.lost);
        inlet->rdm.gate.lost = 0;
    }
    return true;
}

/* Some providers have nothing to sleep on, and the sockets behind a gate stay readable. */
static int rdm_arm(struct rkt_polled_inlet *polled) {
    const struct rdm_inlet *inlet = (struct rdm_inlet *)polled;
    int64_t now_ms = rkt_now_ms();
    if (now_ms - inlet->busy_ms < BUSY_MS) {
        return 0;
    }
    return now_ms - inlet->moved_ms < RECENT_MS ? 1 : IDLE_NAP_MS;
}

static int rdm_open(struct rkt_transport *transport, struct rkt_endpoint *endpoint,
                    const struct rkt_inlet *inlet, struct rkt_queue_pair *unused,
                    struct rkt_error *error) {
    (void)unused;
    return rdm_open_endpoint(as_fabric(transport), &((struct rdm_inlet *)endpoint)->rdm, inlet,
                             &endpoint->details, error);
}

/* The next drain does the work, since it has a sink. */
static void rdm_disconnect(struct rkt_transport *transport, struct rkt_endpoint *endpoint) {
    (void)transport;
    ((struct rdm_inlet *)endpoint)->closing = true;
}

/* ofi_rxm cannot be closed with a message in hand either. */
static void wind_down(struct rkt_transport *transport, struct rdm_inlet *inlet) {
    if (!inlet->finished) {
        discard_rest(transport, inlet);
    }
    int64_t end_ms = rkt_now_ms() + WIND_DOWN_MS;
    while (has_unreported(as_fabric(transport), &inlet->rdm.gate) && rkt_now_ms() < end_ms) {
        read_queue(transport, inlet, 0);
        for (struct record record; next_record(inlet, &record);) {
        }
    }
}

static void rdm_destroy(struct rkt_transport *transport, struct rkt_endpoint *endpoint) {
    struct rdm_inlet *inlet = (struct rdm_inlet *)endpoint;
    inlet->closing = true;
    wind_down(transport, inlet);
    rdm_close_endpoint(as_fabric(transport), &inlet->rdm);
    if (inlet->overflow.iov_len > 0) {
        munmap(inlet->overflow.iov_base, inlet->overflow.iov_len);
    }
    if (inlet->memory != NULL) {
        munmap(inlet->memory, RDM_RECEIVES * inlet->buffer_size);
    }
}

const struct rkt_driver rkt_rdm_driver = {
    .endpoint_size = sizeof(struct rdm_inlet),
    .open_inlet = rdm_open,
    .drain_inlet = rdm_drain,
    .arm_inlet = rdm_arm,
    .disconnect = rdm_disconnect,
    .destroy = rdm_destroy,
};
