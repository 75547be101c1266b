/*
 * Stands between libfabric's TCP provider and its socket calls, so that wire.c sees a peer's bytes
 * before libfabric does, with no copy and no further system call. libfabric has no hook for this.
 * Small messages leave through the coalescer. Calls on a descriptor that is not one of our
 * transports' pass through unchanged.
 */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#include "fabric/fabric.h"

static struct {
    __typeof__(listen) *listen;
    __typeof__(connect) *connect;
    __typeof__(accept) *accept;
    __typeof__(close) *close;
    __typeof__(recv) *recv;
    __typeof__(recvmsg) *recvmsg;
    __typeof__(readv) *readv;
    __typeof__(send) *send;
    __typeof__(sendmsg) *sendmsg;
    __typeof__(getsockopt) *getsockopt;
    ssize_t (*fortified_recv)(int, void *, size_t, size_t, int); /* only ever filled in */
} original = {listen, connect, accept,  close,      recv, recvmsg,
              readv,  send,    sendmsg, getsockopt, NULL};

static _Thread_local struct fabric_transport *claimant;
static _Thread_local struct gate *claimant_gate;
static _Thread_local int claimed;

void fabric_begin_gated_claim(struct fabric_transport *fabric, struct gate *gate) {
    claimant = fabric;
    claimant_gate = gate;
    claimed = -1;
}

void fabric_begin_claim(struct fabric_transport *fabric) { fabric_begin_gated_claim(fabric, NULL); }

int fabric_end_claim(void) {
    claimant = NULL;
    return claimed;
}

static int fail(int number) {
    errno = number;
    return -1;
}

static bool claim(int fd, enum fabric_role role) {
    if (claimant == NULL) {
        return true;
    }
    claimed = fabric_add_socket(claimant, claimant_gate, fd, role) ? fd : -1;
    return claimed >= 0;
}

static int on_listen(int fd, int backlog) {
    return claim(fd, FABRIC_LISTENING) ? original.listen(fd, backlog) : fail(ENOMEM);
}

static int on_connect(int fd, const struct sockaddr *peer, socklen_t size) {
    return claim(fd, FABRIC_CONNECTING) ? original.connect(fd, peer, size) : fail(ENOMEM);
}

static int on_close(int fd) {
    fabric_forget_socket(fd);
    return original.close(fd);
}

static int on_accept(int listener_fd, struct sockaddr *peer, socklen_t *size) {
    const struct fabric_socket *listener = fabric_find_socket(listener_fd);
    int fd = original.accept(listener_fd, peer, size);
    if (listener == NULL || fd < 0) {
        return fd;
    }
    if (!fabric_add_socket(listener->owner, listener->gate, fd, FABRIC_ACCEPTED)) {
        original.close(fd);
        return fail(ENOMEM);
    }
    listener->owner->accepted++;
    if (listener->gate != NULL) {
        listener->gate->moved = true;
    }
    fabric_drop_silent_sockets(listener->owner);
    return fd;
}

/* Takes the result of a read into the pieces, and returns the one that libfabric is to see. */
static ssize_t check(struct fabric_socket *socket, const struct iovec *pieces, ssize_t result) {
    if (socket == NULL || result <= 0) {
        return result;
    }
    if (socket->wire.fault != NULL) {
        return 0;
    }
    for (size_t done = 0; done < (size_t)result; pieces++) {
        size_t left = (size_t)result - done;
        size_t size = left < pieces->iov_len ? left : pieces->iov_len;
        done += wire_check_received(&socket->wire, pieces->iov_base, size);
        if (socket->wire.fault != NULL) {
            /* It stays readable, so libfabric finds its end after the packets that were good. */
            shutdown(socket->fd, SHUT_RD);
            return (ssize_t)done;
        }
    }
    return result;
}

/*
 * A handshake is sent in one piece, and libfabric reads it when its first byte has come. If the
 * rest is missing, it would block the thread on an accepted socket, or lose track of the socket.
 */
