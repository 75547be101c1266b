/* Sends one record, and waits until Kafka has it. */
#include <rdmakafka.h>
#include <stdio.h>

int main(int argc, const char **argv) {
    if (argc < 2) {
        (void)fputs("Usage: first_record HOST:PORT [name=value]...\n", stderr);
        return 2;
    }
    rdmakafka_sender *sender;
    if (rdmakafka_open("first", argv[1], argv + 2, 60000, &sender) != 0 ||
        rdmakafka_send(sender, "hello", 5, NULL, -1, NULL) != 0 ||
        rdmakafka_flush(sender, 60000) != 0) {
        (void)fprintf(stderr, "%s\n", rdmakafka_error());
        rdmakafka_close(sender, 0, NULL);
        return 1;
    }
    puts("Kafka has the record.");
    return rdmakafka_close(sender, 0, NULL);
}
