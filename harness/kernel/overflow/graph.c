#include "kernel/overflow/graph.h"

#include <math.h>

#include "tensor/access.h"
#include "tensor/float_codec.h"

// A node keeps the largest constant of each class. Class n is bit n of an edge's `passes`.
enum { CLASS_COUNT = 4, SIGN_CLASS = 2, NO_EDGE = -1 };

// A bound this large stands for "none yet", as the start of a running maximum does.
#define VAST 1e30

typedef struct {
  double value;  // As written; 0 for none.
  int line;
} origin;

typedef struct {
  int first_edge;
  origin reached[CLASS_COUNT];
  bool is_splat;  // Of one constant, which is this:
  double splat;
} node;

typedef struct {
  int to, next;
  unsigned passes;
} edge;

typedef struct {
  int node;
  origin from;
} seed;

typedef struct {
  int from;
  irg_element element;
  const char *op;
  irg_view name;
  irg_location location;
} conversion;

struct flow_graph {
  node *nodes;
  IRG_VECTOR(edge) edges;
  IRG_VECTOR(seed) seeds;
  IRG_VECTOR(conversion) conversions;
};

flow_graph *flow_graph_new(int node_count) {
  flow_graph *graph = IRG_NEW(flow_graph, 1);
  graph->nodes = IRG_NEW(node, node_count);
  for (int i = 0; i < node_count; i++) graph->nodes[i].first_edge = NO_EDGE;
  return graph;
}

static int class_of(double value) { return (value < 0) * SIGN_CLASS + (isinf(value) != 0); }

void flow_add_constant(flow_graph *graph, int to, const irg_tensor *elements, int line) {
  if (irg_element_is(elements->element, IRG_KIND_COMPLEX) || elements->count == 0) return;
  double extremes[CLASS_COUNT] = {0};
  node *target = &graph->nodes[to];
  target->splat = irg_tensor_number(elements, 0);
  target->is_splat = true;
  for (int64_t i = 0; i < elements->count; i++) {
    double value = irg_tensor_number(elements, i);
    target->is_splat &= value == target->splat;
    if (fabs(value) > fabs(extremes[class_of(value)])) extremes[class_of(value)] = value;
  }
  for (int c = 0; c < CLASS_COUNT; c++) {
    if (extremes[c] != 0) IRG_PUSH(graph->seeds, (seed){to, {extremes[c], line}});
  }
}

void flow_add_edge(flow_graph *graph, int from, int to, unsigned passes) {
  IRG_PUSH(graph->edges, (edge){to, graph->nodes[from].first_edge, passes});
  graph->nodes[from].first_edge = graph->edges.count - 1;
}

void flow_add_copy(flow_graph *graph, int from, int to) {
  flow_add_edge(graph, from, to, FLOW_ALL);
  graph->nodes[to].is_splat = graph->nodes[from].is_splat;
  graph->nodes[to].splat = graph->nodes[from].splat;
}

// A maximum stops what is low, unless that is itself the bound: a clamp to -448 does not save a
// type that ends at -240.
static unsigned passes_of_extremum(const flow_graph *graph, int own, int other, bool is_maximum) {
  const node *bound = &graph->nodes[own];
  bool is_bound = bound->is_splat && fabs(bound->splat) < VAST && !graph->nodes[other].is_splat;
  return is_bound ? FLOW_ALL : is_maximum ? FLOW_POSITIVE : FLOW_NEGATIVE;
}

void flow_add_extremum(flow_graph *graph, int a, int b, int to, bool is_maximum) {
  flow_add_edge(graph, a, to, passes_of_extremum(graph, a, b, is_maximum));
  flow_add_edge(graph, b, to, passes_of_extremum(graph, b, a, is_maximum));
}

void flow_add_clamp(flow_graph *graph, int low, int operand, int high, int to) {
  const node *floor = &graph->nodes[low];
  const node *ceiling = &graph->nodes[high];
  bool lacks_floor = floor->is_splat && floor->splat <= -VAST;
  bool lacks_ceiling = ceiling->is_splat && ceiling->splat >= VAST;
  flow_add_edge(graph, operand, to, lacks_floor * FLOW_NEGATIVE | lacks_ceiling * FLOW_POSITIVE);
  if (!lacks_floor) flow_add_edge(graph, low, to, FLOW_ALL);
  if (!lacks_ceiling) flow_add_edge(graph, high, to, FLOW_ALL);
}

