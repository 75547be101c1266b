/*
 * Lets a JNI library that is built on a new glibc load on an older one, such as Ubuntu 20.04's.
 * glibc 2.34 moved these functions from libdl to libc under a new version, and kept the old one.
 * On an older glibc, the JVM has already loaded libdl. The build includes this in every file.
 */
#ifndef OLD_GLIBC_H
#define OLD_GLIBC_H

#include <features.h>

#if defined(__GLIBC__) && defined(__x86_64__)
#define FIRST_GLIBC "GLIBC_2.2.5"
#elif defined(__GLIBC__) && defined(__aarch64__)
#define FIRST_GLIBC "GLIBC_2.17"
#endif

#ifdef FIRST_GLIBC
__asm__(".symver dladdr, dladdr@" FIRST_GLIBC);
__asm__(".symver dlerror, dlerror@" FIRST_GLIBC);
__asm__(".symver dlopen, dlopen@" FIRST_GLIBC);
__asm__(".symver dlsym, dlsym@" FIRST_GLIBC);
#endif

#endif
