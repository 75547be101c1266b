/* Finds an RDM provider, and opens and closes its objects. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/un.h>
#include <unistd.h>

#include "fabric/rdm.h"

static const char *name_of(const struct fi_info *info) { return info->fabric_attr->prov_name; }

/* A name such as tcp;ofi_rxm begins with the provider that moves the bytes. */
static bool is_built_on(const struct fi_info *info, const char *core) {
    size_t length = strcspn(name_of(info), ";");
    return length == strlen(core) && strncmp(name_of(info), core, length) == 0;
}

static bool has_rxm(const struct fi_info *info) {
    return strstr(name_of(info), ";ofi_rxm") != NULL;
}

/* Without a provider's name it asks for all. The caller frees the list. */
static struct fi_info *ask(const char *provider, const char *ip, const char *port, int mr_mode) {
    struct fi_info *hints = libfabric.fi_dupinfo(NULL);
    struct fi_info *found = NULL;
    if (hints == NULL) {
        return NULL;
    }
    hints->caps = FI_MSG | FI_RECV | FI_RMA | FI_REMOTE_WRITE;
    hints->mode = FI_CONTEXT | FI_CONTEXT2;
    hints->ep_attr->type = FI_EP_RDM;
    hints->domain_attr->threading = FI_THREAD_DOMAIN;
    hints->domain_attr->data_progress = FI_PROGRESS_MANUAL;
    hints->domain_attr->mr_mode = mr_mode | FI_MR_LOCAL | FI_MR_ALLOCATED | FI_MR_ENDPOINT;
    hints->fabric_attr->prov_name = provider != NULL ? strdup(provider) : NULL;
    if (provider == NULL || hints->fabric_attr->prov_name != NULL) {
        libfabric.fi_getinfo(FI_VERSION(1, 9), ip, port, ip != NULL ? FI_SOURCE : 0, hints, &found);
    }
    libfabric.fi_freeinfo(hints);
    return found;
}

/* The provider of exactly that name, or else the first that libfabric has layered for it. */
static struct fi_info *choose(struct fi_info *list, const char *provider) {
    const struct fi_info *chosen = NULL;
    for (const struct fi_info *each = list; each != NULL; each = each->next) {
        /* ofi_rxm can be told to pass calls through, in packets that the gate does not know. */
        if (has_rxm(each) == (each->ep_attr->protocol == FI_PROTO_RXM) &&
            (chosen == NULL ||
             (strcmp(name_of(each), provider) == 0 && strcmp(name_of(chosen), provider) != 0))) {
            chosen = each;
        }
    }
    struct fi_info *copy = chosen != NULL ? libfabric.fi_dupinfo(chosen) : NULL;
    libfabric.fi_freeinfo(list);
    return copy;
}

static int fail_unknown(const char *provider, const char *ip, struct rkt_error *error) {
    char names[320] = "";
    struct fi_info *all = ask(NULL, NULL, NULL, FI_MR_PROV_KEY | FI_MR_VIRT_ADDR);
    for (const struct fi_info *each = all; each != NULL; each = each->next) {
        const struct fi_info *first = all;
        while (strcmp(name_of(first), name_of(each)) != 0) {
            first = first->next;
        }
        size_t used = strlen(names);
        if (first == each && !is_built_on(each, "sockets")) {
            (void)snprintf(names + used, sizeof names - used, "%s%s", used > 0 ? ", " : "",
                           name_of(each));
        }
    }
    libfabric.fi_freeinfo(all);
    return rkt_fail(error, RKT_NO_DEVICE,
                    "libfabric has no provider %.80s that takes RDM messages and writes at %s. "
                    "This host has: %s. FI_PROVIDER, if set, hides the others.",
                    provider, ip, names[0] != '\0' ? names : "none");
}

static bool has_ip_addresses(const struct fi_info *info) {
    return info->addr_format == FI_SOCKADDR || info->addr_format == FI_SOCKADDR_IN ||
           info->addr_format == FI_SOCKADDR_IN6;
}

