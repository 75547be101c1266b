/*
 * Sets up reliable connections through rdma_cm. We move each queue pair through its states
 * ourselves, with the attributes that rdma_cm works out, so that our timers hold from the first
 * packet.
 */
#include <errno.h>
#include <string.h>

#include "verbs/verbs.h"

enum {
    BACKLOG = 1024,
    RESOLVE_TIMEOUT_MS = 5000,
    READS_OFFERED = 16,
    LARGEST_READ = 1 << 30,
    MOST_RETRIES = 7, /* for receiver-not-ready, this means for ever */
};

/* Without it, rdma_cm takes the host's default. Returns 0, or -1 with errno. */
static int set_traffic_class(const struct rkt_options *options, struct rdma_cm_id *id) {
    uint8_t value = (uint8_t)options->traffic_class;
    return value == 0 ? 0
                      : rdma_core.rdma_set_option(id, RDMA_OPTION_ID, RDMA_OPTION_ID_TOS, &value,
                                                  sizeof value);
}

int verbs_listen(struct rkt_transport *base, struct sockaddr_storage *address,
                 struct rkt_error *error) {
    struct verbs_transport *verbs = as_verbs(base);
    struct rdma_cm_id *id = NULL;
    if (rdma_core.rdma_create_id(verbs->cm_channel, &id, NULL, RDMA_PS_TCP) != 0) {
        return rkt_fail_system(error, "create a listener", errno);
    }
    if (set_traffic_class(&base->options, id) != 0 ||
        rdma_core.rdma_bind_addr(id, (struct sockaddr *)address) != 0 ||
        rdma_core.rdma_listen(id, BACKLOG) != 0) {
        int number = errno;
        rdma_core.rdma_destroy_id(id);
        return rkt_fail_listen(error, address, number);
    }
    verbs->listen_id = id;
    return rkt_format_address(rdma_get_local_addr(id)).port;
}

/* Returns 0 or an errno. */
static int move_queue_pair(const struct rkt_options *options, struct verbs_endpoint *endpoint,
                           enum ibv_qp_state state) {
    struct ibv_qp_attr attributes = {.qp_state = state};
    int mask = 0;
    if (rdma_core.rdma_init_qp_attr(endpoint->cm_id, &attributes, &mask) != 0) {
        return errno;
    }
    attributes.max_dest_rd_atomic = endpoint->reads_in;
    attributes.max_rd_atomic = endpoint->reads_out;
    /* We run out of receives on purpose, and rdma_cm would stall the peer 655 ms each time. */
    attributes.min_rnr_timer = verbs_encode_rnr_delay(options->rnr_delay_us);
    uint32_t timeout_ms = endpoint->base.read_timeout_ms != 0 ? endpoint->base.read_timeout_ms
                                                              : options->ack_timeout_ms;
    if (endpoint->base.never_repeats) {
        /* No timer. With no retry to spend, one that fires early, as Soft-RoCE's does, is fatal. */
        attributes.timeout = 0;
    } else if (timeout_ms != 0) {
        attributes.timeout = verbs_encode_ack_timeout(timeout_ms);
    }
    /*
     * The request's count governs our probes, and a NetworkDirect program cannot choose it. At 0,
     * one lost probe would cut a healthy sender off.
     */
    if (endpoint->unanswered && attributes.retry_cnt == 0) {
        attributes.retry_cnt = MOST_RETRIES;
    }
    /* An accepted RoCE connection would take the peer's class, whatever the listener's is. */
    if (options->traffic_class != 0) {
        attributes.ah_attr.grh.traffic_class = (uint8_t)options->traffic_class;
    }
    if (mask & IBV_QP_PATH_MTU) {
        endpoint->path_mtu = verbs_mtu_bytes(attributes.path_mtu);
    }
    return rdma_core.ibv_modify_qp(endpoint->qp, &attributes, mask);
}

static bool make_ready(struct rkt_transport *base, struct verbs_endpoint *endpoint) {
    /* INIT again, since the access flags are known only now that the peer is. */
    static const enum ibv_qp_state STATES[] = {IBV_QPS_INIT, IBV_QPS_RTR, IBV_QPS_RTS};
    int number = verbs_take_ece(endpoint);
    for (size_t i = 0; number == 0 && i < sizeof STATES / sizeof *STATES; i++) {
        number = move_queue_pair(&base->options, endpoint, STATES[i]);
    }
    if (number != 0) {
        rkt_close_on_error(base, &endpoint->base, "connect the queue pair", number);
    }
    return number == 0;
}

