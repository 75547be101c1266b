#include <endian.h>
#include <errno.h>

#include <string.h>
#include <sys/ioctl.h>

#include "fabric/fabric.h"

enum { SHARE = 128, PACKET_VERSION = 3, REQUEST_BYTES = 8, RXM_REQUEST_BYTES = 24 };

enum { REQUEST_PORT_OFFSET = 2, RXM_REQUEST_PORT_OFFSET = 4 };

/* ofi_rxm keeps each packet that finds no receive in a buffer. The limits are for one sender. */
enum { RXM_BUFFER_BYTES = 16384, HELD_FOR_ORDER = 64 << 20, MOST_HELD = 256 << 20 };

enum verdict { ADMIT, WAIT, REFUSE };

static size_t least(uint64_t a, uint64_t b) { return (size_t)(a < b ? a : b); }

static bool port_is_taken(const struct fabric_socket *socket, uint16_t port) {
    size_t fd = 0;
    for (struct fabric_socket *other; (other = fabric_next_socket(socket->owner, &fd)) != NULL;) {
        if (other->gate == socket->gate && other->lane.port == port) {
            return true;
        }
    }
    return false;
}

/*
 * A request from the IP and listening port of a live connection makes the provider close that one,
 * with all that waits in it. We never connect to a sender, so each is given a port of its own.
 */
static bool replace_port(struct fabric_socket *socket, uint8_t *request) {
    struct gate *gate = socket->gate;
    for (int tries = 0; tries <= UINT16_MAX; tries++) {
        if (++gate->last_port != 0 && !port_is_taken(socket, gate->last_port)) {
            socket->lane.port = gate->last_port;
            memcpy(request + (gate->has_rxm ? RXM_REQUEST_PORT_OFFSET : REQUEST_PORT_OFFSET),
                   &gate->last_port, sizeof gate->last_port);
            return true;
        }
    }
    return false;
}

/* The TCP provider would accept any request, and take ofi_rxm's headers for data. */
bool gate_takes_request(struct fabric_socket *socket, struct iovec part) {
    uint64_t expected = socket->gate->has_rxm ? RXM_REQUEST_BYTES : REQUEST_BYTES;
    struct handshake_header header;
    memcpy(&header, socket->wire.in.header, sizeof header);
    bool taken = be16toh(header.data_size) == expected;
    socket->gate->notices |= taken ? 0 : 1U << RKT_NOTICE_RDM_PROTOCOL;
    socket->gate->moved = true;
    if (taken && socket->wire.handshake_received) {
        return part.iov_len == expected && replace_port(socket, part.iov_base);
    }
    return taken;
}

/* EPIPE follows the sender's own orderly close, by when all its data has come. */
void gate_note_error(struct fabric_socket *socket, int number) {
    socket->lane.broken |= number != 0 && number != EPIPE;
}

/* It converts in either direction. */
static struct packet_header in_order(const struct wire *wire, struct packet_header packet) {
    if (wire->network_order) {
        packet.flags = be16toh(packet.flags);
        packet.size = be64toh(packet.size);
    }
    return packet;
}

static struct packet_header packet_of(const struct fabric_socket *socket) {
    struct packet_header packet;
    memcpy(&packet, socket->lane.header, sizeof packet);
    return in_order(&socket->wire, packet);
}

static bool is_message(struct packet_header packet) {
    return packet.op == OP_MESSAGE && packet.subtype != SUBTYPE_ACK;
}

/* As far as the bytes so far tell. It includes the headers of ofi_rxm. */
static size_t whole_header_size(const struct fabric_socket *socket) {
    const struct gate_lane *lane = &socket->lane;
    struct packet_header packet = packet_of(socket);
    if (lane->header_size < sizeof packet || packet.header_size < sizeof packet ||
        packet.size < packet.header_size) {
        return sizeof packet;
    }
    size_t size = packet.header_size;
    if (socket->gate->has_rxm && is_message(packet)) {
        size += sizeof(struct rxm_header);
        if (lane->header_size >= size &&
            lane->header[packet.header_size + offsetof(struct rxm_header, type)] ==
                RXM_RENDEZVOUS) {
            size += sizeof(struct rxm_rendezvous);
        }
    }
    return least(size, packet.size);
}

