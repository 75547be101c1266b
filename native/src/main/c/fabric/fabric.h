/* The fabric driver: libfabric's connected endpoints, over TCP. */
#ifndef RKT_FABRIC_H
#define RKT_FABRIC_H

#include <rdma/fabric.h>
#include <rdma/fi_cm.h>
#include <rdma/fi_domain.h>
#include <rdma/fi_endpoint.h>
#include <rdma/fi_errno.h>
#include <rdma/fi_rma.h>
#include <signal.h>

#include "core/driver.h"
#include "fabric/coalescer.h"
#include "fabric/gate.h"
#include "fabric/wire.h"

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
    uint32_t accepted; /* sockets, from the start; wraps */
    uint32_t last_key;
};

struct fabric_endpoint {
    struct rkt_endpoint base;
    struct fid_ep *ep;
    struct fi_info *request; /* until it is answered */
    int socket;              /* libfabric's descriptor, while there is an ep or a request */
};

/* A socket that libfabric has opened for one of our transports. libfabric closes it. */
struct fabric_socket {
    struct fabric_transport *owner;
    int fd;
    enum fabric_role { FABRIC_LISTENING, FABRIC_CONNECTING, FABRIC_ACCEPTED } role;
    bool shut_down;
    bool has_endpoint;
    bool posting_receives; /* until they are all in place, reads find nothing */
    int64_t opened_ms;
    struct gate *gate; /* NULL unless it is an RDM endpoint's */
    struct gate_lane lane;
    struct coalescer coalescer;
    struct wire wire;
    uint64_t read_lengths[]; /* the wire's */
};

static inline struct fabric_transport *as_fabric(struct rkt_transport *transport) {
    return (struct fabric_transport *)transport;
}

static inline struct fabric_endpoint *as_fabric_endpoint(struct rkt_endpoint *endpoint) {
    return (struct fabric_endpoint *)endpoint;
}

/* load.c */
int fabric_load(struct rkt_error *error);
enum { FABRIC_GUARDED_SIGNALS = 7 };
struct fabric_handlers {
    struct sigaction actions[FABRIC_GUARDED_SIGNALS];
};
/* These two go around a call in which libfabric may take over signals that a JVM needs. */
void fabric_save_handlers(struct fabric_handlers *handlers);
void fabric_restore_handlers(const struct fabric_handlers *handlers);

/* imports.c */
struct fabric_import {
    const char *name;
    void (*replacement)(void);
    void *original; /* the function pointer to set to what the library called before */
};
/* Takes any address in the library. Returns 0 or an errno. */
int fabric_replace_imports(const void *address, const struct fabric_import *imports, size_t count);

/* intercept.c */
int fabric_intercept(struct fabric_transport *fabric, struct rkt_error *error);
/* The socket that this thread makes listen or connect between the two is the transport's. */
void fabric_begin_claim(struct fabric_transport *fabric);
/* The same for an RDM endpoint, whose accepted sockets are then read through the gate. */
void fabric_begin_gated_claim(struct fabric_transport *fabric, struct gate *gate);
/* Returns that socket, or -1. */
int fabric_end_claim(void);

/* sockets.c */
bool fabric_add_socket(struct fabric_transport *owner, struct gate *gate, int fd,
                       enum fabric_role role);
/* NULL for a descriptor that is none of our transports'. */
struct fabric_socket *fabric_find_socket(int fd);
void fabric_forget_socket(int fd);
/* Returns the transport's first socket from `*fd` on, and moves that past it. NULL is the end. */
struct fabric_socket *fabric_next_socket(const struct fabric_transport *fabric, size_t *fd);
/* Returns the socket on which that peer's request has come, or -1. */
int fabric_take_requester(struct fabric_transport *fabric, const void *peer);
void fabric_drop_silent_sockets(struct fabric_transport *fabric);
/* These two take the sockets of that gate, or of none. The first returns how many there were. */
size_t fabric_shut_down_sockets(struct fabric_transport *fabric, const struct gate *gate);
void fabric_close_leaked_sockets(struct fabric_transport *fabric, const struct gate *gate);

/* tcp_options.c: returns 0 or an errno. */
int fabric_set_keepalive(int fd, uint32_t timeout_ms);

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
