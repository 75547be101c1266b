/*
 * Usage: emulator DESIGN LOCAL_IPV4
 *
 * designs.c lists the designs.
 * Prints the UDP port on loopback where it takes these commands, each of which gets one line back:
 *
 *   arm HOST_IPV4 QPN KEY SLOTS SLOT_BYTES   a new queue pair; answers with its numbers, as JSON
 *   send COUNT [FAULT]                       starts on so many more frames
 *   sent                                     answers with the number of frames completed
 */
#include <netinet/in.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "emulator.h"

static const struct design *design;
static const char *local_ip;
static struct card card;
static uint64_t first;     /* since the last arming */
static uint64_t run_start; /* the first frame of the last command to send */
static uint64_t posted;
static uint64_t completed;
static uint64_t wanted;
static char fault[16];

static const char *next_word(char **line) {
    const char *word = strsep(line, " \n");
    return word != NULL ? word : "";
}

static uint32_t next_number(char **line) { return (uint32_t)strtoul(next_word(line), NULL, 10); }

static void obey(char *line, char *answer, size_t room) {
    const char *command = next_word(&line);
    if (strcmp(command, "arm") == 0) {
        struct host host = {.gid = gid_of(next_word(&line))};
        host.qpn = next_number(&line);
        host.key = next_number(&line);
        host.ring_slots = next_number(&line);
        host.ring_slot_bytes = next_number(&line);
        require(host.ring_slot_bytes <= FRAME_ROOM, "fit a ring slot");
        require(design->most_pages == 0 || (host.ring_slots <= design->most_pages &&
                                            host.ring_slot_bytes % PAGE_UNIT == 0),
                "take this ring");
        card_arm(&card, design->type, host);
        first = posted = wanted = completed;
        (void)snprintf(answer, room, "{\"gid\": \"%s\", \"qpn\": %u, \"psn\": %d, \"mtu\": %d}\n",
                       local_ip, card.qp->qp_num, FIRST_PSN, MTU);
        return;
    }
    if (strcmp(command, "send") == 0) {
        run_start = wanted;
        wanted += next_number(&line);
        (void)snprintf(fault, sizeof fault, "%s", next_word(&line));
    }
    (void)snprintf(answer, room, "%lu\n", completed);
}

static void answer_command(int control) {
    char line[256] = "";
    char answer[256];
    struct sockaddr_in from;
    socklen_t size = sizeof from;
    require(recvfrom(control, line, sizeof line - 1, 0, (struct sockaddr *)&from, &size) >= 0,
            "read");
    obey(line, answer, sizeof answer);
    require(sendto(control, answer, strlen(answer), 0, (struct sockaddr *)&from, size) > 0,
            "answer");
}

/* Returns whether any frame completed. After an error, the device waits to be armed again. */
static bool transmit(void) {
    for (; posted < wanted && posted - completed < WINDOW; posted++) {
        struct ring_frame frame = {
            .number = posted,
            .in_run = posted - run_start,
            .ring_slot =
                card.host.ring_slots == 0 ? 0 : (uint32_t)((posted - first) % card.host.ring_slots),
            .bytes = (uint8_t *)card.memory->addr + posted % WINDOW * FRAME_ROOM,
            .fault = fault};
        design->send(&card, &frame);
    }
    struct ibv_wc completion;
    if (completed == wanted || ibv_poll_cq(card.cq, 1, &completion) != 1) {
        return false;
    }
    if (completion.status == IBV_WC_SUCCESS) {
        completed++;
    } else {
        printf("Stopped: %s.\n", ibv_wc_status_str(completion.status));
        posted = wanted = completed;
    }
    return true;
}

int main(int argc, char **argv) {
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    design = argc == 3 ? find_design(argv[1]) : NULL;
    require(design != NULL, "Usage: emulator DESIGN LOCAL_IPV4");
    local_ip = argv[2];
    card_open(&card, local_ip);

    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    struct pollfd control = {.fd = socket(AF_INET, SOCK_DGRAM, 0), .events = POLLIN};
    require(bind(control.fd, (struct sockaddr *)&address, size) == 0 &&
                getsockname(control.fd, (struct sockaddr *)&address, &size) == 0,
            "open the control port");
    printf("%u\n", ntohs(address.sin_port));
    for (;;) {
        bool progress = transmit();
        if (poll(&control, 1, progress ? 0 : completed < wanted ? 1 : -1) > 0) {
            answer_command(control.fd);
        }
    }
}
