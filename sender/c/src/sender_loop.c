#include "sender_loop.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/mman.h>

#include "clock.h"
#include "log_memory.h"
#include "resolve.h"

void sender_loop_init(struct sender_loop *loop, const struct settings *settings,
                      struct accumulator *accumulator, struct poller *poller) {
    loop->settings = settings;
    loop->accumulator = accumulator;
    loop->poller = poller;
    loop->only_host_faults = true;
    retry_policy_init(&loop->retry_policy, settings->progress_timeout_ms * MILLISECOND,
                      settings->retry_timeout_ms * MILLISECOND);
    worker_selector_init(&loop->selector, settings,
                         get_u64(accumulator->stream.identity.incarnation));
}

void sender_loop_disconnect(struct sender_loop *loop) {
    poller_remove_transport(loop->poller);
    connection_close(loop->connection);
    loop->connection = NULL;
}

static void give_up(struct sender_loop *loop, int failure, const char *text) {
    sender_loop_disconnect(loop);
    lock(loop->accumulator);
    accumulator_end(loop->accumulator, failure, text);
    unlock(loop->accumulator);
}

static void give_up_here(struct sender_loop *loop, int failure, const char *what) {
    char text[ERROR_TEXT_BYTES];
    format_text(text, sizeof text, "%s: %s", loop->where, what);
    give_up(loop, failure, text);
}

/* Only the loop settles records, so it reads this much of the log without the lock. */
static uint64_t settled_records(const struct sender_loop *loop) {
    const struct stream_state *stream = &loop->accumulator->stream;
    return stream->log.settled.number - stream->resumed_after;
}

/* Problems from before a record settled are over, even if track_progress has yet to see that. */
static void publish_problems(struct sender_loop *loop) {
    struct accumulator *accumulator = loop->accumulator;
    lock(accumulator);
    accumulator->problem[0] = '\0';
    if (settled_records(loop) == loop->settled) {
        problem_log_summarize(&loop->problems, accumulator->problem, sizeof accumulator->problem);
    }
    unlock(accumulator);
}

static void end_attempt(struct sender_loop *loop, const char *why) {
    problem_log_add(&loop->problems, loop->where, why);
    publish_problems(loop);
    sender_loop_disconnect(loop);
}

static const char *advice(const struct sender_loop *loop, enum rkt_cause cause) {
    if (cause == RKT_MEMORY_LOCK_LIMIT) {
        return " Or lower the setting memory.";
    }
    if (!loop->settings->fabric && (cause == RKT_NO_DEVICE || cause == RKT_NO_LIBRARY)) {
        return " If the connector has rdma.transport=fabric, set transport=fabric.";
    }
    if (!loop->settings->fabric && cause == RKT_UNREACHABLE && loop->connection != NULL) {
        return " On a long link, set ack.timeout.ms and the connector's rdma.ack.timeout.ms above "
               "the round trip.";
    }
    return "";
}

/* A denial on a learned port may be another connector's. Ours repeats it on the given port. */
static void on_error(struct sender_loop *loop, const struct rkt_error *error, int64_t now) {
    const char *denial = error->cause == RKT_REFUSED ? strstr(error->text, "Denied: ") : NULL;
    if (denial != NULL && loop->candidate.target.given) {
        give_up_here(loop, EACCES, denial);
        return;
    }
    loop->only_host_faults &= error->cause == RKT_NO_LIBRARY || error->cause == RKT_NO_DEVICE ||
                              error->cause == RKT_BAD_ADDRESS ||
                              error->cause == RKT_MEMORY_LOCK_LIMIT;
    char why[ERROR_TEXT_BYTES];
    format_text(why, sizeof why, "%s%s", error->text, advice(loop, error->cause));
    if (loop->welcomed && error->cause == RKT_MEMORY_LOCK_LIMIT) {
        give_up(loop, ENODEV, why);
        return;
    }
    retry_policy_on_failure(&loop->retry_policy, now);
    end_attempt(loop, why);
}

static int failure_for(uint16_t close_code) {
    switch (close_code) {
    case CLOSE_WRONG_SECRET:
        return EACCES;
    case CLOSE_FENCED:
        return ESTALE;
    case CLOSE_CANNOT_RESUME:
        return ENOENT;
    default:
        return EPROTO;
    }
}

static void on_close(struct sender_loop *loop, const struct session *session, int64_t now) {
    uint16_t code = session->close_code;
    loop->only_host_faults = false;
    if (code >= CLOSE_FAILED && (code != CLOSE_WRONG_SECRET || loop->candidate.target.given)) {
        give_up_here(loop, failure_for(code), session->close_reason);
        return;
    }
    if (code == CLOSE_WRONG_TASK) {
        loop->selector.task_port = session->task_port;
    } else if (code < CLOSE_FAILED && code != CLOSE_WRONG_CONNECTOR) {
        format_text(loop->problems.connector_reason, sizeof loop->problems.connector_reason, "%s",
                    session->close_reason);
    }
    if (code == CLOSE_WRONG_TASK && loop->problems.count == 0 && !loop->retry_policy.failing) {
        sender_loop_disconnect(loop); /* a first redirect is routine */
    } else {
        end_attempt(loop, session->close_reason);
    }
    if (code == CLOSE_WAITING) {
        retry_policy_clear_failures(&loop->retry_policy);
    } else {
        retry_policy_on_failure(&loop->retry_policy, now);
    }
}

