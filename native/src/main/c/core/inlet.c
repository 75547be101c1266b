/* Endpoints that only receive, and that no connection manager sets up. */
#include <errno.h>
#include <stdlib.h>

#include "core/driver.h"

static bool is_ring(const struct rkt_transport *transport, int id) {
    return id < RKT_MAX_REGIONS && transport->regions[id].memory != NULL &&
           transport->regions[id].access == RKT_ACCESS_RING;
}

/* NULL if the transport does not have that type. */
static const struct rkt_driver *driver_for(const struct rkt_transport *transport,
                                           enum rkt_inlet_type type) {
    bool verbs = transport->options.kind == RKT_VERBS;
    switch (type) {
    case RKT_INLET_UDP:
        return &rkt_udp_driver;
    case RKT_INLET_RDM:
        return verbs ? NULL : &rkt_rdm_driver;
    default:
        return verbs && type <= RKT_INLET_RAW ? transport->driver : NULL;
    }
}

static int start_polling(struct rkt_transport *transport, struct rkt_polled_inlet *inlet,
                         struct rkt_error *error) {
    inlet->fd = -1;
    if (transport->polled_count == RKT_MAX_POLLED_INLETS) {
        return rkt_fail(error, RKT_MISUSE, "A transport has up to %d UDP and RDM inlets.",
                        RKT_MAX_POLLED_INLETS);
    }
    transport->polled[transport->polled_count++] = inlet;
    inlet->unused = calloc(transport->options.receive_depth, sizeof *inlet->unused);
    return inlet->unused != NULL ? 0 : rkt_fail_system(error, "open an inlet", ENOMEM);
}

int rkt_add_inlet(struct rkt_transport *transport, const struct rkt_inlet *inlet,
                  struct rkt_queue_pair *local, struct rkt_error *error) {
    const struct rkt_driver *driver = driver_for(transport, inlet->type);
    if (driver == NULL) {
        return rkt_fail(
            error, RKT_MISUSE,
            "Only the verbs transport has inlets that are queue pairs, and only fabric has RDM.");
    }
    if ((inlet->ring >= 0 && (inlet->type > RKT_INLET_UC || !is_ring(transport, inlet->ring))) ||
        (inlet->address != NULL && inlet->type != RKT_INLET_UD && inlet->type != RKT_INLET_UDP) ||
        (inlet->provider == NULL && inlet->type == RKT_INLET_RDM)) {
        return rkt_fail(error, RKT_MISUSE,
                        "Only RC and UC take a ring, which is a region of that access. Only UD and "
                        "UDP take an address, and RDM needs a provider.");
    }
    struct rkt_endpoint *endpoint =
        rkt_add_endpoint_of(transport, driver, RKT_OPEN, &transport->local);
    if (endpoint == NULL) {
        return rkt_fail(error, RKT_SYSTEM_ERROR, "There is no memory for another inlet.");
    }
    endpoint->is_inlet = true;
    endpoint->has_ring = inlet->ring >= 0;
    endpoint->has_queues = true;
    *local = (struct rkt_queue_pair){0};
    if ((driver->drain_inlet != NULL &&
         start_polling(transport, (struct rkt_polled_inlet *)endpoint, error) < 0) ||
        driver->open_inlet(transport, endpoint, inlet, local, error) < 0) {
        rkt_destroy_endpoint(transport, endpoint);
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
    if (!endpoint->is_inlet || endpoint->driver->pair == NULL || endpoint->state != RKT_OPEN) {
        return rkt_fail(error, RKT_MISUSE,
                        "Only an open inlet that is a queue pair can be given a peer.");
    }
    return transport->driver->pair(transport, endpoint, peer, error);
}
