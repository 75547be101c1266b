/* What the core and a driver (verbs or fabric) expect of each other. */
#ifndef RKT_DRIVER_H
#define RKT_DRIVER_H

#include <stdbool.h>
#include <sys/socket.h>
#include <time.h>

#include "rkt.h"

enum {
    RKT_MAX_REGIONS = 64,
    RKT_MAX_POLLED_INLETS = 64,
    RKT_MAX_REJECT_TEXT = 148, /* what an InfiniBand reject can carry */
};

enum rkt_notice {
    RKT_NOTICE_PORT_DOWN,
    RKT_NOTICE_PORT_UP,
    RKT_NOTICE_ADDRESS_CHANGED,
    RKT_NOTICE_REQUEST_DROPPED,
    RKT_NOTICE_GID_LOST,
    RKT_NOTICE_GID_BACK,
    RKT_NOTICE_RDM_OPERATION,
    RKT_NOTICE_RDM_PROTOCOL,
    RKT_NOTICE_RDM_CUT_OFF,
    RKT_NOTICE_LID_CHANGED, /* these three have two numbers */
    RKT_NOTICE_PEER_MTU,
    RKT_NOTICE_PEER_TRAFFIC_CLASS,
};

enum rkt_state { RKT_REQUESTED, RKT_CONNECTING, RKT_OPEN, RKT_CLOSING, RKT_CLOSED };

/* Work is counted apart for each, since they complete in no order with each other. */
enum rkt_queue { RKT_RECEIVES, RKT_SENDS, RKT_READS };

struct rkt_region {
    char *memory; /* NULL for an empty place in the table */
    size_t size;
    enum rkt_access access;
    bool borrowed;
    void *registration; /* the driver's, as are the next two */
    uint64_t remote_address;
    uint32_t remote_key;
};

/* The first member of a driver's endpoint. */
struct rkt_endpoint {
    const struct rkt_driver *driver; /* its transport's, unless it is a polled inlet */
    uint32_t id;
    enum rkt_state state;
    bool has_queues;
    bool is_inlet;
    bool has_ring;
    bool never_repeats; /* these two of a reader */
    uint32_t read_timeout_ms;
    struct rkt_details details;
    bool overrun; /* a message did not fit its receive */
    struct sockaddr_storage peer;
    uint8_t greeting[RKT_GREETING_BYTES];
    uint8_t greeting_size;
    uint32_t receives;       /* outstanding */
    uint32_t reads;          /* outstanding */
    uint32_t sends_posted;   /* these three count from the start, and wrap */
    uint32_t sends_retired;  /* delivered or failed */
    uint32_t sends_reported; /* delivered */
    int64_t flush_deadline_ms;
    struct rkt_error reason;
};

/* A receive that a polled inlet has yet to use. */
struct rkt_receive {
    uint64_t id;
    void *start;
    uint32_t length;
};

/*
 * The first member of a UDP or RDM inlet. No card fills its receives behind our back: rkt_poll()
 * asks its driver to. Without receives nothing sleeps on it.
 */
struct rkt_polled_inlet {
    struct rkt_endpoint base;
    int fd;                     /* readable when it may have news, or -1 */
    struct rkt_receive *unused; /* a stack, with room for the receive depth */
    uint32_t unused_count;
};

/* The first member of a driver's transport. */
struct rkt_transport {
    const struct rkt_driver *driver;
    struct rkt_options options;
    struct sockaddr_storage local;
    struct rkt_address local_text;
    bool listening;

    struct rkt_region regions[RKT_MAX_REGIONS];

    struct rkt_endpoint_entry *endpoints;
    uint32_t endpoint_capacity;
    uint32_t next_endpoint;
    struct rkt_polled_inlet *polled[RKT_MAX_POLLED_INLETS];
    uint32_t polled_count;
    uint64_t first_polled;
    uint32_t closing;     /* endpoints in RKT_CLOSING */
    uint32_t outstanding; /* work on all endpoints */

    int wake_fd;
    int wait_fds[RKT_MAX_WAIT_FDS]; /* the driver's; readable when it has news */
    int wait_fd_count;
    int64_t service_due_ms;
    int64_t deadline_ms; /* the driver's: no sleep lasts past it; 0 is none */
    int empty_wakes;     /* by those descriptors, since the last event */

    bool failed;
    struct rkt_error failure;
};

/* The caller's event array, while rkt_poll() fills it. */
struct rkt_sink {
    struct rkt_event *events;
    int count;
    int capacity;
};

struct rkt_buffer {
    void *start;
    void *registration;
    uint32_t length;
};