static void on_timeout(struct sender_loop *loop, int64_t now) {
    char why[256];
    if (loop->welcomed) {
        format_text(why, sizeof why,
                    "The task settled nothing for %" PRId64
                    " ms. Kafka may be away, or the task paused or replaced.",
                    retry_policy_on_stall(&loop->retry_policy) / MILLISECOND);
    } else {
        format_text(why, sizeof why,
                    loop->connection->connected
                        ? "It accepted the connection, but did not answer the hello. The task may "
                          "be waiting for Kafka, to read the stream's offset."
                        : "It did not answer within connect.timeout.ms. Check the address and "
                          "port, and that it is a connector with rdma.transport=%s.",
                    loop->settings->fabric ? "fabric" : "verbs");
        loop->only_host_faults = false;
        retry_policy_on_failure(&loop->retry_policy, now);
    }
    end_attempt(loop, why);
}

/* A record has settled, or the sender is let in and does not wait for the task. */
static void on_healthy(struct sender_loop *loop) {
    retry_policy_clear_failures(&loop->retry_policy);
    worker_selector_on_progress(&loop->selector);
    if (loop->problems.count > 0) {
        loop->problems.count = 0;
        publish_problems(loop);
    }
}

static void on_welcome(struct sender_loop *loop) {
    loop->welcomed = true;
    loop->only_host_faults = false;
    loop->problems.connector_reason[0] = '\0';
    worker_selector_on_welcome(&loop->selector, loop->candidate);
    if (loop->connection->session.notice[0] != '\0') {
        problem_log_add(&loop->problems, "The connector says of the last connection",
                        loop->connection->session.notice);
    }
    publish_problems(loop);
}

/*
 * Exposes a larger log, an eighth smaller each time that the host refuses it. Returns false if the
 * log stays as it was. Only for before the open returns, when there are no records and no other
 * regions.
 */
static bool expose_larger_log(struct sender_loop *loop) {
    struct accumulator *accumulator = loop->accumulator;
    const struct stream_state *stream = &accumulator->stream;
    for (size_t size = log_memory_wanted(stream->max_record_bytes); size > stream->log.capacity;
         size -= size / 8) {
        uint8_t *memory = log_memory_map(size);
        if (memory == NULL) {
            continue;
        }
        struct rkt_error error;
        if (connection_expose(loop->connection, LOG_REGION, memory, size, &error) == 0) {
            lock(accumulator);
            log_memory_replace(accumulator, memory, size);
            unlock(accumulator);
            return true;
        }
        munmap(memory, size);
    }
    return false;
}

/* Pinning is slow, so it waits until a task has let the sender in. */
static int start_sending(struct sender_loop *loop, struct rkt_error *error) {
    struct accumulator *accumulator = loop->accumulator;
    loop->last_local = loop->connection->local;
    bool exposed = loop->settings->auto_memory && !accumulator->started && expose_larger_log(loop);
    if (!exposed && connection_expose_all(loop->connection, error) < 0) {
        return -1;
    }
    lock(accumulator);
    accumulator->flush_through = accumulator->stream.log.end.number;
    accumulator->started = true;
    pthread_cond_broadcast(&accumulator->changed);
    unlock(accumulator);
    return 0;
}

static void track_progress(struct sender_loop *loop, int64_t now) {
    uint64_t settled = settled_records(loop);
    if (settled > loop->settled) {
        loop->settled = settled;
        retry_policy_on_progress(&loop->retry_policy, now);
        on_healthy(loop);
        lock(loop->accumulator);
        accumulator_notify(loop->accumulator);
        unlock(loop->accumulator);
    } else if (!loop->connection->awaits_task) {
        retry_policy_begin_wait(&loop->retry_policy, now);
    } else if (loop->welcomed) {
        retry_policy_on_alive(&loop->retry_policy, now);
    }
}

static int64_t timeout_at(const struct sender_loop *loop) {
    const struct connection *connection = loop->connection;
    return !connection->connected
               ? loop->attempted_at + loop->settings->connect_timeout_ms * MILLISECOND
           : connection->awaits_task ? retry_policy_stalls_at(&loop->retry_policy)
                                     : NEVER;
}

/* Returns when the next step is due, as do the others below. */
static int64_t drive_connection(struct sender_loop *loop, int64_t now) {
    struct connection *connection = loop->connection;
    struct rkt_error error;
    bool broken = connection_receive(connection, &error) < 0;
    if (connection->session.welcomed && !loop->welcomed) {
        on_welcome(loop);
        broken = broken || start_sending(loop, &error) < 0;
    }
    track_progress(loop, now);
    int64_t due = NEVER;
    broken = broken || connection_send(connection, now, &due, &error) < 0;
    if (connection->session.state == SESSION_ENDED) {
        on_close(loop, &connection->session, now);
    } else if (broken) {
        on_error(loop, &error, now);
    } else if (now >= timeout_at(loop) && due > now) {
        on_timeout(loop, now);
    } else {
        if (!connection->awaits_task) {
            on_healthy(loop);
        }
        return earlier(due, timeout_at(loop));
    }
    return now;
}

