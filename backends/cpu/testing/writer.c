#include "backends/cpu/testing/writer.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/testing.h"

enum { MOST_BOUND = 60 };  // A product of two such, 4,000 times over, is still exact in f32.

irg_label type_of(term t) {
  irg_label label;
  snprintf(label.text, sizeof label.text, "tensor<%.60s>",
           irg_tensor_type_label(t.element, &t.shape).text);
  return label;
}

irg_label list_of(const int64_t *items, int count) {
  irg_label label = {{0}};
  for (int i = 0, at = 0; i < count; i++)
    at += snprintf(label.text + at, sizeof label.text - at, "%s%d", i ? ", " : "", (int)items[i]);
  return label;
}

term write_op(writer *w, term result, const term *operands, int count, const char *format, ...) {
  char text[1024];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  result.id = w->next_id++;
  irg_text_format(&w->body, "  %%%d = ", result.id);
  const term *next = operands;
  for (const char *at = text; *at; at++) {
    if (*at == '$' && next < operands + count) {
      irg_text_format(&w->body, "%%%d", next++->id);
    } else {
      *irg_text_extend(&w->body, 1) = *at;
    }
  }
  irg_text_append(&w->body, " : (");
  for (int i = 0; i < count; i++)
    irg_text_format(&w->body, "%s%s", i ? ", " : "", type_of(operands[i]).text);
  irg_text_format(&w->body, ") -> %s\n", type_of(result).text);
  return result;
}

term write_input(writer *w, irg_element element, irg_shape shape, double bound) {
  term input = {w->next_id++, IRG_F32, shape, bound};
  irg_error error;
  irg_tensor *tensor = irg_tensor_new(IRG_F32, &shape, &error);
  assert_ok(tensor && w->trial.input_count < CPU_TRIAL_MOST_INPUTS, error);
  for (int64_t i = 0; i < tensor->count; i++) {
    double value = (2 * irg_random_uniform(&w->data) - 1) * bound;
    ((float *)tensor->data)[i] = (float)(w->has_fractions ? value : nearbyint(value));
  }
  irg_text_format(&w->parameters, "%s%%%d: %s", w->trial.input_count ? ", " : "", input.id,
                  type_of(input).text);
  w->trial.is_weight[w->trial.input_count] = w->trial.input_count > 0 && one_in(w, 2);
  w->trial.inputs[w->trial.input_count++] = tensor;
  return write_convert(w, input, element);
}

term write_constant(writer *w, irg_element element, irg_shape shape, int64_t value) {
  term constant = {w->next_id++, element, shape, fabs((double)value)};
  irg_text_format(&w->body, "  %%%d = stablehlo.constant dense<%d%s> : %s\n", constant.id,
                  (int)value, irg_element_is(element, IRG_KIND_FLOAT) ? ".0" : "",
                  type_of(constant).text);
  return constant;
}

term write_convert(writer *w, term x, irg_element element) {
  if (x.element == element) return x;
  term result =
      write_op(w, (term){0, element, x.shape, x.bound * 1.125}, &x, 1, "stablehlo.convert $");
  // Behind a barrier it is stored, as an argument of that type would be.
  return one_in(w, 2) ? result
                      : write_op(w, result, &result, 1, "\"stablehlo.optimization_barrier\"($)");
}

term write_binary(writer *w, const char *name, term x, term y) {
  term result = x;
  result.bound = !strcmp(name, "multiply") ? x.bound * y.bound : x.bound + y.bound;
  return write_op(w, result, (term[]){x, y}, 2, "\"stablehlo.%s\"($, $)", name);
}

term write_transpose(writer *w, term x, const int64_t *order) {
  term result = x;
  for (int d = 0; d < x.shape.rank; d++) result.shape.dims[d] = x.shape.dims[order[d]];
  return write_op(w, result, &x, 1, "stablehlo.transpose $, dims = [%s]",
                  list_of(order, x.shape.rank).text);
}

term write_reshape(writer *w, term x, irg_shape shape) {
  return write_op(w, (term){0, x.element, shape, x.bound}, &x, 1, "stablehlo.reshape $");
}

const char *region_of(const char *name, irg_element element, char out[static 256]) {
  const char *type = irg_element_name(element);
  snprintf(out, 256,
           "({^bb0(%%a: tensor<%s>, %%b: tensor<%s>): %%c = stablehlo.%s %%a, %%b : tensor<%s>\n   "
           " stablehlo.return %%c : tensor<%s>})",
           type, type, name, type, type);
  return out;
}

// The remainder keeps every input's mark on the result.
static term tamed(writer *w, term x) {
  if (x.bound <= MOST_BOUND) return x;
  x = write_binary(w, "remainder", x, write_constant(w, x.element, x.shape, 7));
  x.bound = 7;
  return x;
}

