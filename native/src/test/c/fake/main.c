/* The verbs driver against a fake card. */
#include "card.h"

int main(void) { return run_inlet_tests() + run_connection_tests(); }
