/* Opens the card that owns the local address, with one CQ for all of its queue pairs. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "verbs/verbs.h"

static int require_a_device(struct rkt_error *error) {
    int count = 0;
    struct ibv_device **devices = rdma_core.ibv_get_device_list(&count);
    if (devices != NULL) {
        rdma_core.ibv_free_device_list(devices);
    }
    if (count > 0) {
        return 0;
    }
    return rkt_fail(error, RKT_NO_DEVICE,
                    "This host shows no RDMA device. If `rdma link` lists one, install its "
                    "user-space driver (ibverbs-providers), load the ib_uverbs module, and give a "
                    "container /dev/infiniband.");
}

static int find_device(struct verbs_transport *verbs, struct rkt_error *error) {
    verbs->cm_channel = rdma_core.rdma_create_event_channel();
    if (verbs->cm_channel == NULL && (errno == ENODEV || errno == ENOENT)) {
        return rkt_fail(error, RKT_NO_DEVICE,
                        "There is no /dev/infiniband/rdma_cm. Load the rdma_ucm module, and give a "
                        "container /dev/infiniband.");
    }
    if (verbs->cm_channel == NULL ||
        rdma_core.rdma_create_id(verbs->cm_channel, &verbs->device_id, NULL, RDMA_PS_TCP) != 0) {
        return rkt_fail_system(error, "open the RDMA connection manager", errno);
    }
    /* Wildcard and loopback addresses bind without choosing a card. */
    int failed = rdma_core.rdma_bind_addr(verbs->device_id, (struct sockaddr *)&verbs->base.local);
    if (failed && errno != ENODEV && errno != EADDRNOTAVAIL && errno != ENOENT) {
        return rkt_fail_system(error, "open the RDMA device", errno);
    }
    if (failed || verbs->device_id->verbs == NULL) {
        return rkt_fail(error, RKT_BAD_ADDRESS,
                        "%s belongs to no RDMA device of this host. `rdma link` shows each "
                        "device's network interface; an InfiniBand port needs an IPoIB address, "
                        "and AWS EFA has no RC connections at all.",
                        verbs->base.options.local_ip);
    }
    return 0;
}

static int check_limits(const struct verbs_transport *verbs, struct rkt_error *error) {
    const struct rkt_options *options = &verbs->base.options;
    if (options->completion_depth > (uint32_t)verbs->device.max_cqe) {
        return rkt_fail(error, RKT_DEVICE_LIMIT,
                        "The completion queue needs %u entries, but %s allows %d.",
                        options->completion_depth, verbs_device_name(verbs), verbs->device.max_cqe);
    }
    uint32_t outbound = options->send_depth + options->read_depth;
    uint32_t depth = options->receive_depth > outbound ? options->receive_depth : outbound;
    if (depth > (uint32_t)verbs->device.max_qp_wr) {
        return rkt_fail(error, RKT_DEVICE_LIMIT,
                        "A connection's queue needs %u entries, but %s allows %d.", depth,
                        verbs_device_name(verbs), verbs->device.max_qp_wr);
    }
    return 0;
}

/* Each vector is an interrupt, and so a core. Tasks and processes take them in turn. */
static int next_vector(const struct ibv_context *context) {
    static atomic_uint opened;
    unsigned turn = (unsigned)getpid() + atomic_fetch_add(&opened, 1);
    return context->num_comp_vectors > 0 ? (int)(turn % (unsigned)context->num_comp_vectors) : 0;
}

static int create_completion_queue(struct verbs_transport *verbs, struct rkt_error *error) {
    verbs->cq_channel = rdma_core.ibv_create_comp_channel(verbs->context);
    if (verbs->cq_channel == NULL) {
        return rkt_fail_system(error, "create a completion channel", errno);
    }
    verbs->cq = rdma_core.ibv_create_cq(verbs->context, (int)verbs->base.options.completion_depth,
                                        NULL, verbs->cq_channel, next_vector(verbs->context));
    return verbs->cq != NULL ? 0 : rkt_fail_system(error, "create a completion queue", errno);
}

static void watch(struct rkt_transport *transport, int fd) {
    fcntl(fd, F_SETFL, fcntl(fd, F_GETFL) | O_NONBLOCK);
    transport->wait_fds[transport->wait_fd_count++] = fd;
}

static int verbs_open(struct rkt_transport *base, struct rkt_error *error) {
    struct verbs_transport *verbs = as_verbs(base);
    if (verbs_load(error) < 0 || require_a_device(error) < 0 || find_device(verbs, error) < 0) {
        return -1;
    }
    verbs->context = rdma_core.ibv_open_device(verbs->device_id->verbs->device);
    if (verbs->context == NULL) {
        return rkt_fail_system(error, "open the RDMA device", errno);
    }
    int number = rdma_core.ibv_query_device(verbs->context, &verbs->device);
    if (number != 0) {
        return rkt_fail_system(error, "read the RDMA device's limits", number);
    }
    if (check_limits(verbs, error) < 0) {
        return -1;
    }
    verbs->pd = rdma_core.ibv_alloc_pd(verbs->context);
    if (verbs->pd == NULL) {
        return rkt_fail_system(error, "allocate a protection domain", errno);
    }
    if (create_completion_queue(verbs, error) < 0) {
        return -1;
    }
    verbs_remember_port(verbs);
    watch(base, verbs->cq_channel->fd);
    watch(base, verbs->cm_channel->fd);
    watch(base, verbs->context->async_fd);
    return 0;
}

