/*
 * librdmakafka: sends records over RDMA to the Kafka Connect connector, and says which Kafka has.
 *
 * Errors: every function that returns int returns 0 or an errno value, and does not promise to set
 * or keep errno itself. rdmakafka_error() then explains it.
 *
 *   EINVAL     a wrong argument or setting
 *   EAGAIN     no room for the record, or no report, within the timeout
 *   ETIMEDOUT  no task let the sender in, or records did not settle, within the timeout
 *   EMSGSIZE   the record can never fit
 *   EBUSY      the memory still holds a record that has not settled
 *   EIO        records settled, but Kafka does not have them all
 *   ENOMEM     no memory, descriptor or thread is to be had, or the memory cannot be registered
 *
 * A sender that has given up only needs closing. Each send, and each wait for what had not settled,
 * returns its reason:
 *
 *   EHOSTUNREACH  no worker let it in within retry.timeout.ms
 *   ENODEV        this host lacks a library, a device, the address or locked memory
 *   EACCES        the connector's allow-list or secret keeps it out
 *   ESTALE        a newer sender has taken the stream
 *   ENOENT        the stream cannot be resumed with this label
 *   EPROTO        the connector failed it, as for a name that is not UTF-8, or broke the protocol
 *
 * Pointers: the library keeps none past the call, whether that succeeds or fails, unless the
 * function says so. It writes results only on success, unless the function says so.
 *
 * Timeouts are in milliseconds. 0 does not wait, and -1 waits for ever. A signal does not end one.
 *
 * Threads: any thread may call any function, but none may overlap or follow rdmakafka_close(). A
 * child process must not use its parent's senders.
 */
#ifndef RDMAKAFKA_H
#define RDMAKAFKA_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* The library's version, such as "0.1.0". The text lives for ever. */
const char *rdmakafka_version(void);

/* Explains this thread's last failure. The text is the library's, until that thread's next call. */
const char *rdmakafka_error(void);

/* One stream of records, numbered from 1 in the order in which they are accepted. */
typedef struct rdmakafka_sender rdmakafka_sender;

/*
 * Connects, and waits until the stream's task has let the sender in, the sender has given up, or
 * the timeout is over. While Kafka is away a task keeps a new sender waiting, so -1 can be long.
 *
 * stream:   its name, of 1 to 255 bytes of UTF-8
 * workers:  "HOST:PORT", or several with commas between
 * settings: "name=value" texts with NULL after the last, or NULL for none; see docs/c-library.md
 * sender:   the caller's, to pass to rdmakafka_close(). On failure it is set to NULL.
 */
int rdmakafka_open(const char *stream, const char *workers, const char *const *settings,
                   int timeout_ms, rdmakafka_sender **sender);

/*
 * Flushes, and then frees the sender whatever came of that. Registered memory is the caller's
 * again. Accepts NULL. Unless it is NULL, `outstanding` is set, on failure too, to the number of
 * records that had not settled: Kafka may or may not have them.
 */
int rdmakafka_close(rdmakafka_sender *sender, int timeout_ms, uint64_t *outstanding);

struct rdmakafka_header {
    const char *name;
    const void *value; /* NULL is a null value */
    size_t value_size;
};

enum { RDMAKAFKA_HAS_TIMESTAMP = 1, RDMAKAFKA_HAS_PARTITION = 2 };

/* What a record has beside its value. Zero means nothing; so does NULL in place of the struct. */
struct rdmakafka_fields {
    uint32_t flags; /* RDMAKAFKA_HAS_*. A member that is added later will have a flag. */
    int32_t partition;
    int64_t timestamp_ms; /* since 1970 */
    const char *topic;
    const void *key;
    size_t key_size;
    const struct rdmakafka_header *headers;
    size_t header_count; /* up to 1,000 */
};

/*
 * The three ways to send. Each waits for room within the timeout, and takes nothing if it fails.
 * Success means accepted, and not yet in Kafka. `number` may be NULL, or gets the record's number.
 */

/* Copies the record. A NULL value of size 0 is a tombstone. */
int rdmakafka_send(rdmakafka_sender *sender, const void *value, size_t size,
                   const struct rdmakafka_fields *fields, int timeout_ms, uint64_t *number);

/*
 * Sets `value` to room for `size` bytes, with no alignment, in the memory that the card sends from.
 * The caller may write there until it publishes or abandons. Until then other sends find no room.
 */
