/*
 * Pairs a connection's messages with its receives, in order, to find a message that does not fit.
 * Either can come first, since libfabric reads ahead of the receives that are posted.
 */
#ifndef RKT_FIT_H
#define RKT_FIT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum fit_kind { FIT_RECEIVE, FIT_MESSAGE };

/* Starts as zeros. Its owner frees the lengths. */
struct fit {
    uint64_t *lengths; /* a ring of those that wait for one of the other kind */
    size_t capacity;
    size_t first;
    size_t count;
    enum fit_kind waiting;
    bool overrun; /* a message is larger than its receive */
};

/* Returns false if memory ran out. */
bool fit_add(struct fit *fit, enum fit_kind kind, uint64_t length);

#endif