// A choice that was compared is taken only on one side of what it was compared with.
static void add_choice(flow_graph *graph, flow_comparison condition, int choice, bool on, int to) {
  unsigned passes = FLOW_ALL;
  if ((choice == condition.left) != (choice == condition.right)) {
    bool is_left = choice == condition.left;
    int other = is_left ? condition.right : condition.left;
    bool if_lower = (is_left ? condition.holds_if_less : condition.holds_if_greater) == on;
    bool if_higher = (is_left ? condition.holds_if_greater : condition.holds_if_less) == on;
    if (if_lower != if_higher) passes = passes_of_extremum(graph, choice, other, if_higher);
    // `x == c ? d : x` takes the constant out.
    if (if_lower && if_higher && graph->nodes[other].is_splat) {
      passes &= ~(1U << class_of(graph->nodes[other].splat)) | (graph->nodes[other].splat == 0);
    }
  }
  flow_add_edge(graph, choice, to, passes);
}

void flow_add_select(flow_graph *graph, flow_comparison condition, int if_true, int if_false,
                     int to) {
  add_choice(graph, condition, if_true, true, to);
  add_choice(graph, condition, if_false, false, to);
}

void flow_add_conversion(flow_graph *graph, int from, int to, irg_element element, const char *op,
                         irg_view name, irg_location location) {
  if (!irg_element_is(element, IRG_KIND_FLOAT)) return;
  if (irg_elements[element].bits != 8 || element == IRG_F8E8M0FNU) {
    flow_add_copy(graph, from, to);
    return;
  }
  IRG_PUSH(graph->conversions, (conversion){from, element, op, name, location});
  if (irg_elements[element].specials == IRG_SPECIALS_IEEE)
    flow_add_edge(graph, from, to, FLOW_INFINITE);
}

static int by_falling_size(const void *a, const void *b) {
  const seed *left = a, *right = b;
  double x = fabs(left->from.value), y = fabs(right->from.value);
  return x != y ? (x < y) - (x > y) : left->node - right->node;
}

// The largest go first, so each node and class is visited once.
static void spread(flow_graph *graph) {
  typedef struct {
    int node, class;
  } visit;
  IRG_VECTOR(visit) pending = {0};
  if (graph->seeds.count)
    qsort(graph->seeds.items, graph->seeds.count, sizeof(seed), by_falling_size);
  for (int i = 0; i < graph->seeds.count; i++) {
    seed start = graph->seeds.items[i];
    IRG_PUSH(pending, (visit){start.node, class_of(start.from.value)});
    while (pending.count) {
      visit next = pending.items[--pending.count];
      node *at = &graph->nodes[next.node];
      if (at->reached[next.class].value != 0) continue;
      at->reached[next.class] = start.from;
      for (int e = at->first_edge; e != NO_EDGE && graph->edges.items;
           e = graph->edges.items[e].next) {
        edge way = graph->edges.items[e];
        int class = way.passes & FLOW_NEGATED ? next.class ^ SIGN_CLASS : next.class;
        if (way.passes >> next.class & 1) IRG_PUSH(pending, (visit){way.to, class});
      }
    }
  }
  free(pending.items);
}

static void report(const flow_graph *graph, const conversion *site, irg_warnings *warnings) {
  for (int c = CLASS_COUNT - 1; c >= 0; c--) {
    origin constant = graph->nodes[site->from].reached[c];
    double converted = irg_float_round(site->element, constant.value);
    if (isfinite(converted) || converted == constant.value) continue;
    irg_text text = {0};
    irg_text_format(&text, "the constant %g of line %d can reach this %s", constant.value,
                    constant.line, site->op);
    if (site->name.length)
      irg_text_format(&text, ", which makes %%%.*s,", IRG_VIEW_ARGS(site->name));
    irg_text_format(&text, " and becomes %s there: ", isnan(converted) ? "NaN" : "infinite");
    irg_describe_misfit(constant.value, site->element, &text);
    irg_warnings_add(warnings, site->location, "%s. Clamp it to what this fp8 type holds",
                     text.data);
    free(text.data);
  }
}

void flow_graph_finish(flow_graph *graph, irg_warnings *warnings) {
  if (graph->conversions.count) spread(graph);
  for (int i = 0; i < graph->conversions.count; i++)
    report(graph, &graph->conversions.items[i], warnings);
  free(graph->nodes);
  free(graph->edges.items);
  free(graph->seeds.items);
  free(graph->conversions.items);
  free(graph);
}
