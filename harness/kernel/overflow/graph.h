// Where constants can flow. The nodes are values, by their numbers, of either kind of IR.
#ifndef IRGATE_KERNEL_OVERFLOW_GRAPH_H
#define IRGATE_KERNEL_OVERFLOW_GRAPH_H

#include "kernel/warning.h"

// Which constants an edge lets through, and whether it changes their sign.
enum {
  FLOW_HIGH = 1,
  FLOW_PLUS_INFINITY = 2,
  FLOW_LOW = 4,
  FLOW_MINUS_INFINITY = 8,
  FLOW_POSITIVE = FLOW_HIGH | FLOW_PLUS_INFINITY,
  FLOW_NEGATIVE = FLOW_LOW | FLOW_MINUS_INFINITY,
  FLOW_INFINITE = FLOW_PLUS_INFINITY | FLOW_MINUS_INFINITY,
  FLOW_ALL = FLOW_POSITIVE | FLOW_NEGATIVE,
  FLOW_NEGATED = 16,
};

typedef struct flow_graph flow_graph;

flow_graph *flow_graph_new(int node_count);

// Adds a warning for each conversion that something too large reaches, and frees the graph.
void flow_graph_finish(flow_graph *graph, irg_warnings *warnings);

// Add ops in the order of the program.

void flow_add_constant(flow_graph *graph, int to, const irg_tensor *elements, int line);
void flow_add_edge(flow_graph *graph, int from, int to, unsigned passes);

// For an op with one source, whose every element comes from that.
void flow_add_copy(flow_graph *graph, int from, int to);

// `to` is the greater of the two, or the lesser.
void flow_add_extremum(flow_graph *graph, int a, int b, int to, bool is_maximum);

// `to` is `operand`, held between the two bounds.
void flow_add_clamp(flow_graph *graph, int low, int operand, int high, int to);

// What made a `select`'s condition, if a comparison did.
typedef struct {
  int left, right;  // -1 if none did.
  bool holds_if_less, holds_if_greater;
} flow_comparison;

void flow_add_select(flow_graph *graph, flow_comparison condition, int if_true, int if_false,
                     int to);

// `name` is that of the result, or empty.
void flow_add_conversion(flow_graph *graph, int from, int to, irg_element element, const char *op,
                         irg_view name, irg_location location);

#endif