/* One piece of work, checked and ready for the card. */
struct rkt_request {
    uint64_t id; /* comes back in the completion */
    struct rkt_buffer buffer;
    struct rkt_buffer tail; /* empty but in a gathered send */
    enum rkt_op op;
    uint32_t immediate;
    uint32_t remote_key;
    uint64_t remote_address;
};

enum rkt_readiness {
    RKT_SLEEP, /* until a wait descriptor is readable */
    RKT_READY, /* there are events now */
};

/* A failure of one endpoint calls rkt_begin_close(); one of the card, rkt_fail_transport(). */
struct rkt_driver {
    size_t transport_size;
    size_t endpoint_size;
    bool can_probe;
    int flush_timeout_ms; /* how long a closing endpoint may wait for its outstanding work */

    /* close also runs after an open that failed halfway. */
    int (*open)(struct rkt_transport *, struct rkt_error *);
    void (*close)(struct rkt_transport *);
    int (*register_region)(struct rkt_transport *, struct rkt_region *, struct rkt_error *);
    void (*deregister_region)(struct rkt_region *);
    int (*listen)(struct rkt_transport *, struct sockaddr_storage *, struct rkt_error *);

    void (*connect)(struct rkt_transport *, struct rkt_endpoint *);
    void (*create_queues)(struct rkt_transport *, struct rkt_endpoint *);
    void (*accept)(struct rkt_transport *, struct rkt_endpoint *);
    void (*reject)(struct rkt_transport *, struct rkt_endpoint *, const char *, size_t);
    /* Stops the traffic and flushes outstanding work, in whatever state the endpoint was. */
    void (*disconnect)(struct rkt_transport *, struct rkt_endpoint *);
    /* Afterwards the card no longer touches the endpoint's buffers. */
    void (*destroy)(struct rkt_transport *, struct rkt_endpoint *);

    /* NULL for a driver without inlets. destroy also runs after an open that failed halfway. */
    int (*open_inlet)(struct rkt_transport *, struct rkt_endpoint *, const struct rkt_inlet *,
                      struct rkt_queue_pair *, struct rkt_error *);
    int (*pair)(struct rkt_transport *, struct rkt_endpoint *, const struct rkt_queue_pair *,
                struct rkt_error *);

    /* Both return how many were posted. The second also takes READs. Each of those needs a
     * completion, but of sends only the last does. */
    size_t (*post_receives)(struct rkt_transport *, struct rkt_endpoint *,
                            const struct rkt_request *, size_t);
    size_t (*post_sends)(struct rkt_transport *, struct rkt_endpoint *, const struct rkt_request *,
                         size_t);

    /* Reads connection and card events while the sink has room. */
    void (*service)(struct rkt_transport *, struct rkt_sink *);
    /* Reads completions while the sink has room. Returns true if none is left. */
    bool (*drain)(struct rkt_transport *, struct rkt_sink *);
    enum rkt_readiness (*arm)(struct rkt_transport *);

    /*
     * The driver of a polled inlet has only these two, its endpoint_size, open_inlet, disconnect
     * and destroy. The first is as drain, and is called with or without receives. Once it returns
     * true for an inlet that is closing, that is destroyed. The second may be NULL, and returns the
     * longest sleep in milliseconds, or -1 for any.
     */
    bool (*drain_inlet)(struct rkt_transport *, struct rkt_polled_inlet *, struct rkt_sink *);
    int (*arm_inlet)(struct rkt_polled_inlet *);
};

extern const struct rkt_driver rkt_verbs_driver;
extern const struct rkt_driver rkt_fabric_driver;
extern const struct rkt_driver rkt_udp_driver;
extern const struct rkt_driver rkt_rdm_driver;

#define RKT_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* error.c */
RKT_PRINTF(3) int rkt_fail(struct rkt_error *error, enum rkt_cause cause, const char *format, ...);
int rkt_fail_system(struct rkt_error *error, const char *action, int number);
int rkt_fail_pin(struct rkt_error *error, size_t size, int number);
RKT_PRINTF(2) void rkt_fail_transport(struct rkt_transport *transport, const char *format, ...);

/* address.c */
int rkt_parse_address(const char *ip, uint16_t port, struct sockaddr_storage *address,
                      struct rkt_error *error);
struct rkt_address rkt_format_address(const void *address);
void rkt_format_with_port(const void *address, char *text, size_t size);
socklen_t rkt_address_size(const void *address);
int rkt_fail_listen(struct rkt_error *error, const struct sockaddr_storage *address, int number);

