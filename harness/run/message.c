#include "run/message.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { MAX_BODY_BYTES = 256 << 20, RECEIVE_BYTES = 1 << 14 };

void irg_message_free(irg_message *message) {
  json_decref(message->body);
  irg_memfd_close(&message->memfd);
  irg_memfd_close(&message->store);
  *message = IRG_NO_MESSAGE;
}

// Each byte travels as the code point of the same number.
json_t *irg_wire_bytes(const char *bytes) {
  if (!bytes) return json_null();
  irg_text text = {0};
  for (const unsigned char *byte = (const unsigned char *)bytes; *byte; byte++) {
    if (*byte >= 0x80) *irg_text_extend(&text, 1) = (char)(0xC0 | *byte >> 6);
    *irg_text_extend(&text, 1) = (char)(*byte >= 0x80 ? *byte & 0xBF : *byte);
  }
  json_t *string = json_string(text.data ? text.data : "");
  free(text.data);
  return string;
}

char *irg_wire_take_bytes(const json_t *value) {
  const unsigned char *unit = (const unsigned char *)json_string_value(value);
  if (!unit) return NULL;
  irg_text bytes = {0};
  for (; *unit; unit += *unit >= 0x80 && unit[1] ? 2 : 1) {
    *irg_text_extend(&bytes, 1) = (char)(*unit >= 0x80 ? *unit << 6 | (unit[1] & 0x3F) : *unit);
  }
  return irg_text_take(&bytes);
}

json_t *irg_wire_error(const irg_error *error) {
  return json_pack("{sb si si so}", "unsupported", error->kind == IRG_ERROR_UNSUPPORTED, "line",
                   error->location.line, "column", error->location.column, "message",
                   irg_wire_bytes(error->message));
}

void irg_wire_take_error(const json_t *value, irg_error *out_error) {
  char *message = irg_wire_take_bytes(json_object_get(value, "message"));
  bool unsupported = irg_json_get_bool(value, "unsupported");
  irg_error_set(out_error, unsupported ? IRG_ERROR_UNSUPPORTED : IRG_ERROR_INVALID, "%s",
                message ? message : "");
  out_error->location.line = (int32_t)irg_json_get_integer(value, "line");
  out_error->location.column = (int32_t)irg_json_get_integer(value, "column");
  free(message);
}

irg_channel irg_channel_on(int socket) {
  return (irg_channel){.socket = socket,
                       .incoming_files = {IRG_NO_MEMFD, IRG_NO_MEMFD},
                       .outgoing_files = {IRG_NO_MEMFD, IRG_NO_MEMFD}};
}

static void close_incoming_files(irg_channel *channel) {
  irg_memfd_close(&channel->incoming_files[0]);
  irg_memfd_close(&channel->incoming_files[1]);
}

void irg_channel_close(irg_channel *channel) {
  if (channel->socket >= 0) close(channel->socket);
  close_incoming_files(channel);
  free(channel->incoming.data);
  free(channel->outgoing.data);
  *channel = irg_channel_on(-1);
}

static int append_json(const char *bytes, size_t count, void *text) {
  irg_text_append_view(text, (irg_view){bytes, count});
  return 0;
}

void irg_channel_post(irg_channel *channel, const irg_message *message) {
  uint32_t length = 0;
  channel->outgoing.length = 0;
  irg_text_extend(&channel->outgoing, sizeof length);
  json_dump_callback(message->body, append_json, &channel->outgoing, JSON_COMPACT);
  length = (uint32_t)(channel->outgoing.length - sizeof length);
  memcpy(channel->outgoing.data, &length, sizeof length);
  channel->sent = 0;
  channel->outgoing_files[0] = message->memfd;
  channel->outgoing_files[1] = message->store;
}

typedef struct {
  _Alignas(struct cmsghdr) char bytes[CMSG_SPACE(2 * sizeof(int))];
} control_buffer;

static irg_transfer after_failed_call(void) {
  return errno == EAGAIN || errno == EINTR ? IRG_TRANSFER_PENDING : IRG_TRANSFER_CLOSED;
}

irg_transfer irg_channel_flush(irg_channel *channel) {
  while (channel->sent < channel->outgoing.length) {
    struct iovec rest = {channel->outgoing.data + channel->sent,
                         channel->outgoing.length - channel->sent};
    struct msghdr packet = {.msg_iov = &rest, .msg_iovlen = 1};
    control_buffer control = {0};
    if (channel->sent == 0 && channel->outgoing_files[0] != IRG_NO_MEMFD) {
      size_t bytes = (channel->outgoing_files[1] == IRG_NO_MEMFD ? 1 : 2) * sizeof(int);
      packet.msg_control = control.bytes;
      packet.msg_controllen = CMSG_SPACE(bytes);
      struct cmsghdr *rights = CMSG_FIRSTHDR(&packet);
      rights->cmsg_len = CMSG_LEN(bytes);
      rights->cmsg_level = SOL_SOCKET;
      rights->cmsg_type = SCM_RIGHTS;
      memcpy(CMSG_DATA(rights), channel->outgoing_files, bytes);
    }
    ssize_t sent = sendmsg(channel->socket, &packet, MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent < 0) return after_failed_call();
    channel->sent += sent;
  }
  return IRG_TRANSFER_DONE;
}

static irg_transfer receive_some(irg_channel *channel) {
  char bytes[RECEIVE_BYTES];
  control_buffer control = {0};
  struct msghdr packet = {.msg_iov = &(struct iovec){bytes, sizeof bytes},
                          .msg_iovlen = 1,
                          .msg_control = control.bytes,
                          .msg_controllen = sizeof control.bytes};
  ssize_t received = recvmsg(channel->socket, &packet, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
  if (received < 0) return after_failed_call();
  if (received == 0) return IRG_TRANSFER_CLOSED;
  irg_text_append_view(&channel->incoming, (irg_view){bytes, received});
  const struct cmsghdr *rights = CMSG_FIRSTHDR(&packet);
  if (rights && rights->cmsg_type == SCM_RIGHTS) {
    close_incoming_files(channel);
    memcpy(channel->incoming_files, CMSG_DATA(rights),
           IRG_MIN(rights->cmsg_len - CMSG_LEN(0), sizeof channel->incoming_files));
  }
  return IRG_TRANSFER_DONE;
}

// The length of the body, or 0 while that is not known.
static size_t announced_length(const irg_text *incoming) {
  uint32_t length = 0;
  if (incoming->length >= sizeof length) memcpy(&length, incoming->data, sizeof length);
  return length;
}

irg_transfer irg_channel_receive(irg_channel *channel, irg_message *out_message) {
  irg_text *incoming = &channel->incoming;
  while (incoming->length < sizeof(uint32_t) + announced_length(incoming)) {
    if (announced_length(incoming) > MAX_BODY_BYTES) return IRG_TRANSFER_GARBLED;
    irg_transfer transfer = receive_some(channel);
    if (transfer != IRG_TRANSFER_DONE) return transfer;
  }
  json_t *body =
      json_loadb(incoming->data + sizeof(uint32_t), incoming->length - sizeof(uint32_t), 0, NULL);
  if (!body) return IRG_TRANSFER_GARBLED;
  *out_message = (irg_message){body, channel->incoming_files[0], channel->incoming_files[1]};
  channel->incoming_files[0] = channel->incoming_files[1] = IRG_NO_MEMFD;
  incoming->length = 0;
  return IRG_TRANSFER_DONE;
}
