/* The verbs driver: libibverbs moves the data, and librdmacm sets up connections. */
#ifndef RKT_VERBS_H
#define RKT_VERBS_H

#include <infiniband/verbs.h>
#include <rdma/rdma_cma.h>

#include "core/driver.h"

/* clang-format off */
#define IBVERBS_FUNCTIONS(X)                                                                       \
    X(ibv_get_device_list) X(ibv_free_device_list) X(ibv_open_device) X(ibv_close_device)         \
    X(ibv_query_device) X(ibv_alloc_pd) X(ibv_dealloc_pd) X(ibv_reg_mr) X(ibv_dereg_mr)           \
    X(ibv_create_comp_channel) X(ibv_destroy_comp_channel) X(ibv_create_cq) X(ibv_destroy_cq)     \
    X(ibv_get_cq_event) X(ibv_ack_cq_events) X(ibv_create_qp) X(ibv_modify_qp) X(ibv_destroy_qp)  \
    X(ibv_get_async_event) X(ibv_ack_async_event) X(ibv_wc_status_str)                        \
    X(ibv_query_port) X(_ibv_query_gid_ex) X(ibv_reg_mr_iova) X(ibv_attach_mcast)                 \
    X(ibv_detach_mcast) X(ibv_query_ece) X(ibv_set_ece)

#define RDMACM_FUNCTIONS(X)                                                                        \
    X(rdma_create_event_channel) X(rdma_destroy_event_channel) X(rdma_create_id)                  \
    X(rdma_destroy_id) X(rdma_bind_addr) X(rdma_listen) X(rdma_resolve_addr)                      \
    X(rdma_resolve_route) X(rdma_init_qp_attr) X(rdma_connect) X(rdma_establish) X(rdma_accept)   \
    X(rdma_reject) X(rdma_disconnect) X(rdma_get_cm_event) X(rdma_ack_cm_event)   \
    X(rdma_get_devices) X(rdma_free_devices) X(rdma_join_multicast) X(rdma_set_option)             \
    X(rdma_set_local_ece) X(rdma_get_remote_ece)
/* clang-format on */

/* verbs.h hides these functions behind macros that would need the library at link time. */
#undef ibv_query_port
#undef ibv_reg_mr
#undef ibv_reg_mr_iova

#define DECLARE_FUNCTION(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses) */
struct rdma_core {
    IBVERBS_FUNCTIONS(DECLARE_FUNCTION)
    RDMACM_FUNCTIONS(DECLARE_FUNCTION)
};

/* Filled in by verbs_load(). */
extern struct rdma_core rdma_core;

struct verbs_transport {
    struct rkt_transport base;
    struct rdma_event_channel *cm_channel;
    struct rdma_cm_id *device_id; /* bound to the local address; hears of the card's removal */
    struct rdma_cm_id *listen_id;
    /*
     * Our own, not the one that librdmacm shares with the whole process: there, another task could
     * take the asynchronous events that are meant for us.
     */
    struct ibv_context *context;
    struct ibv_device_attr device;
    struct ibv_pd *pd;
    struct ibv_comp_channel *cq_channel;
    struct ibv_cq *cq;
    uint16_t lid; /* these three as last seen, to tell which of the port's events concern us */
    bool has_gid;
    uint32_t gid_index;
    bool armed;
    /* What arming found, for the next drain. */
    struct ibv_wc early;
    bool has_early;
};

struct verbs_endpoint {
    struct rkt_endpoint base;
    struct ibv_qp *qp;
    struct rdma_cm_id *cm_id; /* of a connection, or of an inlet's multicast group */
    bool unanswered;          /* a request that was neither accepted nor rejected */
    uint8_t reads_in;         /* the concurrent RDMA READs that the two ends agreed on */
    uint8_t reads_out;
    bool paired; /* an inlet that has its peer, and so names our GID by this index */
    uint32_t gid_index;
    uint32_t path_mtu;    /* in bytes; 0 on iWARP */
    uint32_t first_jumbo; /* the number of the first send that needs a jumbo frame, or 0 */
    /* What steers packets to an inlet, and must be undone before it is destroyed. */
    struct ibv_flow *flow;
    bool attached;
    union ibv_gid group;
    uint16_t group_lid;
};

static inline struct verbs_transport *as_verbs(struct rkt_transport *transport) {
    return (struct verbs_transport *)transport;
}

static inline struct verbs_endpoint *as_verbs_endpoint(struct rkt_endpoint *endpoint) {
    return (struct verbs_endpoint *)endpoint;
}

