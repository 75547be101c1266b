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
    verbs->gid_index = port.gid.gid_index;
    if (port.attributes.lid != 0) {
        verbs->lid = port.attributes.lid;
    }
}

/*
 * The card reports every change of its GID table, also another pod's. A connection finds out by
 * itself whether it still works then, but an inlet sends nothing. Neither outlives its LID.
 */
void verbs_on_port_change(struct verbs_transport *verbs, struct rkt_sink *sink) {
    uint16_t old_lid = verbs->lid;
    bool had_gid = verbs->has_gid;
    verbs_remember_port(verbs);
    if (verbs->has_gid != had_gid) {
        rkt_emit_notice(sink, had_gid ? RKT_NOTICE_GID_LOST : RKT_NOTICE_GID_BACK);
    }
    bool new_lid = old_lid != 0 && verbs->lid != old_lid;
    if (new_lid) {
        rkt_emit_numbers(sink, RKT_NOTICE_LID_CHANGED, 0, old_lid, verbs->lid);
    }
    for (uint32_t i = 0; i < verbs->base.endpoint_capacity; i++) {
        struct rkt_endpoint *endpoint = rkt_endpoint_at(&verbs->base, i);
        const struct verbs_endpoint *own = as_verbs_endpoint(endpoint);
        if (endpoint == NULL || endpoint->state >= RKT_CLOSING ||
            endpoint->driver != verbs->base.driver) {
            continue;
        }
        if (new_lid) {
            rkt_begin_close(&verbs->base, endpoint, RKT_CONNECTION_BROKEN,
                            "The subnet manager changed the port's LID from %u to %u.", old_lid,
                            verbs->lid);
        } else if (own->paired && (!verbs->has_gid || own->gid_index != verbs->gid_index)) {
            rkt_begin_close(&verbs->base, endpoint, RKT_CONNECTION_BROKEN,
                            "The port's GID for %s was removed, as it is when an interface loses "
                            "its address even for a moment.",
                            verbs->base.options.local_ip);
        }
    }
}

/*
 * On RoCE the connecting side chooses the path alone, from its own interface. A path that does not
 * suit us is still accepted, since messages that fit our MTU arrive on it.
 */
void verbs_check_path(const struct verbs_transport *verbs, const struct verbs_endpoint *request,
                      struct rkt_sink *sink) {
    struct ibv_qp_attr path = {.qp_state = IBV_QPS_RTR};
    struct ibv_port_attr port = {0};
    int mask = 0;
    if (rdma_core.rdma_init_qp_attr(request->cm_id, &path, &mask) != 0 ||
        !(mask & IBV_QP_PATH_MTU) ||
        rdma_core.ibv_query_port(verbs->context, verbs->device_id->port_num, (void *)&port) != 0) {
        return;
    }
    if (path.path_mtu > port.active_mtu) {
        rkt_emit_numbers(sink, RKT_NOTICE_PEER_MTU, request->base.id,
                         verbs_mtu_bytes(path.path_mtu), verbs_mtu_bytes(port.active_mtu));
    }
    uint32_t ours = verbs->base.options.traffic_class;
    uint32_t theirs = path.ah_attr.grh.traffic_class;
    if (ours != 0 && port.link_layer == IBV_LINK_LAYER_ETHERNET &&
        ours >> ECN_BITS != theirs >> ECN_BITS) {
        rkt_emit_numbers(sink, RKT_NOTICE_PEER_TRAFFIC_CLASS, request->base.id, theirs, ours);
    }
}
