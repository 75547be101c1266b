/* Opening and closing a sender, with its thread and its memory. */
#include "lifecycle.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/random.h>

#include "clock.h"
#include "log_memory.h"
#include "sender.h"

const char *rdmakafka_version(void) { return RDMAKAFKA_VERSION; }

static void *run_loop(void *argument) {
    struct rdmakafka_sender *sender = argument;
    pthread_setname_np(pthread_self(), "rdmakafka");
    lock(&sender->accumulator);
    while (!sender->closing && sender->accumulator.failure == 0) {
        sender_wait_and_step(sender, NEVER);
    }
    unlock(&sender->accumulator);
    return NULL;
}

/* The thread is born with every signal blocked, so that it takes none of the program's. */
static int start_thread(struct rdmakafka_sender *sender) {
    sigset_t all;
    sigset_t callers;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &callers);
    sender->driven = true;
    int number = pthread_create(&sender->thread, NULL, run_loop, sender);
    sender->has_thread = number == 0;
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    return number == 0
               ? 0
               : fail(ENOMEM, "Cannot start a thread: %s. Raise ulimit -u, or set thread=false.",
                      strerror(number));
}

static int map_log(struct accumulator *accumulator, size_t size) {
    uint8_t *memory = log_memory_map(size);
    if (memory == NULL) {
        return fail(ENOMEM, "Cannot map memory=%zu: %s. Lower it.", size, strerror(errno));
    }
    log_memory_replace(accumulator, memory, size);
    return 0;
}

static int make_identity(struct identity *identity, const struct settings *settings) {
    *identity = (struct identity){.name = bytes_of_text(settings->stream),
                                  .label = bytes_of_text(settings->label),
                                  .secret = bytes_of_text(settings->secret),
                                  .resume = settings->resume};
    return getentropy(identity->incarnation, INCARNATION_BYTES) == 0
               ? 0
               : fail(ENODEV, "Cannot get random bytes: %s. Allow getrandom(2).", strerror(errno));
}

static bool has_started(const struct rdmakafka_sender *sender, uint64_t unused) {
    (void)unused;
    return sender->accumulator.started;
}

static int await_start(struct rdmakafka_sender *sender, int timeout_ms,
                       const struct cancellation *cancellation) {
    struct accumulator *accumulator = &sender->accumulator;
    int64_t deadline = deadline_after(timeout_ms);
    lock(accumulator);
    while (cancellation != NULL &&
           !sender_await(sender, has_started, 0, earlier(deadline, deadline_after(100))) &&
           accumulator->failure == 0 && clock_now() < deadline) {
        unlock(accumulator);
        if (cancellation->is_requested(cancellation->argument)) {
            return fail(ECANCELED, "The open was cancelled.");
        }
        lock(accumulator);
    }
    int code = 0;
    if (!sender_await(sender, has_started, 0, deadline)) {
        code = accumulator->failure != 0
                   ? accumulator_check(accumulator)
                   : fail(ETIMEDOUT, "No task let the sender in within %d ms. %s", timeout_ms,
                          accumulator->problem[0] != '\0' ? accumulator->problem
                                                          : "None has answered yet.");
    }
    unlock(accumulator);
    return code;
}

int sender_init(struct rdmakafka_sender *sender) {
    struct accumulator *accumulator = &sender->accumulator;
    int number = poller_open(&sender->poller, sender->settings.thread);
    accumulator_init(accumulator, sender->poller.wake_fd, sender->poller.notify_fd);
    int code = number == 0 ? make_identity(&accumulator->stream.identity, &sender->settings)
                           : fail(ENOMEM, "Cannot open a descriptor: %s. Raise ulimit -n.",
                                  strerror(number));
    accumulator->stream.reports.limit = (size_t)sender->settings.max_reports;
    sender_loop_init(&sender->loop, &sender->settings, accumulator, &sender->poller);
    return code != 0 ? code : map_log(accumulator, (size_t)sender->settings.memory);
}

/* Afterwards only the calling thread has the sender, and the card has none of its memory. */
static void stop(struct rdmakafka_sender *sender) {
    if (sender->has_thread) {
        lock(&sender->accumulator);
        sender->closing = true;
        event_set(&sender->accumulator.wake, true);
        unlock(&sender->accumulator);
        pthread_join(sender->thread, NULL);
    }
    sender_loop_disconnect(&sender->loop);
}

static void destroy(struct rdmakafka_sender *sender) {
    log_memory_replace(&sender->accumulator, NULL, 0);
    reports_destroy(&sender->accumulator.stream.reports);
    accumulator_destroy(&sender->accumulator);
    poller_close(&sender->poller);
    explicit_bzero(sender->settings.secret, sizeof sender->settings.secret);
    free(sender);
}

int sender_open(const char *stream, const char *workers, const char *const *settings,
                int timeout_ms, const struct cancellation *cancellation,
                rdmakafka_sender **result) {
    if (result == NULL) {
        return fail(EINVAL, "rdmakafka_open() needs a place for the sender.");
    }
    *result = NULL;
    struct rdmakafka_sender *sender = calloc(1, sizeof *sender);
    if (sender == NULL) {
        return fail(ENOMEM, "There is no memory for a sender.");
    }
    int code = check_call(sender, true, timeout_ms);
    if (code != 0 || (code = read_settings(&sender->settings, stream, workers, settings)) != 0) {
        free(sender);
        return code;
    }
    code = sender_init(sender);
    if (code == 0 && sender->settings.thread) {
        code = start_thread(sender);
    }
    if (code != 0 || (code = await_start(sender, timeout_ms, cancellation)) != 0) {
        stop(sender);
        destroy(sender);
        return code;
    }
    *result = sender;
    return 0;
}

int rdmakafka_open(const char *stream, const char *workers, const char *const *settings,
                   int timeout_ms, rdmakafka_sender **result) {
    return sender_open(stream, workers, settings, timeout_ms, NULL, result);
}

int rdmakafka_close(rdmakafka_sender *sender, int timeout_ms, uint64_t *outstanding) {
    uint64_t left = 0;
    int code = 0;
    if (sender != NULL) {
        code = rdmakafka_flush(sender, timeout_ms);
        stop(sender);
        const struct record_log *log = &sender->accumulator.stream.log;
        left = log->end.number - log->settled.number;
        if (left > 0) {
            char why[ERROR_TEXT_BYTES];
            format_text(why, sizeof why, "%s", rdmakafka_error());
            fail(code, "Closed with %" PRIu64 " records outstanding, which Kafka may lack. %s",
                 left, why);
        } else if (code == ETIMEDOUT) {
            code = rdmakafka_flush(sender, 0); /* the last ones settled just now */
        }
        destroy(sender);
    }
    if (outstanding != NULL) {
        *outstanding = left;
    }
    return code;
}