static term write_loop(writer *w, term x) {
  term counter = write_constant(w, IRG_I32, (irg_shape){0}, 0);
  term limit = write_constant(w, IRG_I32, (irg_shape){0}, between(w, 1, 3));
  term round = {w->next_id++, IRG_I32, {0}, 0};
  term state = {w->next_id++, x.element, x.shape, MOST_BOUND};
  term result = {w->next_id++, x.element, x.shape, MOST_BOUND};
  irg_text_format(
      &w->body,
      "  %%i%d, %%%d = stablehlo.while(%%%d = %%%d, %%%d = %%%d) : tensor<i32>, %s cond {\n",
      result.id, result.id, round.id, counter.id, state.id, x.id, type_of(x).text);
  term proceeds = write_op(w, (term){.element = IRG_BOOL}, (term[]){round, limit}, 2,
                           "stablehlo.compare LT, $, $");
  irg_text_format(&w->body, "  stablehlo.return %%%d : tensor<i1>\n  } do {\n", proceeds.id);
  int outer_count = w->terms.count;
  static term_writer *const steps[] = {write_elementwise, write_square_product,
                                       write_square_product, write_normalisation, write_scatter};
  for (int64_t left = between(w, 1, 3); left > 0; left--) {
    IRG_PUSH(w->terms, state);
    state = tamed(w, steps[between(w, 0, IRG_COUNT_OF(steps) - 1)](w, state));
  }
  w->terms.count = outer_count;
  round = write_binary(w, "add", round, write_constant(w, IRG_I32, (irg_shape){0}, 1));
  irg_text_format(&w->body, "  stablehlo.return %%%d, %%%d : tensor<i32>, %s\n  }\n", round.id,
                  state.id, type_of(x).text);
  return result;
}

static irg_shape random_shape(writer *w) {
  irg_shape shape = {0};
  int64_t room = w->most_elements;
  for (int64_t left = between(w, 1, 4); left > 0; left--) {
    int64_t fair = (int64_t)pow((double)room, 1.0 / (double)left);
    int64_t size = one_in(w, 8) ? 1 : between(w, fair / 3 + 1, IRG_MIN(2 * fair, room));
    if (one_in(w, 3) && size > 16) size -= size % 16;
    irg_shape_append(&shape, size);
    room /= size;
  }
  return shape;
}

static void write_outputs(writer *w) {
  irg_text values = {0};
  irg_text types = {0};
  for (int i = w->terms.count - 1; i >= 0; i--) {
    if (i < w->terms.count - 1 && !one_in(w, 5)) continue;
    term output = w->terms.items[i];
    if (output.element != IRG_F32) output = write_convert(w, output, IRG_F64);
    const char *comma = w->trial.output_count++ ? ", " : "";
    irg_text_format(&values, "%s%%%d", comma, output.id);
    irg_text_format(&types, "%s%s", comma, type_of(output).text);
  }
  w->trial.text = irg_format("func.func @main(%s) -> (%s) {\n%s  return %s : %s\n}\n",
                             w->parameters.data, types.data, w->body.data, values.data, types.data);
  free(values.data);
  free(types.data);
}

cpu_trial cpu_random_trial(uint64_t seed, bool has_fractions) {
  static term_writer *const writers[] = {
      write_elementwise,    write_elementwise, write_elementwise, write_movement,
      write_movement,       write_movement,    write_reduction,   write_normalisation,
      write_normalisation,  write_product,     write_product,     write_product,
      write_square_product, write_convolution, write_convolution, write_window,
      write_gather,         write_scatter,     write_sort,        write_loop};
  static const irg_element elements[] = {IRG_F32, IRG_F32, IRG_F32, IRG_F32,
                                         IRG_F64, IRG_I32, IRG_BF16};
  static const int64_t sizes[] = {100, 4000, 50000};
  writer w = {.random = irg_random_stream(seed, 0),
              .data = irg_random_stream(seed, 1),
              .has_fractions = has_fractions,
              .most_elements = sizes[seed % IRG_COUNT_OF(sizes)]};
  irg_element element = elements[between(&w, 0, IRG_COUNT_OF(elements) - 1)];
  term x = write_input(&w, element, random_shape(&w), 5);
  IRG_PUSH(w.terms, x);
  for (int64_t left = between(&w, 4, 12); left > 0; left--) {
    if (one_in(&w, 8) || count_of(x) < w.most_elements / 50)
      x = w.terms.items[between(&w, 0, w.terms.count - 1)];
    x = tamed(&w, writers[between(&w, 0, IRG_COUNT_OF(writers) - 1)](&w, x));
    IRG_PUSH(w.terms, x);
  }
  write_outputs(&w);
  free(w.parameters.data);
  free(w.body.data);
  free(w.terms.items);
  return w.trial;
}
