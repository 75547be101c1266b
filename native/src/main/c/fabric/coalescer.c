#include "fabric/coalescer.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* A larger message costs about as much to copy as its own system call does. */
enum { CAPACITY = 256 * 1024, MAX_MESSAGE = 9 * 1024 };

bool coalescer_add(struct coalescer *coalescer, const struct msghdr *message, size_t size) {
    if (size > MAX_MESSAGE || size > CAPACITY - coalescer->end) {
        return false;
    }
    if (coalescer->bytes == NULL) {
        coalescer->bytes = malloc(CAPACITY);
    }
    if (coalescer->bytes == NULL) {
        return false;
    }
    for (size_t i = 0; i < message->msg_iovlen; i++) {
        const struct iovec *piece = &message->msg_iov[i];
        if (piece->iov_len > 0) {
            memcpy(coalescer->bytes + coalescer->end, piece->iov_base, piece->iov_len);
            coalescer->end += piece->iov_len;
        }
    }
    return true;
}

bool coalescer_flush(struct coalescer *coalescer, int fd, __typeof__(send) *send_bytes) {
    size_t left = coalescer->end - coalescer->written;
    if (left == 0) {
        return true;
    }
    ssize_t result =
        send_bytes(fd, coalescer->bytes + coalescer->written, left, MSG_NOSIGNAL | MSG_MORE);
    if (result < 0) {
        return false;
    }
    if ((size_t)result < left) {
        coalescer->written += (size_t)result;
        errno = EAGAIN;
        return false;
    }
    coalescer->written = coalescer->end = 0;
    return true;
}
