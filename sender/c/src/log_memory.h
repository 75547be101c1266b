/* The memory of the record log: its mapping, and its size under memory=auto. */
#ifndef LOG_MEMORY_H
#define LOG_MEMORY_H

#include "accumulator.h"

/* Returns NULL and sets errno if there is none. */
uint8_t *log_memory_map(size_t size);

/* Gives the log a mapping to own, or NULL. It unmaps the one before, with any records in it. */
void log_memory_replace(struct accumulator *accumulator, uint8_t *memory, size_t size);

/* Room for the connector's largest record, and for more to be copied while that one travels. */
size_t log_memory_wanted(uint32_t max_record_bytes);

#endif
