/*
 * rkt: reliable, connected messaging over RDMA verbs or libfabric, and inlets: endpoints that only
 * receive, from senders that make no such connection.
 *
 * Threads: one thread at a time may use a transport. Only rkt_wake() may be called from another.
 * Errors: a function that takes an rkt_error returns -1 on failure and fills it in.
 * Buffers: a posted buffer belongs to the transport until the event that reports it, or
 * until its endpoint's CLOSED event.
 */
#ifndef RKT_H
#define RKT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The Java API mirrors the enums and the layout of rkt_work and rkt_event. Append; never reorder.
 */

enum rkt_kind { RKT_VERBS, RKT_FABRIC };

enum {
    RKT_GREETING_BYTES = 56, /* what an InfiniBand request can carry */
    RKT_REPLY_BYTES = 196,   /* and its accept */
    RKT_MAX_CHAIN = 128,     /* most work in one call to the card */
    RKT_MAX_WAIT_FDS = 3,
};

enum rkt_cause {
    RKT_MISUSE,
    RKT_SYSTEM_ERROR,
    RKT_NO_LIBRARY,
    RKT_NO_DEVICE,
    RKT_BAD_ADDRESS,
    RKT_PORT_TAKEN,
    RKT_MEMORY_LOCK_LIMIT,
    RKT_DEVICE_LIMIT,
    RKT_DEVICE_FAILED,
    RKT_CLOSED_HERE,
    RKT_CLOSED_BY_PEER,
    RKT_REFUSED,
    RKT_UNREACHABLE,
    RKT_MESSAGE_TOO_LARGE,
    RKT_CONNECTION_BROKEN,
    RKT_READ_REFUSED,
};

struct rkt_error {
    enum rkt_cause cause;
    char text[640]; /* whole sentences: what happened, the values involved and the fix */
};

struct rkt_address {
    char ip[64]; /* numeric, IPv4 or IPv6 */
    uint16_t port;
};

struct rkt_options {
    enum rkt_kind kind;
    const char *local_ip;      /* chooses the card */
    uint32_t completion_depth; /* most work outstanding on all endpoints together */
    uint32_t receive_depth;    /* most receives outstanding on one endpoint */
    uint32_t send_depth;       /* most sends outstanding on one endpoint */
    uint32_t read_depth;       /* most READs outstanding on one endpoint; may be 0 */
    uint32_t retry_count;    /* verbs, when connecting: retransmissions by either end; 0 takes 7 */
    uint32_t rnr_delay_us;   /* verbs: how long a peer that finds no receive waits to retry */
    uint32_t ack_timeout_ms; /* verbs: when to retransmit; 0 takes the route's value */
    uint32_t
        tcp_keepalive_ms; /* fabric: the silence that ends an accepted connection; 0 is never */
    /* fabric: how long an accepted socket may take to send its connection request; 0 is for ever */
    uint32_t request_timeout_ms;
    uint32_t traffic_class; /* verbs: of the packets that this end sends; 0 takes the default */
};

enum rkt_access {
    RKT_ACCESS_SEND,
    RKT_ACCESS_RECEIVE,
    RKT_ACCESS_READ_INTO, /* it takes receives too */
    RKT_ACCESS_EXPOSED,   /* a peer that is told the address and key can READ it */
    RKT_ACCESS_RING, /* verbs: the peer of the inlet that names it can WRITE it, and no other */
};

struct rkt_memory {
    void *start;
    uint64_t remote_address; /* these two only if it is exposed or a ring */
    uint32_t remote_key;
};

enum rkt_op {
    RKT_OP_RECEIVE,
    RKT_OP_SEND,
    RKT_OP_SEND_IMMEDIATE,
    RKT_OP_WRITE_IMMEDIATE, /* no buffer; the peer sees an empty message with the immediate */
    RKT_OP_PROBE, /* no buffer; verbs only; the peer's card answers, its program sees nothing */
    RKT_OP_READ,  /* fills the buffer from the peer's exposed memory */
    /* verbs only: a WRITE of the buffer with no key. A card that gets it ends the connection. */
    RKT_OP_TEST_PATH,
};

struct rkt_work {
    uint32_t op;
    uint32_t endpoint;
    uint32_t region;
    uint32_t length;
    uint64_t offset;
    uint32_t tag; /* the event of a receive or READ repeats it */
    union {
        uint32_t immediate; /* in host byte order */
        uint32_t remote_key;
    };
    uint64_t remote_address;
};

