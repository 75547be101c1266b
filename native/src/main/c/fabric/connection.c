/* Sets up and takes down libfabric's connected endpoints. */
#include <errno.h>
#include <string.h>

#include "fabric/fabric.h"

enum { MAX_ACCEPTS_AT_ONCE = 64 };

static const char UNCHECKED[] =
    "This build of libfabric uses its sockets in a way that cannot be checked, so a peer could "
    "crash the process. Use your distribution's libfabric.";

/* A connection event, with room for the data that a peer may attach. */
union connection_event {
    struct fi_eq_cm_entry entry;
    char bytes[sizeof(struct fi_eq_cm_entry) + 512];
};

/* Returns 0 or a negative errno. */
static int start_listener(struct fabric_transport *fabric, struct sockaddr_storage *address,
                          int *fd) {
    struct fi_info *info = libfabric.fi_dupinfo(fabric->info);
    if (info == NULL) {
        return -ENOMEM;
    }
    size_t size = rkt_address_size(address);
    memcpy(info->src_addr, address, size);
    errno = 0;
    int result = fi_passive_ep(fabric->fabric, info, &fabric->listener, NULL);
    if (result == -FI_EIO && errno != 0) {
        result = -errno; /* libfabric hides why it got no socket */
    }
    libfabric.fi_freeinfo(info);
    if (result == 0) {
        result = fi_pep_bind(fabric->listener, &fabric->eq->fid, 0);
    }
    if (result == 0) {
        result = fi_getname(&fabric->listener->fid, address, &size);
    }
    if (result != 0) {
        return result;
    }
    fabric_begin_claim(fabric);
    result = fi_listen(fabric->listener);
    *fd = fabric_end_claim();
    uint32_t keepalive_ms = fabric->base.options.tcp_keepalive_ms;
    if (result == 0 && *fd >= 0 && keepalive_ms != 0) {
        result = -fabric_set_keepalive(*fd, keepalive_ms);
    }
    return result;
}

int fabric_listen(struct rkt_transport *base, struct sockaddr_storage *address,
                  struct rkt_error *error) {
    int fd = -1;
    int result = start_listener(as_fabric(base), address, &fd);
    if (result != 0 || fd < 0) {
        fabric_stop_listening(as_fabric(base));
        return result != 0 ? rkt_fail_listen(error, address, -result)
                           : rkt_fail(error, RKT_NO_LIBRARY, "%s", UNCHECKED);
    }
    return rkt_format_address(address).port;
}

static void refuse(struct fabric_transport *fabric, struct fi_info *request, const char *reason,
                   size_t length) {
    fi_reject(fabric->listener, request->handle, reason, length);
    libfabric.fi_freeinfo(request);
}

static ssize_t read_event(struct fabric_transport *fabric, uint32_t *kind,
                          union connection_event *event) {
    return fi_eq_read(fabric->eq, kind, event, sizeof *event, 0);
}

/* Closing a listener leaks each socket whose request has not come, unless libfabric sees it end. */
void fabric_stop_listening(struct fabric_transport *fabric) {
    size_t sockets = fabric->base.listening ? fabric_shut_down_sockets(fabric, NULL) : 0;
    for (size_t i = 0; i < sockets; i++) {
        union connection_event event;
        uint32_t kind = 0;
        while (read_event(fabric, &kind, &event) > 0) {
            if (kind == FI_CONNREQ) {
                refuse(fabric, event.entry.info, NULL, 0);
            }
        }
    }
    if (fabric->listener != NULL) {
        fi_close(&fabric->listener->fid);
        fabric->listener = NULL;
    }
}

static bool succeeded(struct rkt_transport *base, struct rkt_endpoint *endpoint, const char *action,
                      int result) {
    if (result != 0) {
        rkt_close_on_error(base, endpoint, action, -result);
    }
    return result == 0;
}

