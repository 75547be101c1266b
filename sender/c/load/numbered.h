/* The messages that the testbed's class Numbered checks. */
#ifndef NUMBERED_H
#define NUMBERED_H

#include <stddef.h>
#include <stdint.h>

/* Messages whose numbers are this far apart differ only in their numbers. */
enum { NUMBERED_PERIOD = 251 };

/* Returns what numbered_fill() needs for messages of one size, for the caller to free, or NULL. */
uint8_t *numbered_noise(size_t size);

void numbered_fill(uint8_t *message, size_t size, const uint8_t *noise, uint32_t sender,
                   uint64_t number);

void numbered_renumber(uint8_t *message, uint64_t number);

#endif
