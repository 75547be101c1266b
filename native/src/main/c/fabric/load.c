#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

#include "fabric/fabric.h"

struct libfabric libfabric;

static const struct rkt_symbol SYMBOLS[] = {
    {"fi_getinfo", &libfabric.fi_getinfo},   {"fi_dupinfo", &libfabric.fi_dupinfo},
    {"fi_freeinfo", &libfabric.fi_freeinfo}, {"fi_fabric", &libfabric.fi_fabric},
    {"fi_strerror", &libfabric.fi_strerror}, {"fi_version", &libfabric.fi_version},
};

static const char ADVICE[] = "The fabric transport needs libfabric. Install libfabric1 (Debian, "
                             "Ubuntu) or libfabric (Red Hat).";

static const int SIGNALS[FABRIC_GUARDED_SIGNALS] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE,
                                                    SIGABRT, SIGINT, SIGTERM};

/* Held from a save to its restore, so that no thread saves what libfabric has just installed. */
static pthread_mutex_t handlers_lock = PTHREAD_MUTEX_INITIALIZER;

void fabric_save_handlers(struct fabric_handlers *handlers) {
    pthread_mutex_lock(&handlers_lock);
    for (size_t i = 0; i < FABRIC_GUARDED_SIGNALS; i++) {
        sigaction(SIGNALS[i], NULL, &handlers->actions[i]);
    }
}

void fabric_restore_handlers(const struct fabric_handlers *handlers) {
    for (size_t i = 0; i < FABRIC_GUARDED_SIGNALS; i++) {
        sigaction(SIGNALS[i], &handlers->actions[i], NULL);
    }
    pthread_mutex_unlock(&handlers_lock);
}

/*
 * Distributions link libfabric to PSM libraries that take over these signals as they load. A JVM
 * raises SIGSEGV in normal work, and would die of the next one. The variables keep the libraries we
 * know from doing so even for a moment; putting the handlers back covers any other.
 */
static int load_keeping_signal_handlers(struct rkt_error *error) {
    struct fabric_handlers handlers;
    fabric_save_handlers(&handlers);
    setenv("IPATH_NO_BACKTRACE", "1", 0);
    setenv("HFI_NO_BACKTRACE", "1", 0);
    int result = rkt_load_library("libfabric.so.1", SYMBOLS, sizeof SYMBOLS / sizeof *SYMBOLS,
                                  ADVICE, error);
    fabric_restore_handlers(&handlers);
    return result;
}

int fabric_load(struct rkt_error *error) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static bool loaded;

    pthread_mutex_lock(&lock);
    loaded = loaded || load_keeping_signal_handlers(error) == 0;
    int result = loaded ? 0 : -1;
    pthread_mutex_unlock(&lock);
    return result;
}
