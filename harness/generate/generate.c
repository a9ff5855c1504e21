#include "generate/generate.h"

#include "base/parallel.h"
#include "generate/fill.h"
#include "ir/assertions.h"
#include "tensor/access.h"
#include "tensor/store.h"

enum { MOST_REDRAWN_BYTES = 1 << 28, LARGE_ARGUMENT_BYTES = 1 << 20 };

// The sizes of an argument's first dynamic dimension, its second, and so on. The last serves for
// all later ones.
typedef struct {
  irg_shape list;
  int carrier_count;  // The leading arguments that carry them.
} sizes;

static int64_t size_at(const sizes *known, int index) {
  return known->list.dims[IRG_MIN(index, known->list.rank - 1)];
}

// JAX exports a shape-polymorphic function with a scalar in front for each dimension variable.
static int count_size_carriers(const irg_program *program) {
  int leading = 0;
  for (; leading < program->argument_count; leading++) {
    const irg_type *type = irg_program_input_type(program, leading);
    if (type->shape.rank || (type->element != IRG_I32 && type->element != IRG_I64)) break;
  }
  int most_dynamic = 0;
  for (int i = leading; i < program->argument_count; i++) {
    const irg_shape *shape = &irg_program_input_type(program, i)->shape;
    for (int d = 0; d < shape->rank; d++) most_dynamic += shape->dims[d] == IRG_DYNAMIC;
  }
  return IRG_MIN(IRG_MIN(leading, most_dynamic), IRG_MAX_RANK);
}

static sizes find_sizes(const irg_generation *generation, irg_tensor *const *given) {
  const irg_program *program = generation->program;
  sizes found = {.carrier_count = count_size_carriers(program)};
  for (int i = 0; i < found.carrier_count && given[i]; i++) {
    irg_shape_append(&found.list, IRG_CLAMP(irg_tensor_index(given[i], 0), 0, IRG_MAX_ELEMENTS));
  }
  bool follows_inputs = !generation->dim || found.carrier_count;
  for (int i = 0; follows_inputs && i < program->argument_count; i++) {
    const irg_shape *declared = &irg_program_input_type(program, i)->shape;
    for (int d = 0, seen = 0; given[i] && d < declared->rank; d++) {
      if (declared->dims[d] != IRG_DYNAMIC || seen++ < found.list.rank) continue;
      irg_shape_append(&found.list, given[i]->shape.dims[d]);
    }
  }
  if (found.list.rank < IRG_MAX(found.carrier_count, 1)) {
    irg_shape_append(&found.list, generation->dim ? generation->dim : IRG_DEFAULT_DIM);
  }
  return found;
}

static irg_shape static_shape(const irg_type *type, const irg_size_rule *rules,
                              const sizes *known) {
  irg_shape shape = type->shape;
  for (int d = 0, seen = 0; d < shape.rank; d++) {
    if (shape.dims[d] != IRG_DYNAMIC) continue;
    shape.dims[d] = size_at(known, seen++);
    if (rules) shape.dims[d] = irg_size_by_rule(rules[d], shape.dims[d]);
    if (type->bounds && type->bounds[d] != IRG_DYNAMIC) {
      shape.dims[d] = IRG_MIN(shape.dims[d], type->bounds[d]);
    }
  }
  return shape;
}

// By input, to free.
static irg_shape *find_shapes(const irg_program *program, irg_tensor *const *given,
                              const sizes *known) {
  const irg_program_input *inputs = program->inputs.items;
  irg_shape *shapes = IRG_NEW(irg_shape, program->inputs.count);
  for (int i = 0; i < program->inputs.count; i++) {
    shapes[i] = given[i]
                    ? given[i]->shape
                    : static_shape(irg_program_input_type(program, i), inputs[i].size_rules, known);
  }
  for (int i = 0; i < program->argument_count; i++) {
    for (int d = 0; !given[i] && inputs[i].size_rules && d < shapes[i].rank; d++) {
      irg_size_rule rule = inputs[i].size_rules[d];
      if (!rule.factor) continue;
      // The larger of two tied sizes is the one that comes near what was asked for.
      int64_t *source = &shapes[rule.argument].dims[rule.dimension];
      if (!given[rule.argument] &&
          irg_program_input_type(program, rule.argument)->shape.dims[rule.dimension] ==
              IRG_DYNAMIC) {
        *source = irg_size_by_rule(inputs[rule.argument].size_rules[rule.dimension],
                                   IRG_CEIL_DIV(shapes[i].dims[d], rule.factor));
      }
      shapes[i].dims[d] = rule.factor * IRG_MIN(*source, INT32_MAX);
    }
  }
  return shapes;
}

