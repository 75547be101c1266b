#include "resolve.h"

#include <errno.h>
#include <netdb.h>
#include <string.h>
#include <unistd.h>

#include "error.h"

static struct addrinfo *look_up(const char *name, int family, struct rkt_error *error) {
    struct addrinfo hints = {.ai_family = family, .ai_socktype = SOCK_DGRAM};
    struct addrinfo *found = NULL;
    int result = getaddrinfo(name, "1", &hints, &found);
    if (result != 0) {
        format_text(error->text, sizeof error->text, "Cannot look up %s: %s. Check the name.",
                    excerpt_of(name, strlen(name)).text, gai_strerror(result));
    }
    return result == 0 ? found : NULL;
}

static void format_ip(const void *address, socklen_t size, struct rkt_address *text) {
    getnameinfo(address, size, text->ip, sizeof text->ip, NULL, 0, NI_NUMERICHOST);
}

/* Connecting a UDP socket asks the routing table, and sends nothing. */
static int find_source(const struct addrinfo *peer, struct rkt_address *local,
                       struct rkt_error *error) {
    struct sockaddr_storage source;
    socklen_t size = sizeof source;
    int fd = socket(peer->ai_family, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    int result = fd < 0 || connect(fd, peer->ai_addr, peer->ai_addrlen) < 0
                     ? -1
                     : getsockname(fd, (struct sockaddr *)&source, &size);
    if (result == 0) {
        format_ip(&source, size, local);
    } else {
        format_text(error->text, sizeof error->text,
                    "Cannot find a route to it: %s. Check `ip route`, or set local.address.",
                    strerror(errno));
    }
    if (fd >= 0) {
        close(fd);
    }
    return result;
}

int resolve_path(const char *host, const char *local_name, struct rkt_address *peer,
                 struct rkt_address *local, struct rkt_error *error) {
    int family = AF_UNSPEC;
    if (local_name[0] != '\0') {
        error->cause = RKT_BAD_ADDRESS;
        struct addrinfo *own = look_up(local_name, AF_UNSPEC, error);
        if (own == NULL) {
            return -1;
        }
        family = own->ai_family;
        format_ip(own->ai_addr, own->ai_addrlen, local);
        freeaddrinfo(own);
    }
    error->cause = RKT_UNREACHABLE;
    struct addrinfo *found = look_up(host, family, error);
    if (found == NULL) {
        return -1;
    }
    format_ip(found->ai_addr, found->ai_addrlen, peer);
    int result = family == AF_UNSPEC ? find_source(found, local, error) : 0;
    freeaddrinfo(found);
    return result;
}
