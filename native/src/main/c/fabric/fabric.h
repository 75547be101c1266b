/* The fabric driver: libfabric's connected endpoints, over TCP. */
#ifndef RKT_FABRIC_H
#define RKT_FABRIC_H

#include <rdma/fabric.h>
#include <rdma/fi_cm.h>
#include <rdma/fi_domain.h>
#include <rdma/fi_endpoint.h>
#include <rdma/fi_errno.h>
#include <rdma/fi_rma.h>

#include "core/driver.h"

/* Filled in by fabric_load(). The rest of the API is inline calls through the objects. */
extern struct libfabric {
    __typeof__(fi_version) *fi_version;
    __typeof__(fi_getinfo) *fi_getinfo;
    __typeof__(fi_dupinfo) *fi_dupinfo;
    __typeof__(fi_freeinfo) *fi_freeinfo;
    __typeof__(fi_fabric) *fi_fabric;
    __typeof__(fi_strerror) *fi_strerror;
} libfabric;

struct fabric_transport {
    struct rkt_transport base;
    struct fi_info *info;
    struct fid_fabric *fabric;
    struct fid_domain *domain;
    struct fid_wait *wait_set;
    struct fid_eq *eq;
    struct fid_cq *cq;
    struct fid_pep *listener;
    struct rkt_address listen_address;
    uint32_t last_key;
};

struct fabric_endpoint {
    struct rkt_endpoint base;
    struct fid_ep *ep;
    struct fi_info *request; /* until it is answered */
    bool has_socket;
    int socket; /* libfabric's; known only on the side that connected */
};

static inline struct fabric_transport *as_fabric(struct rkt_transport *transport) {
    return (struct fabric_transport *)transport;
}

static inline struct fabric_endpoint *as_fabric_endpoint(struct rkt_endpoint *endpoint) {
    return (struct fabric_endpoint *)endpoint;
}

/* load.c */
int fabric_load(struct rkt_error *error);

/* sockets.c: the first returns 0 or an errno. */
int fabric_set_keepalive(const struct rkt_address *listener, uint32_t timeout_ms);
void fabric_shut_down_sockets(const struct rkt_address *listener);
/* Returns a socket, or -1. */
int fabric_find_connection(const struct rkt_address *local, const struct sockaddr_storage *peer);
void fabric_cork(int fd, bool corked);

/* connection.c */
int fabric_listen(struct rkt_transport *base, struct sockaddr_storage *address,
                  struct rkt_error *error);
void fabric_stop_listening(struct fabric_transport *fabric);
void fabric_connect(struct rkt_transport *base, struct rkt_endpoint *endpoint);
void fabric_create_queues(struct rkt_transport *base, struct rkt_endpoint *endpoint);
void fabric_accept(struct rkt_transport *base, struct rkt_endpoint *endpoint);
void fabric_reject(struct rkt_transport *base, struct rkt_endpoint *endpoint, const char *reason,
                   size_t length);
void fabric_disconnect(struct rkt_transport *base, struct rkt_endpoint *endpoint);
void fabric_destroy(struct rkt_transport *base, struct rkt_endpoint *endpoint);
void fabric_service(struct rkt_transport *base, struct rkt_sink *sink);

/* queues.c */
size_t fabric_post_receives(struct rkt_transport *base, struct rkt_endpoint *endpoint,
                            const struct rkt_request *requests, size_t count);
size_t fabric_post_sends(struct rkt_transport *base, struct rkt_endpoint *endpoint,
                         const struct rkt_request *requests, size_t count);
bool fabric_drain(struct rkt_transport *base, struct rkt_sink *sink);
enum rkt_readiness fabric_arm(struct rkt_transport *base);

#endif
