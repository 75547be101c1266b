// A device that never sends. It accepts connections through rdma_cm, and exposes patterned memory.
// An accept's private data has that memory's address and key: big-endian at the bytes 0 and 8, and
// little-endian at 16 and 24.
#include <endian.h>
#include <rdma/rdma_cma.h>
#include <stdio.h>
#include <stdlib.h>

enum { READS_AT_A_TIME = 2, BACKLOG = 4 };

struct reply {
    uint64_t big_address;
    uint32_t big_key;
    uint32_t unused;
    uint64_t little_address;
    uint32_t little_key;
    uint32_t padding;
};

static void require(int ok, const char *step) {
    if (!ok) {
        perror(step);
        exit(2);
    }
}

static struct rdma_cm_id *listen_on(const char *ip, const char *port) {
    struct rdma_addrinfo passive = {.ai_flags = RAI_PASSIVE, .ai_port_space = RDMA_PS_TCP};
    struct rdma_addrinfo *local;
    require(!rdma_getaddrinfo(ip, port, &passive, &local), "local address");
    struct rdma_event_channel *channel = rdma_create_event_channel();
    require(channel != NULL, "rdma_create_event_channel");
    struct rdma_cm_id *id;
    require(!rdma_create_id(channel, &id, NULL, RDMA_PS_TCP), "rdma_create_id");
    require(!rdma_bind_addr(id, local->ai_src_addr), "rdma_bind_addr");
    require(!rdma_listen(id, BACKLOG), "rdma_listen");
    return id;
}

static struct ibv_mr *expose(struct ibv_context *card, size_t size) {
    struct ibv_pd *pd = ibv_alloc_pd(card);
    uint8_t *bytes = malloc(size);
    require(pd != NULL && bytes != NULL, "memory");
    for (size_t i = 0; i < size; i++) {
        bytes[i] = (uint8_t)(i % 251); // A prime, so that a READ at a wrong offset shows.
    }
    struct ibv_mr *memory = ibv_reg_mr(pd, bytes, size, IBV_ACCESS_REMOTE_READ);
    require(memory != NULL, "ibv_reg_mr");
    return memory;
}

static void accept_reader(struct rdma_cm_id *id, const struct ibv_mr *memory) {
    struct ibv_qp_init_attr queues = {
        .cap = {.max_send_wr = 1, .max_recv_wr = 1, .max_send_sge = 1, .max_recv_sge = 1},
        .qp_type = IBV_QPT_RC};
    require(!rdma_create_qp(id, memory->pd, &queues), "rdma_create_qp");
    struct reply reply = {.big_address = htobe64((uintptr_t)memory->addr),
                          .big_key = htobe32(memory->rkey),
                          .little_address = htole64((uintptr_t)memory->addr),
                          .little_key = htole32(memory->rkey)};
    struct rdma_conn_param parameters = {.private_data = &reply,
                                         .private_data_len = sizeof reply,
                                         .responder_resources = READS_AT_A_TIME};
    if (rdma_accept(id, &parameters)) {
        perror("rdma_accept"); // The reader has given up meanwhile.
    }
}

int main(int argc, char **argv) {
    if (argc != 4) {
        (void)fputs("Usage: passive_device IP PORT BYTES\n", stderr);
        return 2;
    }
    setlinebuf(stdout);
    struct rdma_cm_id *listener = listen_on(argv[1], argv[2]);
    struct ibv_mr *memory = expose(listener->verbs, strtoul(argv[3], NULL, 10));
    printf("%p %#x\n", memory->addr, memory->rkey);

    struct rdma_cm_event *event;
    while (!rdma_get_cm_event(listener->channel, &event)) {
        struct rdma_cm_id *id = event->id;
        enum rdma_cm_event_type type = event->event;
        rdma_ack_cm_event(event);
        if (type == RDMA_CM_EVENT_CONNECT_REQUEST) {
            accept_reader(id, memory);
        } else if (type == RDMA_CM_EVENT_ESTABLISHED) {
            puts("A reader has come.");
        } else if (type == RDMA_CM_EVENT_DISCONNECTED) {
            rdma_destroy_qp(id);
            rdma_destroy_id(id);
            puts("A reader has left.");
        }
    }
    perror("rdma_get_cm_event");
    return 2;
}
