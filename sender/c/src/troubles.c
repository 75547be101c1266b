#include "troubles.h"

#include <string.h>

#include "error.h"

void troubles_note(struct troubles *troubles, const char *where, const char *what) {
    size_t i = 0;
    while (i < troubles->count && i < MAX_TROUBLES - 1 &&
           strcmp(troubles->entries[i].where, where) != 0) {
        i++;
    }
    troubles->count += i == troubles->count;
    format_text(troubles->entries[i].where, sizeof troubles->entries[i].where, "%s", where);
    format_text(troubles->entries[i].what, sizeof troubles->entries[i].what, "%s", what);
}

void troubles_describe(const struct troubles *troubles, char *text, size_t capacity) {
    for (size_t i = 0; i < troubles->count; i++) {
        size_t used = strlen(text);
        format_text(text + used, capacity - used, "%s%s: %s", used > 0 ? " " : "",
                    troubles->entries[i].where, troubles->entries[i].what);
    }
}
