#include <pthread.h>

#include "verbs/verbs.h"

struct rdma_core rdma_core;

#define SYMBOL(name) {#name, &rdma_core.name},
static const struct rkt_symbol IBVERBS[] = {IBVERBS_FUNCTIONS(SYMBOL)};
static const struct rkt_symbol RDMACM[] = {RDMACM_FUNCTIONS(SYMBOL)};

static const char ADVICE[] = "The verbs transport needs rdma-core 32 or later. Install librdmacm1 "
                             "and ibverbs-providers (Debian, "
                             "Ubuntu) or librdmacm and libibverbs (Red Hat).";

int verbs_load(struct rkt_error *error) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static bool loaded;

    pthread_mutex_lock(&lock);
    if (!loaded) {
        loaded = rkt_load_library("libibverbs.so.1", IBVERBS, sizeof IBVERBS / sizeof *IBVERBS,
                                  ADVICE, error) == 0 &&
                 rkt_load_library("librdmacm.so.1", RDMACM, sizeof RDMACM / sizeof *RDMACM, ADVICE,
                                  error) == 0;
    }
    int result = loaded ? 0 : -1;
    pthread_mutex_unlock(&lock);
    return result;
}
