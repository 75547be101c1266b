/* An inlet that is one of libfabric's reliable datagram endpoints. */
#include "core/driver.h"

static int rdm_open(struct rkt_transport *transport, struct rkt_endpoint *endpoint,
                    const struct rkt_inlet *inlet, struct rkt_queue_pair *unused,
                    struct rkt_error *error) {
    (void)transport, (void)endpoint, (void)inlet, (void)unused;
    return rkt_fail(error, RKT_NO_DEVICE, "This build cannot open RDM endpoints.");
}

static void rdm_destroy(struct rkt_transport *transport, struct rkt_endpoint *endpoint) {
    (void)transport, (void)endpoint;
}

const struct rkt_driver rkt_rdm_driver = {
    .endpoint_size = sizeof(struct rkt_polled_inlet),
    .open_inlet = rdm_open,
    .destroy = rdm_destroy,
};
