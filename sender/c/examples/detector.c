/* A detector's loop: each frame goes to Kafka from the buffer in which it was acquired. */
#include <rdmakafka.h>
#include <stdio.h>
#include <time.h>

enum { PIXELS = 256 * 256, BUFFERS = 8, FRAMES = 50 };

static uint16_t buffers[BUFFERS][PIXELS];

/* Stands for the frame grabber. */
static void acquire(uint16_t *pixels, int frame) {
    for (int i = 0; i < PIXELS; i++) {
        pixels[i] = (uint16_t)(frame + i);
    }
}

static int run(rdmakafka_sender *sender) {
    uint64_t last_record[BUFFERS] = {0};
    int code = rdmakafka_register(sender, buffers, sizeof buffers);
    for (int frame = 0; code == 0 && frame < FRAMES; frame++) {
        int buffer = frame % BUFFERS;
        /* A buffer is ours again once its last record has settled. */
        code = rdmakafka_wait(sender, last_record[buffer], -1);
        if (code == 0) {
            acquire(buffers[buffer], frame);
            struct rdmakafka_fields fields = {.flags = RDMAKAFKA_HAS_TIMESTAMP,
                                              .timestamp_ms = (int64_t)time(NULL) * 1000,
                                              .key = "camera-7",
                                              .key_size = 8};
            code = rdmakafka_send_zero_copy(sender, buffers[buffer], sizeof buffers[buffer],
                                            &fields, -1, &last_record[buffer]);
        }
    }
    return code != 0 ? code : rdmakafka_flush(sender, 60000);
}

int main(int argc, const char **argv) {
    if (argc < 2) {
        (void)fputs("Usage: detector HOST:PORT [name=value]...\n", stderr);
        return 2;
    }
    rdmakafka_sender *sender;
    int failed =
        rdmakafka_open("camera-7", argv[1], argv + 2, 60000, &sender) != 0 || run(sender) != 0;
    if (failed) {
        (void)fprintf(stderr, "%s\n", rdmakafka_error());
    } else {
        printf("Kafka has %d frames.\n", FRAMES);
    }
    rdmakafka_close(sender, 0, NULL);
    return failed;
}
