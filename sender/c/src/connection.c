#include "connection.h"

#include <stdlib.h>

#include "clock.h"

enum {
    MAX_SENDS = 64,
    MAX_EVENTS = REPLY_BUFFERS + MAX_SENDS,
    RETRY_COUNT = 6, /* one below the most, which Soft-RoCE takes to mean for ever */
};

static const char GREETING[] = "RKSTREAM";

static int open_transport(struct connection *connection, struct rkt_error *error) {
    struct rkt_options options = {
        .kind = connection->settings->fabric ? RKT_FABRIC : RKT_VERBS,
        .local_ip = connection->local.ip,
        .completion_depth = MAX_EVENTS,
        .receive_depth = REPLY_BUFFERS,
        .send_depth = MAX_SENDS,
        .retry_count = RETRY_COUNT,
        .ack_timeout_ms = (uint32_t)connection->settings->ack_timeout_ms,
        .traffic_class = (uint32_t)connection->settings->traffic_class,
    };
    connection->transport = rkt_open(&options, error);
    if (connection->transport == NULL) {
        return -1;
    }
    struct rkt_memory control;
    int region = rkt_add_region(connection->transport, (size_t)MAX_EVENTS * CONTROL_BYTES,
                                RKT_ACCESS_RECEIVE, &control, error);
    if (region < 0) {
        return -1;
    }
    connection->control_region = (uint32_t)region;
    connection->control = control.start;
    return 0;
}

struct connection *connection_open(const struct settings *settings, struct accumulator *accumulator,
                                   const struct rkt_address *local, struct target target,
                                   struct rkt_error *error) {
    struct connection *connection = malloc(sizeof *connection);
    if (connection == NULL) {
        *error = (struct rkt_error){RKT_SYSTEM_ERROR, "There is no memory for a connection."};
        return NULL;
    }
    *connection = (struct connection){.settings = settings,
                                      .accumulator = accumulator,
                                      .local = *local,
                                      .linger_ends = NEVER,
                                      .awaits_task = true};
    for (size_t i = 0; i < MAX_REGIONS; i++) {
        connection->region_ids[i] = -1;
    }
    lock(accumulator);
    session_begin(&connection->session, &accumulator->stream, connection->remotes, target);
    unlock(accumulator);
    if (open_transport(connection, error) < 0) {
        connection_close(connection);
        return NULL;
    }
    return connection;
}

int connection_connect(struct connection *connection, const struct rkt_address *peer,
                       struct rkt_error *error) {
    int endpoint = rkt_connect(connection->transport, peer, GREETING, strlen(GREETING), error);
    connection->endpoint = (uint32_t)endpoint;
    return endpoint < 0 ? -1 : 0;
}

void connection_close(struct connection *connection) {
    if (connection != NULL) {
        rkt_close(connection->transport);
        free(connection);
    }
}

static int post_receive(struct connection *connection, uint32_t buffer, struct rkt_error *error) {
    struct rkt_work work = {.op = RKT_OP_RECEIVE,
                            .endpoint = connection->endpoint,
                            .region = connection->control_region,
                            .length = CONTROL_BYTES,
                            .offset = (uint64_t)buffer * CONTROL_BYTES,
                            .tag = buffer};
    return rkt_post(connection->transport, &work, 1, error);
}

static int on_connected(struct connection *connection, struct rkt_error *error) {
    connection->connected = true;
    for (uint32_t buffer = 0; buffer < REPLY_BUFFERS; buffer++) {
        if (post_receive(connection, buffer, error) < 0) {
            return -1;
        }
    }
    return 0;
}

/* A program that sees a record settle must not still be told of the trouble before it. */
static void on_reply(struct connection *connection, struct bytes reply) {
    struct accumulator *accumulator = connection->accumulator;
    lock(accumulator);
    uint64_t settled = accumulator->stream.log.settled.number;
    session_on_reply(&connection->session, reply);
    if (accumulator->stream.log.settled.number > settled) {
        accumulator->problem[0] = '\0';
    }
    unlock(accumulator);
}

static int on_event(struct connection *connection, const struct rkt_event *event,
                    struct rkt_error *error) {
    switch (event->kind) {
    case RKT_EVENT_CONNECTED:
        return on_connected(connection, error);
    case RKT_EVENT_RECEIVED:
        on_reply(connection,
                 (struct bytes){connection->control + (size_t)event->tag * CONTROL_BYTES,
                                event->length});
        return post_receive(connection, event->tag, error);
    case RKT_EVENT_SENT:
        connection->completed += event->length;
        return 0;
    case RKT_EVENT_CLOSED:
        rkt_release(connection->transport, connection->endpoint, error, error);
        return -1;
    default:
        return 0;
    }
}

