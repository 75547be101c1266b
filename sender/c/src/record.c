#include "record.h"

#include <errno.h>

#include "error.h"

enum { MAX_HEADERS = 1000 };

enum record_tag {
    TAG_KEY = 1,
    TAG_HEADER,
    TAG_NULL_HEADER,
    TAG_TIMESTAMP,
    TAG_TOPIC,
    TAG_PARTITION,
};

/* Keeps a sum of a caller's sizes from wrapping around. */
static uint64_t capped(size_t size) { return size < INT32_MAX ? size : INT32_MAX; }

static int measure_headers(const struct rdmakafka_fields *fields, uint64_t *size) {
    if (fields->header_count > MAX_HEADERS ||
        (fields->headers == NULL && fields->header_count > 0)) {
        return fail(EINVAL, "header_count is %zu. It needs `headers`, and is at most %d.",
                    fields->header_count, MAX_HEADERS);
    }
    for (size_t i = 0; i < fields->header_count; i++) {
        const struct rdmakafka_header *header = &fields->headers[i];
        if (header->name == NULL || strlen(header->name) > UINT16_MAX ||
            (header->value == NULL && header->value_size > 0)) {
            return fail(EINVAL,
                        "Header %zu needs a name of up to 65,535 bytes, and a value if it has a "
                        "value_size.",
                        i);
        }
        *size += FIELD_HEADER_BYTES + strlen(header->name) +
                 (header->value != NULL ? sizeof(uint16_t) + capped(header->value_size) : 0);
    }
    return 0;
}

static int measure_fields(const struct rdmakafka_fields *fields, uint64_t *size) {
    if (fields->flags & ~(uint32_t)(RDMAKAFKA_HAS_TIMESTAMP | RDMAKAFKA_HAS_PARTITION)) {
        return fail(EINVAL, "The flags %#x are not known to this version. Zero the struct first.",
                    fields->flags);
    }
    if (fields->key == NULL && fields->key_size > 0) {
        return fail(EINVAL, "The key is NULL, but key_size is %zu.", fields->key_size);
    }
    if (fields->flags & RDMAKAFKA_HAS_TIMESTAMP) {
        if (fields->timestamp_ms < 0) {
            return fail(EINVAL, "A timestamp cannot be negative.");
        }
        *size += FIELD_HEADER_BYTES + sizeof(uint64_t);
    }
    if (fields->flags & RDMAKAFKA_HAS_PARTITION) {
        if (fields->partition < 0) {
            return fail(EINVAL, "A partition cannot be negative.");
        }
        *size += FIELD_HEADER_BYTES + sizeof(uint32_t);
    }
    *size += fields->key != NULL ? FIELD_HEADER_BYTES + capped(fields->key_size) : 0;
    *size += fields->topic != NULL ? FIELD_HEADER_BYTES + strlen(fields->topic) : 0;
    return measure_headers(fields, size);
}

int measure_head(const struct rdmakafka_fields *fields, size_t value_size, size_t *head_size) {
    uint64_t size = RECORD_HEADER_BYTES;
    int code = fields != NULL ? measure_fields(fields, &size) : 0;
    if (code == 0 && size + capped(value_size) > INT32_MAX) {
        code = fail(EMSGSIZE, "A record with its fields must be smaller than 2 GiB. Split it.");
    }
    *head_size = (size_t)size;
    return code;
}

static uint8_t *put_header(uint8_t *out, const struct rdmakafka_header *header) {
    struct bytes name = bytes_of_text(header->name);
    if (header->value == NULL) {
        return put_field(out, TAG_NULL_HEADER, name);
    }
    out = put_field_header(out, TAG_HEADER, sizeof(uint16_t) + name.size + header->value_size);
    out = put_bytes(put_u16(out, (uint16_t)name.size), name.start, name.size);
    return put_bytes(out, header->value, header->value_size);
}

void write_head(uint8_t *out, size_t head_size, const struct rdmakafka_fields *fields,
                uint32_t value_size) {
    out = put_u32(put_u32(out, (uint32_t)(head_size - RECORD_HEADER_BYTES)), value_size);
    if (fields == NULL) {
        return;
    }
    if (fields->key != NULL) {
        out = put_field(out, TAG_KEY, (struct bytes){fields->key, fields->key_size});
    }
    for (size_t i = 0; i < fields->header_count; i++) {
        out = put_header(out, &fields->headers[i]);
    }
    if (fields->flags & RDMAKAFKA_HAS_TIMESTAMP) {
        out = put_field_header(out, TAG_TIMESTAMP, sizeof(uint64_t));
        out = put_u64(out, (uint64_t)fields->timestamp_ms);
    }
    if (fields->topic != NULL) {
        out = put_field(out, TAG_TOPIC, bytes_of_text(fields->topic));
    }
    if (fields->flags & RDMAKAFKA_HAS_PARTITION) {
        out = put_field_header(out, TAG_PARTITION, sizeof(uint32_t));
        put_u32(out, (uint32_t)fields->partition);
    }
}
