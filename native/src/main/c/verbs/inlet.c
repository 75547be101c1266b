/*
 * Queue pairs that are set up by hand. They stop at ready-to-receive, in which a card answers its
 * peer's packets but can send none of its own.
 */
#include <errno.h>
#include <string.h>

#include "verbs/verbs.h"

enum {
    HOP_LIMIT = 64,
    DSCP_SHIFT = 2, /* the traffic class ends in the two bits of ECN */

};

static const struct {
    enum ibv_qp_type verbs_type;
    int init_mask;
} TYPES[] = {
    [RKT_INLET_RC] = {IBV_QPT_RC, IBV_QP_PKEY_INDEX | IBV_QP_ACCESS_FLAGS},
    [RKT_INLET_UC] = {IBV_QPT_UC, IBV_QP_PKEY_INDEX | IBV_QP_ACCESS_FLAGS},
    [RKT_INLET_UD] = {IBV_QPT_UD, IBV_QP_PKEY_INDEX | IBV_QP_QKEY},
    [RKT_INLET_RAW] = {IBV_QPT_RAW_PACKET, 0},
};

/* Returns 0 or an errno. RC and UC wait in INIT for their peer. */
static int create(struct verbs_transport *verbs, struct verbs_endpoint *endpoint,
                  const struct rkt_inlet *inlet) {
    const struct ibv_mr *ring =
        inlet->ring >= 0 ? verbs->base.regions[inlet->ring].registration : NULL;
    struct ibv_qp_init_attr shape = {
        .qp_context = endpoint,
        .send_cq = verbs->cq,
        .recv_cq = verbs->cq,
        .cap = {.max_send_wr = 1,
                .max_recv_wr = verbs->base.options.receive_depth,
                .max_send_sge = 1,
                .max_recv_sge = 1},
        .qp_type = TYPES[inlet->type].verbs_type,
    };
    endpoint->qp = rdma_core.ibv_create_qp(ring != NULL ? ring->pd : verbs->pd, &shape);
    if (endpoint->qp == NULL) {
        return errno;
    }
    /* On InfiniBand, our address belongs to one partition. rdma_cm knows where the port has it. */
    struct ibv_qp_attr bound = {.qp_state = IBV_QPS_INIT};
    int ignored = 0;
    if (rdma_core.rdma_init_qp_attr(verbs->device_id, &bound, &ignored) != 0) {
        return errno;
    }
    struct ibv_qp_attr attributes = {
        .qp_state = IBV_QPS_INIT,
        .pkey_index = bound.pkey_index,
        .port_num = verbs->device_id->port_num,
        .qkey = inlet->qkey,
        .qp_access_flags = IBV_ACCESS_REMOTE_WRITE, /* without a ring, only of zero bytes */
    };
    int number = rdma_core.ibv_modify_qp(endpoint->qp, &attributes,
                                         IBV_QP_STATE | IBV_QP_PORT | TYPES[inlet->type].init_mask);
    if (number != 0 || inlet->type == RKT_INLET_RC || inlet->type == RKT_INLET_UC) {
        return number;
    }
    attributes.qp_state = IBV_QPS_RTR;
    return rdma_core.ibv_modify_qp(endpoint->qp, &attributes, IBV_QP_STATE);
}

int verbs_open_inlet(struct rkt_transport *base, struct rkt_endpoint *endpoint,
                     const struct rkt_inlet *inlet, struct rkt_queue_pair *local,
                     struct rkt_error *error) {
    struct verbs_transport *verbs = as_verbs(base);
    struct verbs_endpoint *own = as_verbs_endpoint(endpoint);
    struct verbs_port port;
    if (verbs_query_port(verbs, &port, error) < 0) {
        return -1;
    }
    int number = create(verbs, own, inlet);
    if (own->qp == NULL || number != 0) {
        return verbs_fail_queue_pair(verbs, TYPES[inlet->type].verbs_type, number, error);
    }
    *local = (struct rkt_queue_pair){.number = own->qp->qp_num,
                                     .lid = port.attributes.lid,
                                     .mtu = verbs_mtu_bytes(port.attributes.active_mtu)};
    memcpy(local->gid, port.gid.gid.raw, sizeof local->gid);
    if (inlet->type == RKT_INLET_RAW) {
        return verbs_steer_udp(verbs, own, inlet->port, error);
    }
    return inlet->address != NULL ? verbs_join(verbs, own, inlet->address, error) : 0;
}

int verbs_pair(struct rkt_transport *base, struct rkt_endpoint *endpoint,
               const struct rkt_queue_pair *peer, struct rkt_error *error) {
    struct verbs_transport *verbs = as_verbs(base);
    struct ibv_qp *qp = as_verbs_endpoint(endpoint)->qp;
    struct verbs_port port;
    if (verbs_query_port(verbs, &port, error) < 0) {
        return -1;
    }
    if (port.attributes.link_layer == IBV_LINK_LAYER_INFINIBAND && peer->lid == 0) {
        return rkt_fail(error, RKT_MISUSE, "On InfiniBand, the peer's LID must be given too.");
    }
    /* Some UC devices fill an Ethernet frame with each WRITE, which is more than RoCE's MTU. */
    enum ibv_mtu most =
        qp->qp_type == IBV_QPT_UC ? port.attributes.max_mtu : port.attributes.active_mtu;
    enum ibv_mtu mtu = most;
    while (mtu > IBV_MTU_256 && verbs_mtu_bytes(mtu) != peer->mtu) {
        mtu--;
    }
    if (verbs_mtu_bytes(mtu) != peer->mtu) {
        return rkt_fail(error, RKT_MISUSE,
                        "The MTU is %u, but %s takes powers of two from 256 to %u. Lower the "
                        "peer's, or raise the interface's.",
                        peer->mtu, verbs_device_name(verbs), verbs_mtu_bytes(most));
    }
    uint32_t traffic_class =
        peer->dscp != 0 ? peer->dscp << DSCP_SHIFT : base->options.traffic_class;
    struct ibv_qp_attr attributes = {
        .qp_state = IBV_QPS_RTR,
        .path_mtu = mtu,
        .dest_qp_num = peer->number,
        .rq_psn = peer->psn,
        .min_rnr_timer = verbs_encode_rnr_delay(base->options.rnr_delay_us),
        .ah_attr = {.is_global = 1,
                    .dlid = (uint16_t)peer->lid,
                    .port_num = verbs->device_id->port_num,
                    .grh = {.sgid_index = (uint8_t)port.gid.gid_index,
                            .hop_limit = HOP_LIMIT,
                            .traffic_class = (uint8_t)traffic_class}},
    };
    memcpy(attributes.ah_attr.grh.dgid.raw, peer->gid, sizeof peer->gid);
    int mask = IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN;
    if (qp->qp_type == IBV_QPT_RC) {
        mask |= IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER;
    }
    int number = rdma_core.ibv_modify_qp(qp, &attributes, mask);
    if (number != 0) {
        return rkt_fail(error, RKT_UNREACHABLE,
                        "%s finds no path to the peer (%s). On RoCE, its address must be of the "
                        "same IP version as %s, and answer ARP or have a fixed entry (ip neigh).",
                        verbs_device_name(verbs), strerror(number), base->options.local_ip);
    }
    as_verbs_endpoint(endpoint)->paired = true;
    as_verbs_endpoint(endpoint)->gid_index = port.gid.gid_index;
    return 0;
}
