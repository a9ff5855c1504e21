// What the parent and a worker say to each other: a length, a JSON object, and maybe tensors.
#ifndef IRGATE_RUN_MESSAGE_H
#define IRGATE_RUN_MESSAGE_H

#include "base/json.h"
#include "base/text.h"
#include "run/shared_tensors.h"

typedef struct {
  json_t *body;
  int memfd, store;  // See shared_tensors.h. A store comes only with a memfd.
} irg_message;

#define IRG_MESSAGE(body) ((irg_message){body, IRG_NO_MEMFD, IRG_NO_MEMFD})
#define IRG_NO_MESSAGE IRG_MESSAGE(NULL)

void irg_message_free(irg_message *message);

// JSON strings must be UTF-8, and paths need not be. These carry any bytes, or NULL, unchanged.
json_t *irg_wire_bytes(const char *bytes);
char *irg_wire_take_bytes(const json_t *value);

json_t *irg_wire_error(const irg_error *error);
void irg_wire_take_error(const json_t *value, irg_error *out_error);

// One end of a stream socket, with the part of a message that has arrived or is still to leave.
// Neither direction blocks, so the caller can wait with a deadline.
typedef struct {
  int socket;
  irg_text incoming, outgoing;
  size_t sent;
  int incoming_files[2], outgoing_files[2];  // The memfd and the store.
} irg_channel;

typedef enum {
  IRG_TRANSFER_DONE,
  IRG_TRANSFER_PENDING,  // Poll the socket, then call again.
  IRG_TRANSFER_CLOSED,
  IRG_TRANSFER_GARBLED,
} irg_transfer;

irg_channel irg_channel_on(int socket);
void irg_channel_close(irg_channel *channel);

// Queues a message. Its files must stay open until `irg_channel_flush` is done.
void irg_channel_post(irg_channel *channel, const irg_message *message);
irg_transfer irg_channel_flush(irg_channel *channel);

// The two ends take turns, so at most one message is under way.
irg_transfer irg_channel_receive(irg_channel *channel, irg_message *out_message);

#endif
