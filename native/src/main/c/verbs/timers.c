/* InfiniBand's two encodings of time. */
#include "verbs/verbs.h"

/* Codes 1 to 31 stand for 10, 20, 30, 40, 60, 80, 120, 160 ... microseconds, and 0 for 655 ms. */
uint8_t verbs_encode_rnr_delay(uint32_t microseconds) {
    if (microseconds <= 10) {
        return 1;
    }
    for (uint8_t code = 2; code <= 31; code++) {
        uint32_t delay = (code % 2 == 0 ? 10U : 15U) << (code / 2);
        if (delay >= microseconds) {
            return code;
        }
    }
    return 0;
}

/* Code n stands for 4.096 microseconds times 2 to the n. */
uint8_t verbs_encode_ack_timeout(uint32_t milliseconds) {
    uint8_t code = 1;
    while (code < 31 && (UINT64_C(4096) << code) < milliseconds * UINT64_C(1000000)) {
        code++;
    }
    return code;
}
