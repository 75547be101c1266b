/* A record as Data frames hold it: a head, of two lengths and the fields, and then the value. */
#ifndef RECORD_H
#define RECORD_H

#include "rdmakafka.h"
#include "wire.h"

enum { RECORD_HEADER_BYTES = 8 };

#define NULL_VALUE UINT32_MAX

/* Checks a caller's fields, which may be NULL, and finds the size of the head. */
int measure_head(const struct rdmakafka_fields *fields, size_t value_size, size_t *head_size);

/* Takes fields that have been measured. */
void write_head(uint8_t *out, size_t head_size, const struct rdmakafka_fields *fields,
                uint32_t value_size);

static inline void set_value_size(uint8_t *record, uint32_t size) { put_u32(record + 4, size); }

static inline size_t head_size_of(const uint8_t *record) {
    return (size_t)RECORD_HEADER_BYTES + get_u32(record);
}

static inline size_t value_size_of(const uint8_t *record) {
    uint32_t size = get_u32(record + 4);
    return size == NULL_VALUE ? 0 : size;
}

#endif
