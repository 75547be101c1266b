/* What libfabric's TCP providers, and ofi_rxm on top of them, put on the wire. */
#ifndef RKT_PACKETS_H
#define RKT_PACKETS_H

#include <stdint.h>

/* A connection begins with one of these each way. Then comes its data, and then packets. */
struct handshake_header {
    uint8_t version;
    uint8_t type;
    uint16_t data_size; /* always in network order */
    uint8_t unused[20];
    uint64_t one; /* in its sender's order */
};

struct packet_header {
    uint8_t version;
    uint8_t op;
    uint16_t flags;
    uint8_t subtype;
    uint8_t range_count;
    uint8_t header_size; /* with the immediate or the ranges that follow */
    uint8_t unused;
    uint64_t size; /* of header and payload */
};

struct range {
    uint64_t address;
    uint64_t length;
    uint64_t key;
};

enum { OP_MESSAGE, OP_TAGGED, OP_READ, OP_READ_RESPONSE, OP_WRITE, OP_TAGGED_RENDEZVOUS };
enum { SUBTYPE_ACK = 2 };
enum { HAS_IMMEDIATE = 1, TRANSMIT_COMPLETE = 2, WANTS_ACK = 4, WANTS_COMMIT = 8, TAGGED = 128 };

/* Begins the payload of each of ofi_rxm's messages. Both hosts must have one byte order. */
struct rxm_header {
    uint8_t version;
    uint8_t type;
    uint16_t segment_size;
    uint8_t ids[20];
    uint64_t segment_place; /* in its lowest two bits */
    uint8_t unused[2];
    uint8_t op;
    uint8_t flags[5];
    uint64_t size; /* of the whole message */
    uint64_t immediate;
    uint64_t tag;
};

/* Follows that header, and says where to READ a large message. */
struct rxm_rendezvous {
    struct range ranges[4];
    uint8_t range_count;
};

enum { RXM_WHOLE, RXM_SEGMENT, RXM_RENDEZVOUS };
enum { RXM_FIRST = 1, RXM_LAST = 3, RXM_PLACE_MASK = 3 };

#endif
