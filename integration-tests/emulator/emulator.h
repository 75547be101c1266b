/* Plays a device, with libibverbs alone. It shares no code with the connector. */
#ifndef EMULATOR_H
#define EMULATOR_H

#include <infiniband/verbs.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    MTU = 4096,
    SMALL_PACKET = 1408,  /* what Holoscan fits in an Ethernet frame of 1,500 bytes */
    WINDOW = 8,           /* frames in flight */
    FRAME_ROOM = 1 << 19, /* for each of them, with its trailer */
    PAGE_UNIT = 128,      /* Holoscan counts addresses in these */
    FIRST_PSN = 0xfffff0, /* soon wraps */
};

/* What control software writes into the device's registers. */
struct host {
    union ibv_gid gid;
    uint32_t qpn;
    uint32_t key; /* of the ring, or the Q_Key */
    uint32_t ring_slots;
    uint32_t ring_slot_bytes;
};

struct card {
    struct ibv_context *context;
    struct ibv_pd *pd;
    struct ibv_mr *memory;
    int gid_index;
    struct host host;
    struct ibv_cq *cq;
    struct ibv_qp *qp;
    struct ibv_ah *route; /* for datagrams */
};

struct ring_frame {
    uint64_t number;
    uint64_t in_run; /* frames before it since the last command to send */
    uint32_t ring_slot;
    uint8_t *bytes;
    const char *fault; /* to commit on purpose, or empty */
};

struct design {
    const char *name;
    enum ibv_qp_type type;
    void (*send)(struct card *, const struct ring_frame *);
    uint32_t most_pages; /* ring slots that a Holoscan bridge takes, and otherwise 0 */
};

/* card.c: each ends the process if it fails. */
void require(bool condition, const char *action);
union ibv_gid gid_of(const char *ipv4);
void card_open(struct card *card, const char *ipv4);
void card_arm(struct card *card, enum ibv_qp_type type, struct host host);
void card_post(struct card *card, struct ibv_send_wr work, const uint8_t *bytes, uint32_t length);

/* designs.c */
const struct design *find_design(const char *name);

#endif
