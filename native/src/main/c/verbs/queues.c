/* The data path: chained posts, batched completions, and arming the CQ before a sleep. */
#include <endian.h>

#include "verbs/verbs.h"

enum { DRAIN_BATCH = 64, UNCHECKED_KEY = 2 };

/*
 * Returns how many entries count. To some cards, an entry of length 0 means 2 GiB. Others, such as
 * Intel's, read the first entry even if none counts, so it is always written.
 */
static int describe(const struct rkt_buffer *buffer, struct ibv_sge *entry) {
    if (buffer->length == 0) {
        *entry = (struct ibv_sge){0};
        return 0;
    }
    const struct ibv_mr *mr = buffer->registration;
    *entry = (struct ibv_sge){(uintptr_t)buffer->start, buffer->length, mr->lkey};
    return 1;
}

size_t verbs_post_receives(struct rkt_transport *base, struct rkt_endpoint *endpoint,
                           const struct rkt_request *requests, size_t count) {
    struct ibv_sge entries[RKT_MAX_CHAIN];
    struct ibv_recv_wr chain[RKT_MAX_CHAIN];
    for (size_t i = 0; i < count; i++) {
        chain[i] = (struct ibv_recv_wr){
            .wr_id = requests[i].id,
            .next = i + 1 < count ? &chain[i + 1] : NULL,
            .sg_list = &entries[i],
            .num_sge = describe(&requests[i].buffer, &entries[i]),
        };
    }
    struct ibv_recv_wr *refused = NULL;
    int number = ibv_post_recv(as_verbs_endpoint(endpoint)->qp, chain, &refused);
    if (number == 0) {
        return count;
    }
    rkt_close_on_error(base, endpoint, "post a receive", number);
    return refused != NULL ? (size_t)(refused - chain) : count;
}

static enum ibv_wr_opcode opcode(enum rkt_op op, bool probes_by_read) {
    switch (op) {
    case RKT_OP_SEND_IMMEDIATE:
        return IBV_WR_SEND_WITH_IMM;
    case RKT_OP_WRITE_IMMEDIATE:
        return IBV_WR_RDMA_WRITE_WITH_IMM;
    case RKT_OP_PROBE: /* of no bytes, so it needs no key and no receive */
        return probes_by_read ? IBV_WR_RDMA_READ : IBV_WR_RDMA_WRITE;
    case RKT_OP_TEST_PATH:
        return IBV_WR_RDMA_WRITE;
    case RKT_OP_READ:
        return IBV_WR_RDMA_READ;
    default:
        return IBV_WR_SEND;
    }
}

size_t verbs_post_sends(struct rkt_transport *base, struct rkt_endpoint *endpoint,
                        const struct rkt_request *requests, size_t count) {
    struct ibv_sge entries[RKT_MAX_CHAIN][2];
    struct ibv_send_wr chain[RKT_MAX_CHAIN];
    struct verbs_endpoint *own = as_verbs_endpoint(endpoint);
    /* On iWARP a WRITE completes once our own card has it. Only a READ waits for the peer's. */
    bool probes_by_read = verbs_is_iwarp(as_verbs(base)) && own->reads_out > 0;
    for (size_t i = 0; i < count; i++) {
        bool last = i + 1 == count;
        int pieces = describe(&requests[i].buffer, entries[i]);
        pieces += describe(&requests[i].tail, &entries[i][pieces]);
        chain[i] = (struct ibv_send_wr){
            .wr_id = requests[i].id,
            .next = last ? NULL : &chain[i + 1],
            .sg_list = entries[i],
            .num_sge = pieces,
            .opcode = opcode(requests[i].op, probes_by_read),
            .send_flags = last || requests[i].op == RKT_OP_READ ? IBV_SEND_SIGNALED : 0,
            .imm_data = htobe32(requests[i].immediate),
        };
        if (requests[i].op == RKT_OP_READ) {
            chain[i].wr.rdma.remote_addr = requests[i].remote_address;
            chain[i].wr.rdma.rkey = requests[i].remote_key;
        } else if (chain[i].opcode == IBV_WR_RDMA_READ) {
            /* Soft-iWARP needs an entry that counts, and Chelsio's provider avoids the key 0. */
            chain[i].num_sge = 1;
            chain[i].wr.rdma.rkey = entries[i]->lkey = UNCHECKED_KEY;
        } else if (own->first_jumbo == 0 && own->path_mtu > VERBS_STANDARD_MTU &&
                   requests[i].buffer.length + requests[i].tail.length > VERBS_STANDARD_MTU) {
            own->first_jumbo = (uint32_t)requests[i].id;
        }
    }
    struct ibv_send_wr *refused = NULL;
    int number = ibv_post_send(own->qp, chain, &refused);
    if (number == 0) {
        return count;
    }
    rkt_close_on_error(base, endpoint, "post a send", number);
    return refused != NULL ? (size_t)(refused - chain) : count;
}

