/* Drivers load their libraries at run time, so a host needs only those of the one it uses. */
#include <dlfcn.h>
#include <string.h>

#include "core/driver.h"

int rkt_load_library(const char *soname, const struct rkt_symbol *symbols, size_t count,
                     const char *advice, struct rkt_error *error) {
    /* Never unloaded: these libraries keep state for the whole process. */
    void *library = dlopen(soname, RTLD_NOW | RTLD_LOCAL);
    if (library == NULL) {
        return rkt_fail(error, RKT_NO_LIBRARY, "Cannot load %s. %s", dlerror(), advice);
    }
    for (size_t i = 0; i < count; i++) {
        void *function = dlsym(library, symbols[i].name);
        if (function == NULL) {
            return rkt_fail(error, RKT_NO_LIBRARY, "%s is too old: it has no %s. %s", soname,
                            symbols[i].name, advice);
        }
        memcpy(symbols[i].target, &function, sizeof function);
    }
    return 0;
}
