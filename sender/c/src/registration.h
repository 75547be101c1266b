/* The courier's side of registering and unregistering the caller's memory. */
#ifndef REGISTRATION_H
#define REGISTRATION_H

#include "courier.h"

/* Answers each request. Returns false if the link had to be closed for one. */
bool serve_regions(struct courier *courier);

#endif