enum { THREADED_ELEMENTS = 1 << 20 };

// Weights may be arguments too, and a second set of them may not fit in memory.
static bool spares_large_arguments(const irg_program *program, irg_tensor *const *like, int draw) {
  size_t bytes = 0;
  for (int i = 0; like && draw == 1 && i < program->argument_count; i++)
    bytes += irg_tensor_bytes(like[i]);
  return bytes > MOST_REDRAWN_BYTES;
}

typedef struct {
  irg_filler filler;
  irg_tensor *tensor;  // NULL for one that is given.
} order;

static void fill_orders(void *context, int64_t first, int64_t end) {
  for (order *each = (order *)context + first; each < (order *)context + end; each++) {
    if (each->tensor) irg_fill(&each->filler, each->tensor);
  }
}

// One pass over the inputs. With `like`, arguments are drawn again in its shapes.
static bool generate_inputs(const irg_generation *generation, irg_tensor *const *like, int draw,
                            irg_tensor **out_inputs, irg_error *error) {
  const irg_program *program = generation->program;
  int count = program->inputs.count;
  irg_tensor *const *given = like ? like : generation->given;
  sizes known = find_sizes(generation, given);
  irg_shape *shapes = find_shapes(program, given, &known);
  irg_use *uses = irg_find_uses(program, size_at(&known, 0));
  irg_fit_index_uses(program, shapes, uses);
  irg_tensor_request *requests = IRG_NEW(irg_tensor_request, count);
  bool spares_large = spares_large_arguments(program, like, draw);
  for (int i = 0; i < count; i++) {
    if (i < known.carrier_count) uses[i] = (irg_use){.kind = IRG_USE_SIZE};
    bool is_size = uses[i].kind == IRG_USE_SIZE;
    if (is_size) uses[i].low = uses[i].high = size_at(&known, i < known.carrier_count ? i : 0);
    if (given[i] && (!like || is_size || i >= program->argument_count ||
                     (spares_large && irg_tensor_bytes(given[i]) > LARGE_ARGUMENT_BYTES))) {
      out_inputs[i] = irg_tensor_retain(given[i]);
    } else {
      requests[i] = (irg_tensor_request){irg_program_input_type(program, i)->element, &shapes[i]};
    }
  }
  bool ok = irg_store_allocate(requests, count, out_inputs, error);
  uint64_t streams = (uint64_t)draw * (UINT64_C(1) << 48) | (uint64_t)generation->attempt << 32;
  order *orders = IRG_NEW(order, count);
  int64_t elements = 0;
  for (int i = 0; ok && i < count; i++) {
    if (!requests[i].shape) continue;
    elements += (orders[i].tensor = out_inputs[i])->count;
    orders[i].filler = (irg_filler){
        .function = program->main,
        .type = irg_program_input_type(program, i),
        .use = uses[i],
        .distribution = (irg_distribution)(generation->attempt % IRG_DISTRIBUTION_COUNT),
        .keeps_to_fan_in = generation->attempt == IRG_FAN_IN_ATTEMPT,
        .dynamic_size = size_at(&known, 0),
        .random = irg_random_stream(generation->seed, streams | (uint64_t)i),
    };
  }
  irg_share_out(count, elements < THREADED_ELEMENTS ? count : 1, fill_orders, orders);
  free(orders);
  free(requests);
  free(uses);
  free(shapes);
  return ok;
}

bool irg_generate(const irg_generation *generation, irg_tensor **out_inputs, irg_error *error) {
  return generate_inputs(generation, NULL, 0, out_inputs, error);
}

bool irg_generate_others(const irg_generation *generation, irg_tensor *const *inputs, int draw,
                         irg_tensor **out_inputs, irg_error *error) {
  return generate_inputs(generation, inputs, 1 + draw, out_inputs, error);
}
