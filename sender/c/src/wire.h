/* Little-endian numbers and tagged fields, at any alignment. Each put returns the next place. */
#ifndef WIRE_H
#define WIRE_H

#include <endian.h>
#include <stdint.h>
#include <string.h>

enum { FIELD_HEADER_BYTES = 5 };

struct bytes {
    const uint8_t *start;
    size_t size;
};

static inline struct bytes bytes_of_text(const char *text) {
    return (struct bytes){(const uint8_t *)text, strlen(text)};
}

static inline uint8_t *put_bytes(uint8_t *out, const void *bytes, size_t size) {
    if (size > 0) {
        memcpy(out, bytes, size);
    }
    return out + size;
}

static inline uint8_t *put_u16(uint8_t *out, uint16_t value) {
    return put_bytes(out, &(uint16_t){htole16(value)}, sizeof value);
}

static inline uint8_t *put_u32(uint8_t *out, uint32_t value) {
    return put_bytes(out, &(uint32_t){htole32(value)}, sizeof value);
}

static inline uint8_t *put_u64(uint8_t *out, uint64_t value) {
    return put_bytes(out, &(uint64_t){htole64(value)}, sizeof value);
}

static inline uint8_t *put_field_header(uint8_t *out, uint8_t tag, size_t size) {
    *out = tag;
    return put_u32(out + 1, (uint32_t)size);
}

static inline uint8_t *put_field(uint8_t *out, uint8_t tag, struct bytes content) {
    return put_bytes(put_field_header(out, tag, content.size), content.start, content.size);
}

static inline uint16_t get_u16(const uint8_t *in) {
    uint16_t value;
    memcpy(&value, in, sizeof value);
    return le16toh(value);
}

static inline uint32_t get_u32(const uint8_t *in) {
    uint32_t value;
    memcpy(&value, in, sizeof value);
    return le32toh(value);
}

static inline uint64_t get_u64(const uint8_t *in) {
    uint64_t value;
    memcpy(&value, in, sizeof value);
    return le64toh(value);
}

#endif
