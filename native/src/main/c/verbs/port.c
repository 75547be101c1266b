/* The card's port: our GID and LID, their changes, and whether a peer's path suits it. */
#include <string.h>

#include "verbs/verbs.h"

enum { ECN_BITS = 2 }; /* they end a traffic class, and switches change them */

/* Finds the local address's GID, for RoCE v2 if there is a choice. A pod's table has holes. */
int verbs_query_port(const struct verbs_transport *verbs, struct verbs_port *port,
                     struct rkt_error *error) {
    *port = (struct verbs_port){0};
    uint8_t index = verbs->device_id->port_num;
    int number = rdma_core.ibv_query_port(verbs->context, index, (void *)&port->attributes);
    if (number != 0) {
        return rkt_fail_system(error, "read the RDMA port's state", number);
    }
    const union ibv_gid *wanted = &verbs->device_id->route.addr.addr.ibaddr.sgid;
    bool found = false;
    for (int i = 0; i < port->attributes.gid_tbl_len && i <= UINT8_MAX; i++) {
        struct ibv_gid_entry entry;
        if (rdma_core._ibv_query_gid_ex(verbs->context, index, (uint32_t)i, &entry, 0,
                                        sizeof entry) == 0 &&
            memcmp(entry.gid.raw, wanted->raw, sizeof wanted->raw) == 0) {
            port->gid = entry;
            found = true;
            if (entry.gid_type != IBV_GID_TYPE_ROCE_V1) {
                break;
            }
        }
    }
    return found ? 0
                 : rkt_fail(error, RKT_BAD_ADDRESS,
                            "%s has no GID for %s. Check that its interface is up and still has "
                            "that address.",
                            verbs_device_name(verbs), verbs->base.options.local_ip);
}

void verbs_remember_port(struct verbs_transport *verbs) {
    struct verbs_port port;
    struct rkt_error ignored;
    verbs->has_gid = verbs_query_port(verbs, &port, &ignored) == 0;
    if (port.attributes.lid != 0) {
        verbs->lid = port.attributes.lid;
    }
}

/*
 * The card reports every change of its GID table, also another pod's. Connections are left to
 * themselves then, since they can outlive a bond's failover. None outlives its LID.
 */
void verbs_on_port_change(struct verbs_transport *verbs, struct rkt_sink *sink) {
    uint16_t old_lid = verbs->lid;
    bool had_gid = verbs->has_gid;
    verbs_remember_port(verbs);
    if (verbs->has_gid != had_gid) {
        rkt_emit_notice(sink, had_gid ? RKT_NOTICE_GID_LOST : RKT_NOTICE_GID_BACK);
    }
    if (old_lid == 0 || verbs->lid == old_lid) {
        return;
    }
    rkt_emit_numbers(sink, RKT_NOTICE_LID_CHANGED, old_lid, verbs->lid);
    for (uint32_t i = 0; i < verbs->base.endpoint_capacity; i++) {
        struct rkt_endpoint *endpoint = rkt_endpoint_at(&verbs->base, i);
        if (endpoint != NULL && endpoint->state < RKT_CLOSING) {
            rkt_begin_close(&verbs->base, endpoint, RKT_CONNECTION_BROKEN,
                            "The subnet manager changed the port's LID from %u to %u.", old_lid,
                            verbs->lid);
        }
    }
}

/*
 * On RoCE the connecting side chooses the path alone, from its own interface. A path that does not
 * suit us is still accepted, since messages that fit our MTU arrive on it.
 */
void verbs_check_path(const struct verbs_transport *verbs, struct rdma_cm_id *request,
                      struct rkt_sink *sink) {
    struct ibv_qp_attr path = {.qp_state = IBV_QPS_RTR};
    struct ibv_port_attr port = {0};
    int mask = 0;
    if (rdma_core.rdma_init_qp_attr(request, &path, &mask) != 0 || !(mask & IBV_QP_PATH_MTU) ||
        rdma_core.ibv_query_port(verbs->context, verbs->device_id->port_num, (void *)&port) != 0) {
        return;
    }
    if (path.path_mtu > port.active_mtu) {
        rkt_emit_numbers(sink, RKT_NOTICE_PEER_MTU, verbs_mtu_bytes(path.path_mtu),
                         verbs_mtu_bytes(port.active_mtu));
    }
    uint32_t ours = verbs->base.options.traffic_class;
    uint32_t theirs = path.ah_attr.grh.traffic_class;
    if (ours != 0 && port.link_layer == IBV_LINK_LAYER_ETHERNET &&
        ours >> ECN_BITS != theirs >> ECN_BITS) {
        rkt_emit_numbers(sink, RKT_NOTICE_PEER_TRAFFIC_CLASS, theirs, ours);
    }
}