/*
 * librdmacm keeps a card open until it next lists them. On drivers that cannot take a card from
 * its users, such as Soft-RoCE, the removal waits for that.
 */
static void forget_removed_devices(void) {
    struct ibv_context **devices = rdma_core.rdma_get_devices(NULL);
    if (devices != NULL) {
        rdma_core.rdma_free_devices(devices);
    }
}

/* Every event is acknowledged as it is read, so none of these can block. */
static void verbs_close(struct rkt_transport *base) {
    struct verbs_transport *verbs = as_verbs(base);
    if (verbs->listen_id != NULL) {
        rdma_core.rdma_destroy_id(verbs->listen_id);
    }
    if (verbs->cq != NULL) {
        rdma_core.ibv_destroy_cq(verbs->cq);
    }
    if (verbs->cq_channel != NULL) {
        rdma_core.ibv_destroy_comp_channel(verbs->cq_channel);
    }
    if (verbs->pd != NULL) {
        rdma_core.ibv_dealloc_pd(verbs->pd);
    }
    if (verbs->context != NULL) {
        rdma_core.ibv_close_device(verbs->context);
    }
    if (verbs->device_id != NULL) {
        rdma_core.rdma_destroy_id(verbs->device_id);
    }
    if (verbs->cm_channel != NULL) {
        rdma_core.rdma_destroy_event_channel(verbs->cm_channel);
    }
    if (base->failed) {
        forget_removed_devices();
    }
}

/*
 * A key is good for every queue pair of its protection domain, so each ring has a domain of its
 * own. Its addresses begin at 0, which some cards need, and which hides ours from all.
 */
static int register_ring(struct verbs_transport *verbs, struct rkt_region *region,
                         struct rkt_error *error) {
    struct ibv_pd *pd = rdma_core.ibv_alloc_pd(verbs->context);
    if (pd == NULL) {
        return rkt_fail_system(error, "allocate a protection domain", errno);
    }
    struct ibv_mr *mr = rdma_core.ibv_reg_mr_iova(pd, region->memory, region->size, 0,
                                                  IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE);
    if (mr == NULL) {
        int number = errno;
        rdma_core.ibv_dealloc_pd(pd);
        return rkt_fail_pin(error, region->size, number);
    }
    region->registration = mr;
    region->remote_key = mr->rkey;
    return 0;
}

static int verbs_register_region(struct rkt_transport *base, struct rkt_region *region,
                                 struct rkt_error *error) {
    struct verbs_transport *verbs = as_verbs(base);
    if (region->size > verbs->device.max_mr_size) {
        return rkt_fail(error, RKT_DEVICE_LIMIT,
                        "The buffers take %zu bytes, but %s registers at most %" PRIu64 ".",
                        region->size, verbs_device_name(verbs), verbs->device.max_mr_size);
    }
    if (region->access == RKT_ACCESS_RING) {
        return register_ring(verbs, region, error);
    }
    /* iWARP carries the answer to a READ as a remote write. */
    bool iwarp = verbs_is_iwarp(verbs);
    const int flags[] = {
        [RKT_ACCESS_SEND] = 0,
        [RKT_ACCESS_RECEIVE] = IBV_ACCESS_LOCAL_WRITE,
        [RKT_ACCESS_READ_INTO] = IBV_ACCESS_LOCAL_WRITE | (iwarp ? IBV_ACCESS_REMOTE_WRITE : 0),
        [RKT_ACCESS_EXPOSED] = IBV_ACCESS_REMOTE_READ,
    };
    int access = flags[region->access];
    struct ibv_mr *mr = rdma_core.ibv_reg_mr(verbs->pd, region->memory, region->size, access);
    if (mr == NULL) {
        return rkt_fail_pin(error, region->size, errno);
    }
    region->registration = mr;
    region->remote_address = (uintptr_t)region->memory;
    region->remote_key = mr->rkey;
    return 0;
}

static void verbs_deregister_region(struct rkt_region *region) {
    struct ibv_mr *mr = region->registration;
    struct ibv_pd *pd = mr->pd;
    rdma_core.ibv_dereg_mr(mr);
    if (region->access == RKT_ACCESS_RING) {
        rdma_core.ibv_dealloc_pd(pd);
    }
}

static void verbs_service(struct rkt_transport *base, struct rkt_sink *sink) {
    verbs_read_device_events(as_verbs(base), sink);
    verbs_read_connection_events(as_verbs(base), sink);
}

const struct rkt_driver rkt_verbs_driver = {
    .transport_size = sizeof(struct verbs_transport),
    .endpoint_size = sizeof(struct verbs_endpoint),
    .can_probe = true,
    .flush_timeout_ms = 250,
    .open = verbs_open,
    .close = verbs_close,
    .register_region = verbs_register_region,
    .deregister_region = verbs_deregister_region,
    .listen = verbs_listen,
    .connect = verbs_connect,
    .create_queues = verbs_create_queues,
    .accept = verbs_accept,
    .reject = verbs_reject,
    .disconnect = verbs_disconnect,
    .destroy = verbs_destroy,
    .open_inlet = verbs_open_inlet,
    .pair = verbs_pair,
    .post_receives = verbs_post_receives,
    .post_sends = verbs_post_sends,
    .service = verbs_service,
    .drain = verbs_drain,
    .arm = verbs_arm,
};
