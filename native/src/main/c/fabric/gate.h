/*
 * Decides how much of its sockets an RDM endpoint's TCP provider may read. Left alone, it takes in
 * every write, ofi_rxm every message too, and both mishandle a message that does not fit. What is
 * not let through stays in the kernel, whose full buffers make the sender wait.
 */
#ifndef RKT_GATE_H
#define RKT_GATE_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/uio.h>

#include "fabric/packets.h"

enum {
    RDM_RECEIVES = 256,
    GATE_MOST_READS = 4 * RDM_RECEIVES, /* ofi_rxm fetches a message in up to four */
    GATE_HEADER_BYTES = UINT8_MAX + sizeof(struct rxm_header) + sizeof(struct rxm_rendezvous),
};

/* One for each endpoint. The endpoint sets the first three, and takes the news. */
struct gate {
    bool has_rxm;
    uint32_t largest_message;
    uint32_t allowance; /* how many more records may begin */
    uint32_t round;     /* each socket has one share of it */
    uint64_t passed;    /* records that the provider has wholly read, and not yet reported */
    uint64_t oversized; /* messages that it was not shown */
    uint64_t lost;      /* records that failed or were discarded, until that is reported */
    uint32_t notices;   /* one bit for each rkt_notice */
    bool moved;
    bool all_fetching;  /* every receive awaits a READ response. The endpoint sets it. */
    bool response_held; /* a READ response cannot come until later records have been delivered */
    uint16_t last_port;
    uint8_t window[16384]; /* what waits in the socket that is being read */
};

/* One for each socket. Starts as zeros. */
struct gate_lane {
    uint8_t header[GATE_HEADER_BYTES]; /* libfabric sees none of it until it is whole */
    size_t header_size;
    size_t header_shown;
    bool admitted; /* that header is being shown */
    bool ends_record;
    bool skips_payload;
    bool ended;
    bool broken;   /* the connection was reset or timed out */
    uint16_t port; /* where the provider believes that the sender listens */
    uint64_t payload_left;
    uint32_t round;
    uint32_t share_used;

    /* The rest is for ofi_rxm. */
    uint32_t messages;    /* the number of the latest */
    uint32_t unreported;  /* messages that it has been shown */
    uint64_t held_bytes;  /* about what those cost it */
    bool paced;           /* it has held too much, and has not yet reported it all */
    bool overrun;         /* it can hold no more, so the connection is to end */
    uint32_t cut_message; /* the one in which the connection ended, or 0 */
    bool cut_reads;       /* a READ was answered with zeros */
    bool in_segments;     /* of a message, of which this is the latest */
    struct rxm_header segment;
};

struct fabric_socket;

/* Call it after each part of a connection request. False refuses the request. */
bool gate_takes_request(struct fabric_socket *socket, struct iovec part);
/* Call it with each error of the socket, since the kernel reports one only once. */
void gate_note_error(struct fabric_socket *socket, int number);
/* Takes the place of readv(). */
ssize_t gate_read(struct fabric_socket *socket, const struct iovec *pieces, size_t count);
/* Empties the socket without libfabric, which so acknowledges nothing. Counts in `lost`. */
void gate_discard(const struct fabric_socket *socket);
/* Nothing more is read. The provider finds the end when it has reported all that it was shown. */
void gate_end(struct fabric_socket *socket);
/* Call it for each record that is reported. False if its connection ended before it was whole. */
bool gate_takes_back(struct gate *gate, uint64_t tag);

#endif