struct rkt_piece {
    uint32_t region;
    uint32_t length;
    uint64_t offset;
};

/* One send, which the card gathers from two places. A tail of no bytes needs no region. */
struct rkt_message {
    struct rkt_piece head;
    struct rkt_piece tail;
};

enum rkt_event_kind {
    RKT_EVENT_RECEIVED,  /* tag, length, immediate */
    RKT_EVENT_SENT,      /* the endpoint's oldest `length` sends are in the peer's buffers */
    RKT_EVENT_REQUESTED, /* a new endpoint: post receives and accept it, or reject it */
    RKT_EVENT_CONNECTED,
    RKT_EVENT_CLOSED,   /* the last event of every endpoint; answer with rkt_release() */
    RKT_EVENT_NOTICE,   /* of an endpoint, or with 0 of the card; see rkt_notice_text(tag) */
    RKT_EVENT_READ,     /* tag */
    RKT_EVENT_DATAGRAM, /* tag, length, immediate, source. A length above the receive's was cut. */
    RKT_EVENT_DROPPED,  /* the inlet has lost `length` more messages */
};

struct rkt_event {
    uint32_t kind;
    uint32_t endpoint;
    uint32_t tag;
    uint32_t length;
    uint64_t immediate; /* only a datagram's can have more than 32 bits */
    uint32_t has_immediate;
    uint32_t has_source;
    uint8_t source[16]; /* IPv6, or IPv4 mapped to it */
};

enum rkt_inlet_type {
    RKT_INLET_RC,
    RKT_INLET_UC,
    RKT_INLET_UD,  /* each message begins with 40 bytes of routing header */
    RKT_INLET_RAW, /* each message is a whole Ethernet frame */
    /* Those are queue pairs, on verbs. These report DATAGRAM events, each of which takes a receive.
     */
    RKT_INLET_UDP, /* a socket of the kernel, on either transport */
    RKT_INLET_RDM, /* libfabric's reliable datagrams, on fabric */
};

struct rkt_inlet {
    enum rkt_inlet_type type;
    int ring;      /* RC and UC: a region, or -1. A message's length is then that of a WRITE. */
    uint32_t qkey; /* UD */
    /* UD and UDP: a multicast group to join. UDP: or an address in place of the local one. Or NULL.
     */
    const char *address;
    uint16_t port; /* raw, UDP and RDM. Raw packets are those for the local address, on IPv4. */
    uint32_t socket_bytes; /* UDP: how much the kernel is asked to queue */
    const char *provider;  /* RDM */
};

/* What one end of an inlet tells the other, out of band. */
struct rkt_queue_pair {
    uint32_t number;
    uint32_t psn;  /* of the peer's first packet */
    uint32_t lid;  /* InfiniBand only */
    uint32_t mtu;  /* in bytes */
    uint32_t dscp; /* of the acknowledgements to the peer */
    uint8_t gid[16];
};

/* What only some endpoints have. The rest is zero. */
struct rkt_details {
    uint64_t key;                   /* RDM: the one that a write of no bytes must name */
    uint32_t largest_read;          /* a reader: in bytes */
    uint8_t reply[RKT_REPLY_BYTES]; /* a reader: the accept's private data, padded with zeros */
    char address[256];              /* UDP and RDM: where senders reach it, as ASCII text */
};

struct rkt_transport;

/* Loads the kind's libraries on first use. Returns NULL on failure. */
struct rkt_transport *rkt_open(const struct rkt_options *options, struct rkt_error *error);

/* Drops every connection, frees the port and removes every region. Accepts NULL. */
void rkt_close(struct rkt_transport *transport);

/* Maps and registers memory that lives until it is removed. Returns the region's id. */
int rkt_add_region(struct rkt_transport *transport, size_t size, enum rkt_access access,
                   struct rkt_memory *memory, struct rkt_error *error);

/* Registers the caller's memory, which must stay mapped until it is removed. Returns its id. */
int rkt_borrow_region(struct rkt_transport *transport, void *start, size_t size,
                      enum rkt_access access, struct rkt_memory *memory, struct rkt_error *error);

/* Pages that suit a card, and outlive any transport. Returns NULL with errno set. */
void *rkt_map(size_t size, bool populate);
void rkt_unmap(void *start, size_t size);

/* Removes a region, none of which may be posted or still being read. Its id may be used again. */
int rkt_remove_region(struct rkt_transport *transport, uint32_t region, struct rkt_error *error);

