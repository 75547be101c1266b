/*
 * Takes the place of shm's completion queue, from libfabric 1.19. There, each read of that queue
 * keeps any number of messages that find no receive, so reading them out would take in ever more.
 * As the queue's owner (see fi_peer(3)) we are called with each completion, and need no read.
 */
#ifndef RKT_SHM_QUEUE_H
#define RKT_SHM_QUEUE_H

#include <rdma/fi_domain.h>
#include <stdbool.h>

#include "fabric/gate.h"

enum { SHM_QUEUE_ENTRIES = 2 * RDM_RECEIVES + 1 };

/* The length in the completion of a receive that failed. */
#define SHM_QUEUE_FAILED SIZE_MAX

struct shm_queue {
    struct fid fid; /* these two are a fid_peer_cq, which older headers lack */
    const struct shm_queue_calls *calls;
    struct fi_cq_tagged_entry entries[SHM_QUEUE_ENTRIES];
    size_t count;
    size_t receives_left;
    struct fi_cq_tagged_entry
        late_write; /* it came behind messages that the provider still keeps */
    bool has_late_write;
    bool keeps_messages; /* the provider may, after the last read */
};

/* Returns 0 or a negative errno. */
int shm_queue_open(struct shm_queue *queue, struct fid_domain *domain, struct fid_cq **cq);
/* As fi_cq_read(), with room for SHM_QUEUE_ENTRIES. Takes the number of receives now posted. */
ssize_t shm_queue_read(struct shm_queue *queue, struct fid_cq *cq, size_t receives,
                       struct fi_cq_tagged_entry *entries);

#endif
