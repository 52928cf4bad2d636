#include "src/cli/channel.h"

#include "base/size.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

void packet_put(Packet *packet, const void *value, size_t size) {
    text_append_bytes(&packet->bytes, value, size);
}

void packet_take(Packet *packet, void *value, size_t size) {
    size_t present = size_min(size, packet->bytes.length - packet->taken);
    memset(value, 0, size);
    memcpy(value, text_string(&packet->bytes) + packet->taken, present);
    packet->taken += present;
}

void packet_put_text(Packet *packet, const char *text) {
    packet_put(packet, text, strlen(text) + 1);
}

const char *packet_take_text(Packet *packet) {
    const char *text = text_string(&packet->bytes) + packet->taken;
    packet->taken = size_min(packet->taken + strlen(text) + 1, packet->bytes.length);
    return text;
}

void packet_put_error(Packet *packet, const Error *error) {
    packet_put(packet, &error->kind, sizeof error->kind);
    packet_put_text(packet, error_ok(error) ? "" : error->text);
}

void packet_take_error(Packet *packet, Error *error) {
    ErrorKind kind;
    packet_take(packet, &kind, sizeof kind);
    error_set(error, kind, "%s", packet_take_text(packet));
}

void packet_free(Packet *packet) {
    text_free(&packet->bytes);
    packet->taken = 0;
}

static bool send_all(int socket, const char *data, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t count = send(socket, data + done, size - done, MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR)
            return false;
        done += count < 0 ? 0 : (size_t)count;
    }
    return true;
}

bool channel_send(int socket, Header header, const Packet *packet) {
    header.bytes = packet->bytes.length;
    return send_all(socket, (const char *)&header, sizeof header) &&
           send_all(socket, packet->bytes.data, packet->bytes.length);
}

static bool receive_all(int socket, Packet *packet, uint64_t size, ChannelWait *wait, void *context) {
    char block[1 << 14];
    while (packet->bytes.length < size) {
        if (wait && !wait(context))
            return false;
        ssize_t count = recv(socket, block, size_min(sizeof block, size - packet->bytes.length), 0);
        if (count > 0)
            packet_put(packet, block, (size_t)count);
        else if (count == 0 || errno != EINTR)
            return false;
    }
    return true;
}

bool channel_receive(int socket, Header *header, Packet *packet, ChannelWait *wait, void *context) {
    Packet head = {0};
    bool has_header = receive_all(socket, &head, sizeof *header, wait, context);
    packet_take(&head, header, sizeof *header);
    packet_free(&head);
    return has_header && receive_all(socket, packet, header->bytes, wait, context);
}
