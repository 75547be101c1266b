#include "sender.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/random.h>

#include "clock.h"

const char *rdmakafka_version(void) { return RDMAKAFKA_VERSION; }

static void rest_and_step(struct rdmakafka_sender *sender, int64_t deadline) {
    unlock(&sender->backlog);
    watch_sleep(&sender->watch, deadline);
    courier_step(&sender->courier);
    lock(&sender->backlog);
}

static void borrow_courier(struct rdmakafka_sender *sender, int64_t deadline) {
    sender->driven = true;
    rest_and_step(sender, deadline);
    sender->driven = false;
    pthread_cond_broadcast(&sender->backlog.changed); /* another that waits may take over */
}

bool sender_await(struct rdmakafka_sender *sender, condition *holds, uint64_t argument,
                  int64_t deadline) {
    struct backlog *backlog = &sender->backlog;
    for (bool tried = sender->driven; !holds(sender, argument); tried = true) {
        if (backlog->failure != 0 || (tried && (deadline == 0 || clock_now() >= deadline))) {
            return false;
        }
        if (!sender->driven) {
            borrow_courier(sender, deadline);
        } else if (deadline == NEVER) {
            pthread_cond_wait(&backlog->changed, &backlog->lock);
        } else {
            struct timespec until = as_timespec(deadline);
            pthread_cond_timedwait(&backlog->changed, &backlog->lock, &until);
        }
    }
    return true;
}

void sender_nudge(struct rdmakafka_sender *sender) {
    if (sender->driven) {
        backlog_wake_courier(&sender->backlog);
    } else if (sender->backlog.failure == 0) {
        borrow_courier(sender, 0);
    }
}

void sender_keep_moving(struct rdmakafka_sender *sender) {
    if (!sender->driven && sender->last_tick != clock_tick()) {
        sender->last_tick = clock_tick();
        sender_nudge(sender);
    }
}

void sender_hurry(struct rdmakafka_sender *sender) {
    struct backlog *backlog = &sender->backlog;
    backlog->urgent_through = backlog->stream.log.end.number;
    if (backlog->wake_at != NEVER_WAKE && log_unsent_bytes(&backlog->stream.log) > 0) {
        sender_nudge(sender);
    }
}

static void *run_courier(void *argument) {
    struct rdmakafka_sender *sender = argument;
    pthread_setname_np(pthread_self(), "rdmakafka");
    lock(&sender->backlog);
    while (!sender->closing && sender->backlog.failure == 0) {
        rest_and_step(sender, NEVER);
    }
    unlock(&sender->backlog);
    return NULL;
}

/* The thread is born with every signal blocked, so that it takes none of the program's. */
static int start_thread(struct rdmakafka_sender *sender) {
    sigset_t all;
    sigset_t callers;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &callers);
    sender->driven = true;
    int number = pthread_create(&sender->thread, NULL, run_courier, sender);
    sender->has_thread = number == 0;
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    return number == 0
               ? 0
               : fail(ENOMEM, "Cannot start a thread: %s. Raise ulimit -u, or set thread=false.",
                      strerror(number));
}

static int map_log(struct backlog *backlog, size_t size) {
    uint8_t *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) {
        return fail(ENOMEM, "Cannot map memory=%zu: %s. Lower it.", size, strerror(errno));
    }
    /* A copy on write, for a child process, would part these pages from the card. */
    madvise(memory, size, MADV_DONTFORK);
    backlog->stream.log = (struct log){.memory = memory, .capacity = size};
    backlog->regions[LOG_REGION] =
        (struct region){.state = REGION_READY, .start = memory, .size = size};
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
    return sender->backlog.started;
}

static int await_start(struct rdmakafka_sender *sender, int timeout_ms) {
    struct backlog *backlog = &sender->backlog;
    lock(backlog);
    int code = 0;
    if (!sender_await(sender, has_started, 0, deadline_after(timeout_ms))) {
        code =
            backlog->failure != 0
                ? backlog_check(backlog)
                : fail(ETIMEDOUT, "No task let the sender in within %d ms. %s", timeout_ms,
                       backlog->trouble[0] != '\0' ? backlog->trouble : "None has answered yet.");
    }
    unlock(backlog);
    return code;
}

static int start(struct rdmakafka_sender *sender, int timeout_ms) {
    struct backlog *backlog = &sender->backlog;
    int number = watch_open(&sender->watch, sender->settings.thread);
    backlog_init(backlog, sender->watch.wake_fd, sender->watch.news_fd);
    int code = number == 0 ? make_identity(&backlog->stream.identity, &sender->settings)
                           : fail(ENOMEM, "Cannot open a descriptor: %s. Raise ulimit -n.",
                                  strerror(number));
    courier_init(&sender->courier, &sender->settings, backlog, &sender->watch);
    if (code == 0) {
        code = map_log(backlog, (size_t)sender->settings.memory);
    }
    if (code == 0 && sender->settings.thread) {
        code = start_thread(sender);
    }
    return code != 0 ? code : await_start(sender, timeout_ms);
}

/* Afterwards only the calling thread has the sender, and the device has none of its memory. */
static void stop(struct rdmakafka_sender *sender) {
    if (sender->has_thread) {
        lock(&sender->backlog);
        sender->closing = true;
        backlog_wake_courier(&sender->backlog);
        unlock(&sender->backlog);
        pthread_join(sender->thread, NULL);
    }
    courier_hang_up(&sender->courier);
}

static void destroy(struct rdmakafka_sender *sender) {
    const struct log *log = &sender->backlog.stream.log;
    if (log->memory != NULL) {
        munmap(log->memory, log->capacity);
    }
    backlog_destroy(&sender->backlog);
    watch_close(&sender->watch);
    explicit_bzero(sender->settings.secret, sizeof sender->settings.secret);
    free(sender);
}

int rdmakafka_open(const char *stream, const char *workers, const char *const *settings,
                   int timeout_ms, rdmakafka_sender **result) {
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
    code = start(sender, timeout_ms);
    if (code != 0) {
        stop(sender);
        destroy(sender);
        return code;
    }
    *result = sender;
    return 0;
}

int rdmakafka_close(rdmakafka_sender *sender, int timeout_ms, uint64_t *outstanding) {
    uint64_t left = 0;
    int code = 0;
    if (sender != NULL) {
        code = rdmakafka_flush(sender, timeout_ms);
        stop(sender);
        const struct log *log = &sender->backlog.stream.log;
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