/* library.c */
struct rkt_symbol {
    const char *name;
    void *target; /* the function pointer to fill in */
};
int rkt_load_library(const char *soname, const struct rkt_symbol *symbols, size_t count,
                     const char *advice, struct rkt_error *error);

/* endpoint.c */
struct rkt_endpoint *rkt_add_endpoint(struct rkt_transport *transport, enum rkt_state state,
                                      const void *peer);
struct rkt_endpoint *rkt_add_endpoint_of(struct rkt_transport *transport,
                                         const struct rkt_driver *driver, enum rkt_state state,
                                         const void *peer);
void rkt_forget_endpoint(struct rkt_transport *transport, struct rkt_endpoint *endpoint);
void rkt_destroy_endpoint(struct rkt_transport *transport, struct rkt_endpoint *endpoint);
void rkt_keep_greeting(struct rkt_endpoint *endpoint, const void *greeting, size_t size);
/* NULL for an id whose endpoint is gone, even if another has taken its place. */
struct rkt_endpoint *rkt_find_endpoint(struct rkt_transport *transport, uint32_t id);
struct rkt_endpoint *rkt_require_endpoint(struct rkt_transport *transport, uint32_t id,
                                          struct rkt_error *error);
/* NULL for an empty place in the table. */
struct rkt_endpoint *rkt_endpoint_at(struct rkt_transport *transport, uint32_t index);
bool rkt_ensure_queues(struct rkt_transport *transport, struct rkt_endpoint *endpoint);
void rkt_mark_connected(struct rkt_endpoint *endpoint, struct rkt_sink *sink);
RKT_PRINTF(4)
void rkt_begin_close(struct rkt_transport *transport, struct rkt_endpoint *endpoint,
                     enum rkt_cause cause, const char *format, ...);
void rkt_close_on_error(struct rkt_transport *transport, struct rkt_endpoint *endpoint,
                        const char *action, int number);
void rkt_close_overrun(struct rkt_transport *transport, struct rkt_endpoint *endpoint);
void rkt_close_refused(struct rkt_transport *transport, struct rkt_endpoint *endpoint,
                       const void *reason, size_t length);
void rkt_finish_closes(struct rkt_transport *transport, struct rkt_sink *sink);
void rkt_destroy_endpoints(struct rkt_transport *transport);

/* region.c */
struct rkt_region *rkt_require_region(struct rkt_transport *transport, uint32_t id,
                                      struct rkt_error *error);
void rkt_destroy_regions(struct rkt_transport *transport);

/* work.c: each takes the id of a completion, and ignores one whose endpoint is gone. */
enum rkt_queue rkt_queue_of(uint64_t work_id);
struct rkt_endpoint *rkt_endpoint_of(struct rkt_transport *transport, uint64_t work_id);
void rkt_complete(struct rkt_transport *transport, struct rkt_sink *sink, uint64_t work_id,
                  uint32_t length, const uint32_t *immediate);
/* The immediate and the source, a socket address, may each be NULL. */
void rkt_complete_datagram(struct rkt_transport *transport, struct rkt_sink *sink, uint64_t work_id,
                           uint32_t length, const uint64_t *immediate, const void *source);
/* Returns the endpoint of work that failed or was flushed. */
struct rkt_endpoint *rkt_retire(struct rkt_transport *transport, uint64_t work_id);

static inline int64_t rkt_now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static inline int rkt_room(const struct rkt_sink *sink) { return sink->capacity - sink->count; }

static inline void rkt_emit(struct rkt_sink *sink, struct rkt_event event) {
    sink->events[sink->count++] = event;
}

static inline void rkt_emit_dropped(struct rkt_sink *sink, const struct rkt_endpoint *inlet,
                                    uint32_t count) {
    rkt_emit(sink,
             (struct rkt_event){.kind = RKT_EVENT_DROPPED, .endpoint = inlet->id, .length = count});
}

static inline void rkt_emit_notice(struct rkt_sink *sink, enum rkt_notice notice) {
    rkt_emit(sink, (struct rkt_event){.kind = RKT_EVENT_NOTICE, .tag = notice});
}

/* Left out if the sink is full, since it comes beside another event. */
static inline void rkt_emit_numbers(struct rkt_sink *sink, enum rkt_notice notice,
                                    uint32_t endpoint, uint32_t first, uint32_t second) {
    if (rkt_room(sink) > 0) {
        rkt_emit(sink, (struct rkt_event){.kind = RKT_EVENT_NOTICE,
                                          .endpoint = endpoint,
                                          .tag = notice,
                                          .length = first,
                                          .immediate = second});
    }
}

#endif
