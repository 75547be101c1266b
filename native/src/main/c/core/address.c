#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <stdio.h>
#include <string.h>

#include "core/driver.h"

int rkt_parse_address(const char *ip, uint16_t port, struct sockaddr_storage *address,
                      struct rkt_error *error) {
    char service[8];
    (void)snprintf(service, sizeof service, "%u", port);
    struct addrinfo hints = {.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV};
    struct addrinfo *found = NULL;
    if (ip == NULL || getaddrinfo(ip, service, &hints, &found) != 0) {
        return rkt_fail(error, RKT_BAD_ADDRESS, "'%s' is not an IP address.", ip ? ip : "");
    }
    *address = (struct sockaddr_storage){0};
    memcpy(address, found->ai_addr, found->ai_addrlen);
    freeaddrinfo(found);
    return 0;
}

static bool is_ipv6(const void *address) {
    return ((const struct sockaddr *)address)->sa_family == AF_INET6;
}

socklen_t rkt_address_size(const void *address) {
    return is_ipv6(address) ? sizeof(struct sockaddr_in6) : sizeof(struct sockaddr_in);
}

struct rkt_address rkt_format_address(const void *address) {
    struct rkt_address text = {.ip = "0.0.0.0"};
    text.port = ntohs(is_ipv6(address) ? ((const struct sockaddr_in6 *)address)->sin6_port
                                       : ((const struct sockaddr_in *)address)->sin_port);
    getnameinfo(address, rkt_address_size(address), text.ip, sizeof text.ip, NULL, 0,
                NI_NUMERICHOST);
    return text;
}

void rkt_format_with_port(const void *address, char *text, size_t size) {
    struct rkt_address parts = rkt_format_address(address);
    (void)snprintf(text, size, is_ipv6(address) ? "[%s]:%u" : "%s:%u", parts.ip, parts.port);
}

int rkt_fail_listen(struct rkt_error *error, const struct sockaddr_storage *address, int number) {
    struct rkt_address text = rkt_format_address(address);
    switch (number) {
    case EADDRINUSE:
        return rkt_fail(error, RKT_PORT_TAKEN, "Port %u on %s is taken by another listener.",
                        text.port, text.ip);
    case EACCES:
        return rkt_fail(error, RKT_SYSTEM_ERROR,
                        "This user may not listen on port %u. Choose a port above 1023.",
                        text.port);
    case EADDRNOTAVAIL:
    case ENODEV:
        return rkt_fail(error, RKT_BAD_ADDRESS, "%s is not an address of this host.", text.ip);
    default:
        return rkt_fail_system(error, "listen for connections", number);
    }
}
