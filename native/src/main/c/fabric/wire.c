/*
 * Decides which of a peer's packets libfabric may parse. Its TCP providers crash on a tagged send
 * or an ack that nothing awaits, and trust the counts in a header. So only what this transport uses
 * is let through: messages, READs, and the answers to our own. Payloads are skipped unread.
 */
#include "fabric/wire.h"

#include <endian.h>
#include <string.h>

#include "fabric/packets.h"

enum { MAX_RANGES = 4, MAX_RANGE_BITS = 56, MAX_REPLIES_OWED = 4096 };

static const char MALFORMED[] = "a packet that is not libfabric's";
static const char REMOTE_WRITE[] = "a remote write";
static const char TAGGED_SEND[] = "a tagged message";

static uint64_t to_host(const struct wire *wire, uint64_t value) {
    return wire->network_order ? be64toh(value) : value;
}

static struct packet_header packet_at(const struct wire *wire, const void *header) {
    struct packet_header packet;
    memcpy(&packet, header, sizeof packet);
    packet.flags = wire->network_order ? be16toh(packet.flags) : packet.flags;
    packet.size = to_host(wire, packet.size);
    return packet;
}

static struct range range_of(const struct wire *wire, const struct wire_direction *side, size_t i) {
    struct range range;
    memcpy(&range, side->header + sizeof(struct packet_header) + i * sizeof range, sizeof range);
    return (struct range){to_host(wire, range.address), to_host(wire, range.length),
                          to_host(wire, range.key)};
}

static size_t header_bytes_missing(const struct wire_direction *side) {
    if (!side->has_handshake_header) {
        return sizeof(struct handshake_header) - side->header_size;
    }
    size_t size = sizeof(struct packet_header);
    size_t stated = side->header[offsetof(struct packet_header, header_size)];
    return (side->header_size >= size && stated > size ? stated : size) - side->header_size;
}

/* Moves `done` over a payload or a header. Returns true if that completed a header. */
static bool advance(struct wire_direction *side, const uint8_t *bytes, size_t size, size_t *done) {
    size_t left = size - *done;
    if (side->payload_left > 0) {
        size_t skipped = left < side->payload_left ? left : (size_t)side->payload_left;
        side->payload_left -= skipped;
        *done += skipped;
        return false;
    }
    size_t missing = header_bytes_missing(side);
    size_t taken = left < missing ? left : missing;
    memcpy(side->header + side->header_size, bytes + *done, taken);
    side->header_size += taken;
    *done += taken;
    if (header_bytes_missing(side) > 0) {
        return false;
    }
    side->header_size = 0;
    return true;
}

/* libfabric checks the rest of a handshake well enough. */
static struct handshake_header begin_handshake(struct wire_direction *side) {
    struct handshake_header header;
    memcpy(&header, side->header, sizeof header);
    side->has_handshake_header = true;
    side->payload_left = be16toh(header.data_size);
    return header;
}

/* libfabric queues replies without limit for a peer that does not read them. */
static const char *owe_reply(struct wire *wire) {
    return ++wire->replies_owed > MAX_REPLIES_OWED
               ? "thousands of requests without reading the replies"
               : NULL;
}

static const char *check_ack(struct wire *wire, struct packet_header packet) {
    if (packet.header_size != sizeof packet || packet.size != sizeof packet) {
        return MALFORMED;
    }
    if (wire->acks_awaited == 0) {
        return "an acknowledgement of nothing";
    }
    wire->acks_awaited--;
    return NULL;
}

static const char *check_message(struct wire *wire, struct packet_header packet) {
    if (packet.flags & TAGGED) {
        return TAGGED_SEND;
    }
    size_t immediate_size = packet.flags & HAS_IMMEDIATE ? sizeof(uint64_t) : 0;
    if ((packet.flags & ~(HAS_IMMEDIATE | TRANSMIT_COMPLETE | WANTS_ACK)) != 0 ||
        packet.header_size != sizeof packet + immediate_size) {
        return MALFORMED;
    }
    if (!wire->is_rdm && !fit_add(&wire->fit, FIT_MESSAGE, wire->in.payload_left)) {
        return "a message when memory had run out here";
    }
    return packet.flags & WANTS_ACK ? owe_reply(wire) : NULL;
}

static const char *check_read(struct wire *wire, struct packet_header packet) {
    if (packet.flags != 0 || packet.range_count < 1 || packet.range_count > MAX_RANGES ||
        packet.header_size != sizeof packet + packet.range_count * sizeof(struct range) ||
        packet.size != packet.header_size) {
        return "a READ that is empty or malformed";
    }
    /* libfabric checks the key and the bounds, but with sums that can wrap. */
    for (size_t i = 0; i < packet.range_count; i++) {
        struct range range = range_of(wire, &wire->in, i);
        if ((range.address | range.length) >> MAX_RANGE_BITS != 0) {
            return "a READ outside every region";
        }
    }
    return owe_reply(wire);
}