static int find_provider(struct rdm_endpoint *rdm, const char *ip, const struct rkt_inlet *inlet,
                         struct rkt_error *error) {
    const char *name = inlet->provider;
    const int own_keys = FI_MR_PROV_KEY | FI_MR_VIRT_ADDR;
    char port[8];
    (void)snprintf(port, sizeof port, "%u", inlet->port);
    rdm->info = choose(ask(name, ip, port, 0), name);
    if (rdm->info == NULL) {
        rdm->info = choose(ask(name, ip, port, own_keys), name);
    }
    bool chooses_address = rdm->info == NULL;
    if (chooses_address) {
        rdm->info = choose(ask(name, NULL, NULL, own_keys), name);
    }
    if (rdm->info != NULL && is_built_on(rdm->info, "sockets")) {
        return rkt_fail(error, RKT_NO_DEVICE,
                        "%.80s is the sockets provider, which has no flow control. Use tcp on both "
                        "ends.",
                        name);
    }
    if (rdm->info == NULL || (chooses_address && has_ip_addresses(rdm->info))) {
        return fail_unknown(name, ip, error);
    }
    rdm->is_shm = is_built_on(rdm->info, "shm");
    rdm->is_gated = is_built_on(rdm->info, "tcp") || is_built_on(rdm->info, "net");
    rdm->gate.has_rxm = has_rxm(rdm->info);
    return 0;
}

/*
 * shm removes the name of a live endpoint when a second asks for it, and takes a killed process for
 * alive once its id is in use again. So a socket, which ends with its process, says who has a name.
 */
static int prepare_shm(struct rdm_endpoint *rdm, const char *ip, uint16_t port) {
    struct sockaddr_un lock = {.sun_family = AF_UNIX};
    (void)snprintf(lock.sun_path + 1, sizeof lock.sun_path - 1, "rdmakafka-shm-%s:%u", ip, port);
    rdm->name_lock = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    rdm->has_name_lock = rdm->name_lock >= 0;
    if (!rdm->has_name_lock || bind(rdm->name_lock, (struct sockaddr *)&lock, sizeof lock) != 0) {
        return -errno;
    }
    char path[128];
    (void)snprintf(path, sizeof path, "/dev/shm/%s:%u", ip, port);
    unlink(path);
    /* One call empties its queue, which must find receives. From 1.19, senders refill it meanwhile.
     */
    rdm->has_shm_queue = libfabric.fi_version() >= FI_VERSION(1, 19);
    rdm->info->rx_attr->size = rdm->has_shm_queue ? RDM_RECEIVES / 8 : RDM_RECEIVES;
    return 0;
}

static int add_region(struct rdm_endpoint *rdm, struct iovec memory, uint64_t access, uint64_t key,
                      struct fid_mr **region) {
    int result =
        fi_mr_reg(rdm->domain, memory.iov_base, memory.iov_len, access, 0, key, 0, region, NULL);
    if (result == 0 && (rdm->info->domain_attr->mr_mode & FI_MR_ENDPOINT)) {
        result = fi_mr_bind(*region, &rdm->ep->fid, 0);
        result = result == 0 ? fi_mr_enable(*region) : result;
    }
    return result;
}

int rdm_register_buffers(struct rdm_endpoint *rdm, struct iovec memory) {
    return rdm->info->domain_attr->mr_mode & FI_MR_LOCAL
               ? add_region(rdm, memory, FI_RECV, 1, &rdm->buffers)
               : 0;
}

/* These three return 0 or a negative errno. */
static int create_objects(struct rdm_endpoint *rdm) {
    int result = libfabric.fi_fabric(rdm->info->fabric_attr, &rdm->fabric, NULL);
    if (result == 0) {
        result = fi_domain(rdm->fabric, rdm->info, &rdm->domain, NULL);
    }
    if (result == 0) {
        struct fi_av_attr av = {.type = rdm->info->domain_attr->av_type};
        result = fi_av_open(rdm->domain, &av, &rdm->av, NULL);
    }
    if (result == 0) {
        struct fi_cq_attr cq = {.size = RDM_COMPLETIONS, .format = FI_CQ_FORMAT_TAGGED};
        result = rdm->has_shm_queue ? shm_queue_open(&rdm->shm_queue, rdm->domain, &rdm->cq)
                                    : fi_cq_open(rdm->domain, &cq, &rdm->cq, NULL);
    }
    if (result == 0) {
        /* shm takes over SIGSEGV here, and would remove its name at the JVM's next harmless one. */
        struct fabric_handlers handlers;
        fabric_save_handlers(&handlers);
        errno = 0;
        result = fi_endpoint(rdm->domain, rdm->info, &rdm->ep, NULL);
        result = result == -FI_EIO && errno != 0 ? -errno : result;
        fabric_restore_handlers(&handlers);
    }
    return result;
}

