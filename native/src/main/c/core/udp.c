/* An inlet that is a UDP socket. The kernel copies batches of datagrams straight into receives. */
#include <errno.h>
#include <ifaddrs.h>
#include <linux/filter.h>
#include <linux/sock_diag.h>
#include <net/if.h>
#include <netinet/in.h>
#include <string.h>
#include <unistd.h>

#include "core/driver.h"

enum {
    BATCH = 64,
    DROP_CHECK_MS = 100,
    MOST_QUEUED = 1 << 22, /* more than a socket holds; ends a close whose filter was refused */
};

struct udp_inlet {
    struct rkt_polled_inlet polled;
    uint32_t discarded; /* by us, at the close */
    uint32_t reported;  /* of those and the kernel's drops together; wraps, as its counter does */
    int64_t check_due_ms;
};

static bool is_group(const struct sockaddr_storage *address) {
    return address->ss_family == AF_INET6
               ? IN6_IS_ADDR_MULTICAST(&((const struct sockaddr_in6 *)address)->sin6_addr)
               : IN_MULTICAST(ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr));
}

/* Returns 0 for a wildcard, which leaves the choice to the routes. */
static unsigned interface_of(const struct rkt_address *local) {
    struct ifaddrs *all = NULL;
    unsigned index = 0;
    if (getifaddrs(&all) != 0) {
        return 0;
    }
    for (const struct ifaddrs *each = all; each != NULL && index == 0; each = each->ifa_next) {
        int family = each->ifa_addr != NULL ? each->ifa_addr->sa_family : AF_UNSPEC;
        if ((family == AF_INET || family == AF_INET6) &&
            strcmp(rkt_format_address(each->ifa_addr).ip, local->ip) == 0) {
            index = if_nametoindex(each->ifa_name);
        }
    }
    freeifaddrs(all);
    return index;
}

static bool set_option(int fd, int level, int name, int value) {
    return setsockopt(fd, level, name, &value, sizeof value) == 0;
}

static bool read_drops(int fd, uint32_t *drops) {
    uint32_t counters[SK_MEMINFO_VARS] = {0};
    socklen_t size = sizeof counters;
    bool known = getsockopt(fd, SOL_SOCKET, SO_MEMINFO, counters, &size) == 0;
    *drops = counters[SK_MEMINFO_DROPS];
    return known;
}

/* Other programs on this host may join the group too. Call it before the bind. */
static bool join(int fd, const struct sockaddr_storage *group, unsigned interface) {
    struct group_req request = {.gr_interface = interface, .gr_group = *group};
    return set_option(fd, SOL_SOCKET, SO_REUSEADDR, 1) &&
           setsockopt(fd, group->ss_family == AF_INET6 ? IPPROTO_IPV6 : IPPROTO_IP,
                      MCAST_JOIN_GROUP, &request, sizeof request) == 0;
}

