#include "numbered.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

/* java.util.Random is the generator of jrand48(), with a scrambled seed. */
uint8_t *numbered_noise(size_t size) {
    uint64_t seed = size ^ UINT64_C(0x5DEECE66D);
    unsigned short state[] = {(uint16_t)seed, (uint16_t)(seed >> 16), (uint16_t)(seed >> 32)};
    uint8_t *noise = malloc(size + NUMBERED_PERIOD + sizeof(uint32_t));
    for (size_t i = 0; noise != NULL && i < size + NUMBERED_PERIOD; i += sizeof(uint32_t)) {
        memcpy(noise + i, &(uint32_t){htole32((uint32_t)jrand48(state))}, sizeof(uint32_t));
    }
    return noise;
}

void numbered_fill(uint8_t *message, size_t size, const uint8_t *noise, uint32_t sender,
                   uint64_t number) {
    memcpy(message, noise + (number + UINT64_C(31) * sender) % NUMBERED_PERIOD, size);
    memcpy(message, &(uint32_t){htobe32(sender)}, sizeof sender);
    numbered_renumber(message, number);
}

void numbered_renumber(uint8_t *message, uint64_t number) {
    memcpy(message + sizeof(uint32_t), &(uint64_t){htobe64(number)}, sizeof number);
}