void fabric_create_queues(struct rkt_transport *base, struct rkt_endpoint *endpoint) {
    struct fabric_transport *fabric = as_fabric(base);
    struct fabric_endpoint *own = as_fabric_endpoint(endpoint);
    struct fi_info *info = own->request != NULL ? own->request : fabric->info;
    int result = fi_endpoint(fabric->domain, info, &own->ep, endpoint);
    if (result == 0) {
        result = fi_ep_bind(own->ep, &fabric->eq->fid, 0);
    }
    if (result == 0) {
        result = fi_ep_bind(own->ep, &fabric->cq->fid, FI_RECV);
    }
    if (result == 0) {
        result = fi_ep_bind(own->ep, &fabric->cq->fid, FI_TRANSMIT | FI_SELECTIVE_COMPLETION);
    }
    if (result == 0) {
        result = fi_enable(own->ep);
    }
    succeeded(base, endpoint, "create an endpoint", result);
}

static void close_unconnected(struct rkt_transport *base, struct rkt_endpoint *endpoint, int number,
                              const void *reason, size_t length) {
    if (number == ECONNREFUSED) {
        rkt_close_refused(base, endpoint, reason, length);
    } else {
        rkt_begin_close(base, endpoint, RKT_UNREACHABLE,
                        "The peer did not complete libfabric's handshake (%s). Check the address "
                        "and port, and that it uses the fabric transport too.",
                        libfabric.fi_strerror(number));
    }
}

void fabric_connect(struct rkt_transport *base, struct rkt_endpoint *endpoint) {
    if (rkt_ensure_queues(base, endpoint)) {
        struct fabric_endpoint *own = as_fabric_endpoint(endpoint);
        fabric_begin_claim(as_fabric(base));
        int result =
            fi_connect(own->ep, &endpoint->peer, endpoint->greeting, endpoint->greeting_size);
        own->socket = fabric_end_claim();
        if (result != 0) {
            close_unconnected(base, endpoint, -result, NULL, 0);
        }
    }
}

void fabric_accept(struct rkt_transport *base, struct rkt_endpoint *endpoint) {
    struct fabric_endpoint *own = as_fabric_endpoint(endpoint);
    if (succeeded(base, endpoint, "accept the connection", fi_accept(own->ep, NULL, 0))) {
        libfabric.fi_freeinfo(own->request);
        own->request = NULL;
    }
}

void fabric_reject(struct rkt_transport *base, struct rkt_endpoint *endpoint, const char *reason,
                   size_t length) {
    struct fabric_endpoint *own = as_fabric_endpoint(endpoint);
    if (own->ep != NULL && libfabric.fi_version() < FI_VERSION(1, 14)) {
        libfabric.fi_freeinfo(own->request); /* there, fi_endpoint() has freed the handle */
    } else {
        refuse(as_fabric(base), own->request, reason, length);
    }
    own->request = NULL;
}

/* No fi_shutdown(): it waits without limit for a peer that does not read. */
void fabric_disconnect(struct rkt_transport *base, struct rkt_endpoint *endpoint) {
    struct fabric_endpoint *own = as_fabric_endpoint(endpoint);
    if (own->request != NULL) {
        fabric_reject(base, endpoint, NULL, 0);
    }
    fabric_destroy(base, endpoint);
}

void fabric_destroy(struct rkt_transport *base, struct rkt_endpoint *endpoint) {
    (void)base;
    struct fabric_endpoint *own = as_fabric_endpoint(endpoint);
    if (own->ep != NULL) {
        fi_close(&own->ep->fid);
        own->ep = NULL;
    }
}

static void on_request(struct fabric_transport *fabric, const struct fi_eq_cm_entry *event,
                       size_t size, struct rkt_sink *sink) {
    struct fi_info *request = event->info;
    int fd = fabric_take_requester(fabric, request->dest_addr);
    if (fd < 0) {
        refuse(fabric, request, NULL, 0); /* the peer has already reset the connection */
        return;
    }
    struct rkt_endpoint *endpoint =
        rkt_add_endpoint(&fabric->base, RKT_REQUESTED, request->dest_addr);
    if (endpoint == NULL) {
        refuse(fabric, request, NULL, 0);
        rkt_emit_notice(sink, RKT_NOTICE_REQUEST_DROPPED);
        return;
    }
    as_fabric_endpoint(endpoint)->request = request;
    as_fabric_endpoint(endpoint)->socket = fd;
    rkt_keep_greeting(endpoint, event->data, size > sizeof *event ? size - sizeof *event : 0);
    rkt_emit(sink, (struct rkt_event){.kind = RKT_EVENT_REQUESTED, .endpoint = endpoint->id});
}

