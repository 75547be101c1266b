// Writes one sample to the file that it is given, in the byte order that gcc is given.
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "sample.h"

static const struct sample sample = {
    .u8 = UINT8_MAX,
    .s8 = INT8_MIN,
    .u16 = 0xfffe,
    .s32 = -2,
    .u32 = 0xfffffffd,
    .s64 = INT64_MIN + 1,
    .u64 = UINT64_MAX - 1,
    .version = 5,
    .channel = 100000,
    .offset = -200,
    .valid = true,
    .high = 9,
    .wide = 1000000000000000001,
    .gain = -1.5F,
    .volts = 0.1,
    .name = "probe",
    .corners = {{1, -2}, {300, -400}},
    .count = 2,
    .values = {258, 65280},
};

int main(int argc, char **argv) {
  FILE *file = argc == 2 ? fopen(argv[1], "wb") : NULL;
  size_t size = sizeof sample + sample.count * sizeof(uint16_t);
  return file == NULL || fwrite((const void *)&sample, size, 1, file) != 1 || fclose(file) != 0;
}
