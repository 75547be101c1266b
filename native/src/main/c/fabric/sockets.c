/*
 * The table of the sockets that libfabric holds for our transports, by descriptor, and the end of
 * those that send no request. The lock guards the table. An entry is its transport's thread's.
 */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "fabric/fabric.h"

/* Beyond this the oldest goes, so that silent peers cannot use up the process's descriptors. */
enum { MAX_SILENT = 256 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct fabric_socket **table;
static size_t capacity;

static bool make_room(size_t fd) {
    if (fd < capacity) {
        return true;
    }
    size_t larger = 2 * fd + 1;
    struct fabric_socket **grown = realloc(table, larger * sizeof(void *));
    if (grown == NULL) {
        return false;
    }
    memset(grown + capacity, 0, (larger - capacity) * sizeof(void *));
    table = grown;
    capacity = larger;
    return true;
}

static void free_socket(struct fabric_socket *socket) {
    if (socket != NULL) {
        free(socket->coalescer.bytes);
        free(socket->wire.fit.lengths);
        free(socket);
    }
}

bool fabric_add_socket(struct fabric_transport *owner, struct gate *gate, int fd,
                       enum fabric_role role) {
    size_t reads = gate != NULL ? GATE_MOST_READS : (size_t)owner->base.options.read_depth + 1;
    struct fabric_socket *socket = calloc(1, sizeof *socket + reads * sizeof(uint64_t));
    if (socket == NULL) {
        return false;
    }
    socket->owner = owner;
    socket->gate = gate;
    socket->wire.is_rdm = gate != NULL;
    socket->fd = fd;
    socket->role = role;
    socket->opened_ms = rkt_now_ms();
    socket->wire.read_capacity = reads;
    socket->wire.read_lengths = socket->read_lengths;

    pthread_mutex_lock(&lock);
    bool added = make_room((size_t)fd);
    if (added) {
        free_socket(table[fd]);
        table[fd] = socket;
    } else {
        free(socket);
    }
    pthread_mutex_unlock(&lock);
    return added;
}

struct fabric_socket *fabric_find_socket(int fd) {
    pthread_mutex_lock(&lock);
    struct fabric_socket *socket = (size_t)fd < capacity ? table[fd] : NULL;
    pthread_mutex_unlock(&lock);
    return socket;
}

void fabric_forget_socket(int fd) {
    pthread_mutex_lock(&lock);
    if ((size_t)fd < capacity) {
        free_socket(table[fd]);
        table[fd] = NULL;
    }
    pthread_mutex_unlock(&lock);
}

struct fabric_socket *fabric_next_socket(const struct fabric_transport *fabric, size_t *fd) {
    struct fabric_socket *found = NULL;
    pthread_mutex_lock(&lock);
    for (; found == NULL && *fd < capacity; ++*fd) {
        found = table[*fd] != NULL && table[*fd]->owner == fabric ? table[*fd] : NULL;
    }
    pthread_mutex_unlock(&lock);
    return found;
}

int fabric_take_requester(struct fabric_transport *fabric, const void *peer) {
    size_t fd = 0;
    for (struct fabric_socket *socket; (socket = fabric_next_socket(fabric, &fd)) != NULL;) {
        if (socket->role != FABRIC_ACCEPTED || !socket->wire.handshake_received ||
            socket->has_endpoint || socket->gate != NULL) {
            continue;
        }
        struct sockaddr_storage actual;
        socklen_t size = sizeof actual;
        if (getpeername(socket->fd, (struct sockaddr *)&actual, &size) == 0 &&
            size == rkt_address_size(peer) && memcmp(&actual, peer, size) == 0) {
            socket->has_endpoint = true;
            return socket->fd;
        }
    }
    return -1;
}

/* libfabric then reads the end of the stream, and closes the socket. */
static void shut_down(struct fabric_socket *socket) {
    shutdown(socket->fd, SHUT_RDWR);
    socket->shut_down = true;
}

/* An RDM endpoint reads no request while it has no receives. */
static bool waits_for_us(const struct fabric_socket *socket) {
    int unread = 0;
    return socket->gate != NULL && ioctl(socket->fd, FIONREAD, &unread) == 0 && unread > 0;
}

void fabric_drop_silent_sockets(struct fabric_transport *fabric) {
    uint32_t timeout_ms = fabric->base.options.request_timeout_ms;
    int64_t now_ms = rkt_now_ms();
    struct fabric_socket *oldest = NULL;
    size_t count = 0;
    size_t fd = 0;
    for (struct fabric_socket *socket; (socket = fabric_next_socket(fabric, &fd)) != NULL;) {
        if (socket->role != FABRIC_ACCEPTED || socket->wire.handshake_received ||
            socket->shut_down || waits_for_us(socket)) {
            continue;
        }
        if (timeout_ms != 0 && now_ms - socket->opened_ms >= timeout_ms) {
            shut_down(socket);
        } else {
            count++;
            oldest = oldest == NULL || socket->opened_ms < oldest->opened_ms ? socket : oldest;
        }
    }
    if (count > MAX_SILENT) {
        shut_down(oldest);
    }
    fabric->base.deadline_ms =
        oldest != NULL && timeout_ms != 0 ? oldest->opened_ms + timeout_ms : 0;
}

size_t fabric_shut_down_sockets(struct fabric_transport *fabric, const struct gate *gate) {
    size_t count = 0;
    size_t fd = 0;
    for (struct fabric_socket *socket; (socket = fabric_next_socket(fabric, &fd)) != NULL;) {
        if (socket->gate == gate) {
            shut_down(socket);
            count++;
        }
    }
    return count;
}

/* No entry may outlive its transport or its gate, whatever libfabric has left open. */
void fabric_close_leaked_sockets(struct fabric_transport *fabric, const struct gate *gate) {
    size_t fd = 0;
    for (struct fabric_socket *socket; (socket = fabric_next_socket(fabric, &fd)) != NULL;) {
        int leaked = socket->fd;
        if (socket->gate == gate) {
            fabric_forget_socket(leaked);
            close(leaked);
        }
    }
}