static int udp_open(struct rkt_transport *transport, struct rkt_endpoint *endpoint,
                    const struct rkt_inlet *inlet, struct rkt_queue_pair *unused,
                    struct rkt_error *error) {
    (void)unused;
    struct sockaddr_storage address;
    const char *ip = inlet->address != NULL ? inlet->address : transport->options.local_ip;
    if (rkt_parse_address(ip, inlet->port, &address, error) < 0) {
        return -1;
    }
    int fd = socket(address.ss_family, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    ((struct rkt_polled_inlet *)endpoint)->fd = fd;
    /* The kernel cuts this to net.core.rmem_max without a word. */
    if (fd < 0 || (inlet->socket_bytes > 0 &&
                   !set_option(fd, SOL_SOCKET, SO_RCVBUF, (int)inlet->socket_bytes))) {
        return rkt_fail_system(error, "open a UDP socket", errno);
    }
    uint32_t drops;
    if (!read_drops(fd, &drops)) {
        return rkt_fail_system(error, "count a socket's drops, which needs Linux 4.12", errno);
    }
    /* By default it would also get a group from each interface where another socket has joined. */
    (void)set_option(fd, IPPROTO_IP, IP_MULTICAST_ALL, 0);
    unsigned interface = interface_of(&transport->local_text);
    struct sockaddr_in6 *ipv6 = (struct sockaddr_in6 *)&address;
    if (address.ss_family == AF_INET6) {
        (void)set_option(fd, IPPROTO_IPV6, IPV6_V6ONLY, 0); /* whatever the host's default */
        if (ipv6->sin6_scope_id == 0) {
            ipv6->sin6_scope_id = interface; /* Only a link-local address heeds it. */
        }
    }
    if (is_group(&address) && !join(fd, &address, interface)) {
        return rkt_fail(error, RKT_BAD_ADDRESS,
                        "Cannot join the group %s on the interface of %s: %s.", ip,
                        transport->local_text.ip, strerror(errno));
    }
    socklen_t size = rkt_address_size(&address);
    if (bind(fd, (struct sockaddr *)&address, size) != 0 ||
        getsockname(fd, (struct sockaddr *)&address, &size) != 0) {
        return errno == EINVAL && interface == 0
                   ? rkt_fail(error, RKT_BAD_ADDRESS,
                              "%s is link-local, but %s names no interface. Listen on one address.",
                              ip, transport->local_text.ip)
                   : rkt_fail_listen(error, &address, errno);
    }
    rkt_format_with_port(&address, endpoint->details.address, sizeof endpoint->details.address);
    return 0;
}

/* Returns true if the socket may have more. */
static bool receive_batch(struct rkt_transport *transport, struct rkt_polled_inlet *inlet,
                          struct rkt_sink *sink) {
    struct mmsghdr messages[BATCH];
    struct iovec buffers[BATCH];
    struct sockaddr_in6 sources[BATCH];
    uint32_t wanted = (uint32_t)(rkt_room(sink) < BATCH ? rkt_room(sink) : BATCH);
    wanted = inlet->unused_count < wanted ? inlet->unused_count : wanted;
    for (uint32_t i = 0; i < wanted; i++) {
        const struct rkt_receive *receive = &inlet->unused[inlet->unused_count - 1 - i];
        buffers[i] = (struct iovec){receive->start, receive->length};
        messages[i].msg_hdr = (struct msghdr){.msg_name = &sources[i],
                                              .msg_namelen = sizeof sources[i],
                                              .msg_iov = &buffers[i],
                                              .msg_iovlen = 1};
    }
    int count = wanted > 0 ? recvmmsg(inlet->fd, messages, wanted, MSG_TRUNC, NULL) : -1;
    for (int i = 0; i < count; i++) {
        rkt_complete_datagram(transport, sink, inlet->unused[--inlet->unused_count].id,
                              messages[i].msg_len, NULL, &sources[i]);
    }
    return count == (int)wanted;
}

/* The count that comes with a datagram would miss the drops behind the last one. */
static void report_drops(struct udp_inlet *udp, struct rkt_sink *sink) {
    uint32_t drops;
    if (!read_drops(udp->polled.fd, &drops)) {
        return;
    }
    uint32_t total = drops + udp->discarded;
    if (total != udp->reported) {
        rkt_emit_dropped(sink, &udp->polled.base, total - udp->reported);
        udp->reported = total;
    }
}

static bool udp_drain(struct rkt_transport *transport, struct rkt_polled_inlet *inlet,
                      struct rkt_sink *sink) {
    struct udp_inlet *udp = (struct udp_inlet *)inlet;
    int64_t now_ms = rkt_now_ms();
    if (now_ms >= udp->check_due_ms) {
        udp->check_due_ms = now_ms + DROP_CHECK_MS;
        report_drops(udp, sink);
    }
    while (receive_batch(transport, inlet, sink)) {
    }
    if (rkt_room(sink) == 0) {
        return false;
    }
    if (inlet->base.state == RKT_CLOSING) {
        while (udp->discarded < MOST_QUEUED && recv(inlet->fd, NULL, 0, 0) >= 0) {
            udp->discarded++;
        }
        report_drops(udp, sink);
    }
    return true;
}

/* The kernel then drops what still comes, so that the queue has an end. */
static void udp_disconnect(struct rkt_transport *transport, struct rkt_endpoint *endpoint) {
    (void)transport;
    struct sock_filter drop_all = BPF_STMT(BPF_RET | BPF_K, 0);
    struct sock_fprog filter = {.len = 1, .filter = &drop_all};
    (void)setsockopt(((struct rkt_polled_inlet *)endpoint)->fd, SOL_SOCKET, SO_ATTACH_FILTER,
                     &filter, sizeof filter);
}

static void udp_destroy(struct rkt_transport *transport, struct rkt_endpoint *endpoint) {
    (void)transport;
    int fd = ((struct rkt_polled_inlet *)endpoint)->fd;
    if (fd >= 0) {
        close(fd);
    }
}

const struct rkt_driver rkt_udp_driver = {
    .endpoint_size = sizeof(struct udp_inlet),
    .open_inlet = udp_open,
    .drain_inlet = udp_drain,
    .disconnect = udp_disconnect,
    .destroy = udp_destroy,
};
