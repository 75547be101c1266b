/* Says in words what a failed completion, a refusal or an asynchronous event means. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "verbs/verbs.h"

/* The numbers are InfiniBand's. iWARP has an errno below 0 in their place. */
enum { REJECT_NO_LISTENER = 8, REJECT_BY_PROGRAM = 28 };

static const char *const REJECT_REASONS[] = {
    [1] = "it has no queue pair to spare",
    [3] = "it is out of resources",
    [4] = "the handshake timed out",
    [9] = "it does not have RC connections",
    [10] = "it still remembers an earlier connection of this queue pair",
    [12] = "the GID is not one of its own, as when the hosts use different RoCE versions",
    [13] = "the LID is not one of its own",
    [14] = "it does not take the service level",
    [15] = "it does not take the traffic class",
    [26] = "it does not take the MTU",
    [27] = "it needs more RDMA READs at a time",
    [35] = "it does not take the card's vendor options",
};

void verbs_explain_rejection(struct rkt_transport *base, struct rkt_endpoint *endpoint,
                             const struct rdma_cm_event *event) {
    int code = event->status;
    const char *text = event->param.conn.private_data;
    bool known = code > 0 && (size_t)code < sizeof REJECT_REASONS / sizeof *REJECT_REASONS &&
                 REJECT_REASONS[code] != NULL;
    const char *reason = known ? REJECT_REASONS[code] : "it gives no cause in words";
    if (endpoint->state != RKT_CONNECTING) {
        rkt_begin_close(base, endpoint, RKT_CLOSED_BY_PEER,
                        "The peer gave up connecting: %s (reject reason %d).", reason, code);
    } else if (code <= 0 || code == REJECT_NO_LISTENER ||
               (code == REJECT_BY_PROGRAM && text != NULL && text[0] != '\0')) {
        rkt_close_refused(base, endpoint, text, event->param.conn.private_data_len);
    } else if (code == REJECT_BY_PROGRAM) {
        rkt_begin_close(base, endpoint, RKT_REFUSED,
                        "The connection was refused. A program has the port, but gave no reason: "
                        "it may be stopping, or be no connector.");
    } else {
        rkt_begin_close(base, endpoint, RKT_REFUSED,
                        "The peer's host refused the connection: %s (reject reason %d).", reason,
                        code);
    }
}

/* udev names a card after its slot, so only the driver tells which kind it is. */
static void describe_card(const struct verbs_transport *verbs, char *text, size_t size) {
    char link[IBV_SYSFS_PATH_MAX + 16];
    char driver[PATH_MAX] = "";
    (void)snprintf(link, sizeof link, "%s/device/driver", verbs->context->device->ibdev_path);
    const char *name = readlink(link, driver, sizeof driver - 1) > 0 ? strrchr(driver, '/') : NULL;
    (void)snprintf(text, size, name != NULL ? "%s (driver %.32s)" : "%s%s",
                   verbs_device_name(verbs), name != NULL ? name + 1 : "");
}

int verbs_fail_queue_pair(const struct verbs_transport *verbs, enum ibv_qp_type type, int number,
                          struct rkt_error *error) {
    bool raw = type == IBV_QPT_RAW_PACKET;
    if (raw && (number == EPERM || number == EACCES)) {
        return rkt_fail(error, RKT_SYSTEM_ERROR,
                        "This process may not receive raw packets. Give it CAP_NET_RAW "
                        "(AmbientCapabilities=CAP_NET_RAW under systemd).");
    }
    if (number != EOPNOTSUPP && number != EINVAL && number != ENOSYS) {
        return rkt_fail_system(error, "create a queue pair", number);
    }
    char card[IBV_SYSFS_NAME_MAX + 48];
    describe_card(verbs, card, sizeof card);
    const char *name = type == IBV_QPT_RC ? "RC" : type == IBV_QPT_UC ? "UC" : "UD";
    return rkt_fail(error, RKT_SYSTEM_ERROR,
                    "%s refuses %s queue pairs (%s). They need %s; docs/cards.md lists what each "
                    "card has.",
                    card, raw ? "raw-packet" : name, strerror(number),
                    raw ? "an Ethernet card with flow steering, such as a ConnectX"
                        : "an InfiniBand or RoCE card that has this type");
}

