/* Endpoints that only receive, and that no connection manager sets up. */
#include "core/driver.h"

static bool is_ring(const struct rkt_transport *transport, int id) {
    return id < RKT_MAX_REGIONS && transport->regions[id].memory != NULL &&
           transport->regions[id].access == RKT_ACCESS_RING;
}

int rkt_add_inlet(struct rkt_transport *transport, const struct rkt_inlet *inlet,
                  struct rkt_queue_pair *local, struct rkt_error *error) {
    if (transport->driver->open_inlet == NULL) {
        return rkt_fail(error, RKT_MISUSE, "Only the verbs transport has inlets.");
    }
    if (inlet->type > RKT_INLET_RAW ||
        (inlet->ring >= 0 && (inlet->type > RKT_INLET_UC || !is_ring(transport, inlet->ring))) ||
        (inlet->group != NULL && inlet->type != RKT_INLET_UD)) {
        return rkt_fail(error, RKT_MISUSE,
                        "An inlet needs a known type. Only RC and UC take a ring, which is a "
                        "region of that access, and only UD takes a group.");
    }
    struct rkt_endpoint *endpoint = rkt_add_endpoint(transport, RKT_OPEN, &transport->local);
    if (endpoint == NULL) {
        return rkt_fail(error, RKT_SYSTEM_ERROR, "There is no memory for another inlet.");
    }
    endpoint->is_inlet = true;
    endpoint->has_ring = inlet->ring >= 0;
    endpoint->has_queues = true;
    if (transport->driver->open_inlet(transport, endpoint, inlet, local, error) < 0) {
        transport->driver->destroy(transport, endpoint);
        rkt_forget_endpoint(transport, endpoint);
        return -1;
    }
    return (int)endpoint->id;
}

int rkt_pair(struct rkt_transport *transport, uint32_t id, const struct rkt_queue_pair *peer,
             struct rkt_error *error) {
    struct rkt_endpoint *endpoint = rkt_require_endpoint(transport, id, error);
    if (endpoint == NULL) {
        return -1;
    }
    if (!endpoint->is_inlet || endpoint->state != RKT_OPEN) {
        return rkt_fail(error, RKT_MISUSE, "Only an open inlet can be given a peer.");
    }
    return transport->driver->pair(transport, endpoint, peer, error);
}