int rdmakafka_reserve(rdmakafka_sender *sender, size_t size, const struct rdmakafka_fields *fields,
                      int timeout_ms, void **value);

/* Sends the first `size` bytes of the reservation. It stays open only after EINVAL. */
int rdmakafka_publish(rdmakafka_sender *sender, size_t size, uint64_t *number);

int rdmakafka_abandon(rdmakafka_sender *sender);

/*
 * Sends a value from where it lies in registered memory, and copies only the fields. On success,
 * leave the value unchanged until the record has settled or the sender has given up.
 */
int rdmakafka_send_zero_copy(rdmakafka_sender *sender, const void *value, size_t size,
                             const struct rdmakafka_fields *fields, int timeout_ms,
                             uint64_t *number);

/*
 * Registers memory for rdmakafka_send_zero_copy(), in up to 32 places. It stays the caller's, who
 * keeps it mapped until it is unregistered or the sender is closed. The connector can read all of
 * it. This is slow: register a few long-lived buffers, and not each record.
 */
int rdmakafka_register(rdmakafka_sender *sender, const void *start, size_t size);

/* Takes the address that was registered. */
int rdmakafka_unregister(rdmakafka_sender *sender, const void *start);

/* Waits until a record has settled, and so all before it. Number 0 has always settled. */
int rdmakafka_wait(rdmakafka_sender *sender, uint64_t number, int timeout_ms);

/*
 * Waits until all records so far have settled. Returns EIO if any since the sender was opened is
 * not committed. A program that deals with those by their reports can use rdmakafka_wait() instead.
 */
int rdmakafka_flush(rdmakafka_sender *sender, int timeout_ms);

enum rdmakafka_outcome {
    RDMAKAFKA_COMMITTED, /* Kafka has them */
    RDMAKAFKA_DROPPED,   /* by a transform, or an error policy */
    RDMAKAFKA_REFUSED,   /* by the connector */
    RDMAKAFKA_UNKNOWN,   /* Kafka may or may not have them */
};

/* What became of a run of records. */
struct rdmakafka_report {
    uint64_t first;
    uint64_t last;
    int32_t outcome;  /* an rdmakafka_outcome */
    char reason[476]; /* printable ASCII; empty if they are committed */
    uint64_t reserved[4];
};

/*
 * Takes the oldest report. Reports cover each record once, in order. Reading them is optional: once
 * max.reports wait, 256 by default, later ones merge into one of RDMAKAFKA_UNKNOWN. After a sender
 * has given up, the last covers what had not settled.
 */
int rdmakafka_poll(rdmakafka_sender *sender, int timeout_ms, struct rdmakafka_report *report);

/*
 * Sets `fd` to a descriptor for poll() or epoll. When it is readable, call rdmakafka_poll() with
 * timeout 0 until that fails, and then send again what met EAGAIN. Reading the reports clears
 * it, so leave that to the thread that waits on it. It stays the sender's: do not
 * read or close it.
 */
int rdmakafka_fd(rdmakafka_sender *sender, int *fd);

enum rdmakafka_statistic {
    RDMAKAFKA_RESUMED_AFTER,   /* how many records of the input to skip */
    RDMAKAFKA_RESUME_DOUBT,    /* the last of those that may be missing from Kafka, or 0 */
    RDMAKAFKA_LAST_ACCEPTED,   /* a record's number */
    RDMAKAFKA_LAST_SETTLED,    /* a record's number */
    RDMAKAFKA_COUNT_COMMITTED, /* these four count records by outcome */
    RDMAKAFKA_COUNT_DROPPED,
    RDMAKAFKA_COUNT_REFUSED,
    RDMAKAFKA_COUNT_UNKNOWN,
    RDMAKAFKA_COUNT_RESENT,        /* records sent again after a break */
    RDMAKAFKA_COUNT_CONNECTIONS,   /* times that a task let the sender in */
    RDMAKAFKA_COUNT_BACK_PRESSURE, /* sends that found no room at once */
    RDMAKAFKA_MAX_RECORD_BYTES,    /* the connector refuses a record above this */
};

int rdmakafka_statistic(rdmakafka_sender *sender, enum rdmakafka_statistic which, uint64_t *value);

/*
 * Copies why the sender is retrying, for a log, cut to `capacity` with its terminator. The text is
 * empty while all is well.
 */
int rdmakafka_trouble(rdmakafka_sender *sender, char *text, size_t capacity);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