void verbs_create_queues(struct rkt_transport *base, struct rkt_endpoint *endpoint) {
    struct verbs_transport *verbs = as_verbs(base);
    struct verbs_endpoint *own = as_verbs_endpoint(endpoint);
    struct ibv_qp_init_attr attributes = {
        .qp_context = endpoint,
        .send_cq = verbs->cq,
        .recv_cq = verbs->cq,
        .cap = {.max_send_wr = base->options.send_depth + base->options.read_depth,
                .max_recv_wr = base->options.receive_depth,
                .max_send_sge = 2,
                .max_recv_sge = 1},
        .qp_type = IBV_QPT_RC,
    };
    own->qp = rdma_core.ibv_create_qp(verbs->pd, &attributes);
    int number = own->qp == NULL ? errno : move_queue_pair(&base->options, own, IBV_QPS_INIT);
    if (number != 0) {
        struct rkt_error error;
        verbs_fail_queue_pair(verbs, IBV_QPT_RC, number, &error);
        rkt_begin_close(base, endpoint, error.cause, "%s", error.text);
    }
}

static struct rdma_conn_param connection_parameters(const struct verbs_endpoint *endpoint) {
    return (struct rdma_conn_param){
        .responder_resources = endpoint->reads_in,
        .initiator_depth = endpoint->reads_out,
        .rnr_retry_count = MOST_RETRIES, /* governs the peer: it waits while we have no receive */
        .qp_num = endpoint->qp->qp_num,
    };
}

void verbs_accept(struct rkt_transport *base, struct rkt_endpoint *endpoint) {
    struct verbs_endpoint *own = as_verbs_endpoint(endpoint);
    if (!make_ready(base, own)) {
        return;
    }
    verbs_offer_ece(own);
    struct rdma_conn_param parameters = connection_parameters(own);
    if (rdma_core.rdma_accept(own->cm_id, &parameters) != 0) {
        rkt_close_on_error(base, endpoint, "accept the connection", errno);
    }
    own->unanswered = false;
}

void verbs_reject(struct rkt_transport *base, struct rkt_endpoint *endpoint, const char *reason,
                  size_t length) {
    (void)base;
    struct verbs_endpoint *own = as_verbs_endpoint(endpoint);
    rdma_core.rdma_reject(own->cm_id, reason, (uint8_t)length);
    own->unanswered = false;
}

/* Posted receives flush only once our own queue pair is in the error state. */
void verbs_disconnect(struct rkt_transport *base, struct rkt_endpoint *endpoint) {
    struct verbs_endpoint *own = as_verbs_endpoint(endpoint);
    if (own->qp != NULL) {
        struct ibv_qp_attr attributes = {.qp_state = IBV_QPS_ERR};
        rdma_core.ibv_modify_qp(own->qp, &attributes, IBV_QP_STATE);
    }
    if (own->unanswered) {
        const struct rkt_error *why = &endpoint->reason;
        verbs_reject(base, endpoint, why->text,
                     why->cause == RKT_SYSTEM_ERROR ? strnlen(why->text, RKT_MAX_REJECT_TEXT) : 0);
    } else if (endpoint->state == RKT_OPEN && !endpoint->is_inlet) {
        rdma_core.rdma_disconnect(own->cm_id);
    }
}

void verbs_destroy(struct rkt_transport *base, struct rkt_endpoint *endpoint) {
    (void)base;
    struct verbs_endpoint *own = as_verbs_endpoint(endpoint);
    verbs_stop_steering(own);
    if (own->qp != NULL) {
        rdma_core.ibv_destroy_qp(own->qp);
    }
    if (own->cm_id != NULL) {
        rdma_core.rdma_destroy_id(own->cm_id);
    }
}

static void close_unroutable(struct rkt_transport *base, struct rkt_endpoint *endpoint) {
    rkt_begin_close(base, endpoint, RKT_UNREACHABLE,
                    "There is no RDMA route to the peer from %s. Check that its address answers "
                    "a ping and belongs to an RDMA device; InfiniBand needs IPoIB addresses.",
                    base->options.local_ip);
}

