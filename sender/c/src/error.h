/* Failures and their texts. */
#ifndef ERROR_H
#define ERROR_H

#include <stddef.h>

#define PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

enum { ERROR_TEXT_BYTES = 2048 };

/* Both set the calling thread's rdmakafka_error(), and return the code. */
PRINTF(2) int fail(int code, const char *format, ...);
int fail_with_constant(int code, const char *text);

/* Cuts what does not fit. */
PRINTF(3) void format_text(char *text, size_t capacity, const char *format, ...);

/* Copies a peer's or a user's bytes so that they cannot forge a log line or drive a terminal. */
void copy_printable(char *text, size_t capacity, const void *bytes, size_t size);

/* The start of a text as copy_printable() makes it, to use within one expression. */
struct excerpt {
    char text[80];
};
struct excerpt excerpt_of(const char *text, size_t size);

#endif
