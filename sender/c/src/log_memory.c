#include "log_memory.h"

#include <sys/mman.h>

enum { ROOM_FOR_FIELDS = 64 << 10, MAX_SPARE = 65 << 20 };

uint8_t *log_memory_map(size_t size) {
    uint8_t *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) {
        return NULL;
    }
    /* A copy on write, for a child process, would part these pages from the card. */
    madvise(memory, size, MADV_DONTFORK);
    return memory;
}

void log_memory_replace(struct accumulator *accumulator, uint8_t *memory, size_t size) {
    struct record_log *log = &accumulator->stream.log;
    if (log->memory != NULL) {
        munmap(log->memory, log->capacity);
    }
    log->memory = memory;
    log->capacity = size;
    accumulator->regions[LOG_REGION] =
        (struct region){.state = REGION_READY, .start = memory, .size = size};
}

size_t log_memory_wanted(uint32_t max_record_bytes) {
    size_t record = (size_t)max_record_bytes + ROOM_FOR_FIELDS;
    return record + (record < MAX_SPARE ? record : MAX_SPARE);
}
