/*
 * Some things that libfabric's TCP providers leave undone. They do not expose their sockets, so we
 * find them among the process's descriptors, by their local address.
 */
#include <dirent.h>
#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>

#include "fabric/fabric.h"

enum { PROBES = 3, MAX_SECONDS = 32767 };

static bool belongs_to(int fd, const struct rkt_address *address) {
    int protocol = 0;
    socklen_t protocol_size = sizeof protocol;
    struct sockaddr_storage bound = {0};
    socklen_t bound_size = sizeof bound;
    if (getsockopt(fd, SOL_SOCKET, SO_PROTOCOL, &protocol, &protocol_size) != 0 ||
        protocol != IPPROTO_TCP || getsockname(fd, (struct sockaddr *)&bound, &bound_size) != 0) {
        return false;
    }
    struct rkt_address local = rkt_format_address(&bound);
    bool wildcard = strcmp(address->ip, "0.0.0.0") == 0 || strcmp(address->ip, "::") == 0;
    return local.port == address->port && (wildcard || strcmp(local.ip, address->ip) == 0);
}

/* Returns a socket that listens, or does not, or -1 with errno set. May shut down the others. */
static int find_socket(const struct rkt_address *address, bool listener, bool shut_down_others) {
    DIR *descriptors = opendir("/proc/self/fd");
    if (descriptors == NULL) {
        return -1;
    }
    int found = -1;
    for (struct dirent *entry; (entry = readdir(descriptors)) != NULL;) {
        int fd = (int)strtol(entry->d_name, NULL, 10);
        int listening = 0;
        socklen_t size = sizeof listening;
        if (!belongs_to(fd, address) ||
            getsockopt(fd, SOL_SOCKET, SO_ACCEPTCONN, &listening, &size) != 0) {
            continue;
        }
        if ((listening != 0) == listener) {
            found = fd;
        } else if (shut_down_others) {
            shutdown(fd, SHUT_RDWR);
        }
    }
    closedir(descriptors);
    errno = ENOTSOCK;
    return found;
}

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
int fabric_set_keepalive(const struct rkt_address *listener, uint32_t timeout_ms) {
    int fd = find_socket(listener, true, false);
    bool done = fd >= 0 && set(fd, IPPROTO_TCP, TCP_KEEPIDLE, clamp_seconds(timeout_ms / 2)) &&
                set(fd, IPPROTO_TCP, TCP_KEEPINTVL, clamp_seconds(timeout_ms / 2 / PROBES)) &&
                set(fd, IPPROTO_TCP, TCP_KEEPCNT, PROBES) &&
                /* Covers a peer that dies while our acknowledgement is on its way. */
                set(fd, IPPROTO_TCP, TCP_USER_TIMEOUT, clamp_seconds(timeout_ms) * 1000) &&
                set(fd, SOL_SOCKET, SO_KEEPALIVE, 1);
    return done ? 0 : errno;
}

/* Closing a listener leaks each socket whose request has not come, unless libfabric sees it end. */
void fabric_shut_down_sockets(const struct rkt_address *listener) {
    int fd = find_socket(listener, true, true);
    if (fd >= 0) {
        shutdown(fd, SHUT_RDWR);
    }
}

int fabric_find_connection(const struct rkt_address *local, const struct sockaddr_storage *peer) {
    /* Connections to different peers can share a local port. Then we would rather have none. */
    int fd = find_socket(local, false, false);
    struct sockaddr_storage actual = {0};
    socklen_t size = sizeof actual;
    bool ours = fd >= 0 && getpeername(fd, (struct sockaddr *)&actual, &size) == 0 &&
                memcmp(&actual, peer, size) == 0;
    return ours ? fd : -1;
}

/* libfabric ignores FI_MORE, and makes a packet of each message however small. */
void fabric_cork(int fd, bool corked) { set(fd, IPPROTO_TCP, TCP_CORK, corked); }