static int enable(struct fabric_transport *owner, struct rdm_endpoint *rdm) {
    int result = fi_ep_bind(rdm->ep, &rdm->av->fid, 0);
    if (result == 0) {
        result = fi_ep_bind(rdm->ep, &rdm->cq->fid, FI_TRANSMIT | FI_RECV);
    }
    if (result != 0 || !rdm->is_gated) {
        return result != 0 ? result : fi_enable(rdm->ep);
    }
    fabric_begin_gated_claim(owner, &rdm->gate);
    result = fi_enable(rdm->ep);
    int listener = fabric_end_claim();
    uint32_t keepalive_ms = owner->base.options.tcp_keepalive_ms;
    if (result == 0 && listener < 0) {
        return -ENOTSUP; /* its socket calls are not intercepted */
    }
    return result == 0 && keepalive_ms != 0 ? -fabric_set_keepalive(listener, keepalive_ms)
                                            : result;
}

static int describe(struct rdm_endpoint *rdm, struct rkt_details *details) {
    struct sockaddr_storage name[2] = {0};
    size_t size = sizeof name;
    int result = fi_getname(&rdm->ep->fid, name, &size);
    if (result != 0) {
        return result;
    }
    size = sizeof details->address;
    if (has_ip_addresses(rdm->info)) {
        rkt_format_with_port(name, details->address, size);
    } else {
        fi_av_straddr(rdm->av, name, details->address, &size);
        details->address[sizeof details->address - 1] = '\0';
    }
    if (rdm->info->domain_attr->mr_mode & FI_MR_VIRT_ADDR) {
        size = strlen(details->address);
        (void)snprintf(details->address + size, sizeof details->address - size,
                       " (writes to 0x%" PRIxPTR ")", (uintptr_t)&rdm->target_byte);
    }
    details->key = fi_mr_key(rdm->target);
    return 0;
}

int rdm_open_endpoint(struct fabric_transport *owner, struct rdm_endpoint *rdm,
                      const struct rkt_inlet *inlet, struct rkt_details *details,
                      struct rkt_error *error) {
    const char *ip = owner->base.options.local_ip;
    struct sockaddr_storage address;
    if (rkt_parse_address(ip, inlet->port, &address, error) < 0 ||
        find_provider(rdm, ip, inlet, error) < 0) {
        return -1;
    }
    int result = rdm->is_shm ? prepare_shm(rdm, ip, inlet->port) : 0;
    result = result == 0 ? create_objects(rdm) : result;
    result = result == 0 ? enable(owner, rdm) : result;
    if (result == 0) {
        result =
            add_region(rdm, (struct iovec){&rdm->target_byte, 1}, FI_REMOTE_WRITE, 0, &rdm->target);
    }
    result = result == 0 ? describe(rdm, details) : result;
    if (result == -EADDRINUSE || (result == -EACCES && rdm->is_gated)) {
        return rkt_fail_listen(error, &address, -result);
    }
    return result == 0 ? 0
                       : rkt_fail(error, RKT_SYSTEM_ERROR,
                                  "Cannot open an RDM endpoint of the provider %s: %s. Set "
                                  "FI_LOG_LEVEL=warn for libfabric's own account.",
                                  name_of(rdm->info), libfabric.fi_strerror(-result));
}

void rdm_close_endpoint(struct fabric_transport *owner, struct rdm_endpoint *rdm) {
    /* libfabric leaks each socket whose request has not come, unless it sees that socket end. */
    for (size_t left = fabric_shut_down_sockets(owner, &rdm->gate); left > 1; left--) {
        fi_cq_read(rdm->cq, NULL, 0);
    }
    /* Each kind of object begins with its fid. */
    void *objects[] = {rdm->ep, rdm->buffers, rdm->target, rdm->cq,
                       rdm->av, rdm->domain,  rdm->fabric};
    for (size_t i = 0; i < sizeof objects / sizeof *objects; i++) {
        if (objects[i] != NULL) {
            fi_close(objects[i]);
        }
    }
    fabric_close_leaked_sockets(owner, &rdm->gate);
    if (rdm->info != NULL) {
        libfabric.fi_freeinfo(rdm->info);
    }
    if (rdm->has_name_lock) {
        close(rdm->name_lock);
    }
}
