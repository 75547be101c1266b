/* For bindings that compile the library in. It is not part of the installed interface. */
#ifndef LIFECYCLE_H
#define LIFECYCLE_H

#include <stdbool.h>

#include "rdmakafka.h"

/* Asked by the opening thread, ten times a second and without any lock of the library's. */
struct cancellation {
    bool (*is_requested)(void *argument);
    void *argument;
};

/* As rdmakafka_open(), but returns ECANCELED on request. The cancellation may be NULL. */
int sender_open(const char *stream, const char *workers, const char *const *settings,
                int timeout_ms, const struct cancellation *cancellation, rdmakafka_sender **result);

#endif
