#include "fabric/fit.h"

#include <stdlib.h>

static bool grow(struct fit *fit) {
    size_t capacity = fit->capacity == 0 ? 16 : 2 * fit->capacity;
    uint64_t *lengths = calloc(capacity, sizeof *lengths);
    if (lengths == NULL) {
        return false;
    }
    for (size_t i = 0; i < fit->capacity; i++) {
        lengths[i] = fit->lengths[(fit->first + i) % fit->capacity];
    }
    free(fit->lengths);
    fit->lengths = lengths;
    fit->capacity = capacity;
    fit->first = 0;
    return true;
}

bool fit_add(struct fit *fit, enum fit_kind kind, uint64_t length) {
    if (fit->count > 0 && fit->waiting != kind) {
        uint64_t other = fit->lengths[fit->first];
        fit->first = (fit->first + 1) % fit->capacity;
        fit->count--;
        fit->overrun |= kind == FIT_MESSAGE ? length > other : other > length;
        return true;
    }
    if (fit->count == fit->capacity && !grow(fit)) {
        return false;
    }
    fit->waiting = kind;
    fit->lengths[(fit->first + fit->count++) % fit->capacity] = length;
    return true;
}
