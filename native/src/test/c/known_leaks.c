/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
/* libfabric 1.17 leaks a list node for each endpoint. Only full stack traces can tell it apart. */
__attribute__((visibility("default"))) const char *__lsan_default_suppressions(void) {
    return "leak:fi_ep_bind";
}

__attribute__((visibility("default"))) const char *__asan_default_options(void) {
    return "fast_unwind_on_malloc=0";
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
