#include "log.h"

#include "record.h"

/* It stands where a record has the length of its fields, which is never so large. */
static const uint32_t LOAN_MARK = UINT32_MAX;

static size_t offset_after(const struct log *log, struct place place) {
    return place.number + 1 == log->lap_start ? 0 : place.offset;
}

static bool is_loan(const uint8_t *entry) { return get_u32(entry) == LOAN_MARK; }

static size_t size_of(const uint8_t *entry) {
    return is_loan(entry) ? LOAN_BYTES + head_size_of(entry + LOAN_BYTES)
                          : head_size_of(entry) + value_size_of(entry);
}

static struct place advanced(const struct log *log, struct place place) {
    size_t offset = offset_after(log, place);
    size_t size = size_of(log->memory + offset);
    return (struct place){place.number + 1, place.bytes + size, offset + size};
}

static struct place find(const struct log *log, uint64_t number) {
    struct place place = log->cursor.number <= number ? log->cursor : log->settled;
    while (place.number < number) {
        place = advanced(log, place);
    }
    return place;
}

void log_start_after(struct log *log, uint64_t number) {
    log->settled = log->cursor = log->end = (struct place){.number = number};
}

uint8_t *log_find_room(const struct log *log, size_t size) {
    if (log->settled.number == log->end.number) {
        return size <= log->capacity ? log->memory : NULL;
    }
    size_t oldest = offset_after(log, log->settled);
    bool lapped = log->settled.number + 1 < log->lap_start;
    if (size <= (lapped ? oldest : log->capacity) - log->end.offset) {
        return log->memory + log->end.offset;
    }
    return !lapped && size <= oldest ? log->memory : NULL;
}

void log_append(struct log *log, const uint8_t *entry, size_t size) {
    size_t offset = (size_t)(entry - log->memory);
    if (offset != log->end.offset) {
        log->lap_start = log->end.number + 1;
    }
    log->end = (struct place){log->end.number + 1, log->end.bytes + size, offset + size};
}

uint8_t *write_loan(uint8_t *entry, uint32_t region, size_t offset) {
    return put_u64(put_u32(put_u32(entry, LOAN_MARK), region), offset);
}

struct run log_take(struct log *log, size_t room) {
    size_t start = offset_after(log, log->cursor);
    const uint8_t *entry = log->memory + start;
    struct place end = advanced(log, log->cursor);
    struct run run = {.count = 1};
    if (is_loan(entry)) {
        const uint8_t *head = entry + LOAN_BYTES;
        run.head = (struct bytes){head, head_size_of(head)};
        run.rest = (struct extent){get_u32(entry + 4), get_u64(entry + 8), value_size_of(head)};
    } else {
        for (; end.number < log->end.number && end.number + 1 != log->lap_start; run.count++) {
            struct place next = advanced(log, end);
            if (is_loan(log->memory + end.offset) || next.offset - start > room) {
                break;
            }
            end = next;
        }
        run.rest = (struct extent){LOG_REGION, start, end.offset - start};
    }
    log->cursor = end;
    return run;
}

void log_seek(struct log *log, uint64_t number) { log->cursor = find(log, number); }

void log_settle(struct log *log, uint64_t number) { log->settled = find(log, number); }
