/*
 * Enhanced connection establishment (ECE), by which two cards agree on a vendor's options, such as
 * selective repeat. librdmacm does it only for queue pairs that it moves itself.
 */
#include <errno.h>

#include "verbs/verbs.h"

/* Puts what the queue pair can do, or has taken of the peer's offer, into the request or reply. */
void verbs_offer_ece(const struct verbs_endpoint *endpoint) {
    struct ibv_ece ours = {0};
    if (rdma_core.ibv_query_ece(endpoint->qp, &ours) == 0 && ours.vendor_id != 0) {
        rdma_core.rdma_set_local_ece(endpoint->cm_id, &ours);
    }
}

/* Call before the move to INIT. Another vendor's peer gets no options. Returns 0 or an errno. */
int verbs_take_ece(const struct verbs_endpoint *endpoint) {
    struct ibv_ece ours = {0};
    struct ibv_ece theirs = {0};
    if (rdma_core.ibv_query_ece(endpoint->qp, &ours) != 0 || ours.vendor_id == 0) {
        return 0;
    }
    rdma_core.rdma_get_remote_ece(endpoint->cm_id, &theirs);
    ours.options = theirs.vendor_id == ours.vendor_id ? theirs.options : 0;
    int number = rdma_core.ibv_set_ece(endpoint->qp, &ours);
    return number == EOPNOTSUPP ? 0 : number;
}
