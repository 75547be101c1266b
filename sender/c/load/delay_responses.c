/*
 * Preloaded into the benchmark's broker, this makes one of its listeners answer late. What the
 * broker writes to a socket whose own port is DELAYED_PORT is copied, and sent DELAY_NANOS later by
 * a thread of this library. The broker goes on meanwhile, as it would behind a longer wire.
 * Requests are not touched, so the cost is one small copy for each response.
 *
 * Fetched records leave by sendfile and would overtake, so no consumer may use that listener.
 */
#include <netinet/in.h>
#include <poll.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

enum { NANOS_A_SECOND = 1000000000 };

struct response {
    struct response *next;
    struct timespec due;
    int socket; /* a duplicate, since the broker may close its own meanwhile */
    size_t length;
    char bytes[];
};

static long port = -1;
static long delay;
static pthread_once_t started = PTHREAD_ONCE_INIT;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t added = PTHREAD_COND_INITIALIZER;
static struct response *head;
static struct response **tail = &head;

__attribute__((constructor)) static void read_settings(void) {
    const char *port_text = secure_getenv("DELAYED_PORT");
    const char *delay_text = secure_getenv("DELAY_NANOS");
    if (port_text != NULL && delay_text != NULL) {
        port = strtol(port_text, NULL, 10);
        delay = strtol(delay_text, NULL, 10);
    }
}

static struct response *take(void) {
    pthread_mutex_lock(&lock);
    while (head == NULL) {
        pthread_cond_wait(&added, &lock);
    }
    struct response *first = head;
    head = first->next;
    if (head == NULL) {
        tail = &head;
    }
    pthread_mutex_unlock(&lock);
    return first;
}

/* Gives up at an error, of which the broker learns by its next read. */
static void send_whole(const struct response *response) {
    struct pollfd writable = {.fd = response->socket, .events = POLLOUT};
    for (size_t sent = 0; sent < response->length && poll(&writable, 1, -1) > 0;) {
        ssize_t more =
            send(response->socket, response->bytes + sent, response->length - sent, MSG_NOSIGNAL);
        if (more < 0) {
            return;
        }
        sent += (size_t)more;
    }
}

static void *send_when_due(void *unused) {
    for (;;) {
        struct response *response = take();
        while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &response->due, NULL) != 0) {
        }
        send_whole(response);
        close(response->socket);
        free(response);
    }
    return unused;
}

static void start(void) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, send_when_due, NULL) != 0) {
        abort();
    }
}

static bool is_delayed(int fd) {
    struct sockaddr_in6 own = {0}; /* IPv4 has its port in the same place */
    socklen_t length = sizeof own;
    return getsockname(fd, (struct sockaddr *)&own, &length) == 0 &&
           (own.sin6_family == AF_INET || own.sin6_family == AF_INET6) &&
           ntohs(own.sin6_port) == port;
}

static ssize_t hold(int fd, const struct iovec *parts, int count) {
    size_t length = 0;
    for (int i = 0; i < count; i++) {
        length += parts[i].iov_len;
    }
    struct response *response = calloc(1, sizeof *response + length);
    if (response == NULL) {
        return -1;
    }
    response->socket = dup(fd);
    if (response->socket < 0) {
        free(response);
        return -1;
    }
    for (int i = 0; i < count; i++) {
        memcpy(response->bytes + response->length, parts[i].iov_base, parts[i].iov_len);
        response->length += parts[i].iov_len;
    }
    clock_gettime(CLOCK_MONOTONIC, &response->due);
    long nanos = response->due.tv_nsec + delay;
    response->due.tv_sec += nanos / NANOS_A_SECOND;
    response->due.tv_nsec = nanos % NANOS_A_SECOND;
    pthread_once(&started, start);
    pthread_mutex_lock(&lock);
    *tail = response;
    tail = &response->next;
    pthread_cond_signal(&added);
    pthread_mutex_unlock(&lock);
    return (ssize_t)length;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved. */
__attribute__((visibility("default"))) ssize_t writev(int fd, const struct iovec *parts,
                                                      int count) {
    return is_delayed(fd) ? hold(fd, parts, count) : syscall(SYS_writev, fd, parts, count);
}

__attribute__((visibility("default"))) ssize_t write(int fd, const void *bytes, size_t length) {
    struct iovec whole = {.iov_base = (void *)bytes, .iov_len = length};
    return is_delayed(fd) ? hold(fd, &whole, 1) : syscall(SYS_write, fd, bytes, length);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