/* A write of nothing takes the packet's place, so that its sender still gets the ack it wants. */
static void leave_out(struct fabric_socket *socket, struct packet_header packet) {
    struct gate_lane *lane = &socket->lane;
    lane->header_size = sizeof packet + sizeof(struct range);
    struct packet_header write =
        in_order(&socket->wire, (struct packet_header){.version = packet.version,
                                                       .op = OP_WRITE,
                                                       .flags = packet.flags & WANTS_ACK,
                                                       .range_count = 1,
                                                       .header_size = (uint8_t)lane->header_size,
                                                       .unused = packet.unused,
                                                       .size = lane->header_size});
    memset(lane->header, 0, lane->header_size);
    memcpy(lane->header, &write, sizeof write);
    lane->skips_payload = true;
    socket->gate->oversized += lane->ends_record;
    lane->ends_record = false;
}

/*
 * The response to a READ of ours is behind whatever the sender has sent since. That passes without
 * allowance, to keep the order, until ofi_rxm holds too much. Then it overtakes the large message
 * at the reader's pace, unless large messages have taken every receive.
 */
static bool passes_for_response(struct fabric_socket *socket) {
    struct gate_lane *lane = &socket->lane;
    if (socket->wire.reads_answered == socket->wire.reads_sent) {
        return false;
    }
    lane->paced |= lane->held_bytes >= HELD_FOR_ORDER;
    if (lane->paced && !socket->gate->all_fetching) {
        socket->gate->response_held = true;
        return false;
    }
    lane->overrun = lane->held_bytes >= MOST_HELD;
    return !lane->overrun;
}

static bool take_allowance(struct fabric_socket *socket) {
    struct gate *gate = socket->gate;
    struct gate_lane *lane = &socket->lane;
    if (lane->round != gate->round) {
        lane->round = gate->round;
        lane->share_used = 0;
    }
    if (gate->allowance == 0 || lane->share_used >= SHARE) {
        gate->moved |= gate->allowance > 0;
        return passes_for_response(socket);
    }
    gate->allowance--;
    lane->share_used++;
    return true;
}

static enum verdict judge_rxm(struct fabric_socket *socket, struct packet_header packet) {
    struct gate_lane *lane = &socket->lane;
    struct rxm_header rxm;
    uint8_t *start = lane->header + packet.header_size;
    memcpy(&rxm, start, sizeof rxm);
    uint8_t *range_count = start + sizeof rxm + offsetof(struct rxm_rendezvous, range_count);
    size_t size = lane->header_size - packet.header_size;
    bool sound =
        size >= sizeof rxm && rxm.op == OP_MESSAGE &&
        ((rxm.type == RXM_WHOLE && rxm.size == lane->payload_left) ||
         (rxm.type == RXM_SEGMENT && rxm.segment_size == lane->payload_left) ||
         (rxm.type == RXM_RENDEZVOUS && size == sizeof rxm + sizeof(struct rxm_rendezvous) &&
          *range_count >= 1 && *range_count <= 4));
    if (!sound) {
        return REFUSE;
    }
    bool fits = rxm.size <= socket->gate->largest_message;
    bool is_segment = rxm.type == RXM_SEGMENT;
    uint64_t place = rxm.segment_place & RXM_PLACE_MASK;
    bool begins = !is_segment || place == RXM_FIRST;
    if (begins && !take_allowance(socket)) {
        return WAIT;
    }
    lane->ends_record = !is_segment || place == RXM_LAST;
    if (!fits && rxm.type == RXM_RENDEZVOUS) {
        *range_count = 1; /* It fetches only what fits, but would wait for every range. */
    } else if (!fits) {
        leave_out(socket, packet);
        return ADMIT;
    }
    lane->unreported += begins;
    lane->held_bytes +=
        lane->payload_left > RXM_BUFFER_BYTES ? lane->payload_left : RXM_BUFFER_BYTES;
    lane->messages = begins ? lane->messages % INT32_MAX + 1 : lane->messages;
    /* An untagged message has no use for it, and it comes back in the completion. */
    rxm.tag =
        (uint64_t)lane->messages << 32 | (uint64_t)socket->fd << 1 | (rxm.type == RXM_RENDEZVOUS);
    memcpy(start, &rxm, sizeof rxm);
    if (is_segment) {
        lane->in_segments = place != RXM_LAST;
        lane->segment = rxm;
    }
    return ADMIT;
}

/* Takes a whole header. wire.c checks the rest. */
static enum verdict judge(struct fabric_socket *socket) {
    struct gate_lane *lane = &socket->lane;
    struct packet_header packet = packet_of(socket);
    if (packet.header_size < sizeof packet || packet.size < packet.header_size) {
        return REFUSE;
    }
    lane->payload_left = packet.size - lane->header_size;
    lane->skips_payload = false;
    lane->ends_record = false;
    socket->gate->all_fetching &= packet.op != OP_READ_RESPONSE;
    if (is_message(packet) && (packet.flags & TAGGED)) {
        return REFUSE;
    }
    if (is_message(packet) && socket->gate->has_rxm) {
        return judge_rxm(socket, packet);
    }
    if (is_message(packet) || (packet.op == OP_WRITE && (packet.flags & HAS_IMMEDIATE))) {
        if (!take_allowance(socket)) {
            return WAIT;
        }
        lane->ends_record = true;
    }
    if (is_message(packet) && lane->payload_left > socket->gate->largest_message) {
        leave_out(socket, packet);
    }
    return ADMIT;
}

