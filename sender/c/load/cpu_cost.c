/*
 * Sends numbered messages with this library or with librdkafka, until Kafka has them all, and
 * prints the CPU time of the whole process after the first fifth, which warms it up. Both keep
 * order, wait for all replicas, and may hold 32 MiB. A borrowed value is reused only once Kafka has
 * it.
 *
 * Usage: cpu_cost COUNT SIZE copy|borrow rdmakafka WORKERS [name=value]...
 *        cpu_cost COUNT SIZE copy|borrow librdkafka TOPIC [name=value]...
 */
#include <librdkafka/rdkafka.h>
#include <rdmakafka.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "numbered.h"

/* With small records librdkafka is cheapest a batch at a time. */
enum { BATCH = 100 };

static uint64_t count;
static size_t size;
static bool borrow;
static uint8_t *messages; /* one period of them, so that making one costs next to nothing */
static uint64_t delivered;
static struct rusage before;
static long kernel_threads_before;

static void require(bool condition, const char *problem) {
    if (!condition) {
        (void)fprintf(stderr, "%s\n", problem);
        _exit(1);
    }
}

static uint8_t *message(uint64_t number) {
    uint8_t *bytes = messages + number % NUMBERED_PERIOD * size;
    numbered_renumber(bytes, number);
    return bytes;
}

static long microseconds(struct timeval end, struct timeval start) {
    return (end.tv_sec - start.tv_sec) * 1000000 + end.tv_usec - start.tv_usec;
}

/* Soft-RoCE does much of both cards' work in the kernel's own threads. */
static long kernel_threads_microseconds(void) {
    char children[1 << 14] = "";
    FILE *list = fopen("/proc/2/task/2/children", "re");
    if (list != NULL) {
        children[fread(children, 1, sizeof children - 1, list)] = '\0';
        (void)fclose(list);
    }
    long total = 0;
    char *rest = NULL;
    for (const char *id = strtok_r(children, " ", &rest); id; id = strtok_r(NULL, " ", &rest)) {
        char text[64];
        (void)snprintf(text, sizeof text, "/proc/%.10s/schedstat", id);
        FILE *file = fopen(text, "re");
        if (file != NULL) {
            total += fgets(text, sizeof text, file) != NULL ? strtol(text, NULL, 10) / 1000 : 0;
            (void)fclose(file);
        }
    }
    return total;
}

static void start_clocks(void) {
    kernel_threads_before = kernel_threads_microseconds();
    getrusage(RUSAGE_SELF, &before);
}

static void print_cost(void) {
    struct rusage after;
    getrusage(RUSAGE_SELF, &after);
    printf("user %ld.\nsystem %ld.\nkernel-threads %ld.\n",
           microseconds(after.ru_utime, before.ru_utime),
           microseconds(after.ru_stime, before.ru_stime),
           kernel_threads_microseconds() - kernel_threads_before);
}

static void check(int code) { require(code == 0, code == 0 ? "" : rdmakafka_error()); }

static void send_ours(rdmakafka_sender *sender, uint64_t first, uint64_t end) {
    for (uint64_t number = first; number < end; number++) {
        if (borrow) {
            uint64_t holder = number < NUMBERED_PERIOD ? 0 : number - NUMBERED_PERIOD + 1;
            check(rdmakafka_wait(sender, holder, -1));
            check(rdmakafka_send_zero_copy(sender, message(number), size, NULL, -1, NULL));
        } else {
            check(rdmakafka_send(sender, message(number), size, NULL, -1, NULL));
        }
    }
    check(rdmakafka_flush(sender, -1));
}

static void run_ours(const char *workers, const char *const *settings) {
    rdmakafka_sender *sender = NULL;
    check(rdmakafka_open("bench", workers, settings, -1, &sender));
    check(borrow ? rdmakafka_register(sender, messages, NUMBERED_PERIOD * size) : 0);
    send_ours(sender, 0, count / 5);
    start_clocks();
    send_ours(sender, count / 5, count);
    print_cost();
    check(rdmakafka_close(sender, 0, NULL));
}

static void on_delivery(rd_kafka_t *producer, const rd_kafka_message_t *report, void *unused) {
    (void)producer;
    (void)unused;
    require(report->err == RD_KAFKA_RESP_ERR_NO_ERROR, rd_kafka_err2str(report->err));
    delivered++;
}

static rd_kafka_t *open_producer(char **settings) {
    char problem[512] = "A setting is not name=value.";
    rd_kafka_conf_t *conf = rd_kafka_conf_new();
    for (; *settings != NULL; settings++) {
        const char *name = strsep(settings, "=");
        require(*settings != NULL && rd_kafka_conf_set(conf, name, *settings, problem,
                                                       sizeof problem) == RD_KAFKA_CONF_OK,
                problem);
    }
    rd_kafka_conf_set(conf, "delivery.report.only.error", borrow ? "false" : "true", NULL, 0);
    rd_kafka_conf_set_dr_msg_cb(conf, on_delivery);
    rd_kafka_t *producer = rd_kafka_new(RD_KAFKA_PRODUCER, conf, problem, sizeof problem);
    require(producer != NULL, problem);
    return producer;
}

static void send_theirs(rd_kafka_t *producer, rd_kafka_topic_t *topic, uint64_t first,
                        uint64_t end) {
    for (uint64_t number = first; number < end;) {
        uint64_t limit =
            borrow && delivered + NUMBERED_PERIOD < end ? delivered + NUMBERED_PERIOD : end;
        rd_kafka_message_t batch[BATCH];
        int length = 0;
        for (; length < BATCH && number + (uint64_t)length < limit; length++) {
            batch[length] =
                (rd_kafka_message_t){.payload = message(number + (uint64_t)length), .len = size};
        }
        int taken =
            rd_kafka_produce_batch(topic, 0, borrow ? 0 : RD_KAFKA_MSG_F_COPY, batch, length);
        number += (uint64_t)taken;
        if (taken == 0) {
            rd_kafka_poll(producer, 10);
        }
    }
    require(rd_kafka_flush(producer, 600000) == 0, "The last records were not delivered.");
}

static void run_librdkafka(const char *topic_name, char **settings) {
    rd_kafka_t *producer = open_producer(settings);
    rd_kafka_topic_t *topic = rd_kafka_topic_new(producer, topic_name, NULL);
    send_theirs(producer, topic, 0, count / 5);
    start_clocks();
    send_theirs(producer, topic, count / 5, count);
    print_cost();
    rd_kafka_topic_destroy(topic);
    rd_kafka_destroy(producer);
}

int main(int argc, char **argv) {
    require(argc > 5, "Usage: cpu_cost COUNT SIZE copy|borrow LIBRARY TARGET [name=value]...");
    count = strtoull(argv[1], NULL, 10);
    size = strtoull(argv[2], NULL, 10);
    borrow = strcmp(argv[3], "borrow") == 0;
    uint8_t *noise = numbered_noise(size);
    messages = malloc(NUMBERED_PERIOD * size);
    require(noise != NULL && messages != NULL, "There is no memory for the messages.");
    for (uint64_t number = 0; number < NUMBERED_PERIOD; number++) {
        numbered_fill(messages + number * size, size, noise, 0, number);
    }
    free(noise);
    if (strcmp(argv[4], "librdkafka") == 0) {
        run_librdkafka(argv[5], argv + 6);
    } else {
        run_ours(argv[5], (const char *const *)argv + 6);
    }
    return 0;
}
