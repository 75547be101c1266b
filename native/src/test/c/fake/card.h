/*
 * A card in place of rdma-core, for what Soft-RoCE forgives or lacks. Its checks are those of the
 * strictest real provider. Tests set its fields, and read what the driver did to it.
 */
#ifndef FAKE_CARD_H
#define FAKE_CARD_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "verbs/verbs.h"

enum { PORT = 2, GID_INDEX = 5, PKEY_INDEX = 3, VENDOR = 0x15b3, VECTORS = 4, BUFFER_BYTES = 4096 };

extern const uint8_t GID[16];

struct card {
    struct ibv_device device;
    struct ibv_port_attr port;
    bool has_gid;
    uint32_t gid_index; /* of the one for RoCE v2 */
    int queue_pair_errno;
    int flow_errno;
    struct ibv_qp_attr path; /* what the peer's request or the route says */
    struct ibv_ece ece;      /* the queue pair's; without a vendor, the card has none */
    struct ibv_ece peer_ece;

    char calls[256];
    int vector;
    uint8_t tos;                  /* as last set on an rdma_cm id */
    struct ibv_qp_attr moves[4];  /* the last move to each state up to RTS */
    struct ibv_ece offered;       /* in the request or the reply */
    struct rdma_conn_param asked; /* by the request or the reply */
    char rejection[256];
    uint8_t rule[256];
    struct ibv_send_wr sent;
    uint64_t receive_id;
};

extern struct card card;
extern struct rkt_options options;
extern struct rkt_transport *transport;
extern struct rkt_error error;

/* For cmocka. A test may change `card` and `options` before it calls open_transport(). */
int reset_card(void **state);
int close_transport(void **state);

/* Region 0 has BUFFER_BYTES, for receives and sends. */
void open_transport(void);

/* Each is reported by the next poll. The first makes a new id for a request. */
void raise_connection_event(struct rdma_cm_event event);
void raise_card_event(enum ibv_event_type type);
void raise_completion(struct ibv_wc completion);

/* Polls once, into room for four events. */
int poll_events(struct rkt_event events[4]);

int run_inlet_tests(void);
int run_connection_tests(void);

#define CARD_TEST(name) cmocka_unit_test_setup_teardown(name, reset_card, close_transport)

#endif
