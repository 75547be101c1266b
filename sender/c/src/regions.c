/* The caller's registered memory. The courier registers it anew for each link. */
#include "clock.h"
#include "sender.h"

static bool is_answered(const struct rdmakafka_sender *sender, uint64_t index) {
    enum region_state state = sender->backlog.regions[index].state;
    return state != REGION_ENTERING && state != REGION_LEAVING;
}

/* Returns false if the sender has given up first. */
static bool ask_courier(struct rdmakafka_sender *sender, struct region *region,
                        enum region_state request) {
    region->state = request;
    sender->backlog.regions_changed = true;
    sender_nudge(sender);
    return sender_await(sender, is_answered, (uint64_t)(region - sender->backlog.regions), NEVER);
}

static struct region *find(struct backlog *backlog, enum region_state state, const void *start) {
    for (size_t i = 1; i < MAX_REGIONS; i++) {
        struct region *region = &backlog->regions[i];
        if (region->state == state && (state == REGION_FREE || region->start == start)) {
            return region;
        }
    }
    return NULL;
}

static int enter(struct rdmakafka_sender *sender, const void *start, size_t size) {
    struct backlog *backlog = &sender->backlog;
    if (size == 0 || size > UINTPTR_MAX - (uintptr_t)start) {
        return fail(EINVAL, "Cannot register %zu bytes at %p.", size, start);
    }
    if (find(backlog, REGION_READY, start) != NULL) {
        return fail(EINVAL, "%p is already registered.", start);
    }
    struct region *region = find(backlog, REGION_FREE, NULL);
    if (region == NULL) {
        return fail(ENOMEM, "A sender registers up to %d pieces of memory. Use fewer, larger ones.",
                    MAX_REGIONS - 1);
    }
    *region = (struct region){.start = start, .size = size};
    int code = !ask_courier(sender, region, REGION_ENTERING) ? backlog_check(backlog)
               : region->state == REGION_REFUSED             ? fail(ENOMEM, "%s", region->refusal)
                                                             : 0;
    if (code != 0) {
        region->state = REGION_FREE;
    }
    return code;
}

static int leave(struct rdmakafka_sender *sender, const void *start) {
    struct backlog *backlog = &sender->backlog;
    struct region *region = find(backlog, REGION_READY, start);
    if (region == NULL) {
        return fail(EINVAL, "%p is not the start of registered memory.", start);
    }
    if (backlog->failure == 0 && region->last_record > backlog->stream.log.settled.number) {
        return fail(EBUSY, "A record in this memory has not settled. Flush first.");
    }
    ask_courier(sender, region, REGION_LEAVING);
    region->state = REGION_FREE;
    return 0;
}

int rdmakafka_register(rdmakafka_sender *sender, const void *start, size_t size) {
    int code = check_call(sender, start != NULL, 0);
    if (code == 0) {
        lock(&sender->backlog);
        code = enter(sender, start, size);
        unlock(&sender->backlog);
    }
    return code;
}

int rdmakafka_unregister(rdmakafka_sender *sender, const void *start) {
    int code = check_call(sender, start != NULL, 0);
    if (code == 0) {
        lock(&sender->backlog);
        code = leave(sender, start);
        unlock(&sender->backlog);
    }
    return code;
}
