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

int irg_share_choose(const irg_share *share, const char *const *names, int count,
                     bool *out_is_chosen) {
  card *deck = IRG_NEW(card, count);
  int size = 0;
  for (int i = 0; i < count; i++) {
    out_is_chosen[i] = false;
    if (irg_filter_may_select_in(share->filter, names[i])) deck[size++] = (card){names[i], i};
  }
  qsort(deck, size, sizeof *deck, by_name);
  for (int i = IRG_MAX(share->shard_number - 1, 0); i < size; i += IRG_MAX(share->shard_count, 1)) {
    out_is_chosen[deck[i].index] = true;
  }
  free(deck);
  return size;
}
