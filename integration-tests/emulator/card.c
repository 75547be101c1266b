#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "emulator.h"

enum { PORT = 1, MOST_GIDS = 16, FOR_EVER = 7, ONE_SECOND = 18 };

void require(bool condition, const char *action) {
    if (!condition) {
        perror(action);
        _exit(1);
    }
}

union ibv_gid gid_of(const char *ipv4) {
    union ibv_gid gid = {.raw = {[10] = 0xff, [11] = 0xff}};
    require(inet_pton(AF_INET, ipv4, &gid.raw[12]) == 1, "read an address");
    return gid;
}

static int find_gid(struct ibv_context *context, union ibv_gid wanted) {
    for (int index = 0; index < MOST_GIDS; index++) {
        union ibv_gid gid;
        if (ibv_query_gid(context, PORT, index, &gid) == 0 &&
            memcmp(gid.raw, wanted.raw, sizeof gid.raw) == 0) {
            return index;
        }
    }
    return -1;
}

void card_open(struct card *card, const char *ipv4) {
    *card = (struct card){.gid_index = -1};
    struct ibv_device **devices = ibv_get_device_list(NULL);
    for (int i = 0; devices != NULL && devices[i] != NULL && card->gid_index < 0; i++) {
        card->context = ibv_open_device(devices[i]);
        require(card->context != NULL, "open a device");
        card->gid_index = find_gid(card->context, gid_of(ipv4));
    }
    require(card->gid_index >= 0, "find the device of the address");
    card->pd = ibv_alloc_pd(card->context);
    require(card->pd != NULL, "allocate a protection domain");
    static uint8_t frames[WINDOW * FRAME_ROOM];
    card->memory = ibv_reg_mr(card->pd, frames, sizeof frames, 0);
    require(card->memory != NULL, "register memory");
}

static void replace_queues(struct card *card, enum ibv_qp_type type) {
    if (card->qp != NULL) {
        require(ibv_destroy_qp(card->qp) == 0 && ibv_destroy_cq(card->cq) == 0, "destroy queues");
    }
    int depth = WINDOW * (FRAME_ROOM / SMALL_PACKET + 2);
    card->cq = ibv_create_cq(card->context, depth, NULL, NULL, 0);
    struct ibv_qp_init_attr shape = {.send_cq = card->cq,
                                     .recv_cq = card->cq,
                                     .cap = {.max_send_wr = (uint32_t)depth,
                                             .max_recv_wr = 1,
                                             .max_send_sge = 1,
                                             .max_recv_sge = 1},
                                     .qp_type = type};
    card->qp = card->cq == NULL ? NULL : ibv_create_qp(card->pd, &shape);
    require(card->qp != NULL, "create queues");
}

void card_arm(struct card *card, enum ibv_qp_type type, struct host host) {
    card->host = host;
    replace_queues(card, type);
    struct ibv_qp_attr attributes = {
        .port_num = PORT,
        .path_mtu = IBV_MTU_4096,
        .dest_qp_num = host.qpn,
        .sq_psn = FIRST_PSN,
        .timeout = ONE_SECOND,
        .retry_cnt = FOR_EVER,
        .rnr_retry = FOR_EVER,
        .ah_attr = {.is_global = 1,
                    .port_num = PORT,
                    .grh = {.dgid = host.gid,
                            .sgid_index = (uint8_t)card->gid_index,
                            .hop_limit = 64}},
    };
    bool datagrams = type == IBV_QPT_UD;
    bool reliable = type == IBV_QPT_RC;
    const struct {
        enum ibv_qp_state state;
        int mask;
    } steps[] = {
        {IBV_QPS_INIT,
         IBV_QP_PKEY_INDEX | IBV_QP_PORT | (datagrams ? IBV_QP_QKEY : IBV_QP_ACCESS_FLAGS)},
        {IBV_QPS_RTR,
         (datagrams ? 0 : IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN) |
             (reliable ? IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER : 0)},
        {IBV_QPS_RTS, IBV_QP_SQ_PSN | (reliable ? IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT |
                                                      IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC
                                                : 0)},
    };
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
        attributes.qp_state = steps[i].state;
        require(ibv_modify_qp(card->qp, &attributes, IBV_QP_STATE | steps[i].mask) == 0, "arm");
    }
    if (datagrams) {
        card->route = ibv_create_ah(card->pd, &attributes.ah_attr);
        require(card->route != NULL, "find the host");
    }
}

void card_post(struct card *card, struct ibv_send_wr work, const uint8_t *bytes, uint32_t length) {
    struct ibv_sge piece = {(uintptr_t)bytes, length, card->memory->lkey};
    work.sg_list = &piece;
    work.num_sge = 1;
    struct ibv_send_wr *refused = NULL;
    require(ibv_post_send(card->qp, &work, &refused) == 0, "post");
}