void verbs_connect(struct rkt_transport *base, struct rkt_endpoint *endpoint) {
    struct verbs_endpoint *own = as_verbs_endpoint(endpoint);
    if (rdma_core.rdma_create_id(as_verbs(base)->cm_channel, &own->cm_id, endpoint, RDMA_PS_TCP) !=
            0 ||
        set_traffic_class(&base->options, own->cm_id) != 0) {
        rkt_close_on_error(base, endpoint, "create a connection", errno);
    } else if (rdma_core.rdma_resolve_addr(own->cm_id, (struct sockaddr *)&base->local,
                                           (struct sockaddr *)&endpoint->peer,
                                           RESOLVE_TIMEOUT_MS) != 0) {
        close_unroutable(base, endpoint);
    }
}

static uint8_t at_most(uint8_t wanted, int limit) {
    return wanted < limit ? wanted : (uint8_t)limit;
}

static void request_connection(struct rkt_transport *base, struct verbs_endpoint *endpoint) {
    if (rkt_ensure_queues(base, &endpoint->base)) {
        const struct verbs_transport *verbs = as_verbs(base);
        uint32_t reads = base->options.read_depth + verbs_is_iwarp(verbs); /* one for a probe */
        endpoint->reads_in = at_most(READS_OFFERED, verbs->device.max_qp_rd_atom);
        endpoint->reads_out = at_most(reads < READS_OFFERED ? (uint8_t)reads : READS_OFFERED,
                                      verbs->device.max_qp_init_rd_atom);
        verbs_offer_ece(endpoint);
        struct rdma_conn_param parameters = connection_parameters(endpoint);
        uint32_t retries = base->options.retry_count;
        /* The connecting side's count holds for both. */
        parameters.retry_count =
            retries == 0 || retries > MOST_RETRIES ? MOST_RETRIES : (uint8_t)retries;
        parameters.retry_count = endpoint->base.never_repeats ? 0 : parameters.retry_count;
        parameters.private_data = endpoint->base.greeting;
        parameters.private_data_len = endpoint->base.greeting_size;
        if (rdma_core.rdma_connect(endpoint->cm_id, &parameters) != 0) {
            rkt_close_on_error(base, &endpoint->base, "request a connection", errno);
        }
    }
}

static void note_accept(struct verbs_transport *verbs, struct rkt_endpoint *reader,
                        const struct rdma_conn_param *accept) {
    struct ibv_port_attr port = {0};
    rdma_core.ibv_query_port(verbs->context, verbs->device_id->port_num, (void *)&port);
    reader->details.largest_read =
        port.max_msg_sz > 0 && port.max_msg_sz < LARGEST_READ ? port.max_msg_sz : LARGEST_READ;
    if (accept->private_data != NULL) {
        memcpy(reader->details.reply, accept->private_data,
               accept->private_data_len < RKT_REPLY_BYTES ? accept->private_data_len
                                                          : RKT_REPLY_BYTES);
    }
    if (accept->initiator_depth == 0 && !verbs_is_iwarp(verbs)) {
        rkt_begin_close(&verbs->base, reader, RKT_REFUSED,
                        "The peer accepted the connection, but allows no RDMA READ. It must accept "
                        "with responder resources of 1 or more.");
    }
}

static void confirm_connection(struct rkt_transport *base, struct verbs_endpoint *endpoint,
                               const struct rdma_conn_param *granted, struct rkt_sink *sink) {
    endpoint->reads_out = at_most(endpoint->reads_out, granted->initiator_depth);
    if (make_ready(base, endpoint) && rdma_core.rdma_establish(endpoint->cm_id) != 0) {
        rkt_close_on_error(base, &endpoint->base, "confirm the connection", errno);
    }
    rkt_mark_connected(&endpoint->base, sink);
}

