#include "settings.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>

#include "error.h"
#include "reports.h"

/* Exactly one of text, flag and number is set. A number with `automatic` may also be "auto". */
struct setting {
    const char *name;
    char *text;
    size_t capacity;
    bool *flag;
    const char *words[2]; /* for false and for true */
    int64_t *number;
    bool *automatic;
    int64_t least;
    int64_t most;
};

/* Takes digits only, up to `end`. */
static bool parse_number(const char *text, const char *end, int64_t least, int64_t most,
                         int64_t *number) {
    char *stop = NULL;
    *number = strtoll(text, &stop, 10);
    return *text >= '0' && *text <= '9' && stop == end && *number >= least && *number <= most;
}

static int assign(const struct setting *setting, const char *value) {
    size_t length = strlen(value);
    if (setting->automatic != NULL) {
        *setting->automatic = strcasecmp(value, "auto") == 0;
        if (*setting->automatic) {
            return 0;
        }
    }
    if (setting->text != NULL) {
        if (length == 0 || length >= setting->capacity) {
            return fail(EINVAL, "%s takes 1 to %zu bytes, not %zu.", setting->name,
                        setting->capacity - 1, length);
        }
        memcpy(setting->text, value, length + 1);
    } else if (setting->flag != NULL) {
        *setting->flag = strcasecmp(value, setting->words[1]) == 0;
        if (!*setting->flag && strcasecmp(value, setting->words[0]) != 0) {
            return fail(EINVAL, "%s takes %s or %s, not '%s'.", setting->name, setting->words[0],
                        setting->words[1], excerpt_of(value, length).text);
        }
    } else if (!parse_number(value, value + length, setting->least, setting->most,
                             setting->number)) {
        return fail(EINVAL, "%s takes a whole number from %" PRId64 " to %" PRId64 ", not '%s'.",
                    setting->name, setting->least, setting->most, excerpt_of(value, length).text);
    }
    return 0;
}

static int apply(struct settings *to, const char *text) {
    const struct setting known[] = {
        {"transport", .flag = &to->fabric, .words = {"verbs", "fabric"}},
        {"local.address", .text = to->local_address, .capacity = sizeof to->local_address},
        {"secret", .text = to->secret, .capacity = sizeof to->secret},
        {"label", .text = to->label, .capacity = sizeof to->label},
        {"resume", .flag = &to->resume, .words = {"false", "true"}},
        {"thread", .flag = &to->thread, .words = {"false", "true"}},
        {"memory", .number = &to->memory, .automatic = &to->auto_memory, .least = 4096,
         .most = INT64_C(1) << 40},
        {"max.reports", .number = &to->max_reports, .least = MAX_REPORTS, .most = INT32_MAX},
        {"linger.ms", .number = &to->linger_ms, .most = INT32_MAX},
        {"connect.timeout.ms", .number = &to->connect_timeout_ms, .least = 1, .most = INT32_MAX},
        {"progress.timeout.ms", .number = &to->progress_timeout_ms, .least = 1, .most = INT32_MAX},
        {"retry.timeout.ms", .number = &to->retry_timeout_ms, .most = INT32_MAX},
        {"ack.timeout.ms", .number = &to->ack_timeout_ms, .most = INT32_MAX},
        {"traffic.class", .number = &to->traffic_class, .most = UINT8_MAX},
    };
    size_t length = strcspn(text, "=");
    char names[256] = "";
    for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
        const char *name = known[i].name;
        if (text[length] == '=' && strlen(name) == length && strncmp(text, name, length) == 0) {
            return assign(&known[i], text + length + 1);
        }
        format_text(names + strlen(names), sizeof names - strlen(names), "%s%s", i ? ", " : "",
                    name);
    }
    /* Only what could be a name is shown: the rest may be a secret. */
    size_t shown = strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ._-");
    return fail(EINVAL, "The setting that begins with '%s' is not name=value with one of: %s.",
                excerpt_of(text, shown).text, names);
}

static bool parse_worker(const char *text, size_t length, struct worker *worker) {
    const char *colon = memrchr(text, ':', length);
    int64_t port = 0;
    if (colon == NULL || !parse_number(colon + 1, text + length, 1, UINT16_MAX, &port)) {
        return false;
    }
    bool bracketed = text[0] == '[' && colon[-1] == ']';
    size_t size = (size_t)(colon - text) - (bracketed ? 2 : 0);
    copy_printable(worker->host, sizeof worker->host, text + bracketed, size);
    worker->port = (uint16_t)port;
    return size > 0 && strcspn(worker->host, bracketed ? "[]/? " : "[]/? :") == size;
}

static int parse_workers(struct settings *settings, const char *list) {
    for (const char *text = list;; text += strcspn(text, ",") + 1) {
        text += strspn(text, " ");
        size_t length = strcspn(text, ",");
        bool last = text[length] == '\0';
        while (length > 0 && text[length - 1] == ' ') {
            length--;
        }
        if (settings->worker_count == MAX_WORKERS) {
            return fail(EINVAL, "A sender takes up to %d workers.", MAX_WORKERS);
        }
        if (!parse_worker(text, length, &settings->workers[settings->worker_count++])) {
            return fail(EINVAL,
                        "'%s' is not HOST:PORT, such as 192.0.2.1:7471 or [2001:db8::1]:7471.",
                        excerpt_of(text, length).text);
        }
        if (last) {
            return 0;
        }
    }
}

int read_settings(struct settings *settings, const char *stream, const char *workers,
                  const char *const *texts) {
    *settings = (struct settings){
        .thread = true,
        .memory = 4 << 20, /* within the usual locked-memory limit of 8 MiB */
        .max_reports = MAX_REPORTS,
        .linger_ms = 1,
        .connect_timeout_ms = 10000,
        .progress_timeout_ms = 30000,
        .retry_timeout_ms = 900000, /* default workers take 310 s to move a dead one's task */
    };
    if (stream == NULL || workers == NULL) {
        return fail(EINVAL, "The stream's name and the workers cannot be NULL.");
    }
    struct setting name = {"A stream's name", .text = settings->stream,
                           .capacity = sizeof settings->stream};
    int code = assign(&name, stream);
    if (code == 0) {
        code = parse_workers(settings, workers);
    }
    for (; code == 0 && texts != NULL && *texts != NULL; texts++) {
        code = apply(settings, *texts);
    }
    if (code == 0 && settings->resume && settings->label[0] == '\0') {
        code = fail(EINVAL, "resume=true needs a label, so that it cannot skip the head of another "
                            "input.");
    }
    return code;
}