static void attempt(struct sender_loop *loop) {
    const char *host = loop->candidate.host;
    struct target target = loop->candidate.target;
    format_text(loop->where, sizeof loop->where, strchr(host, ':') ? "[%s]:%u" : "%s:%u", host,
                target.port);
    loop->welcomed = false;
    struct rkt_error error;
    struct rkt_address peer = {.port = target.port};
    struct rkt_address local = {0};
    if (resolve_path(host, loop->settings->local_address, &peer, &local, &error) == 0) {
        loop->connection =
            connection_open(loop->settings, loop->accumulator, &local, target, &error);
    }
    int64_t now = loop->attempted_at = clock_now();
    if (loop->connection == NULL || connection_connect(loop->connection, &peer, &error) < 0) {
        on_error(loop, &error, now);
        return;
    }
    retry_policy_begin_wait(&loop->retry_policy, now);
    if (poller_add_transport(loop->poller, loop->connection->transport) != 0) {
        give_up(
            loop, ENOMEM,
            "Cannot add the card to the sender's epoll descriptor. Check "
            "fs.epoll.max_user_watches, and do not nest that descriptor in more than one other.");
    }
}

static int64_t find_task(struct sender_loop *loop, int64_t now) {
    char text[ERROR_TEXT_BYTES] = "";
    if (now < loop->backoff_ends) {
        return loop->backoff_ends;
    }
    if (worker_selector_next(&loop->selector, &loop->candidate)) {
        attempt(loop);
    } else if (loop->only_host_faults) {
        problem_log_summarize(&loop->problems, text, sizeof text);
        give_up(loop, ENODEV, text);
    } else if (retry_policy_is_exhausted(&loop->retry_policy, loop->attempted_at)) {
        /* Judged by the last attempt: with no thread, the time since may have seen none. */
        format_text(text, sizeof text, "Gave up after retry.timeout.ms=%" PRId64 ".",
                    loop->settings->retry_timeout_ms);
        problem_log_summarize(&loop->problems, text, sizeof text);
        give_up(loop, EHOSTUNREACH, text);
    } else {
        loop->backoff_ends = now + worker_selector_begin_round(&loop->selector);
    }
    return now;
}

/*
 * Memory that the next connection could not register would end the sender. So between connections
 * it is tried, beside all the rest, on the card that was last used.
 */
static int try_region(struct sender_loop *loop, size_t index, const struct region *region,
                      struct rkt_error *error) {
    if (loop->connection != NULL && loop->welcomed) {
        return connection_expose(loop->connection, index, region->start, region->size, error);
    }
    struct connection *trial = connection_open(loop->settings, loop->accumulator, &loop->last_local,
                                               (struct target){0}, error);
    int result = trial == NULL || connection_expose_all(trial, error) < 0
                     ? -1
                     : connection_expose(trial, index, region->start, region->size, error);
    connection_close(trial);
    return result;
}

/* Answers a caller that registers or unregisters memory. */
static void serve_region(struct sender_loop *loop, size_t index) {
    struct accumulator *accumulator = loop->accumulator;
    lock(accumulator);
    struct region region = accumulator->regions[index];
    unlock(accumulator);
    if (region.state == REGION_REGISTERING) {
        struct rkt_error error = {0};
        region.state = try_region(loop, index, &region, &error) < 0 ? REGION_REFUSED : REGION_READY;
        format_text(region.refusal, sizeof region.refusal, "%s", error.text);
    } else if (region.state == REGION_UNREGISTERING) {
        if (loop->connection != NULL && !connection_remove_region(loop->connection, index)) {
            sender_loop_disconnect(loop);
        }
        region.state = REGION_UNREGISTERED;
    } else {
        return;
    }
    lock(accumulator);
    accumulator->regions[index] = region;
    pthread_cond_broadcast(&accumulator->changed);
    unlock(accumulator);
}

void sender_loop_step(struct sender_loop *loop) {
    struct accumulator *accumulator = loop->accumulator;
    lock(accumulator);
    event_set(&accumulator->wake, false);
    accumulator->wake_at = NEVER_WAKE; /* this step will see what comes meanwhile */
    bool regions_changed = accumulator->regions_changed;
    accumulator->regions_changed = false;
    unlock(accumulator);
    bool was_connected = loop->connection != NULL;
    for (size_t i = 0; regions_changed && i < MAX_REGIONS; i++) {
        serve_region(loop, i);
    }
    if (was_connected && loop->connection == NULL) {
        attempt(loop); /* closing it for a region is no failure of the worker */
    }
    int64_t due = NEVER;
    if (accumulator->failure == 0) {
        int64_t now = clock_now();
        due = loop->connection != NULL ? drive_connection(loop, now) : find_task(loop, now);
    }
    poller_set_due(loop->poller, due);
}
