/* The texts that explain failures which both drivers share. */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

#include "core/driver.h"

int rkt_fail(struct rkt_error *error, enum rkt_cause cause, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    error->cause = cause;
    (void)vsnprintf(error->text, sizeof error->text, format, arguments);
    va_end(arguments);
    return -1;
}

void rkt_fail_transport(struct rkt_transport *transport, const char *format, ...) {
    if (transport->failed) {
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    transport->failed = true;
    transport->failure.cause = RKT_DEVICE_FAILED;
    (void)vsnprintf(transport->failure.text, sizeof transport->failure.text, format, arguments);
    va_end(arguments);
}

static const char *system_advice(int number) {
    switch (number) {
    case EMFILE:
    case ENFILE:
        return "Raise the limit on open files (ulimit -n, or LimitNOFILE under systemd).";
    case ENOMEM:
        return "Free memory, or raise the locked-memory limit (ulimit -l), which queues count "
               "against too.";
    case EACCES:
    case EPERM:
        return "Give this user read and write access to /dev/infiniband.";
    default:
        return "The kernel's log (dmesg) may say more.";
    }
}

int rkt_fail_system(struct rkt_error *error, const char *action, int number) {
    return rkt_fail(error, RKT_SYSTEM_ERROR, "Cannot %s: %s. %s", action, strerror(number),
                    system_advice(number));
}

struct size_text {
    char text[32];
};

static struct size_text format_size(size_t bytes) {
    struct size_text size;
    bool large = bytes >= (size_t)1 << 20;
    (void)snprintf(size.text, sizeof size.text, "%.4g %s",
                   (double)bytes / (large ? 1 << 20 : 1 << 10), large ? "MiB" : "KiB");
    return size;
}

int rkt_fail_pin(struct rkt_error *error, size_t size, int number) {
    struct rlimit limit;
    bool limited = getrlimit(RLIMIT_MEMLOCK, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
    if (!limited || (number != ENOMEM && number != EPERM)) {
        return rkt_fail(error, RKT_DEVICE_LIMIT,
                        "The card cannot register %s of buffers: %s. The kernel's log (dmesg) "
                        "may say more.",
                        format_size(size).text, strerror(number));
    }
    return rkt_fail(error, RKT_MEMORY_LOCK_LIMIT,
                    "Cannot pin %s for buffers: the locked-memory limit of the whole process is "
                    "%s. Raise it (ulimit -l unlimited in a shell, LimitMEMLOCK=infinity under "
                    "systemd, --ulimit memlock=-1 under Docker, or the container runtime's own "
                    "limit under Kubernetes).",
                    format_size(size).text, format_size(limit.rlim_cur).text);
}

const char *rkt_notice_text(uint32_t notice) {
    switch (notice) {
    case RKT_NOTICE_PORT_DOWN:
        return "The RDMA port went down. Check the cable, the switch and `rdma link`.";
    case RKT_NOTICE_PORT_UP:
        return "The RDMA port is up again.";
    case RKT_NOTICE_ADDRESS_CHANGED:
        return "The network interface behind the RDMA address changed, as in a bonding failover. "
               "Peers may have to reconnect.";
    case RKT_NOTICE_REQUEST_DROPPED:
        return "A connection request was refused because memory ran out.";
    case RKT_NOTICE_GID_LOST:
        return "The RDMA port no longer has a GID for our address, so nothing can reach it. Give "
               "the interface its address back. If the change is meant, restart the task.";
    case RKT_NOTICE_GID_BACK:
        return "The RDMA port has a GID for our address again.";
    case RKT_NOTICE_RDM_OPERATION:
        return "An RDM sender was disconnected, and what it sent next is lost. It may post only "
               "untagged messages, and writes of no bytes to address 0 with the key 0. On "
               "tcp;ofi_rxm, it must also keep fewer than 256 large messages outstanding when it "
               "sends thousands of small ones behind them.";
    case RKT_NOTICE_RDM_PROTOCOL:
        return "A sender was refused at the RDM port. It needs an FI_EP_RDM endpoint of the same "
               "provider. Before libfabric 1.18, tcp means tcp;ofi_rxm, and today's tcp is net.";
    case RKT_NOTICE_RDM_CUT_OFF:
        return "An RDM sender was cut off, and what had not wholly arrived is lost. The sender "
               "exited before its data had left, or the path to it failed.";
    case RKT_NOTICE_LID_CHANGED:
        return "The subnet manager changed the RDMA port's LID from %d to %d, which ends every "
               "connection. Devices must be armed again with the new one.";
    case RKT_NOTICE_PEER_MTU:
        return "It asks for an RDMA MTU of %d bytes, but this port's is %d. Its first larger "
               "message will be dropped, and end its connection. Give both hosts' interfaces the "
               "same MTU (ip link set DEV mtu N).";
    case RKT_NOTICE_PEER_TRAFFIC_CLASS:
        return "Its traffic class is %d, and not %d as here. Each end marks its own "
               "packets, so set the class on the sender too, or its data may not be lossless.";
    default:
        return "The card reported an event of an unknown kind.";
    }
}