static inline const char *verbs_device_name(const struct verbs_transport *verbs) {
    return verbs->device_id->verbs->device->name;
}

static inline bool verbs_is_iwarp(const struct verbs_transport *verbs) {
    return verbs->context->device->transport_type == IBV_TRANSPORT_IWARP;
}

enum { VERBS_STANDARD_MTU = 1024 }; /* the largest that fits an Ethernet frame of 1,500 bytes */

static inline uint32_t verbs_mtu_bytes(enum ibv_mtu mtu) { return 128U << mtu; }

/* load.c */
int verbs_load(struct rkt_error *error);

/* timers.c: the shortest encodable time that is not below the one asked for. */
uint8_t verbs_encode_rnr_delay(uint32_t microseconds);
uint8_t verbs_encode_ack_timeout(uint32_t milliseconds);

/* port.c */
struct verbs_port {
    struct ibv_port_attr attributes;
    struct ibv_gid_entry gid;
};
int verbs_query_port(const struct verbs_transport *verbs, struct verbs_port *port,
                     struct rkt_error *error);
void verbs_remember_port(struct verbs_transport *verbs);
void verbs_on_port_change(struct verbs_transport *verbs, struct rkt_sink *sink);
void verbs_check_path(const struct verbs_transport *verbs, const struct verbs_endpoint *request,
                      struct rkt_sink *sink);

/* ece.c */
void verbs_offer_ece(const struct verbs_endpoint *endpoint);
int verbs_take_ece(const struct verbs_endpoint *endpoint);

/* connection.c */
int verbs_listen(struct rkt_transport *base, struct sockaddr_storage *address,
                 struct rkt_error *error);
void verbs_connect(struct rkt_transport *base, struct rkt_endpoint *endpoint);
void verbs_create_queues(struct rkt_transport *base, struct rkt_endpoint *endpoint);
void verbs_accept(struct rkt_transport *base, struct rkt_endpoint *endpoint);
void verbs_reject(struct rkt_transport *base, struct rkt_endpoint *endpoint, const char *reason,
                  size_t length);
void verbs_disconnect(struct rkt_transport *base, struct rkt_endpoint *endpoint);
void verbs_destroy(struct rkt_transport *base, struct rkt_endpoint *endpoint);
void verbs_read_connection_events(struct verbs_transport *verbs, struct rkt_sink *sink);

/* inlet.c */
int verbs_open_inlet(struct rkt_transport *base, struct rkt_endpoint *endpoint,
                     const struct rkt_inlet *inlet, struct rkt_queue_pair *local,
                     struct rkt_error *error);
int verbs_pair(struct rkt_transport *base, struct rkt_endpoint *endpoint,
               const struct rkt_queue_pair *peer, struct rkt_error *error);

/* steering.c */
int verbs_steer_udp(struct verbs_transport *verbs, struct verbs_endpoint *endpoint, uint16_t port,
                    struct rkt_error *error);
int verbs_join(struct verbs_transport *verbs, struct verbs_endpoint *endpoint, const char *group,
               struct rkt_error *error);
void verbs_on_group_event(struct rkt_transport *base, const struct rdma_cm_event *event,
                          struct rkt_sink *sink);
void verbs_stop_steering(struct verbs_endpoint *endpoint);

/* queues.c */
size_t verbs_post_receives(struct rkt_transport *base, struct rkt_endpoint *endpoint,
                           const struct rkt_request *requests, size_t count);
size_t verbs_post_sends(struct rkt_transport *base, struct rkt_endpoint *endpoint,
                        const struct rkt_request *requests, size_t count);
bool verbs_drain(struct rkt_transport *base, struct rkt_sink *sink);
enum rkt_readiness verbs_arm(struct rkt_transport *base);

/* faults.c */
void verbs_explain_completion(struct rkt_transport *base, const struct ibv_wc *completion);
void verbs_read_device_events(struct verbs_transport *verbs, struct rkt_sink *sink);
void verbs_explain_rejection(struct rkt_transport *base, struct rkt_endpoint *endpoint,
                             const struct rdma_cm_event *event);
int verbs_fail_queue_pair(const struct verbs_transport *verbs, enum ibv_qp_type type, int number,
                          struct rkt_error *error);
void verbs_fail_removed(struct verbs_transport *verbs);
void verbs_fail_cq(struct verbs_transport *verbs, const char *what);

#endif