/* Returns the port; 0 asks for a free one. May be called again after a failure. */
int rkt_listen(struct rkt_transport *transport, uint16_t port, struct rkt_error *error);

/*
 * Returns a new endpoint, whose next event is CONNECTED or CLOSED. Post nothing before that. The
 * greeting travels in the request, and may be empty.
 */
int rkt_connect(struct rkt_transport *transport, const struct rkt_address *peer,
                const void *greeting, size_t greeting_size, struct rkt_error *error);

/*
 * As rkt_connect(), to a peer that is only READ, and with an ACK timeout of its own. Unless
 * `repeats`, the card never sends a READ twice: a gap in the packets ends the connection, and the
 * card has no timeout at all, so the caller needs a deadline. Verbs only.
 */
int rkt_connect_reader(struct rkt_transport *transport, const struct rkt_address *peer,
                       uint32_t timeout_ms, bool repeats, struct rkt_error *error);

/*
 * Returns a new endpoint, on which receives can be posted at once. For a queue pair it fills in our
 * number, LID, GID and the port's MTU, and one that joins a group reports that as CONNECTED.
 */
int rkt_add_inlet(struct rkt_transport *transport, const struct rkt_inlet *inlet,
                  struct rkt_queue_pair *local, struct rkt_error *error);

/*
 * Gives an RC or UC inlet its peer. A failure leaves it as it was. On RoCE this blocks, for a
 * second or so, while the kernel does not know the peer's Ethernet address.
 */
int rkt_pair(struct rkt_transport *transport, uint32_t endpoint, const struct rkt_queue_pair *peer,
             struct rkt_error *error);

/* Copies a request's greeting, padded with zeros: cards do not tell its true length. */
int rkt_greeting(struct rkt_transport *transport, uint32_t endpoint,
                 uint8_t greeting[RKT_GREETING_BYTES], struct rkt_error *error);

/* A reader has them once it is connected. */
int rkt_details(struct rkt_transport *transport, uint32_t endpoint, struct rkt_details *details,
                struct rkt_error *error);

int rkt_peer(struct rkt_transport *transport, uint32_t endpoint, struct rkt_address *peer,
             struct rkt_error *error);

/*
 * The next five fail only on misuse. Trouble with the connection itself ends in its CLOSED event,
 * and they ignore an endpoint that is already on its way there.
 */
int rkt_accept(struct rkt_transport *transport, uint32_t endpoint, struct rkt_error *error);

/* The peer can show the reason. One too long for the wire is cut. */
int rkt_reject(struct rkt_transport *transport, uint32_t endpoint, const char *reason,
               struct rkt_error *error);

/* Messages that have already arrived are still reported, before the CLOSED event. */
int rkt_disconnect(struct rkt_transport *transport, uint32_t endpoint, struct rkt_error *error);

/* Neighbours in `work` that share an endpoint and a queue cost one call to the card. */
int rkt_post(struct rkt_transport *transport, const struct rkt_work *work, size_t count,
             struct rkt_error *error);

/* Posts up to RKT_MAX_CHAIN sends in one call to the card. */
int rkt_send_gathered(struct rkt_transport *transport, uint32_t endpoint,
                      const struct rkt_message *messages, size_t count, struct rkt_error *error);

/* Frees an endpoint after its CLOSED event, and says why it closed. */
int rkt_release(struct rkt_transport *transport, uint32_t endpoint, struct rkt_error *reason,
                struct rkt_error *error);

/* Returns the number of events, without blocking. Fails once the card has failed for good. */
int rkt_poll(struct rkt_transport *transport, struct rkt_event *events, int capacity,
             struct rkt_error *error);

/* Sleeps until rkt_poll() may have events, rkt_wake() is called or the time is up. */
int rkt_wait(struct rkt_transport *transport, int timeout_ms, struct rkt_error *error);

/* For a caller that sleeps in a loop of its own. Returns how many; they last until the close. They
 * leave out UDP and RDM inlets. */
int rkt_wait_fds(const struct rkt_transport *transport, int fds[RKT_MAX_WAIT_FDS]);

/* Call before each sleep on those. Returns the longest sleep in milliseconds, or -1 for any. */
int rkt_arm(struct rkt_transport *transport);

/* Ends the current or next rkt_wait(). Any thread may call it, but not during rkt_close(). */
void rkt_wake(struct rkt_transport *transport);

/* The text has a %d for the event's length and then for its immediate, if it shows them. */
const char *rkt_notice_text(uint32_t notice);

#endif
