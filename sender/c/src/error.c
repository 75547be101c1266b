#include "error.h"

#include <stdarg.h>
#include <stdio.h>

#include "rdmakafka.h"

static _Thread_local char formatted[ERROR_TEXT_BYTES];
static _Thread_local const char *latest = "";

const char *rdmakafka_error(void) { return latest; }

int fail(int code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(formatted, sizeof formatted, format, arguments);
    va_end(arguments);
    return fail_with_constant(code, formatted);
}

int fail_with_constant(int code, const char *text) {
    latest = text;
    return code;
}

void format_text(char *text, size_t capacity, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, capacity, format, arguments);
    va_end(arguments);
}

void copy_printable(char *text, size_t capacity, const void *bytes, size_t size) {
    const char *from = bytes;
    size_t length = size < capacity ? size : capacity - 1;
    for (size_t i = 0; i < length; i++) {
        text[i] = (char)(from[i] >= ' ' && from[i] <= '~' ? from[i] : '?');
    }
    text[length] = '\0';
}

struct excerpt excerpt_of(const char *text, size_t size) {
    struct excerpt excerpt;
    copy_printable(excerpt.text, sizeof excerpt.text, text, size);
    return excerpt;
}
