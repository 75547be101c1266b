/*
 * Collects the small messages of one chain, so that they cost one system call. libfabric ignores
 * FI_MORE, and makes a call and a TCP segment of each.
 *
 * Only a message that another is sure to follow may be added, and a flush must succeed before
 * anything else is written. So while bytes wait here, libfabric has a message of its own that is
 * unsent, and comes back when the socket has room.
 */
#ifndef RKT_COALESCER_H
#define RKT_COALESCER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/socket.h>

/* Starts as zeros. Its owner frees the bytes. */
struct coalescer {
    uint8_t *bytes;
    size_t written;
    size_t end;
};

/* Copies a message of that size. Returns false if it is not small, or there is no room. */
bool coalescer_add(struct coalescer *coalescer, const struct msghdr *message, size_t size);

/* Returns false, with errno set, if any bytes are left. */
bool coalescer_flush(struct coalescer *coalescer, int fd, __typeof__(send) *send_bytes);

#endif
