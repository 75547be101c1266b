// The compiler and the connector both read this file.
struct point {
  int16_t x, y;
} __attribute__((packed));

struct sample {
  uint8_t u8;
  int8_t s8;
  uint16_t u16;
  int32_t s32;
  uint32_t u32;
  int64_t s64;
  uint64_t u64;
  uint32_t version : 3, : 2, channel : 17;
  int32_t offset : 9;
  bool valid : 1;
  uint64_t high : 4, wide : 60;
  float gain;
  double volts;
  char name[6];
  struct point corners[2];
  uint8_t count;
  uint16_t values[];
} __attribute__((packed));