static ssize_t receive_handshake(struct fabric_socket *socket, struct iovec buffer, int flags) {
    ssize_t result =
        original.recv(socket->fd, buffer.iov_base, buffer.iov_len, flags | MSG_DONTWAIT);
    if (result == (ssize_t)buffer.iov_len) {
        result = check(socket, &buffer, result);
        return socket->gate == NULL || gate_takes_request(socket, buffer) ? result
                                                                          : fail(ECONNRESET);
    }
    bool begun = socket->role == FABRIC_ACCEPTED || socket->wire.in.has_handshake_header;
    return result >= 0 || (begun && errno == EAGAIN) ? fail(ECONNRESET) : -1;
}

static bool is_gated(const struct fabric_socket *socket) {
    return socket != NULL && socket->gate != NULL;
}

static ssize_t on_recv(int fd, void *start, size_t size, int flags) {
    struct fabric_socket *socket = fabric_find_socket(fd);
    struct iovec buffer = {start, size};
    if (socket != NULL && !socket->wire.handshake_received) {
        return receive_handshake(socket, buffer, flags);
    }
    if (socket != NULL && socket->posting_receives) {
        return fail(EAGAIN);
    }
    return is_gated(socket) ? gate_read(socket, &buffer, 1)
                            : check(socket, &buffer, original.recv(fd, start, size, flags));
}

/* What a compiler makes of recv() under _FORTIFY_SOURCE. */
static ssize_t on_fortified_recv(int fd, void *start, size_t size, size_t room, int flags) {
    if (size > room) {
        abort();
    }
    return on_recv(fd, start, size, flags);
}

static ssize_t on_recvmsg(int fd, struct msghdr *message, int flags) {
    struct fabric_socket *socket = flags & MSG_ERRQUEUE ? NULL : fabric_find_socket(fd);
    return is_gated(socket) ? gate_read(socket, message->msg_iov, message->msg_iovlen)
                            : check(socket, message->msg_iov, original.recvmsg(fd, message, flags));
}

static ssize_t on_readv(int fd, const struct iovec *pieces, int count) {
    struct fabric_socket *socket = fabric_find_socket(fd);
    return is_gated(socket) ? gate_read(socket, pieces, (size_t)count)
                            : check(socket, pieces, original.readv(fd, pieces, count));
}

static ssize_t note(struct fabric_socket *socket, const struct iovec *pieces, ssize_t result) {
    for (size_t left = result > 0 ? (size_t)result : 0; left > 0; pieces++) {
        size_t size = left < pieces->iov_len ? left : pieces->iov_len;
        wire_note_sent(&socket->wire, pieces->iov_base, size);
        left -= size;
    }
    return result;
}

/*
 * From 1.19, libfabric acknowledges a message that did not fit its receive, and those after it. We
 * drop them all with the connection, so nothing more may reach the peer. The bytes are discarded
 * and not refused, since after an error libfabric need not deliver the messages before that one.
 */
static bool discards_output(const struct fabric_socket *socket) {
    return socket->wire.fit.overrun || socket->lane.ended;
}

/* Only the gate may tell an RDM endpoint that a connection has ended, after all that came on it. */
static ssize_t hide_end(struct fabric_socket *socket, ssize_t result, size_t size) {
    bool failed = result < 0 && errno != EAGAIN && errno != EINTR;
    if (!failed || !is_gated(socket)) {
        return result;
    }
    gate_note_error(socket, errno);
    return (ssize_t)size;
}

static int on_getsockopt(int fd, int level, int name, void *value, socklen_t *size) {
    int result = original.getsockopt(fd, level, name, value, size);
    struct fabric_socket *socket = fabric_find_socket(fd);
    if (result == 0 && level == SOL_SOCKET && name == SO_ERROR && is_gated(socket)) {
        gate_note_error(socket, *size == sizeof(int) ? *(int *)value : 0);
        memset(value, 0, *size);
    }
    return result;
}

static size_t total_size(const struct msghdr *message) {
    size_t size = 0;
    for (size_t i = 0; i < message->msg_iovlen; i++) {
        size += message->msg_iov[i].iov_len;
    }
    return size;
}

