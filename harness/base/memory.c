#include "base/memory.h"

#include <limits.h>
#include <stdalign.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

enum { ARENA_BLOCK_BYTES = 32 * 1024 };

struct irg_arena_block {
  struct irg_arena_block *older;
  max_align_t data[];
};

static void *or_die(void *allocation) {
  if (allocation) return allocation;
  fputs("irgate: out of memory\n", stderr);
  abort();
}

void *irg_allocate(size_t count, size_t item_size) {
  return or_die(calloc(count ? count : 1, item_size));
}

void irg_expect_filling(void *block, size_t bytes) {
  const size_t huge_page = 1 << 21;
  if (bytes < 2 * huge_page) return;
  size_t skipped = -(uintptr_t)block % huge_page;
  madvise((char *)block + skipped, (bytes - skipped) / huge_page * huge_page, MADV_HUGEPAGE);
}

void *irg_allocate_scratch(size_t bytes) {
  return or_die(aligned_alloc(64, IRG_CEIL_DIV(bytes, 64) * 64));
}

char *irg_duplicate(const char *text) { return or_die(strdup(text)); }

char *irg_format(const char *format, ...) {
  char *text = NULL;
  va_list arguments;
  va_start(arguments, format);
  int length = vasprintf(&text, format, arguments);
  va_end(arguments);
  return or_die(length < 0 ? NULL : text);
}

void *irg_vector_grow(void *items, int count, int *capacity, size_t item_size) {
  if (count < *capacity) return items;
  if (*capacity > INT_MAX / 2) return or_die(NULL);
  *capacity = *capacity ? *capacity * 2 : 8;
  return or_die(reallocarray(items, *capacity, item_size));
}

void *irg_arena_allocate(irg_arena *arena, size_t count, size_t item_size) {
  size_t bytes = 0;
  if (__builtin_mul_overflow(count, item_size, &bytes)) return or_die(NULL);
  bytes = IRG_CEIL_DIV(IRG_MAX(bytes, 1), alignof(max_align_t)) * alignof(max_align_t);
  if (bytes > arena->remaining) {
    size_t capacity = IRG_MAX(bytes, ARENA_BLOCK_BYTES);
    struct irg_arena_block *block = irg_allocate(1, sizeof *block + capacity);
    block->older = arena->newest;
    *arena = (irg_arena){.newest = block, .cursor = (char *)block->data, .remaining = capacity};
  }
  void *allocation = arena->cursor;
  arena->cursor += bytes;
  arena->remaining -= bytes;
  return allocation;
}

void *irg_arena_copy(irg_arena *arena, const void *items, size_t count, size_t item_size) {
  void *copy = irg_arena_allocate(arena, count, item_size);
  if (count) memcpy(copy, items, count * item_size);
  return copy;
}

char *irg_arena_text(irg_arena *arena, const char *text, size_t length) {
  char *copy = irg_arena_allocate(arena, length + 1, 1);
  if (length) memcpy(copy, text, length);
  return copy;
}

char *irg_arena_adopt(irg_arena *arena, char *text) {
  char *copy = text ? irg_arena_text(arena, text, strlen(text)) : NULL;
  free(text);
  return copy;
}

void irg_arena_free(irg_arena *arena) {
  while (arena->newest) {
    struct irg_arena_block *block = arena->newest;
    arena->newest = block->older;
    free(block);
  }
  *arena = (irg_arena){0};
}

void irg_strings_free(irg_strings *strings) {
  for (int i = 0; i < strings->count; i++) free(strings->items[i]);
  free(strings->items);
  *strings = (irg_strings){0};
}