static void close_forbidden(struct rkt_transport *base, struct rkt_endpoint *endpoint) {
    rkt_begin_close(base, endpoint, RKT_CONNECTION_BROKEN,
                    "The peer tried to read or write memory that is not exposed to it. It may %s.",
                    endpoint->has_ring
                        ? "only WRITE inside its ring, with that ring's key"
                        : "use SEND, SEND_WITH_IMM, and WRITE_WITH_IMM of zero bytes");
}

static void explain_receive(struct rkt_transport *base, struct rkt_endpoint *endpoint,
                            enum ibv_wc_status status) {
    switch (status) {
    case IBV_WC_LOC_LEN_ERR:
    case IBV_WC_LOC_QP_OP_ERR:   /* Soft-RoCE's word for it, on some kernels */
    case IBV_WC_REM_INV_REQ_ERR: /* and on others */
        rkt_close_overrun(base, endpoint);
        break;
    case IBV_WC_LOC_ACCESS_ERR:
    case IBV_WC_REM_ACCESS_ERR:
        close_forbidden(base, endpoint);
        break;
    default:
        rkt_begin_close(base, endpoint, RKT_CONNECTION_BROKEN,
                        "The card failed a receive (%s). The kernel's log (dmesg) may say more.",
                        rdma_core.ibv_wc_status_str(status));
    }
}

static void close_unacknowledged(struct rkt_transport *base, struct rkt_endpoint *endpoint) {
    const struct verbs_endpoint *own = as_verbs_endpoint(endpoint);
    if (own->first_jumbo > endpoint->sends_reported) {
        rkt_begin_close(base, endpoint, RKT_UNREACHABLE,
                        "The peer stopped acknowledging packets at the first large message. This "
                        "host's RDMA MTU of %u bytes is probably more than the peer or a switch "
                        "takes: give them all the same MTU. `rdma-kafka doctor --to` tests that.",
                        own->path_mtu);
    } else {
        rkt_begin_close(base, endpoint, RKT_UNREACHABLE,
                        "The peer stopped acknowledging packets: its host or the path to it is "
                        "down, or the round trip is longer than the ACK timeout.");
    }
}

static void explain_send(struct rkt_transport *base, struct rkt_endpoint *endpoint,
                         enum ibv_wc_status status) {
    switch (status) {
    case IBV_WC_REM_INV_REQ_ERR:
    case IBV_WC_REM_OP_ERR:
        rkt_begin_close(base, endpoint, RKT_MESSAGE_TOO_LARGE,
                        "The peer refused a message, as it does one larger than its buffers.");
        break;
    case IBV_WC_RETRY_EXC_ERR:
        close_unacknowledged(base, endpoint);
        break;
    case IBV_WC_RNR_RETRY_EXC_ERR:
        rkt_begin_close(base, endpoint, RKT_CONNECTION_BROKEN,
                        "The peer had no receive posted, and does not let senders wait for one. "
                        "It must accept with an rnr_retry_count of 7.");
        break;
    default:
        rkt_begin_close(base, endpoint, RKT_CONNECTION_BROKEN,
                        "The card failed a send (%s). The kernel's log (dmesg) may say more.",
                        rdma_core.ibv_wc_status_str(status));
    }
}

static void explain_read(struct rkt_transport *base, struct rkt_endpoint *endpoint,
                         enum ibv_wc_status status) {
    if (status == IBV_WC_RETRY_EXC_ERR && endpoint->never_repeats) {
        rkt_begin_close(base, endpoint, RKT_CONNECTION_BROKEN,
                        "A packet of an RDMA READ was lost, and the READ must not be repeated. "
                        "The path must be lossless: on RoCE, check its flow control.");
    } else if (status == IBV_WC_RETRY_EXC_ERR) {
        rkt_begin_close(base, endpoint, RKT_UNREACHABLE,
                        "The peer did not answer an RDMA READ in time: its host or the path to it "
                        "is down, the round trip is longer than the ACK timeout, or the path does "
                        "not take packets of the MTU, %u bytes.",
                        as_verbs_endpoint(endpoint)->path_mtu);
    } else if (endpoint->read_timeout_ms != 0) {
        bool refused = status == IBV_WC_REM_ACCESS_ERR || status == IBV_WC_REM_INV_REQ_ERR;
        rkt_begin_close(base, endpoint, refused ? RKT_READ_REFUSED : RKT_CONNECTION_BROKEN,
                        "An RDMA READ %s (%s).", refused ? "was refused by the peer" : "failed",
                        rdma_core.ibv_wc_status_str(status));
    } else {
        rkt_begin_close(base, endpoint, RKT_CONNECTION_BROKEN,
                        "An RDMA READ failed (%s). The peer must expose all that it announces, "
                        "and connect with responder resources of 1 or more.",
                        rdma_core.ibv_wc_status_str(status));
    }
}

