/*
 * Makes one link after another, until the sender gives up. It works in steps, which never wait for
 * the network, and which one thread at a time takes without the backlog's lock.
 */
#ifndef COURIER_H
#define COURIER_H

#include "link.h"
#include "patience.h"
#include "route.h"
#include "troubles.h"
#include "watch.h"

struct courier {
    const struct settings *settings;
    struct backlog *backlog;
    struct watch *watch;
    struct link *link; /* NULL between attempts */
    struct stop stop;  /* the latest attempt's, as are the next three */
    char where[272];
    int64_t attempted_at;
    bool welcomed;
    bool hopeless; /* every attempt has failed on this host, so that waiting would not help */
    struct rkt_address last_local; /* of the last link that was let in */
    int64_t pause_ends;
    uint64_t settled;
    struct patience patience;
    struct route route;
    struct troubles troubles;
};

void courier_init(struct courier *courier, const struct settings *settings, struct backlog *backlog,
                  struct watch *watch);

/* Does what is due, and tells the watch when more will be. */
void courier_step(struct courier *courier);

/* Closes the link, if there is one. */
void courier_hang_up(struct courier *courier);

#endif