int connection_receive(struct connection *connection, struct rkt_error *error) {
    struct rkt_event events[MAX_EVENTS];
    int count = rkt_poll(connection->transport, events, MAX_EVENTS, error);
    for (int i = 0; i < count; i++) {
        if (on_event(connection, &events[i], error) < 0) {
            return -1;
        }
    }
    return count < 0 ? -1 : 0;
}

static bool has_send_buffer(const struct connection *connection) {
    return connection->posted - connection->completed < MAX_SENDS;
}

static size_t write_frames(struct connection *connection, struct rkt_message *messages) {
    const struct accumulator *accumulator = connection->accumulator;
    size_t count = 0;
    for (; has_send_buffer(connection); connection->posted++) {
        size_t offset = (REPLY_BUFFERS + connection->posted % MAX_SENDS) * CONTROL_BYTES;
        bool flush = accumulator->stream.log.cursor.number < accumulator->flush_through;
        struct outgoing frame;
        if (!session_next(&connection->session, flush, connection->control + offset, &frame)) {
            break;
        }
        messages[count++] = (struct rkt_message){
            .head = {connection->control_region, (uint32_t)frame.written, offset},
            .tail = {(uint32_t)connection->region_ids[frame.tail.region], (uint32_t)frame.tail.size,
                     frame.tail.offset},
        };
    }
    return count;
}

/* Decides what should wake the loop next, and returns when time will. */
static int64_t plan_wake_up(struct connection *connection, int64_t now, bool has_sent) {
    struct accumulator *accumulator = connection->accumulator;
    const struct record_log *log = &accumulator->stream.log;
    bool has_unsent = record_log_unsent_bytes(log) > 0;
    bool blocked =
        has_unsent && !(session_has_credit(&connection->session) && has_send_buffer(connection));
    connection->awaits_task =
        !connection->session.welcomed || blocked || log->cursor.number > log->settled.number;
    if (!has_unsent) {
        connection->linger_ends = NEVER;
    } else if (has_sent || connection->linger_ends == NEVER) {
        connection->linger_ends = now + connection->settings->linger_ms * MILLISECOND;
    }
    accumulator->wake_at = blocked      ? NEVER_WAKE
                           : has_unsent ? session_full_frame(&connection->session)
                                        : 1;
    return blocked ? NEVER : connection->linger_ends;
}

int connection_send(struct connection *connection, int64_t now, int64_t *due,
                    struct rkt_error *error) {
    struct accumulator *accumulator = connection->accumulator;
    if (connection->connected) {
        struct rkt_message messages[MAX_SENDS];
        lock(accumulator);
        if (now >= connection->linger_ends || connection->settings->linger_ms == 0) {
            accumulator->flush_through = accumulator->stream.log.end.number;
        }
        size_t count = write_frames(connection, messages);
        *due = plan_wake_up(connection, now, count > 0);
        unlock(accumulator);
        if (rkt_send_gathered(connection->transport, connection->endpoint, messages, count, error) <
            0) {
            return -1;
        }
    }
    int longest_ms = rkt_arm(connection->transport);
    *due = longest_ms < 0 ? *due : earlier(*due, now + longest_ms * MILLISECOND);
    return 0;
}

int connection_expose(struct connection *connection, size_t region, const uint8_t *start,
                      size_t size, struct rkt_error *error) {
    struct rkt_memory memory;
    int id = rkt_borrow_region(connection->transport, (void *)start, size, RKT_ACCESS_EXPOSED,
                               &memory, error);
    if (id < 0) {
        return -1;
    }
    connection->region_ids[region] = id;
    connection->remotes[region] = (struct remote){memory.remote_address, memory.remote_key};
    return 0;
}

int connection_expose_all(struct connection *connection, struct rkt_error *error) {
    for (size_t i = 0; i < MAX_REGIONS; i++) {
        lock(connection->accumulator);
        struct region region = connection->accumulator->regions[i];
        unlock(connection->accumulator);
        if (region.state == REGION_READY &&
            connection_expose(connection, i, region.start, region.size, error) < 0) {
            return -1;
        }
    }
    return 0;
}

bool connection_remove_region(struct connection *connection, size_t region) {
    int id = connection->region_ids[region];
    connection->region_ids[region] = -1;
    /* libfabric goes on with a READ that it has begun to answer. A card does not. */
    struct rkt_error error;
    return id < 0 || (!connection->settings->fabric &&
                      rkt_remove_region(connection->transport, (uint32_t)id, &error) == 0);
}