void verbs_explain_completion(struct rkt_transport *base, const struct ibv_wc *completion) {
    struct rkt_endpoint *endpoint = rkt_retire(base, completion->wr_id);
    if (endpoint == NULL) {
        return;
    }
    if (completion->status == IBV_WC_WR_FLUSH_ERR) {
        /* Not every card raises an event for what stopped the queue pair. */
        if (endpoint->state < RKT_CLOSING) {
            rkt_begin_close(base, endpoint, RKT_CONNECTION_BROKEN,
                            "The card broke off the connection, as it does when its interface "
                            "is taken down, or the peer uses memory that is not exposed to it.");
        }
    } else if (rkt_queue_of(completion->wr_id) == RKT_RECEIVES) {
        explain_receive(base, endpoint, completion->status);
    } else if (rkt_queue_of(completion->wr_id) == RKT_READS) {
        explain_read(base, endpoint, completion->status);
    } else {
        explain_send(base, endpoint, completion->status);
    }
}

void verbs_fail_removed(struct verbs_transport *verbs) {
    rkt_fail_transport(
        &verbs->base,
        "The RDMA device %s failed or was removed. Start again once `rdma link` shows it "
        "as active.",
        verbs_device_name(verbs));
}

void verbs_fail_cq(struct verbs_transport *verbs, const char *what) {
    rkt_fail_transport(&verbs->base,
                       "The completion queue of %s %s. The kernel's log (dmesg) may say why.",
                       verbs_device_name(verbs), what);
}

static void on_device_event(struct verbs_transport *verbs, const struct ibv_async_event *event,
                            struct rkt_sink *sink) {
    struct rkt_transport *base = &verbs->base;
    switch (event->event_type) {
    case IBV_EVENT_QP_ACCESS_ERR:
        close_forbidden(base, event->element.qp->qp_context);
        break;
    case IBV_EVENT_QP_REQ_ERR:
    case IBV_EVENT_QP_FATAL:
        rkt_begin_close(base, event->element.qp->qp_context, RKT_CONNECTION_BROKEN,
                        "The card broke off the connection after a request that it could not "
                        "carry out. The kernel's log (dmesg) may say more.");
        break;
    case IBV_EVENT_PORT_ERR:
    case IBV_EVENT_PORT_ACTIVE:
        if (event->element.port_num == verbs->device_id->port_num) {
            bool down = event->event_type == IBV_EVENT_PORT_ERR;
            rkt_emit_notice(sink, down ? RKT_NOTICE_PORT_DOWN : RKT_NOTICE_PORT_UP);
        }
        break;
    case IBV_EVENT_GID_CHANGE:
    case IBV_EVENT_LID_CHANGE:
        verbs_on_port_change(verbs, sink);
        break;
    case IBV_EVENT_CQ_ERR:
        verbs_fail_cq(verbs, "broke");
        break;
    case IBV_EVENT_DEVICE_FATAL:
        verbs_fail_removed(verbs);
        break;
    default:
        break;
    }
}

void verbs_read_device_events(struct verbs_transport *verbs, struct rkt_sink *sink) {
    struct ibv_async_event event;
    while (rkt_room(sink) > 0 && rdma_core.ibv_get_async_event(verbs->context, &event) == 0) {
        on_device_event(verbs, &event, sink);
        rdma_core.ibv_ack_async_event(&event);
    }
}
