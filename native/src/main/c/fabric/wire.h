/* The packets of libfabric's TCP providers, followed in both directions of one connection. */
#ifndef RKT_WIRE_H
#define RKT_WIRE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/uio.h>

#include "fabric/fit.h"

struct wire_direction {
    bool has_handshake_header;
    uint64_t payload_left;
    size_t header_size; /* so far */
    uint8_t header[UINT8_MAX];
};

/* Starts as zeros, but for the last three. */
struct wire {
    struct wire_direction in;
    struct wire_direction out;
    struct fit fit;
    const char *fault;       /* what the peer sent that was refused, or NULL */
    bool handshake_received; /* the peer's connection request or response, with its data */
    bool sending_wants_ack;  /* the message that is leaving asks for one */
    bool network_order;      /* the two hosts' byte orders differ */
    uint32_t acks_awaited;   /* by messages of ours that have left whole */
    uint32_t replies_owed;   /* acks and READ responses that we have not sent yet */
    uint64_t reads_sent;
    uint64_t reads_answered;
    bool is_rdm;          /* it may write no bytes, and gate.c sees to the sizes of its messages */
    size_t read_capacity; /* at least the READs that we can have outstanding, and not 0 */
    uint64_t *read_lengths; /* a ring of that capacity */
};

/*
 * Returns how many of the bytes libfabric may see. If that is not all, the fault is set, and they
 * stop short of the end of the refused header, so that libfabric never acts on it.
 */
size_t wire_check_received(struct wire *wire, const uint8_t *bytes, size_t size);

/*
 * Tells whether a write of this size is one whole message that is not the last of its chain. It
 * takes the write's first piece.
 */
bool wire_is_mid_chain(const struct wire *wire, const struct iovec *first, size_t size);

void wire_note_sent(struct wire *wire, const uint8_t *bytes, size_t size);

#endif