static ssize_t send_coalescing(struct fabric_socket *socket, const struct msghdr *message,
                               size_t size, int flags) {
    /* libfabric counts its zero-copy calls, and waits for the kernel to report each. */
    bool more = size > 0 && !is_gated(socket) && (flags & MSG_ZEROCOPY) == 0 &&
                wire_is_mid_chain(&socket->wire, message->msg_iov, size);
    if (more && coalescer_add(&socket->coalescer, message, size)) {
        return (ssize_t)size;
    }
    if (!coalescer_flush(&socket->coalescer, socket->fd, original.send)) {
        return -1;
    }
    return original.sendmsg(socket->fd, message, flags | (more ? MSG_MORE : 0));
}

static ssize_t send_on(struct fabric_socket *socket, const struct msghdr *message, int flags) {
    size_t size = total_size(message);
    return note(socket, message->msg_iov,
                discards_output(socket)
                    ? (ssize_t)size
                    : hide_end(socket, send_coalescing(socket, message, size, flags), size));
}

static ssize_t on_send(int fd, const void *start, size_t size, int flags) {
    struct fabric_socket *socket = fabric_find_socket(fd);
    struct iovec piece = {(void *)start, size};
    return socket == NULL
               ? original.send(fd, start, size, flags)
               : send_on(socket, &(struct msghdr){.msg_iov = &piece, .msg_iovlen = 1}, flags);
}

static ssize_t on_sendmsg(int fd, const struct msghdr *message, int flags) {
    struct fabric_socket *socket = fabric_find_socket(fd);
    return socket == NULL ? original.sendmsg(fd, message, flags) : send_on(socket, message, flags);
}

static const struct fabric_import IMPORTS[] = {
    {"listen", (void (*)(void))on_listen, &original.listen},
    {"connect", (void (*)(void))on_connect, &original.connect},
    {"accept", (void (*)(void))on_accept, &original.accept},
    {"close", (void (*)(void))on_close, &original.close},
    {"recv", (void (*)(void))on_recv, &original.recv},
    {"__recv_chk", (void (*)(void))on_fortified_recv, &original.fortified_recv},
    {"recvmsg", (void (*)(void))on_recvmsg, &original.recvmsg},
    {"readv", (void (*)(void))on_readv, &original.readv},
    {"send", (void (*)(void))on_send, &original.send},
    {"sendmsg", (void (*)(void))on_sendmsg, &original.sendmsg},
    {"getsockopt", (void (*)(void))on_getsockopt, &original.getsockopt},
};

/* With io_uring, the kernel fills libfabric's buffers without any of those calls. */
static int refuse_io_uring(struct rkt_error *error) {
    static const char *const VARIABLES[] = {"FI_TCP_IO_URING", "FI_NET_IO_URING"};
    for (size_t i = 0; i < sizeof VARIABLES / sizeof *VARIABLES; i++) {
        const char *value = getenv(VARIABLES[i]);
        if (value != NULL && strcmp(value, "0") != 0) {
            return rkt_fail(error, RKT_NO_DEVICE,
                            "%s is set. With io_uring, what a peer sends cannot be checked before "
                            "libfabric parses it. Unset the variable.",
                            VARIABLES[i]);
        }
    }
    return 0;
}

/* libfabric is never unloaded and will call this code, so a JVM must not unload it either. */
static void stay_loaded(void) {
    Dl_info self;
    if (dladdr(IMPORTS, &self) != 0) {
        dlopen(self.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_NODELETE);
    }
}

int fabric_intercept(struct fabric_transport *fabric, struct rkt_error *error) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static bool done;

    if (refuse_io_uring(error) < 0) {
        return -1;
    }
    pthread_mutex_lock(&lock);
    int result = 0;
    if (!done) {
        stay_loaded();
        /* By the provider's own table, since a provider can be a library of its own. */
        result =
            fabric_replace_imports(fabric->fabric->ops, IMPORTS, sizeof IMPORTS / sizeof *IMPORTS);
        done = result == 0;
    }
    pthread_mutex_unlock(&lock);
    return result == 0 ? 0 : rkt_fail_system(error, "intercept libfabric's socket calls", result);
}
