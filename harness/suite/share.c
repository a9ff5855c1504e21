#include "suite/share.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "result/filter.h"

enum { MOST_SHARDS = 100000 };

bool irg_share_parse_shard(irg_share *share, const char *text, irg_error *error) {
  char *copy = irg_duplicate(text);
  char *slash = strchr(copy, '/');
  if (slash) *slash = '\0';
  int64_t number = 0;
  int64_t count = 0;
  bool ok = slash && irg_parse_integer(slash + 1, 1, MOST_SHARDS, &count) &&
            irg_parse_integer(copy, 1, count, &number);
  free(copy);
  share->shard_number = (int)number;
  share->shard_count = (int)count;
  return ok || irg_fail(error, "--shard takes I/N, with I from 1 to N and N up to %d, not '%s'",
                        MOST_SHARDS, text);
}

typedef struct {
  const char *name;
  int index;
} card;

static int by_name(const void *a, const void *b) {
  return strcmp(((const card *)a)->name, ((const card *)b)->name);
}

// The files that the filter may match, in the order of their names. Free it.
static card *sorted_deck(const irg_share *share, const char *const *names, int count,
                         int *out_size) {
  card *deck = IRG_NEW(card, count);
  *out_size = 0;
  for (int i = 0; i < count; i++) {
    if (irg_filter_may_select_in(share->filter, names[i]))
      deck[(*out_size)++] = (card){names[i], i};
  }
  qsort(deck, *out_size, sizeof *deck, by_name);
  return deck;
}

int irg_share_choose(const irg_share *share, const char *const *names, int count,
                     bool *out_is_chosen) {
  for (int i = 0; i < count; i++) out_is_chosen[i] = false;
  int size = 0;
  card *deck = sorted_deck(share, names, count, &size);
  for (int i = IRG_MAX(share->shard_number - 1, 0); i < size; i += IRG_MAX(share->shard_count, 1)) {
    out_is_chosen[deck[i].index] = true;
  }
  free(deck);
  return size;
}

irg_digest irg_share_digest(const irg_share *share, const char *const *names, int count) {
  int size = 0;
  card *deck = sorted_deck(share, names, count, &size);
  irg_text all = {0};
  irg_text_append(&all, "");
  for (int i = 0; i < size; i++) {
    irg_text_append_view(&all, (irg_view){deck[i].name, strlen(deck[i].name) + 1});
  }
  irg_digest digest = irg_digest_bytes(irg_text_view(&all));
  free(all.data);
  free(deck);
  return digest;
}
