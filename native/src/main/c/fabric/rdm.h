/* An inlet that is one of libfabric's reliable datagram endpoints, with a domain of its own. */
#ifndef RKT_RDM_H
#define RKT_RDM_H

#include "fabric/fabric.h"
#include "fabric/shm_queue.h"

/* Far more than one call takes in, since only a further call can read what is left. */
enum { RDM_COMPLETIONS = 16384 };

struct rdm_endpoint {
    struct fi_info *info;
    struct fid_fabric *fabric;
    struct fid_domain *domain;
    struct fid_av *av;
    struct fid_cq *cq;
    struct fid_ep *ep;
    struct fid_mr *buffers;
    struct fid_mr *target; /* of writes: the next byte, which nothing reads */
    char target_byte;
    bool is_shm;
    bool has_shm_queue;
    struct shm_queue shm_queue;
    bool is_gated;
    struct gate gate;
    bool has_name_lock;
    int name_lock;
};

/* rdm_open.c: the second also runs after an open that failed halfway. */
int rdm_open_endpoint(struct fabric_transport *owner, struct rdm_endpoint *rdm,
                      const struct rkt_inlet *inlet, struct rkt_details *details,
                      struct rkt_error *error);
void rdm_close_endpoint(struct fabric_transport *owner, struct rdm_endpoint *rdm);
/* Registers the memory of receives, if the provider needs that. Returns 0 or a negative errno. */
int rdm_register_buffers(struct rdm_endpoint *rdm, struct iovec memory);

#endif
