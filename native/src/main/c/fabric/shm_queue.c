#include "fabric/shm_queue.h"

#include <rdma/fi_errno.h>
#include <string.h>

#ifndef FI_PEER
#define FI_PEER (1ULL << 43)
#endif

/* An fi_ops_cq_owner. */
struct shm_queue_calls {
    size_t size;
    ssize_t (*write)(struct shm_queue *, void *, uint64_t, size_t, void *, uint64_t, uint64_t,
                     fi_addr_t);
    ssize_t (*write_error)(struct shm_queue *, const struct fi_cq_err_entry *);
};

/* After a write, an error makes the provider stop, and leave the rest for its next call. */
static ssize_t on_completion(struct shm_queue *queue, void *context, uint64_t flags, size_t length,
                             void *start, uint64_t immediate, uint64_t tag, fi_addr_t source) {
    (void)source;
    struct fi_cq_tagged_entry entry = {context, flags, length, start, immediate, tag};
    bool is_write = (flags & FI_REMOTE_WRITE) != 0;
    if (is_write && queue->receives_left == 0 && !queue->has_late_write) {
        queue->late_write = entry;
        queue->has_late_write = true;
        return -FI_EAGAIN;
    }
    if (queue->count < SHM_QUEUE_ENTRIES) {
        queue->entries[queue->count++] = entry;
    }
    queue->receives_left -= !is_write && queue->receives_left > 0;
    return is_write && queue->count >= RDM_RECEIVES ? -FI_EAGAIN : 0;
}

static ssize_t on_error(struct shm_queue *queue, const struct fi_cq_err_entry *error) {
    return error->op_context == NULL
               ? 0
               : on_completion(queue, error->op_context, FI_RECV, SHM_QUEUE_FAILED, NULL, 0, 0, 0);
}

int shm_queue_open(struct shm_queue *queue, struct fid_domain *domain, struct fid_cq **cq) {
    static const struct shm_queue_calls CALLS = {sizeof CALLS, on_completion, on_error};
    queue->calls = &CALLS;
    struct {
        size_t size;
        struct shm_queue *owner;
    } context = {sizeof context, queue};
    struct fi_cq_attr attributes = {.flags = FI_PEER, .format = FI_CQ_FORMAT_TAGGED};
    return fi_cq_open(domain, &attributes, cq, &context);
}

ssize_t shm_queue_read(struct shm_queue *queue, struct fid_cq *cq, size_t receives,
                       struct fi_cq_tagged_entry *entries) {
    /* A receive takes a kept message as it is posted. If none did, the provider keeps no more. */
    queue->keeps_messages = queue->count > 0;
    if (queue->count == 0 && queue->has_late_write) {
        queue->entries[queue->count++] = queue->late_write;
        queue->has_late_write = false;
    } else if (queue->count == 0) {
        queue->receives_left = receives;
        fi_cq_read(cq, NULL, 0);
        queue->keeps_messages = queue->receives_left == 0 && queue->count > 0;
    }
    size_t count = queue->count;
    memcpy(entries, queue->entries, count * sizeof *entries);
    queue->count = 0;
    return count > 0 ? (ssize_t)count : -FI_EAGAIN;
}
