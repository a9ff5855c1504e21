// The attributes that have a little grammar of their own.
#include <ctype.h>

#include "ir/geometry.h"
#include "read/hlo/parser.h"

// Up to three numbers for each dimension.
typedef struct {
  int rank;
  int64_t parts[3][IRG_MAX_RANK];
} axes;

// `1_2x0_0`: dimensions are separated by `x`, and their numbers by `_`. Those left out are 0.
static bool take_axes(mlir_cursor *text, int most_parts, axes *out) {
  *out = (axes){0};
  do {
    IRG_TRY(out->rank < IRG_MAX_RANK);
    int part = 0;
    do {
      IRG_TRY(part < most_parts && hlo_take_integer(text, &out->parts[part++][out->rank]));
    } while (mlir_accept(text, "_"));
    out->rank++;
  } while (mlir_accept(text, "x"));
  return true;
}

static void set_parts(hlo_parser *parser, const axes *values, const irg_key keys[3]) {
  for (int part = 0; part < 3; part++)
    hlo_set_list(parser, keys[part], values->parts[part], values->rank);
}

// `{[0:4], [0:8:2]}`
bool hlo_convert_slice(hlo_parser *parser, irg_opcode opcode, mlir_cursor *text) {
  axes ranges = {0};
  IRG_TRY(opcode == IRG_OP_SLICE && mlir_accept(text, "{"));
  for (; mlir_accept(text, "["); ranges.rank++) {
    int d = ranges.rank;
    IRG_TRY(d < IRG_MAX_RANK && hlo_take_integer(text, &ranges.parts[0][d]) &&
            mlir_accept(text, ":") && hlo_take_integer(text, &ranges.parts[1][d]));
    ranges.parts[2][d] = 1;
    IRG_TRY((!mlir_accept(text, ":") || hlo_take_integer(text, &ranges.parts[2][d])) &&
            mlir_accept(text, "]"));
    mlir_accept(text, ",");
  }
  set_parts(parser, &ranges,
            (irg_key[]){IRG_ATTR_START_INDICES, IRG_ATTR_LIMIT_INDICES, IRG_ATTR_STRIDES});
  return mlir_accept(text, "}");
}

bool hlo_convert_padding(hlo_parser *parser, irg_opcode opcode, mlir_cursor *text) {
  axes amounts;
  IRG_TRY(opcode == IRG_OP_PAD && take_axes(text, 3, &amounts));
  set_parts(parser, &amounts,
            (irg_key[]){IRG_ATTR_PADDING_LOW, IRG_ATTR_PADDING_HIGH, IRG_ATTR_PADDING_INTERIOR});
  return true;
}

static irg_key window_key(irg_opcode opcode, irg_view field) {
  bool convolves = opcode == IRG_OP_CONVOLUTION;
  if (irg_view_is(field, "size")) return IRG_ATTR_WINDOW_DIMENSIONS;
  if (irg_view_is(field, "stride")) return IRG_ATTR_WINDOW_STRIDES;
  if (irg_view_is(field, "pad")) return IRG_ATTR_PADDING;
  if (opcode == IRG_OP_SELECT_AND_SCATTER) return IRG_ATTR_NONE;
  if (irg_view_is(field, "lhs_dilate"))
    return convolves ? IRG_ATTR_LHS_DILATION : IRG_ATTR_BASE_DILATIONS;
  if (irg_view_is(field, "rhs_dilate"))
    return convolves ? IRG_ATTR_RHS_DILATION : IRG_ATTR_WINDOW_DILATIONS;
  return convolves && irg_view_is(field, "rhs_reversal") ? IRG_ATTR_WINDOW_REVERSAL : IRG_ATTR_NONE;
}

static void set_window_padding(hlo_parser *parser, const axes *amounts) {
  int64_t pairs[2 * IRG_MAX_RANK];
  for (int i = 0; i < 2 * amounts->rank; i++) pairs[i] = amounts->parts[i % 2][i / 2];
  hlo_set_list(parser, IRG_ATTR_PADDING, pairs, 2 * amounts->rank);
  parser->converted.items[parser->converted.count - 1].columns = 2;
}

// `{size=3x3 stride=2x2 pad=1_1x1_1}`
bool hlo_convert_window(hlo_parser *parser, irg_opcode opcode, mlir_cursor *text) {
  IRG_TRY(opcode == IRG_OP_CONVOLUTION || opcode == IRG_OP_REDUCE_WINDOW ||
          opcode == IRG_OP_SELECT_AND_SCATTER);
  IRG_TRY(mlir_accept(text, "{"));
  while (!mlir_accept(text, "}")) {
    irg_key key = window_key(opcode, mlir_take_word(text));
    axes values;
    IRG_TRY(key && mlir_accept(text, "=") &&
            take_axes(text, key == IRG_ATTR_PADDING ? 2 : 1, &values));
    if (key == IRG_ATTR_PADDING) {
      set_window_padding(parser, &values);
    } else if (key != IRG_ATTR_WINDOW_DIMENSIONS ||
               opcode != IRG_OP_CONVOLUTION) {  // The kernel has the size.
      hlo_set_list(parser, key, values.parts[0], values.rank);
    }
  }
  return true;
}

