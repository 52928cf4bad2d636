/* Messages between a supervisor and its worker. Both are one program, so values go as they lie in memory. */
#pragma once

#include "base/text.h"

#include <stdint.h>

/* Starts zeroed. Values are taken in the order that they were put; past the end they are zeros and "". */
typedef struct Packet {
    Text bytes;
    size_t taken;
} Packet;

void packet_put(Packet *packet, const void *value, size_t size);
void packet_take(Packet *packet, void *value, size_t size);
void packet_put_text(Packet *packet, const char *text);
/* The text lives in the packet. */
const char *packet_take_text(Packet *packet);
void packet_put_error(Packet *packet, const Error *error);
void packet_take_error(Packet *packet, Error *error);
void packet_free(Packet *packet);

typedef enum MessageKind {
    MESSAGE_GROUP,   /* a worker begins a group; the reply has an error, or none, for each of its cases */
    MESSAGE_RESULTS, /* of the next `count` cases; the reply is empty */
    MESSAGE_END,     /* with the worker's error, or none; there is no reply */
    MESSAGE_REPLY,
} MessageKind;

typedef struct Header {
    uint64_t kind, count;
    uint64_t bytes; /* channel_send sets it */
} Header;

/* Returns once the socket can be read, or false to give up. */
typedef bool ChannelWait(void *context);

/* Both return false if the other side is gone. `wait` may be NULL. Free the packet either way. */
bool channel_send(int socket, Header header, const Packet *packet);
bool channel_receive(int socket, Header *header, Packet *packet, ChannelWait *wait, void *context);