void gate_end(struct fabric_socket *socket) {
    struct gate_lane *lane = &socket->lane;
    if (lane->ended) {
        return;
    }
    lane->ended = true;
    shutdown(socket->fd, SHUT_RD); /* It stays readable, so libfabric keeps coming back. */
    if (lane->in_segments || (lane->admitted && lane->ends_record && lane->payload_left > 0)) {
        lane->cut_message = lane->messages;
    }
    lane->cut_reads = lane->admitted && packet_of(socket).op == OP_READ_RESPONSE;
    if (!lane->admitted) {
        lane->header_size = 0;
        socket->wire.in = (struct wire_direction){.has_handshake_header = true};
    }
}

/*
 * ofi_rxm crashes if a connection ends while it has a message from there in hand. So until it has
 * reported each, it is given zeros for whatever it awaits. gate_takes_back() tells which those are.
 */
static bool stand_in(struct fabric_socket *socket) {
    struct gate_lane *lane = &socket->lane;
    const struct wire *wire = &socket->wire;
    struct packet_header packet = {.version = PACKET_VERSION, .header_size = sizeof packet};
    lane->header_size = sizeof packet;
    lane->payload_left = 0;
    if (lane->in_segments) {
        lane->in_segments = false;
        lane->segment.segment_size = 0;
        lane->segment.segment_place |= RXM_LAST;
        memcpy(lane->header + sizeof packet, &lane->segment, sizeof lane->segment);
        lane->header_size += sizeof lane->segment;
    } else if (wire->reads_answered < wire->reads_sent) {
        packet.op = OP_READ_RESPONSE;
        lane->payload_left = wire->read_lengths[wire->reads_answered % wire->read_capacity];
        lane->cut_reads = true;
    } else {
        return false;
    }
    packet.size = lane->header_size + lane->payload_left;
    memcpy(lane->header, &packet, sizeof packet);
    wire_check_received(&socket->wire, lane->header, lane->header_size);
    lane->ends_record = packet.op == OP_MESSAGE;
    lane->skips_payload = false;
    lane->admitted = true;
    return true;
}

bool gate_takes_back(struct gate *gate, uint64_t tag) {
    gate->passed -= gate->passed > 0;
    struct fabric_socket *socket =
        gate->has_rxm && tag != 0 ? fabric_find_socket((int)((uint32_t)tag >> 1)) : NULL;
    if (socket == NULL || socket->gate != gate) {
        return true;
    }
    struct gate_lane *lane = &socket->lane;
    if (lane->unreported > 0) {
        lane->held_bytes -= lane->held_bytes / lane->unreported--;
    }
    lane->paced &= lane->unreported > 0;
    return tag & 1 ? !lane->cut_reads : tag >> 32 != lane->cut_message;
}

/* One read, on its way from the window to libfabric's buffer. */
struct transfer {
    uint8_t *out;
    size_t room;
    size_t shown;
    size_t waiting;
    size_t taken;
};

/* These two return false if they can do nothing more now. */
static bool gather_header(struct fabric_socket *socket, struct transfer *transfer) {
    struct gate_lane *lane = &socket->lane;
    /* Nothing would bring libfabric back for the rest of a header that had left the socket. */
    if (transfer->shown > 0 && transfer->room - transfer->shown < GATE_HEADER_BYTES) {
        return false;
    }
    if (lane->ended) {
        return stand_in(socket);
    }
    size_t size_before = lane->header_size;
    size_t taken_before = transfer->taken;
    for (size_t whole; (whole = whole_header_size(socket)) > lane->header_size;) {
        size_t size = least(whole - lane->header_size, transfer->waiting - transfer->taken);
        if (size == 0) {
            return false;
        }
        memcpy(lane->header + lane->header_size, socket->gate->window + transfer->taken, size);
        lane->header_size += size;
        transfer->taken += size;
    }
    enum verdict verdict = judge(socket);
    if (verdict == ADMIT &&
        wire_check_received(&socket->wire, lane->header, lane->header_size) < lane->header_size) {
        verdict = REFUSE;
    }
    lane->admitted = verdict == ADMIT;
    if (verdict == WAIT) { /* Its last bytes stay, and keep the socket readable. */
        lane->header_size = size_before;
        transfer->taken = taken_before;
    } else if (verdict == REFUSE) {
        socket->gate->notices |= 1U << RKT_NOTICE_RDM_OPERATION;
        gate_end(socket);
    }
    return lane->admitted;
}