// One operand's `b01f`. `keys` are those of its two letters, then of its digits.
static bool take_labels(hlo_parser *parser, mlir_cursor *text, const char letters[2],
                        const irg_key keys[3]) {
  int64_t places[12] = {0};
  unsigned seen = 0;
  int rank = 0;
  for (char c = mlir_peek(text); isalnum((unsigned char)c) && rank < IRG_COUNT_OF(places);
       c = mlir_peek(text)) {
    bool is_digit = c >= '0' && c <= '9';
    IRG_TRY(is_digit || c == letters[0] || c == letters[1]);
    int slot = is_digit ? 2 + (c - '0') : c == letters[1];
    seen |= 1U << slot;
    places[slot] = rank++;
    text->at++;
  }
  IRG_TRY(rank >= 2 && seen == (1U << rank) - 1);
  hlo_set_list(parser, keys[0], &places[0], 1);
  hlo_set_list(parser, keys[1], &places[1], 1);
  hlo_set_list(parser, keys[2], &places[2], rank - 2);
  return true;
}

// `b01f_01io->b01f`
bool hlo_convert_labels(hlo_parser *parser, irg_opcode opcode, mlir_cursor *text) {
  return opcode == IRG_OP_CONVOLUTION &&
         take_labels(parser, text, "bf", irg_convolution_labels[0]) && mlir_accept(text, "_") &&
         take_labels(parser, text, "io", irg_convolution_labels[1]) && mlir_accept(text, "->") &&
         take_labels(parser, text, "bf", irg_convolution_labels[2]);
}

static bool take_sizes(mlir_cursor *text, const char *open, const char *close,
                       irg_shape *out_sizes) {
  *out_sizes = (irg_shape){0};
  IRG_TRY(mlir_accept(text, open));
  do {
    IRG_TRY(out_sizes->rank < IRG_MAX_RANK &&
            hlo_take_integer(text, &out_sizes->dims[out_sizes->rank++]));
  } while (mlir_accept(text, ","));
  return mlir_accept(text, close) && irg_shape_is_sane(out_sizes) && irg_shape_is_static(out_sizes);
}

// `[4,2]T(1,0)`: count up in that shape, and transpose.
static bool take_iota(hlo_parser *parser, mlir_cursor *text, int64_t count,
                      const int64_t **out_ids) {
  irg_shape counted;
  IRG_TRY(take_sizes(text, "[", "]", &counted));
  irg_shape order = {counted.rank, {0}};
  for (int d = 0; d < order.rank; d++) order.dims[d] = d;
  IRG_TRY(mlir_peek(text) != 'T' || take_sizes(text, "T(", ")", &order));
  IRG_TRY(order.rank == counted.rank && count == irg_shape_count(&counted) && count > 0 &&
          count <= XLA_MOST_DEVICES);

  int64_t strides[IRG_MAX_RANK];
  irg_shape_strides(&counted, strides);
  irg_shape transposed = {0};
  for (int d = 0; d < order.rank; d++) {
    IRG_TRY(order.dims[d] < order.rank);
    irg_shape_append(&transposed, counted.dims[order.dims[d]]);
  }
  int64_t *ids = IRG_ARENA_NEW(&parser->module->arena, int64_t, count);
  int64_t index[IRG_MAX_RANK] = {0};
  for (int64_t i = 0; i < count; i++, irg_shape_next_index(&transposed, index)) {
    for (int d = 0; d < order.rank; d++) ids[i] += index[d] * strides[order.dims[d]];
  }
  *out_ids = ids;
  return true;
}

// `[2,4]<=[4,2]T(1,0)`: the ids on the right, read in the shape on the left.
bool hlo_convert_iota_groups(hlo_parser *parser, mlir_cursor *text) {
  irg_shape groups;
  const int64_t *ids = NULL;
  IRG_TRY(take_sizes(text, "[", "]", &groups) && groups.rank == 2 && mlir_accept(text, "<=") &&
          take_iota(parser, text, irg_shape_count(&groups), &ids));
  IRG_PUSH(parser->converted, (irg_attribute){IRG_ATTR_REPLICA_GROUPS,
                                              {(int)irg_shape_count(&groups), ids},
                                              .columns = (int)groups.dims[1]});
  return true;
}

// `(0,2,1,3)` or `([2,2]T(1,0))`
static bool take_mesh_devices(hlo_parser *parser, mlir_cursor *text, xla_mesh *mesh) {
  IRG_TRY(mlir_accept(text, "("));
  if (mlir_peek(text) == '[')
    return take_iota(parser, text, mesh->device_count, &mesh->devices) && mlir_accept(text, ")");
  int64_t *devices = IRG_ARENA_NEW(&parser->module->arena, int64_t, mesh->device_count);
  for (int i = 0; i < mesh->device_count; i++)
    IRG_TRY((i == 0 || mlir_accept(text, ",")) && hlo_take_integer(text, &devices[i]) &&
            devices[i] >= 0 && devices[i] < XLA_MOST_DEVICES);
  mesh->devices = devices;
  return mlir_accept(text, ")");
}

// `['x'=2,'y'=4] {'y'}`: a group is the devices that differ only along the axes in braces. Any
// `, device_ids=(...)` before those has been split off as an attribute of its own.
bool hlo_convert_mesh_groups(hlo_parser *parser, mlir_cursor *text) {
  xla_mesh mesh;
  IRG_TRY(xla_take_mesh(text, &parser->module->arena, &mesh));
  irg_view rest;
  if (!mlir_peek(text) && hlo_take_attribute(parser, "device_ids", &rest))
    *text = mlir_cursor_on(rest);
  IRG_TRY((mlir_peek(text) != '(' || take_mesh_devices(parser, text, &mesh)) &&
          mlir_accept(text, "{"));
  xla_axis along[XLA_MOST_AXES];
  int count = 0;
  for (; !mlir_accept(text, "}"); mlir_accept(text, ","))
    IRG_TRY(count < XLA_MOST_AXES && xla_take_axis(text, &mesh, &along[count++]));
  irg_attribute groups;
  IRG_TRY(xla_group_devices(&mesh, along, count, &parser->module->arena, &groups));
  IRG_PUSH(parser->converted, groups);
  return true;
}
