/* Brings an inlet the packets that do not name it: those of a multicast group, or of a UDP port. */
#include <errno.h>
#include <netinet/in.h>
#include <string.h>

#include "verbs/verbs.h"

struct udp_rule {
    struct ibv_flow_attr head;
    struct ibv_flow_spec_eth ethernet; /* matches any, with or without a VLAN tag */
    struct ibv_flow_spec_ipv4 ip;
    struct ibv_flow_spec_tcp_udp udp;
};

int verbs_steer_udp(struct verbs_transport *verbs, struct verbs_endpoint *endpoint, uint16_t port,
                    struct rkt_error *error) {
    const struct sockaddr_in *local = (const struct sockaddr_in *)&verbs->base.local;
    if (local->sin_family != AF_INET) {
        return rkt_fail(error, RKT_BAD_ADDRESS, "Raw packets need an IPv4 address, and not %s.",
                        verbs->base.options.local_ip);
    }
    struct udp_rule rule = {
        .head = {.type = IBV_FLOW_ATTR_NORMAL,
                 .size = sizeof rule,
                 .num_of_specs = 3,
                 .port = verbs->device_id->port_num},
        .ethernet = {.type = IBV_FLOW_SPEC_ETH, .size = sizeof rule.ethernet},
        .ip = {.type = IBV_FLOW_SPEC_IPV4,
               .size = sizeof rule.ip,
               .val.dst_ip = local->sin_addr.s_addr,
               .mask.dst_ip = UINT32_MAX},
        .udp = {.type = IBV_FLOW_SPEC_UDP,
                .size = sizeof rule.udp,
                .val.dst_port = htons(port),
                .mask.dst_port = UINT16_MAX},
    };
    endpoint->flow = ibv_create_flow(endpoint->qp, &rule.head);
    if (endpoint->flow == NULL) {
        return rkt_fail(error, RKT_SYSTEM_ERROR,
                        "%s refuses a flow rule for UDP port %u (%s). The card needs flow steering "
                        "switched on, and the process CAP_NET_RAW.",
                        verbs_device_name(verbs), port, strerror(errno));
    }
    return 0;
}

/* rdma_cm tells the switches, by IGMP or the subnet manager, and works out the group's GID. */
int verbs_join(struct verbs_transport *verbs, struct verbs_endpoint *endpoint, const char *group,
               struct rkt_error *error) {
    struct sockaddr_storage address;
    if (rkt_parse_address(group, 0, &address, error) < 0) {
        return -1;
    }
    if (address.ss_family != verbs->base.local.ss_family) {
        return rkt_fail(error, RKT_BAD_ADDRESS, "The group %s is not of the same IP version as %s.",
                        group, verbs->base.options.local_ip);
    }
    if (rdma_core.rdma_create_id(verbs->cm_channel, &endpoint->cm_id, endpoint, RDMA_PS_UDP) != 0 ||
        rdma_core.rdma_bind_addr(endpoint->cm_id, (struct sockaddr *)&verbs->base.local) != 0 ||
        rdma_core.rdma_join_multicast(endpoint->cm_id, (struct sockaddr *)&address, NULL) != 0) {
        return rkt_fail(error, RKT_SYSTEM_ERROR,
                        "Cannot join the group %s: %s. Check that the port is up; on RoCE v2, try "
                        "an IPv4 group.",
                        group, strerror(errno));
    }
    return 0;
}

void verbs_on_group_event(struct rkt_transport *base, const struct rdma_cm_event *event,
                          struct rkt_sink *sink) {
    struct verbs_endpoint *endpoint = event->id->context;
    if (event->event == RDMA_CM_EVENT_MULTICAST_ERROR) {
        rkt_begin_close(base, &endpoint->base, RKT_UNREACHABLE,
                        "The multicast group cannot be joined, or was lost (%s). Check the port, "
                        "and on InfiniBand the subnet manager.",
                        strerror(-event->status));
        return;
    }
    endpoint->group = event->param.ud.ah_attr.grh.dgid;
    endpoint->group_lid = event->param.ud.ah_attr.dlid;
    int number = rdma_core.ibv_attach_mcast(endpoint->qp, &endpoint->group, endpoint->group_lid);
    endpoint->attached = number == 0;
    if (!endpoint->attached) {
        rkt_close_on_error(base, &endpoint->base, "attach to the multicast group", number);
    }
    rkt_mark_connected(&endpoint->base, sink);
}

void verbs_stop_steering(struct verbs_endpoint *endpoint) {
    if (endpoint->flow != NULL) {
        ibv_destroy_flow(endpoint->flow);
    }
    if (endpoint->attached) {
        rdma_core.ibv_detach_mcast(endpoint->qp, &endpoint->group, endpoint->group_lid);
    }
}
