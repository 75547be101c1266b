/* The data path: posts, batched completions, and the check before a sleep. */
#include <errno.h>
#include <sys/uio.h>

#include "fabric/fabric.h"

enum { DRAIN_BATCH = 64 };

_Static_assert(sizeof(void *) == sizeof(uint64_t), "a work id travels as the context pointer");

static void *as_context(uint64_t work_id) {
    return (void *)(uintptr_t)work_id; /* NOLINT(performance-no-int-to-ptr) */
}

static size_t receive_each(struct rkt_transport *base, struct rkt_endpoint *endpoint,
                           struct fabric_socket *socket, const struct rkt_request *requests,
                           size_t count) {
    struct fabric_endpoint *own = as_fabric_endpoint(endpoint);
    for (size_t i = 0; i < count; i++) {
        const struct rkt_buffer *buffer = &requests[i].buffer;
        /* First, since fi_recv() can fill the receive and acknowledge its message at once. */
        bool noted = socket == NULL || fit_add(&socket->wire.fit, FIT_RECEIVE, buffer->length);
        ssize_t result = noted ? fi_recv(own->ep, buffer->start, buffer->length, NULL, 0,
                                         as_context(requests[i].id))
                               : -ENOMEM;
        if (result != 0) {
            rkt_close_on_error(base, endpoint, "post a receive", (int)-result);
            return i;
        }
    }
    return count;
}

/*
 * While a message waits for a receive, fi_recv() fills it at once, finds that the next has none,
 * and calls epoll_ctl() twice on the way. So the socket is not read until the whole chain is
 * posted.
 */
size_t fabric_post_receives(struct rkt_transport *base, struct rkt_endpoint *endpoint,
                            const struct rkt_request *requests, size_t count) {
    struct fabric_endpoint *own = as_fabric_endpoint(endpoint);
    struct fabric_socket *socket = fabric_find_socket(own->socket);
    if (socket != NULL) {
        socket->posting_receives = true;
    }
    size_t posted = receive_each(base, endpoint, socket, requests, count);
    if (socket != NULL && own->ep != NULL) { /* a failed post has closed the socket */
        socket->posting_receives = false;
    }
    return posted;
}

static ssize_t post_send(struct fid_ep *ep, const struct rkt_request *request, bool last) {
    struct iovec pieces[] = {{request->buffer.start, request->buffer.length},
                             {request->tail.start, request->tail.length}};
    bool has_head = request->buffer.length > 0;
    struct fi_msg message = {.msg_iov = &pieces[!has_head],
                             .iov_count = (size_t)has_head + (request->tail.length > 0),
                             .context = as_context(request->id),
                             .data = request->immediate};
    /*
     * As on verbs, a completion means that the peer's buffer has it, and not a socket's. The
     * coalescer relies on each chain's last message asking for that.
     */
    uint64_t flags = last ? FI_COMPLETION | FI_DELIVERY_COMPLETE : FI_MORE;
    return fi_sendmsg(ep, &message, flags | (request->op != RKT_OP_SEND ? FI_REMOTE_CQ_DATA : 0));
}

static ssize_t post_read(struct fid_ep *ep, const struct rkt_request *request) {
    struct iovec buffer = {request->buffer.start, request->buffer.length};
    struct fi_rma_iov source = {request->remote_address, request->buffer.length,
                                request->remote_key};
    struct fi_msg_rma message = {.msg_iov = &buffer,
                                 .iov_count = 1,
                                 .rma_iov = &source,
                                 .rma_iov_count = 1,
                                 .context = as_context(request->id)};
    return fi_readmsg(ep, &message, FI_COMPLETION);
}

size_t fabric_post_sends(struct rkt_transport *base, struct rkt_endpoint *endpoint,
                         const struct rkt_request *requests, size_t count) {
    struct fid_ep *ep = as_fabric_endpoint(endpoint)->ep;
    for (size_t i = 0; i < count; i++) {
        ssize_t result = requests[i].op == RKT_OP_READ
                             ? post_read(ep, &requests[i])
                             : post_send(ep, &requests[i], i + 1 == count);
        if (result != 0) {
            rkt_close_on_error(base, endpoint, "post a send", (int)-result);
            return i;
        }
    }
    return count;
}

static void explain_error(struct rkt_transport *base) {
    struct fi_cq_err_entry error = {0};
    if (fi_cq_readerr(as_fabric(base)->cq, &error, 0) < 1) {
        return;
    }
    uint64_t work_id = (uintptr_t)error.op_context;
    struct rkt_endpoint *endpoint = rkt_retire(base, work_id);
    if (endpoint == NULL || error.err == FI_ECANCELED) {
        return;
    }
    if (error.err == FI_ETRUNC) {
        rkt_close_overrun(base, endpoint);
    } else {
        rkt_begin_close(base, endpoint, RKT_CONNECTION_BROKEN,
                        "The connection broke in the middle of a message (%s). The peer died or "
                        "hung up, or the path to it failed.",
                        libfabric.fi_strerror(error.err));
    }
}

static void report(struct rkt_transport *base, const struct fi_cq_data_entry *completion,
                   struct rkt_sink *sink) {
    uint32_t immediate = (uint32_t)completion->data;
    rkt_complete(base, sink, (uintptr_t)completion->op_context, (uint32_t)completion->len,
                 completion->flags & FI_REMOTE_CQ_DATA ? &immediate : NULL);
}

bool fabric_drain(struct rkt_transport *base, struct rkt_sink *sink) {
    while (rkt_room(sink) > 0) {
        struct fi_cq_data_entry completions[DRAIN_BATCH];
        int wanted = rkt_room(sink) < DRAIN_BATCH ? rkt_room(sink) : DRAIN_BATCH;
        ssize_t count = fi_cq_read(as_fabric(base)->cq, completions, (size_t)wanted);
        if (count == -FI_EAVAIL) {
            explain_error(base);
        } else if (count == -FI_EAGAIN) {
            return true;
        } else if (count < 0) {
            rkt_fail_transport(base, "libfabric's completion queue cannot be read: %s.",
                               libfabric.fi_strerror((int)-count));
            return true;
        }
        for (ssize_t i = 0; i < count; i++) {
            report(base, &completions[i], sink);
        }
    }
    return false;
}

enum rkt_readiness fabric_arm(struct rkt_transport *base) {
    return fi_wait(as_fabric(base)->wait_set, 0) == 0 ? RKT_READY : RKT_SLEEP;
}
