// A part of a program, made into a program of its own, with its data.
#ifndef IRGATE_CASE_SUBGRAPH_H
#define IRGATE_CASE_SUBGRAPH_H

#include "ir/module.h"

// Zero-initialise it. Its ops may point into the program that it was cut from.
typedef struct {
  irg_module *module;
  irg_function *function;
  IRG_VECTOR(irg_tensor *) inputs;  // One for each parameter.
  IRG_VECTOR(bool) is_weight;
} irg_subgraph;

// Starts an empty function.
void irg_subgraph_begin(irg_subgraph *out_subgraph);
void irg_subgraph_add_input(irg_subgraph *subgraph, irg_tensor *input, bool is_weight);
void irg_subgraph_free(irg_subgraph *subgraph);

// Those in regions too.
int irg_subgraph_op_count(const irg_subgraph *subgraph);

// A visitor that sets the value's place in an array of booleans.
void irg_mark_value(irg_value value, void *marks);

// The op that defines each value, or NULL for a parameter. Free the array.
const irg_op **irg_find_definitions(const irg_function *function);

#endif
