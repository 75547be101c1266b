/* Opens a TCP provider on the local address, with one event queue and one completion queue. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "fabric/fabric.h"

/* libfabric would find this out only when it listens or connects. */
static int check_address(const struct rkt_transport *base, struct rkt_error *error) {
    int fd = socket(base->local.ss_family, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (fd < 0) {
        return rkt_fail_system(error, "create a socket", errno);
    }
    int failed = bind(fd, (const struct sockaddr *)&base->local, rkt_address_size(&base->local));
    int number = errno;
    close(fd);
    return failed ? rkt_fail_listen(error, &base->local, number) : 0;
}

static bool try_provider(struct fabric_transport *fabric, const struct rkt_options *options,
                         const char *name) {
    struct fi_info *hints = libfabric.fi_dupinfo(NULL);
    if (hints == NULL) {
        return false;
    }
    hints->caps = FI_MSG | FI_RMA | FI_READ | FI_REMOTE_READ | FI_SEND | FI_RECV;
    hints->addr_format =
        fabric->base.local.ss_family == AF_INET6 ? FI_SOCKADDR_IN6 : FI_SOCKADDR_IN;
    hints->ep_attr->type = FI_EP_MSG;
    hints->rx_attr->size = options->receive_depth;
    hints->tx_attr->size = options->send_depth + options->read_depth;
    hints->domain_attr->threading = FI_THREAD_DOMAIN;
    hints->fabric_attr->prov_name = strdup(name);
    bool found = hints->fabric_attr->prov_name != NULL &&
                 libfabric.fi_getinfo(FI_VERSION(1, 9), options->local_ip, "0",
                                      FI_SOURCE | FI_NUMERICHOST, hints, &fabric->info) == 0;
    libfabric.fi_freeinfo(hints);
    return found;
}

/* Where both exist, "net" is the newer one. Later releases renamed it "tcp". */
static bool try_providers(struct fabric_transport *fabric, const struct rkt_options *options) {
    return try_provider(fabric, options, "net") || try_provider(fabric, options, "tcp");
}

static int find_provider(struct fabric_transport *fabric, struct rkt_error *error) {
    const struct rkt_options *options = &fabric->base.options;
    if (try_providers(fabric, options)) {
        return 0;
    }
    /* libfabric does not say why it found none, so ask again without our depths. */
    if (try_providers(fabric, &(struct rkt_options){.local_ip = options->local_ip})) {
        return rkt_fail(error, RKT_DEVICE_LIMIT,
                        "A connection needs room for %u receives and %u sends, which is more than "
                        "this libfabric allows.",
                        options->receive_depth, options->send_depth);
    }
    return rkt_fail(error, RKT_NO_DEVICE,
                    "libfabric offers no TCP provider for %s. Check that `fi_info -l` lists "
                    "tcp or net, and that FI_PROVIDER does not exclude them.",
                    options->local_ip);
}

/* Returns 0 or a negative errno. */
static int open_objects(struct fabric_transport *fabric) {
    int result = libfabric.fi_fabric(fabric->info->fabric_attr, &fabric->fabric, NULL);
    if (result == 0) {
        result = fi_domain(fabric->fabric, fabric->info, &fabric->domain, NULL);
    }
    /*
     * A wait set, since in libfabric 1.17 fi_trywait() never clears a queue's own descriptor, and a
     * thread that sleeps on one spins.
     */
    struct fi_wait_attr wait = {.wait_obj = FI_WAIT_FD};
    if (result == 0) {
        result = fi_wait_open(fabric->fabric, &wait, &fabric->wait_set);
    }
    struct fi_eq_attr eq = {.wait_obj = FI_WAIT_SET, .wait_set = fabric->wait_set};
    if (result == 0) {
        result = fi_eq_open(fabric->fabric, &eq, &fabric->eq, NULL);
    }
    struct fi_cq_attr cq = {.size = fabric->base.options.completion_depth,
                            .format = FI_CQ_FORMAT_DATA,
                            .wait_obj = FI_WAIT_SET,
                            .wait_set = fabric->wait_set};
    if (result == 0) {
        result = fi_cq_open(fabric->domain, &cq, &fabric->cq, NULL);
    }
    if (result == 0) {
        fabric->base.wait_fd_count = 1;
        result = fi_control(&fabric->wait_set->fid, FI_GETWAIT, &fabric->base.wait_fds[0]);
    }
    return result;
}

static int fabric_open(struct rkt_transport *base, struct rkt_error *error) {
    struct fabric_transport *fabric = as_fabric(base);
    if (fabric_load(error) < 0 || check_address(base, error) < 0 ||
        find_provider(fabric, error) < 0) {
        return -1;
    }
    int result = open_objects(fabric);
    return result == 0 ? fabric_intercept(fabric, error)
                       : rkt_fail_system(error, "open libfabric's TCP provider", -result);
}

static void close_object(void *object) {
    if (object != NULL) {
        fi_close(object); /* each kind of object begins with its fid */
    }
}

static void fabric_close(struct rkt_transport *base) {
    struct fabric_transport *fabric = as_fabric(base);
    fabric_stop_listening(fabric);
    close_object(fabric->cq);
    close_object(fabric->eq);
    close_object(fabric->wait_set);
    close_object(fabric->domain);
    close_object(fabric->fabric);
    fabric_close_leaked_sockets(fabric, NULL);
    if (fabric->info != NULL) {
        libfabric.fi_freeinfo(fabric->info);
    }
}

/* The hints ask for a provider that needs no local registration, and addresses from 0. */
static int fabric_register_region(struct rkt_transport *base, struct rkt_region *region,
                                  struct rkt_error *error) {
    if (region->access != RKT_ACCESS_EXPOSED) {
        return 0;
    }
    struct fabric_transport *fabric = as_fabric(base);
    struct fid_mr *mr = NULL;
    region->remote_key = ++fabric->last_key;
    int result = fi_mr_reg(fabric->domain, region->memory, region->size, FI_REMOTE_READ, 0,
                           region->remote_key, 0, &mr, NULL);
    region->registration = mr;
    return result == 0 ? 0 : rkt_fail_system(error, "expose memory to the peer", -result);
}

static void fabric_deregister_region(struct rkt_region *region) {
    close_object(region->registration);
}

const struct rkt_driver rkt_fabric_driver = {
    .transport_size = sizeof(struct fabric_transport),
    .endpoint_size = sizeof(struct fabric_endpoint),
    .can_probe = false,
    .flush_timeout_ms = 0, /* nothing moves behind our back, so an empty queue is the end */
    .open = fabric_open,
    .close = fabric_close,
    .register_region = fabric_register_region,
    .deregister_region = fabric_deregister_region,
    .listen = fabric_listen,
    .connect = fabric_connect,
    .create_queues = fabric_create_queues,
    .accept = fabric_accept,
    .reject = fabric_reject,
    .disconnect = fabric_disconnect,
    .destroy = fabric_destroy,
    .post_receives = fabric_post_receives,
    .post_sends = fabric_post_sends,
    .service = fabric_service,
    .drain = fabric_drain,
    .arm = fabric_arm,
};