static void report(struct rkt_transport *base, const struct ibv_wc *completion,
                   struct rkt_sink *sink) {
    if (completion->status != IBV_WC_SUCCESS) {
        verbs_explain_completion(base, completion);
        return;
    }
    /* Only a WRITE ends a ring frame. Elsewhere, its length counts no bytes of the receive. */
    const struct rkt_endpoint *endpoint = rkt_endpoint_of(base, completion->wr_id);
    bool ring = endpoint != NULL && endpoint->has_ring;
    bool carries = completion->opcode == (ring ? IBV_WC_RECV_RDMA_WITH_IMM : IBV_WC_RECV);
    bool has_immediate = (completion->wc_flags & IBV_WC_WITH_IMM) && (carries || !ring);
    uint32_t immediate = be32toh(completion->imm_data);
    rkt_complete(base, sink, completion->wr_id, carries ? completion->byte_len : 0,
                 has_immediate ? &immediate : NULL);
}

/*
 * A ring frame's copy counts as whole if a later poll shows no overwrite, so its loads must come
 * first. On Arm, Java's fences order loads only as other cores see them, and the card is no core.
 */
static void finish_loads(void) {
#ifdef __aarch64__
    __asm__ volatile("dmb oshld" ::: "memory");
#endif
}

static int poll_queue(struct verbs_transport *verbs, struct ibv_wc *completions, int wanted) {
    finish_loads();
    int count = ibv_poll_cq(verbs->cq, wanted, completions);
    if (count < 0) {
        verbs_fail_cq(verbs, "cannot be read");
    }
    return count;
}

bool verbs_drain(struct rkt_transport *base, struct rkt_sink *sink) {
    struct verbs_transport *verbs = as_verbs(base);
    if (verbs->has_early) {
        verbs->has_early = false;
        report(base, &verbs->early, sink);
    }
    while (rkt_room(sink) > 0) {
        struct ibv_wc completions[DRAIN_BATCH];
        int wanted = rkt_room(sink) < DRAIN_BATCH ? rkt_room(sink) : DRAIN_BATCH;
        int count = poll_queue(verbs, completions, wanted);
        for (int i = 0; i < count; i++) {
            report(base, &completions[i], sink);
        }
        if (count < wanted) {
            return true;
        }
    }
    return false;
}

enum rkt_readiness verbs_arm(struct rkt_transport *base) {
    struct verbs_transport *verbs = as_verbs(base);
    struct ibv_cq *cq = NULL;
    void *context = NULL;
    if (verbs->armed && rdma_core.ibv_get_cq_event(verbs->cq_channel, &cq, &context) == 0) {
        rdma_core.ibv_ack_cq_events(cq, 1);
        verbs->armed = false;
    }
    if (!verbs->armed && ibv_req_notify_cq(verbs->cq, 0) != 0) {
        verbs_fail_cq(verbs, "cannot be armed");
        return RKT_READY;
    }
    verbs->armed = true;
    /* A completion that came before the arming raises no event, so look once more. */
    verbs->has_early = verbs->has_early || poll_queue(verbs, &verbs->early, 1) > 0;
    return verbs->has_early ? RKT_READY : RKT_SLEEP;
}