static void on_connected(struct rkt_transport *base, struct rkt_endpoint *endpoint,
                         struct rkt_sink *sink) {
    const struct fabric_socket *socket = fabric_find_socket(as_fabric_endpoint(endpoint)->socket);
    if (socket == NULL || !socket->wire.handshake_received) {
        rkt_begin_close(base, endpoint, RKT_NO_LIBRARY, "%s", UNCHECKED);
    }
    rkt_mark_connected(endpoint, sink);
}

static void on_shutdown(struct rkt_transport *base, struct rkt_endpoint *endpoint) {
    const struct fabric_socket *socket = fabric_find_socket(as_fabric_endpoint(endpoint)->socket);
    if (socket != NULL && socket->wire.fault != NULL) {
        rkt_begin_close(base, endpoint, RKT_CONNECTION_BROKEN,
                        "The peer sent %s. On the fabric transport, a peer must send untagged "
                        "messages, as with fi_send on an FI_EP_MSG endpoint.",
                        socket->wire.fault);
    } else {
        rkt_begin_close(base, endpoint, RKT_CLOSED_BY_PEER,
                        "The peer closed the connection, or its host stopped answering.");
    }
}

/* By search, not by the fid's context: an event can outlive the endpoint that it names. */
static struct rkt_endpoint *owner_of(struct rkt_transport *base, const struct fid *fid) {
    for (uint32_t i = 0; i < base->endpoint_capacity; i++) {
        struct rkt_endpoint *endpoint = rkt_endpoint_at(base, i);
        struct fid_ep *ep =
            endpoint != NULL && !endpoint->is_inlet ? as_fabric_endpoint(endpoint)->ep : NULL;
        if (ep != NULL && &ep->fid == fid) {
            return endpoint;
        }
    }
    return NULL;
}

static bool read_error(struct rkt_transport *base) {
    char reason[256];
    struct fi_eq_err_entry error = {.err_data = reason, .err_data_size = sizeof reason};
    if (fi_eq_readerr(as_fabric(base)->eq, &error, 0) < 0) {
        return false;
    }
    struct rkt_endpoint *endpoint = owner_of(base, error.fid);
    if (endpoint != NULL) {
        close_unconnected(base, endpoint, error.err, error.err_data, error.err_data_size);
    }
    return true;
}

static void read_events(struct rkt_transport *base, struct rkt_sink *sink) {
    struct fabric_transport *fabric = as_fabric(base);
    while (rkt_room(sink) > 0) {
        union connection_event event;
        uint32_t kind = 0;
        ssize_t result = read_event(fabric, &kind, &event);
        if (result == -FI_EAVAIL && read_error(base)) {
            continue;
        }
        if (result < 0) {
            return;
        }
        struct rkt_endpoint *endpoint = owner_of(base, event.entry.fid);
        if (kind == FI_CONNREQ) {
            on_request(fabric, &event.entry, (size_t)result, sink);
        } else if (kind == FI_CONNECTED && endpoint != NULL) {
            on_connected(base, endpoint, sink);
        } else if (kind == FI_SHUTDOWN && endpoint != NULL) {
            on_shutdown(base, endpoint);
        }
    }
}

void fabric_service(struct rkt_transport *base, struct rkt_sink *sink) {
    struct fabric_transport *fabric = as_fabric(base);
    if (base->deadline_ms != 0 && rkt_now_ms() >= base->deadline_ms) {
        fabric_drop_silent_sockets(fabric);
    }
    /* libfabric accepts one socket a read, so silent ones would hold up those behind them. */
    uint32_t first = fabric->accepted;
    uint32_t before = 0;
    do {
        before = fabric->accepted;
        read_events(base, sink);
    } while (fabric->accepted != before && fabric->accepted - first < MAX_ACCEPTS_AT_ONCE);
}