/* libfabric would take a short response for a whole one, and leave old bytes in the buffer. */
static const char *check_read_response(struct wire *wire, struct packet_header packet) {
    if (packet.flags != 0 || packet.header_size != sizeof packet) {
        return MALFORMED;
    }
    bool awaited =
        wire->reads_answered < wire->reads_sent &&
        wire->read_lengths[wire->reads_answered++ % wire->read_capacity] == wire->in.payload_left;
    return awaited ? NULL : "a response that matches no READ";
}

/* To an RDM endpoint, it is a record. Its ranges are all zeros: no bytes, at 0, under the key 0. */
static const char *check_empty_write(struct wire *wire, struct packet_header packet) {
    static const uint8_t ZEROS[MAX_RANGES * sizeof(struct range)];
    size_t start = sizeof packet + (packet.flags & HAS_IMMEDIATE ? sizeof(uint64_t) : 0);
    size_t size = packet.range_count * sizeof(struct range);
    if ((packet.flags & ~(HAS_IMMEDIATE | TRANSMIT_COMPLETE | WANTS_ACK | WANTS_COMMIT)) != 0 ||
        size > sizeof ZEROS || packet.header_size != start + size ||
        packet.size != packet.header_size || memcmp(wire->in.header + start, ZEROS, size) != 0) {
        return REMOTE_WRITE;
    }
    return packet.flags & (WANTS_ACK | WANTS_COMMIT) ? owe_reply(wire) : NULL;
}

static const char *check_packet(struct wire *wire) {
    struct packet_header packet = packet_at(wire, wire->in.header);
    if (packet.size < packet.header_size) {
        return MALFORMED;
    }
    wire->in.payload_left = packet.size - packet.header_size;
    switch (packet.op) {
    case OP_MESSAGE:
        return packet.subtype == SUBTYPE_ACK ? check_ack(wire, packet)
                                             : check_message(wire, packet);
    case OP_READ:
        return wire->is_rdm ? "a READ" : check_read(wire, packet);
    case OP_READ_RESPONSE:
        return check_read_response(wire, packet);
    case OP_TAGGED:
    case OP_TAGGED_RENDEZVOUS:
        return TAGGED_SEND;
    case OP_WRITE:
        return wire->is_rdm ? check_empty_write(wire, packet) : REMOTE_WRITE;
    default:
        return MALFORMED;
    }
}

size_t wire_check_received(struct wire *wire, const uint8_t *bytes, size_t size) {
    struct wire_direction *in = &wire->in;
    for (size_t done = 0; done < size;) {
        bool has_header = advance(in, bytes, size, &done);
        if (has_header && !in->has_handshake_header) {
            wire->network_order = begin_handshake(in).one != 1;
        } else if (has_header) {
            wire->fault = check_packet(wire);
            if (wire->fault != NULL) {
                return done - 1;
            }
        }
        wire->handshake_received |= in->has_handshake_header && in->payload_left == 0;
    }
    return size;
}

bool wire_is_mid_chain(const struct wire *wire, const struct iovec *first, size_t size) {
    const struct wire_direction *out = &wire->out;
    if (!out->has_handshake_header || out->header_size > 0 || out->payload_left > 0 ||
        first->iov_len < sizeof(struct packet_header)) {
        return false;
    }
    struct packet_header packet = packet_at(wire, first->iov_base);
    return packet.op == OP_MESSAGE && packet.subtype != SUBTYPE_ACK &&
           (packet.flags & WANTS_ACK) == 0 && packet.size == size;
}

static void note_packet(struct wire *wire) {
    struct packet_header packet = packet_at(wire, wire->out.header);
    wire->out.payload_left = packet.size - packet.header_size;
    if (packet.op == OP_READ) {
        wire->read_lengths[wire->reads_sent++ % wire->read_capacity] =
            range_of(wire, &wire->out, 0).length;
    } else if (packet.op == OP_READ_RESPONSE || packet.subtype == SUBTYPE_ACK) {
        wire->replies_owed -= wire->replies_owed > 0;
    } else {
        wire->sending_wants_ack = (packet.flags & WANTS_ACK) != 0;
    }
}

void wire_note_sent(struct wire *wire, const uint8_t *bytes, size_t size) {
    struct wire_direction *out = &wire->out;
    for (size_t done = 0; done < size;) {
        bool has_header = advance(out, bytes, size, &done);
        if (has_header && !out->has_handshake_header) {
            begin_handshake(out);
        } else if (has_header) {
            note_packet(wire);
        }
        /* Until its last byte has left, libfabric is not ready for a message's ack. */
        if (wire->sending_wants_ack && out->payload_left == 0) {
            wire->sending_wants_ack = false;
            wire->acks_awaited++;
        }
    }
}
