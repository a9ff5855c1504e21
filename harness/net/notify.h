// Messages to a chat's incoming webhook, in Slack's format.
#ifndef IRGATE_NET_NOTIFY_H
#define IRGATE_NET_NOTIFY_H

#include "base/error.h"

// Posts plain text, cut short if it is long. The error holds none of the URL's secrets.
IRG_MUST_USE bool irg_notify(const char *url, const char *text, irg_error *error);

#endif
