/*
 * An ordinary libfabric program that floods an RDM endpoint on 127.0.0.1.
 *
 * Usage: rdm_sender PROVIDER PORT FIRST COUNT SIZE...
 * It takes the sizes in turn. "w" is a write of no bytes, "i" is one that is always injected, and
 * "c" one that never is. Only the provider holds those two back. The immediates count up from
 * FIRST, and each byte of a message is its immediate's lowest. It prints "blocked" when it has
 * first had to wait for long, "sent" after the last, and "completed" after the last completion.
 * Then it drives its provider until it is killed. It listens on RDM_SENDER_PORT, if that is set.
 */
#include <netinet/in.h>
#include <rdma/fi_cm.h>
#include <rdma/fi_rma.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "peer.h"

enum { WINDOW = 512, WRITES_PER_COMPLETION = 32, LONG_WAIT = 300, LIFE_SECONDS = 300 };

static size_t outstanding;

static void require(ssize_t result, const char *action) {
    if (result != 0) {
        printf("Cannot %s: %s\n", action, fi_strerror((int)-result));
        exit(1);
    }
}

static struct fi_info *find(const char *provider, const char *port) {
    struct fi_info *hints = fi_allocinfo();
    struct fi_info *info = NULL;
    hints->caps = FI_MSG | FI_RMA;
    hints->ep_attr->type = FI_EP_RDM;
    hints->fabric_attr->prov_name = strdup(provider);
    const char *own_port = getenv("RDM_SENDER_PORT");
    if (own_port != NULL) {
        struct sockaddr_in own = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)strtoul(own_port, NULL, 10)),
                                  .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
        hints->addr_format = FI_SOCKADDR_IN;
        hints->src_addrlen = sizeof own;
        hints->src_addr = malloc(sizeof own);
        require(hints->src_addr == NULL ? -FI_ENOMEM : 0, "allocate");
        memcpy(hints->src_addr, &own, sizeof own);
    }
    require(fi_getinfo(FI_VERSION(1, 9), "127.0.0.1", port, 0, hints, &info), "find the provider");
    fi_freeinfo(hints);
    if (info == NULL) {
        exit(1);
    }
    for (struct fi_info *each = info; each != NULL; each = each->next) {
        if (strcmp(each->fabric_attr->prov_name, provider) == 0) {
            return each;
        }
    }
    return info;
}

static void open_endpoint(struct peer *peer) {
    require(fi_fabric(peer->info->fabric_attr, &peer->fabric, NULL), "open the fabric");
    require(fi_domain(peer->fabric, peer->info, &peer->domain, NULL), "open the domain");
    require(fi_cq_open(peer->domain, &(struct fi_cq_attr){.format = FI_CQ_FORMAT_CONTEXT},
                       &peer->cq, NULL),
            "open a CQ");
    require(fi_av_open(peer->domain, &(struct fi_av_attr){.type = FI_AV_TABLE}, &peer->av, NULL),
            "open an AV");
    require(fi_endpoint(peer->domain, peer->info, &peer->ep, NULL), "open an endpoint");
    require(fi_ep_bind(peer->ep, &peer->cq->fid, FI_TRANSMIT | FI_RECV), "bind the CQ");
    require(fi_ep_bind(peer->ep, &peer->av->fid, 0), "bind the AV");
    require(fi_enable(peer->ep), "enable the endpoint");
    require(fi_av_insert(peer->av, peer->info->dest_addr, 1, &peer->target, 0, NULL) - 1,
            "add the target");
}

static void progress(struct peer *peer) {
    struct fi_cq_entry completions[64];
    ssize_t count = fi_cq_read(peer->cq, completions, 64);
    if (count == -FI_EAVAIL) {
        count = fi_cq_readerr(peer->cq, &(struct fi_cq_err_entry){0}, 0);
    }
    if (count > 0) {
        outstanding -= (size_t)count < outstanding ? (size_t)count : outstanding;
    } else {
        usleep(1000);
    }
}

static ssize_t send_one(struct peer *peer, const char *kind, uint64_t number) {
    if (strcmp(kind, "i") == 0) {
        return fi_inject_writedata(peer->ep, NULL, 0, number, peer->target, 0, 0);
    }
    if (strcmp(kind, "c") == 0) {
        return fi_writedata(peer->ep, NULL, 0, NULL, number, peer->target, 0, 0, NULL);
    }
    if (outstanding == WINDOW) {
        return -FI_EAGAIN;
    }
    /* The TCP provider queues injected writes without limit, so some ask for a completion. */
    static uint64_t writes;
    if (strcmp(kind, "w") == 0) {
        bool injects = (writes + 1) % WRITES_PER_COMPLETION != 0;
        ssize_t result =
            injects ? fi_inject_writedata(peer->ep, NULL, 0, number, peer->target, 0, 0)
                    : fi_writedata(peer->ep, NULL, 0, NULL, number, peer->target, 0, 0, NULL);
        writes += result == 0;
        outstanding += result == 0 && !injects;
        return result;
    }
    static char *payloads[256]; /* never changed once filled, so sends can share them */
    static size_t sizes[256];
    size_t size = strtoul(kind, NULL, 10);
    uint8_t value = (uint8_t)number;
    if (sizes[value] <= size) {
        payloads[value] = malloc(size + 1);
        require(payloads[value] == NULL ? -FI_ENOMEM : 0, "allocate");
        memset(payloads[value], value, size);
        sizes[value] = size + 1;
    }
    ssize_t result = fi_senddata(peer->ep, payloads[value], size, NULL, number, peer->target, NULL);
    outstanding += result == 0;
    return result;
}

int main(int argc, char **argv) {
    if (argc < 6) {
        puts("Usage: rdm_sender PROVIDER PORT FIRST COUNT SIZE...");
        return 2;
    }
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    alarm(LIFE_SECONDS);
    /* Small buffer pools, which make it start sooner. */
    setenv("FI_OFI_RXM_MSG_RX_SIZE", "128", 0);
    struct peer peer = {.info = find(argv[1], argv[2])};
    open_endpoint(&peer);
    uint64_t first = strtoull(argv[3], NULL, 10);
    uint64_t count = strtoull(argv[4], NULL, 10);
    bool told = false;
    for (uint64_t i = 0; i < count; i++) {
        const char *kind = argv[5 + i % (uint64_t)(argc - 5)];
        ssize_t result = 0;
        for (int waits = 0; (result = send_one(&peer, kind, first + i)) == -FI_EAGAIN; waits++) {
            progress(&peer);
            if (waits == LONG_WAIT && !told) {
                told = puts("blocked") >= 0;
            }
        }
        require(result, "send");
    }
    puts("sent");
    while (outstanding > 0) {
        progress(&peer);
    }
    puts("completed");
    for (;;) {
        progress(&peer);
    }
}
