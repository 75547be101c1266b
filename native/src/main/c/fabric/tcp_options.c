/* The socket options that libfabric's TCP providers do not offer. */
#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

#include "fabric/fabric.h"

enum { PROBES = 3, MAX_SECONDS = 32767 };

static int clamp_seconds(uint32_t milliseconds) {
    uint32_t seconds = milliseconds / 1000;
    if (seconds > MAX_SECONDS) {
        return MAX_SECONDS;
    }
    return seconds < 1 ? 1 : (int)seconds;
}

static bool set(int fd, int level, int option, int value) {
    return setsockopt(fd, level, option, &value, sizeof value) == 0;
}

/*
 * A probe sent through libfabric would not do: only the peer's program could answer it, and that
 * may be busy. Half of the time passes in silence and half in probes. Accepted sockets inherit
 * this.
 */
int fabric_set_keepalive(int fd, uint32_t timeout_ms) {
    bool done = set(fd, IPPROTO_TCP, TCP_KEEPIDLE, clamp_seconds(timeout_ms / 2)) &&
                set(fd, IPPROTO_TCP, TCP_KEEPINTVL, clamp_seconds(timeout_ms / 2 / PROBES)) &&
                set(fd, IPPROTO_TCP, TCP_KEEPCNT, PROBES) &&
                /* Covers a peer that dies while our acknowledgement is on its way. */
                set(fd, IPPROTO_TCP, TCP_USER_TIMEOUT, clamp_seconds(timeout_ms) * 1000) &&
                set(fd, SOL_SOCKET, SO_KEEPALIVE, 1);
    return done ? 0 : errno;
}