static void on_endpoint_event(struct rkt_transport *base, const struct rdma_cm_event *event,
                              struct rkt_sink *sink) {
    struct rkt_endpoint *endpoint = event->id->context;
    bool accepted =
        event->event == RDMA_CM_EVENT_CONNECT_RESPONSE || event->event == RDMA_CM_EVENT_ESTABLISHED;
    if (accepted && endpoint->state == RKT_CONNECTING && endpoint->read_timeout_ms != 0) {
        note_accept(as_verbs(base), endpoint, &event->param.conn);
    }
    if (endpoint->state >= RKT_CLOSING) {
        return;
    }
    switch (event->event) {
    case RDMA_CM_EVENT_ADDR_RESOLVED:
        if (rdma_core.rdma_resolve_route(event->id, RESOLVE_TIMEOUT_MS) != 0) {
            close_unroutable(base, endpoint);
        }
        break;
    case RDMA_CM_EVENT_ROUTE_RESOLVED:
        request_connection(base, as_verbs_endpoint(endpoint));
        break;
    case RDMA_CM_EVENT_CONNECT_RESPONSE:
        confirm_connection(base, as_verbs_endpoint(endpoint), &event->param.conn, sink);
        break;
    case RDMA_CM_EVENT_ESTABLISHED:
        rkt_mark_connected(endpoint, sink);
        break;
    case RDMA_CM_EVENT_ADDR_ERROR:
    case RDMA_CM_EVENT_ROUTE_ERROR:
        close_unroutable(base, endpoint);
        break;
    case RDMA_CM_EVENT_UNREACHABLE:
    case RDMA_CM_EVENT_CONNECT_ERROR:
        rkt_begin_close(
            base, endpoint, RKT_UNREACHABLE,
            "The peer did not complete the RDMA handshake (%s). Check that it is up and "
            "has an RDMA device, and that no firewall drops RoCE (UDP port 4791).",
            strerror(-event->status));
        break;
    case RDMA_CM_EVENT_REJECTED:
        verbs_explain_rejection(base, endpoint, event);
        break;
    case RDMA_CM_EVENT_DISCONNECTED:
        rkt_begin_close(base, endpoint, RKT_CLOSED_BY_PEER, "The peer closed the connection.");
        break;
    case RDMA_CM_EVENT_MULTICAST_JOIN:
    case RDMA_CM_EVENT_MULTICAST_ERROR:
        verbs_on_group_event(base, event, sink);
        break;
    default:
        break;
    }
}

static bool on_request(struct verbs_transport *verbs, const struct rdma_cm_event *event,
                       struct rkt_sink *sink) {
    struct rkt_endpoint *endpoint =
        rkt_add_endpoint(&verbs->base, RKT_REQUESTED, rdma_get_peer_addr(event->id));
    if (endpoint == NULL) {
        rkt_emit_notice(sink, RKT_NOTICE_REQUEST_DROPPED);
        return false;
    }
    struct verbs_endpoint *own = as_verbs_endpoint(endpoint);
    own->cm_id = event->id;
    own->cm_id->context = endpoint;
    own->unanswered = true;
    rkt_keep_greeting(endpoint, event->param.conn.private_data, event->param.conn.private_data_len);
    own->reads_in = at_most(event->param.conn.responder_resources, verbs->device.max_qp_rd_atom);
    own->reads_out = at_most(event->param.conn.initiator_depth, verbs->device.max_qp_init_rd_atom);
    rkt_emit(sink, (struct rkt_event){.kind = RKT_EVENT_REQUESTED, .endpoint = endpoint->id});
    verbs_check_path(verbs, own, sink);
    return true;
}

void verbs_read_connection_events(struct verbs_transport *verbs, struct rkt_sink *sink) {
    struct rdma_cm_event *event = NULL;
    while (rkt_room(sink) > 0 && rdma_core.rdma_get_cm_event(verbs->cm_channel, &event) == 0) {
        struct rdma_cm_id *unwanted = NULL;
        if (event->event == RDMA_CM_EVENT_CONNECT_REQUEST) {
            unwanted = on_request(verbs, event, sink) ? NULL : event->id;
        } else if (event->event == RDMA_CM_EVENT_DEVICE_REMOVAL) {
            verbs_fail_removed(verbs);
        } else if (event->id->context != NULL) {
            on_endpoint_event(&verbs->base, event, sink);
        } else if (event->event == RDMA_CM_EVENT_ADDR_CHANGE && event->id == verbs->device_id) {
            rkt_emit_notice(sink, RKT_NOTICE_ADDRESS_CHANGED);
        }
        rdma_core.rdma_ack_cm_event(event);
        if (unwanted != NULL) {
            rdma_core.rdma_destroy_id(unwanted); /* would block before the acknowledgement */
        }
    }
}
