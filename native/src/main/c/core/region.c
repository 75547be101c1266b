/* The table of regions: memory that is registered with the card. */
#include <errno.h>
#include <sys/mman.h>

#include "core/driver.h"

static int find_place(const struct rkt_transport *transport, size_t size, enum rkt_access access,
                      struct rkt_error *error) {
    int id = 0;
    while (id < RKT_MAX_REGIONS && transport->regions[id].memory != NULL) {
        id++;
    }
    if (size == 0 || access > RKT_ACCESS_RING || id == RKT_MAX_REGIONS) {
        return rkt_fail(error, RKT_MISUSE,
                        "A transport takes up to %d regions, each with a size and a known access.",
                        RKT_MAX_REGIONS);
    }
    if (access == RKT_ACCESS_RING && transport->driver->open_inlet == NULL) {
        return rkt_fail(error, RKT_MISUSE, "Only the verbs transport has rings.");
    }
    return id;
}

static int enter(struct rkt_transport *transport, int id, struct rkt_region region,
                 struct rkt_memory *memory, struct rkt_error *error) {
    if (transport->driver->register_region(transport, &region, error) < 0) {
        return -1;
    }
    *memory = (struct rkt_memory){region.memory, region.remote_address, region.remote_key};
    transport->regions[id] = region;
    return id;
}

void *rkt_map(size_t size, bool populate) {
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | (populate ? MAP_POPULATE : 0);
    void *start = mmap(NULL, size, PROT_READ | PROT_WRITE, flags, -1, 0);
    if (start == MAP_FAILED) {
        return NULL;
    }
    /* Kept from child processes: a copy on write would part the pages from the card. */
    madvise(start, size, MADV_DONTFORK);
    return start;
}

void rkt_unmap(void *start, size_t size) { munmap(start, size); }

int rkt_add_region(struct rkt_transport *transport, size_t size, enum rkt_access access,
                   struct rkt_memory *memory, struct rkt_error *error) {
    int id = find_place(transport, size, access, error);
    if (id < 0) {
        return -1;
    }
    struct rkt_region region = {.size = size, .access = access};
    region.memory = rkt_map(size, access == RKT_ACCESS_EXPOSED);
    if (region.memory == NULL) {
        return rkt_fail_system(error, "map memory for buffers", errno);
    }
    if (enter(transport, id, region, memory, error) < 0) {
        rkt_unmap(region.memory, size);
        return -1;
    }
    return id;
}

int rkt_borrow_region(struct rkt_transport *transport, void *start, size_t size,
                      enum rkt_access access, struct rkt_memory *memory, struct rkt_error *error) {
    if (start == NULL) {
        return rkt_fail(error, RKT_MISUSE, "A borrowed region needs an address.");
    }
    int id = find_place(transport, size, access, error);
    struct rkt_region region = {.memory = start, .size = size, .access = access, .borrowed = true};
    return id < 0 ? -1 : enter(transport, id, region, memory, error);
}

struct rkt_region *rkt_require_region(struct rkt_transport *transport, uint32_t id,
                                      struct rkt_error *error) {
    if (id >= RKT_MAX_REGIONS || transport->regions[id].memory == NULL) {
        rkt_fail(error, RKT_MISUSE, "Region %u does not exist.", id);
        return NULL;
    }
    return &transport->regions[id];
}

static void destroy(const struct rkt_transport *transport, struct rkt_region *region) {
    transport->driver->deregister_region(region);
    if (!region->borrowed) {
        rkt_unmap(region->memory, region->size);
    }
    region->memory = NULL;
}

int rkt_remove_region(struct rkt_transport *transport, uint32_t id, struct rkt_error *error) {
    struct rkt_region *region = rkt_require_region(transport, id, error);
    if (region == NULL) {
        return -1;
    }
    destroy(transport, region);
    return 0;
}

void rkt_destroy_regions(struct rkt_transport *transport) {
    for (int id = 0; id < RKT_MAX_REGIONS; id++) {
        if (transport->regions[id].memory != NULL) {
            destroy(transport, &transport->regions[id]);
        }
    }
}
