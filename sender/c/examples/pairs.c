/*
 * Many processes send (address, value) pairs as fast as Kafka takes them, each in a stream of its
 * own. They write in place, and slow down on EAGAIN. This loop also suits thread=false.
 */
#include <errno.h>
#include <poll.h>
#include <rdmakafka.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PROCESSES = 8, PAIRS = 20000 };

struct pair {
    uint64_t address;
    double value;
};

/* A real program would compute here, or serve its other descriptors. */
static int slow_down(rdmakafka_sender *sender, int fd) {
    poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, -1);
    struct rdmakafka_report report;
    int code;
    while ((code = rdmakafka_poll(sender, 0, &report)) == 0) {
        if (report.outcome != RDMAKAFKA_COMMITTED) {
            (void)fprintf(stderr, "Pairs are missing: %s\n", report.reason);
        }
    }
    return code == EAGAIN ? 0 : code;
}

static int send_pairs(rdmakafka_sender *sender, uint64_t first_address, long *slowed) {
    int fd;
    int code = rdmakafka_fd(sender, &fd);
    for (uint32_t i = 0; code == 0 && i < PAIRS;) {
        void *place;
        code = rdmakafka_reserve(sender, sizeof(struct pair), NULL, 0, &place);
        if (code == 0) {
            memcpy(place, &(struct pair){first_address + i, i * 0.5}, sizeof(struct pair));
            code = rdmakafka_publish(sender, sizeof(struct pair), NULL);
            i++;
        } else if (code == EAGAIN) {
            ++*slowed;
            code = slow_down(sender, fd);
        }
    }
    return code != 0 ? code : rdmakafka_flush(sender, -1);
}

static int run_rank(int rank, const char *workers, const char *const *settings) {
    char stream[32];
    (void)snprintf(stream, sizeof stream, "pairs-%d", rank);
    rdmakafka_sender *sender;
    long slowed = 0;
    int failed = rdmakafka_open(stream, workers, settings, 60000, &sender) != 0 ||
                 send_pairs(sender, (uint64_t)rank * PAIRS, &slowed) != 0;
    if (failed) {
        (void)fprintf(stderr, "%s: %s\n", stream, rdmakafka_error());
    } else {
        printf("%s: Kafka has %d pairs. Slowed down %ld times.\n", stream, PAIRS, slowed);
    }
    rdmakafka_close(sender, 0, NULL);
    return failed;
}

int main(int argc, const char **argv) {
    if (argc < 2) {
        (void)fputs("Usage: pairs HOST:PORT [name=value]...\n", stderr);
        return 2;
    }
    int succeeded = 0;
    for (int rank = 0; rank < PROCESSES; rank++) {
        if (fork() == 0) {
            return run_rank(rank, argv[1], argv + 2);
        }
    }
    for (int status; wait(&status) > 0;) {
        succeeded += status == 0;
    }
    return succeeded != PROCESSES;
}
