/* What each design puts on the wire. Emulator.java knows the same lengths and bytes. */
#include <endian.h>
#include <string.h>
#include <zlib.h>

#include "emulator.h"

enum {
    NUMBER_BYTES = 8,
    TRAILER = 128,
    FEROCE_MESSAGE = 16384,
    FEROCE_IMMEDIATE = 12345678,
    BUS_BYTES = 8
};

static bool has_fault(const struct ring_frame *frame, const char *name) {
    return strcmp(frame->fault, name) == 0;
}

static void put_big_endian(uint8_t *bytes, int count, uint64_t value) {
    for (int i = 0; i < count; i++) {
        bytes[i] = (uint8_t)(value >> 8 * (count - 1 - i));
    }
}

static uint32_t fill(const struct ring_frame *frame, uint32_t length) {
    for (uint32_t i = 0; i < length; i++) {
        frame->bytes[i] = (uint8_t)(frame->number * 31 + (uint64_t)i * 7 + (i >> 8));
    }
    put_big_endian(frame->bytes, NUMBER_BYTES, frame->number);
    return length;
}

static uint32_t length_up_to(const struct ring_frame *frame, uint32_t most) {
    return most - (uint32_t)(frame->number * 977 % (most - NUMBER_BYTES + 1));
}

static struct ibv_send_wr last_of_frame(enum ibv_wr_opcode opcode, uint32_t immediate) {
    return (struct ibv_send_wr){
        .opcode = opcode, .send_flags = IBV_SEND_SIGNALED, .imm_data = htobe32(immediate)};
}

static struct ibv_send_wr aimed(struct ibv_send_wr work, const struct card *card,
                                const struct ring_frame *frame, uint32_t offset) {
    uint64_t ring_slot = has_fault(frame, "outside") ? card->host.ring_slots : frame->ring_slot;
    work.wr.rdma.remote_addr = ring_slot * card->host.ring_slot_bytes + offset;
    work.wr.rdma.rkey = card->host.key;
    return work;
}

/* One SEND of 4 KiB. The immediate has a channel below a position. */
static void send_rogue(struct card *card, const struct ring_frame *frame) {
    uint32_t immediate = (uint32_t)(frame->number << 8 | frame->number % 4);
    card_post(card, last_of_frame(IBV_WR_SEND_WITH_IMM, immediate), frame->bytes,
              fill(frame, has_fault(frame, "oversized") ? MTU + 1 : MTU));
}

/* One SEND of many packets. All messages of a run have one length. */
static void send_feroce(struct card *card, const struct ring_frame *frame) {
    card_post(card, last_of_frame(IBV_WR_SEND, 0), frame->bytes, fill(frame, FEROCE_MESSAGE));
}

/* The firmware knows no slots. Its offset has 16 bits, begins each run at 0, and grows by length.
 */
static void send_feroce_write(struct card *card, const struct ring_frame *frame) {
    struct ibv_send_wr work = last_of_frame(IBV_WR_RDMA_WRITE_WITH_IMM, FEROCE_IMMEDIATE);
    work.wr.rdma.remote_addr = (uint16_t)(frame->in_run * FEROCE_MESSAGE);
    work.wr.rdma.rkey = card->host.key;
    card_post(card, work, frame->bytes, fill(frame, FEROCE_MESSAGE));
}

/* No real design: one WRITE of any length into each slot in turn, which the immediate names. */
static void send_rc_ring(struct card *card, const struct ring_frame *frame) {
    uint32_t immediate = frame->ring_slot + (has_fault(frame, "slot") ? 2 : 0);
    card_post(card, aimed(last_of_frame(IBV_WR_RDMA_WRITE_WITH_IMM, immediate), card, frame, 0),
              frame->bytes, fill(frame, length_up_to(frame, card->host.ring_slot_bytes)));
}

/* A WRITE for each packet, and then the metadata. The immediate has a PSN above a page. */
static void send_pages(struct card *card, const struct ring_frame *frame, int page_bits) {
    static uint32_t packets;
    uint32_t room = card->host.ring_slot_bytes - TRAILER;
    uint32_t length = fill(frame, length_up_to(frame, room) / BUS_BYTES * BUS_BYTES);
    for (uint32_t offset = has_fault(frame, "hole") ? SMALL_PACKET : 0; offset < length;
         offset += SMALL_PACKET) {
        card_post(
            card, aimed((struct ibv_send_wr){.opcode = IBV_WR_RDMA_WRITE}, card, frame, offset),
            frame->bytes + offset, length - offset < SMALL_PACKET ? length - offset : SMALL_PACKET);
    }
    packets += (length + SMALL_PACKET - 1) / SMALL_PACKET;
    uint32_t psn = (FIRST_PSN + packets++) & 0xffffff;
    uint8_t *trailer = memset(frame->bytes + room, 0, TRAILER);
    put_big_endian(trailer, 4, length < room); /* the flag for a frame that ended early */
    put_big_endian(trailer + 4, 4, psn);
    put_big_endian(trailer + 8, 4, ~crc32(0, frame->bytes, length));
    put_big_endian(trailer + 24, 8, has_fault(frame, "length") ? room + 1 : length);
    put_big_endian(trailer + 34, 2, frame->number);
    uint32_t page = has_fault(frame, "slot") ? card->host.ring_slots : frame->ring_slot;
    card_post(card,
              aimed(last_of_frame(IBV_WR_RDMA_WRITE_WITH_IMM, psn << page_bits | page), card, frame,
                    room),
              trailer, TRAILER);
}

static void send_holoscan(struct card *card, const struct ring_frame *frame) {
    send_pages(card, frame, 12);
}

static void send_holoscan_2_5(struct card *card, const struct ring_frame *frame) {
    send_pages(card, frame, 8);
}

static void send_datagram(struct card *card, const struct ring_frame *frame) {
    struct ibv_send_wr work = last_of_frame(IBV_WR_SEND, 0);
    work.wr.ud.ah = card->route;
    work.wr.ud.remote_qpn = card->host.qpn;
    work.wr.ud.remote_qkey = card->host.key;
    uint32_t length = fill(frame, length_up_to(frame, MTU));
    card_post(card, work, frame->bytes, has_fault(frame, "runt") ? NUMBER_BYTES - 1 : length);
}

const struct design *find_design(const char *name) {
    static const struct design DESIGNS[] = {
        {"rogue", IBV_QPT_RC, send_rogue, 0},
        {"feroce", IBV_QPT_RC, send_feroce, 0},
        {"feroce-write", IBV_QPT_RC, send_feroce_write, 0},
        {"holoscan", IBV_QPT_UC, send_holoscan, 4096},
        {"holoscan-2.5", IBV_QPT_UC, send_holoscan_2_5, 4},
        {"rc-ring", IBV_QPT_RC, send_rc_ring, 0},
        {"uc-send", IBV_QPT_UC, send_rogue, 0},
        {"datagram", IBV_QPT_UD, send_datagram, 0},
    };
    for (size_t i = 0; i < sizeof DESIGNS / sizeof *DESIGNS; i++) {
        if (strcmp(DESIGNS[i].name, name) == 0) {
            return &DESIGNS[i];
        }
    }
    return NULL;
}
