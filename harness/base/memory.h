// Bookkeeping allocations: zeroed blocks, growable vectors and arenas. These end the process when
// memory runs out. Tensors, whose size the input dictates, are allocated in tensor.h and can fail.
#ifndef IRGATE_BASE_MEMORY_H
#define IRGATE_BASE_MEMORY_H

#include <stddef.h>
#include <stdlib.h>

#include "base/macros.h"

// Returns `count` zeroed items, to be freed with free().
void *irg_allocate(size_t count, size_t item_size) __attribute__((returns_nonnull));
#define IRG_NEW(type, count) ((type *)irg_allocate(count, sizeof(type)))

// Not initialised, and aligned to a cache line.
void *irg_allocate_scratch(size_t bytes) __attribute__((returns_nonnull));

// Advises huge pages for a large block that is about to be filled. They take fewer faults.
void irg_expect_filling(void *block, size_t bytes);

char *irg_duplicate(const char *text) __attribute__((returns_nonnull));
char *irg_format(const char *format, ...) IRG_PRINTF(1, 2) __attribute__((returns_nonnull));

// A growable array. Zero-initialise it, and free `items`.
#define IRG_VECTOR(type) \
  struct {               \
    type *items;         \
    int count, capacity; \
  }

void *irg_vector_grow(void *items, int count, int *capacity, size_t item_size)
    __attribute__((returns_nonnull));

#define IRG_PUSH(vector, ...)                                                           \
  ((vector).items = irg_vector_grow((vector).items, (vector).count, &(vector).capacity, \
                                    sizeof(__typeof__(*(vector).items))),               \
   (vector).items[(vector).count] = (__VA_ARGS__), (void)(vector).count++)

// It owns its strings. Zero-initialise it.
typedef IRG_VECTOR(char *) irg_strings;
void irg_strings_free(irg_strings *strings);

// Many small blocks that are freed together. Zero-initialise it.
typedef struct {
  struct irg_arena_block *newest;
  char *cursor;
  size_t remaining;
} irg_arena;

// Returns `count` zeroed items, aligned for any type.
void *irg_arena_allocate(irg_arena *arena, size_t count, size_t item_size)
    __attribute__((returns_nonnull));
void *irg_arena_copy(irg_arena *arena, const void *items, size_t count, size_t item_size)
    __attribute__((returns_nonnull));
char *irg_arena_text(irg_arena *arena, const char *text, size_t length);
char *irg_arena_adopt(irg_arena *arena, char *text);  // Frees `text`. NULL gives NULL.
void irg_arena_free(irg_arena *arena);

#define IRG_ARENA_NEW(arena, type, count) ((type *)irg_arena_allocate(arena, count, sizeof(type)))
#define IRG_ARENA_COPY(arena, items, count) \
  irg_arena_copy(arena, items, count, sizeof(__typeof__(*(items))))

#endif
