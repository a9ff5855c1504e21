// A dispatch is a GPU kernel as IREE has it after bufferization and distribution: a function of one
// thread, over vectors and memrefs. docs/reference/kernels.md says what it means.
#ifndef IRGATE_KERNEL_DISPATCH_H
#define IRGATE_KERNEL_DISPATCH_H

#include "kernel/warning.h"

// Where a dispatch stands in a text, which it borrows.
typedef struct {
  irg_view text;  // From the aliases that it may use to the next function.
  size_t start;   // Of the function, within `text`.
  int line;
  irg_view name;
  int module;  // Among the document's.
} irg_dispatch_site;

typedef IRG_VECTOR(irg_dispatch_site) irg_dispatch_sites;

// The functions of complete modules that take memrefs from bindings. Free `items`.
irg_dispatch_sites irg_find_dispatches(const irg_document *document);

typedef struct irg_dispatch irg_dispatch;

// Reads and verifies it. The site's text must outlive the result.
IRG_MUST_USE irg_dispatch *irg_dispatch_read(const irg_dispatch_site *site, irg_error *error);
void irg_dispatch_free(irg_dispatch *dispatch);

// One view that the dispatch takes of a binding.
typedef struct {
  int64_t binding;
  irg_element element;
  irg_shape shape;
  bool is_read_only;
} irg_subspan;

typedef struct {
  int64_t workgroup_size[3];  // Zeros if the function does not say.
  int64_t subgroup_size;
  int64_t constant_count;
  int64_t workgroup_bytes;  // Of the allocations whose size is static.
  bool needs_grid;          // It asks for its workgroup's id, and does not say how many there are.
  IRG_VECTOR(irg_subspan) subspans;
} irg_dispatch_interface;

const irg_dispatch_interface *irg_dispatch_interface_of(const irg_dispatch *dispatch);

// Its ops in the order of the text, the function itself apart.
int irg_dispatch_op_count(const irg_dispatch *dispatch);
const char *irg_dispatch_op_name(const irg_dispatch *dispatch, int index);

// Appends text that changes with the dispatch, but not with its place, indentation or locations.
void irg_dispatch_digest(const irg_dispatch *dispatch, irg_text *text);

#endif
