/* What a caller gives to rdmakafka_open(), checked and copied. */
#ifndef SETTINGS_H
#define SETTINGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "frame.h"

enum { MAX_WORKERS = 64, MAX_SECRET_BYTES = 4096 };

struct worker {
    char host[256];
    uint16_t port;
};

struct settings {
    char stream[MAX_NAME_BYTES + 1];
    char label[MAX_NAME_BYTES + 1];
    char secret[MAX_SECRET_BYTES + 1];
    char local_address[256];
    bool fabric;
    bool resume;
    bool thread;
    bool auto_memory; /* `memory` is then the least */
    int64_t memory;
    int64_t max_reports;
    int64_t linger_ms;
    int64_t connect_timeout_ms;
    int64_t progress_timeout_ms;
    int64_t retry_timeout_ms;
    int64_t ack_timeout_ms;
    int64_t traffic_class;
    size_t worker_count;
    struct worker workers[MAX_WORKERS];
};

int read_settings(struct settings *settings, const char *stream, const char *workers,
                  const char *const *texts);

#endif