static bool show_packet(struct fabric_socket *socket, struct transfer *transfer) {
    struct gate_lane *lane = &socket->lane;
    size_t size = least(lane->header_size - lane->header_shown, transfer->room - transfer->shown);
    memcpy(transfer->out + transfer->shown, lane->header + lane->header_shown, size);
    lane->header_shown += size;
    transfer->shown += size;

    bool pads = lane->ended && lane->unreported > 0;
    size =
        pads ? lane->payload_left : least(lane->payload_left, transfer->waiting - transfer->taken);
    if (!lane->skips_payload) {
        size = least(size, transfer->room - transfer->shown);
        if (pads) {
            memset(transfer->out + transfer->shown, 0, size);
        } else {
            memcpy(transfer->out + transfer->shown, socket->gate->window + transfer->taken, size);
        }
        transfer->shown +=
            wire_check_received(&socket->wire, transfer->out + transfer->shown, size);
    }
    transfer->taken += pads ? 0 : size;
    lane->payload_left -= size;
    if (lane->header_shown < lane->header_size || lane->payload_left > 0) {
        return false;
    }
    socket->gate->passed += lane->ends_record;
    lane->header_size = lane->header_shown = 0;
    lane->admitted = false;
    return true;
}

/* Looks first, and takes from the socket only what it has used. */
static struct transfer read_window(struct fabric_socket *socket, struct iovec buffer) {
    struct gate_lane *lane = &socket->lane;
    uint8_t *window = socket->gate->window;
    struct transfer transfer = {.out = buffer.iov_base, .room = buffer.iov_len};
    if (!lane->ended) {
        ssize_t result =
            recv(socket->fd, window, sizeof socket->gate->window, MSG_PEEK | MSG_DONTWAIT);
        transfer.waiting = result > 0 ? (size_t)result : 0;
        if (result == 0 || (result < 0 && errno != EAGAIN && errno != EINTR)) {
            gate_note_error(socket, result < 0 ? errno : 0);
            bool cut_off = lane->broken || lane->header_size > 0 || lane->in_segments;
            socket->gate->notices |= cut_off ? 1U << RKT_NOTICE_RDM_CUT_OFF : 0;
            gate_end(socket);
        }
    }
    while (lane->admitted ? show_packet(socket, &transfer) : gather_header(socket, &transfer)) {
    }
    if (transfer.taken > 0) {
        recv(socket->fd, window, transfer.taken, MSG_TRUNC | MSG_DONTWAIT);
    }
    socket->gate->moved |= transfer.taken > 0 || transfer.shown > 0;
    return transfer;
}

ssize_t gate_read(struct fabric_socket *socket, const struct iovec *pieces, size_t count) {
    size_t shown = 0;
    for (size_t i = 0; i < count; i++) {
        size_t size = pieces[i].iov_len > 0 ? read_window(socket, pieces[i]).shown : 0;
        shown += size;
        if (size < pieces[i].iov_len) {
            break;
        }
    }
    if (socket->lane.overrun && !socket->lane.ended) {
        socket->gate->notices |= 1U << RKT_NOTICE_RDM_OPERATION;
        gate_discard(socket);
        gate_end(socket);
    }
    errno = EAGAIN;
    return shown > 0 || (socket->lane.ended && socket->lane.unreported == 0) ? (ssize_t)shown : -1;
}

void gate_discard(const struct fabric_socket *socket) {
    struct fabric_socket copy = *socket; /* libfabric's view of the stream stays as it is */
    struct gate *gate = socket->gate;
    uint8_t scrap[4096];
    int unread = 0;
    if (socket->lane.ended || ioctl(socket->fd, FIONREAD, &unread) != 0) {
        return;
    }
    uint64_t passed = gate->passed;
    for (size_t left = (size_t)unread, taken = 1; left > 0 && taken > 0;
         left -= least(left, taken)) {
        gate->allowance = SHARE;
        gate->round++;
        copy.wire.replies_owed = 0;
        taken = read_window(&copy, (struct iovec){scrap, sizeof scrap}).taken;
    }
    gate->allowance = 0;
    gate->passed += copy.lane.in_segments || (copy.lane.admitted && copy.lane.ends_record);
    gate->lost += gate->passed - passed;
    gate->passed = passed;
}
