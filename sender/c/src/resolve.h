#ifndef RESOLVE_H
#define RESOLVE_H

#include "rkt.h"

/*
 * Looks up a worker, and the local address that leads to it unless `local_name` gives one. It
 * blocks while a name server does. Returns 0 or -1, as the transport's functions do.
 */
int resolve_path(const char *host, const char *local_name, struct rkt_address *peer,
                 struct rkt_address *local, struct rkt_error *error);

#endif
