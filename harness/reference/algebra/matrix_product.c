// The sums are cut into patches, which share nothing and so run on all cores. A patch goes through
// the terms a block at a time, and only that block of each factor is ever in the working type.
#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"
#include "reference/algebra/tile.h"
#include "reference/rounding.h"

// A block of the right factor and a patch stay in the second-level cache.
enum { BLOCK_TERMS = 256, PATCH_BYTES = 3 << 17, PATCH_ROW_BYTES = 1 << 10 };
enum { MOST_PATCH_ROWS = 1536, LEAST_PATCH_ROWS = 96, LINE_BYTES = 64 };

// In cycles: what is worth starting a thread for.
static const double grain_cost = 2e5;

typedef struct {
  irg_matrix a, b, sums;
  irg_tile tile;
  int64_t run;  // As `irg_sum_run` gives it.
  int64_t patch_rows, patch_columns, depth;
} product;

static int64_t rounded_up(int64_t count, int64_t unit) { return IRG_CEIL_DIV(count, unit) * unit; }

static bool lies_in_rows(const irg_matrix *matrix) { return llabs(matrix->column_stride) <= 1; }

// Packs `b` as panels of [rows, the tile's columns], one after another.
static void pack_panels(const product *self, irg_matrix b, char *panels, char *line) {
  irg_element working = self->sums.element;
  int64_t bytes = irg_element_bytes(working), width = self->tile.columns;
  int64_t whole = b.columns / width * width;
  if (whole < b.columns) memset(panels + whole * b.rows * bytes, 0, width * b.rows * bytes);
  if (lies_in_rows(&b) && b.columns > 1) {
    for (int64_t k = 0; k < b.rows; k++) {
      irg_load_row(&b, k, working, line);
      for (int64_t left = 0; left < b.columns; left += width) {
        char *row = panels + (left * b.rows + k * width) * bytes;
        int64_t length = IRG_MIN(b.columns - left, width) * bytes;
        if (length == LINE_BYTES) {  // The usual length, for which a call costs more than the copy.
          memcpy(row, line + left * bytes, LINE_BYTES);
        } else {
          memcpy(row, line + left * bytes, length);
        }
      }
    }
    return;
  }
  irg_matrix columns = irg_matrix_transposed(b);
  for (int64_t left = 0, count = 0; left < b.columns; left += count) {
    count = IRG_MIN(IRG_MIN(b.columns - left, IRG_TILE_MOST_ROWS), width - left % width);
    for (int64_t j = 0; j < count; j++)
      irg_load_row(&columns, left + j, working, line + j * b.rows * bytes);
    char *top = panels + (left / width * width * b.rows + left % width) * bytes;
    self->tile.transfer(&(irg_matrix){working, line, b.rows, count, 1, .column_stride = b.rows},
                        &(irg_matrix){working, top, b.rows, count, width, .column_stride = 1},
                        false);
  }
}

typedef struct {
  char *panels, *strip;
  irg_matrix totals;  // Of whole tiles.
} workspace;

// Multiplies the strip by each panel. Each of those tiles fetches its share of the `next` rows.
static void add_strip(const product *self, const workspace *room, int64_t depth, irg_matrix totals,
                      irg_matrix next) {
  const irg_tile *tile = &self->tile;
  int64_t bytes = irg_element_bytes(totals.element);
  int64_t panels = IRG_CEIL_DIV(totals.columns, tile->columns);
  int64_t share = lies_in_rows(&next) ? IRG_CEIL_DIV(next.rows, panels) : 0;
  irg_tile_job job = {.strip = room->strip,
                      .depth = depth,
                      .sums_stride = totals.row_stride,
                      .is_blank = totals.is_blank,
                      .terms_in_line = LINE_BYTES / irg_element_bytes(next.element)};
  for (int64_t left = 0, top = 0; left < totals.columns; left += tile->columns) {
    job.panel = room->panels + left * depth * bytes;
    job.sums = irg_matrix_at(&totals, 0, left);
    job.next = irg_matrix_rows(next, top, IRG_MIN(next.rows - top, share));
    top += job.next.rows;
    tile->multiply(&job);
  }
}

static void add_block(const product *self, irg_matrix a, irg_matrix b, irg_matrix totals,
                      const workspace *room) {
  int64_t height = self->tile.rows, row_bytes = b.rows * irg_element_bytes(totals.element);
  pack_panels(self, b, room->panels, room->strip);
  for (int64_t top = 0; top < a.rows; top += height) {
    // Past the bottom edge, the last row is repeated.
    for (int64_t i = 0; i < height; i++)
      irg_load_row(&a, IRG_MIN(top + i, a.rows - 1), totals.element, room->strip + i * row_bytes);
    add_strip(self, room, b.rows, irg_matrix_rows(totals, top, height),
              irg_matrix_rows(a, top + height, IRG_MIN(a.rows - top - height, height)));
  }
}

static void add_run(const product *self, irg_matrix a, irg_matrix b, irg_matrix totals,
                    const workspace *room) {
  for (int64_t first = 0; first < b.rows; first += self->depth, totals.is_blank = false) {
    int64_t depth = IRG_MIN(b.rows - first, self->depth);
    add_block(self, irg_matrix_columns(a, first, depth), irg_matrix_rows(b, first, depth), totals,
              room);
  }
}

static void add_patch(const product *self, irg_matrix a, irg_matrix b, irg_matrix sums,
                      const workspace *room) {
  const irg_tile *tile = &self->tile;
  bool is_of_tiles =
      sums.column_stride == 1 && sums.rows % tile->rows == 0 && sums.columns % tile->columns == 0;
  int64_t run = self->run ? self->run : b.rows;
  for (int64_t start = 0; start < b.rows; start += run, sums.is_blank = false) {
    int64_t length = IRG_MIN(b.rows - start, run);
    bool is_apart = self->run && !sums.is_blank, is_in_place = is_of_tiles && !is_apart;
    irg_matrix totals =
        irg_matrix_columns(irg_matrix_rows(room->totals, 0, sums.rows), 0, sums.columns);
    totals.is_blank = is_apart || sums.is_blank;
    if (!is_in_place && !totals.is_blank) {
      memset(
          totals.data, 0,
          rounded_up(sums.rows, tile->rows) * totals.row_stride * irg_element_bytes(sums.element));
      tile->transfer(&sums, &totals, false);
    }
    add_run(self, irg_matrix_columns(a, start, length), irg_matrix_rows(b, start, length),
            is_in_place ? sums : totals, room);
    if (!is_in_place) tile->transfer(&totals, &sums, is_apart);
  }
}

static void add_patches(void *context, int64_t first, int64_t end) {
  const product *self = context;
  int64_t bytes = irg_element_bytes(self->sums.element), columns = self->patch_columns;
  int64_t panel_bytes = rounded_up(self->depth * columns * bytes, LINE_BYTES);
  int64_t total_bytes = rounded_up(self->patch_rows * columns * bytes, LINE_BYTES);
  int64_t strip_bytes = IRG_MAX(IRG_TILE_MOST_ROWS * self->depth, columns) * bytes;
  char *panels = irg_allocate_scratch(panel_bytes + total_bytes + strip_bytes);
  workspace room = {panels,
                    panels + panel_bytes + total_bytes,
                    {self->sums.element, panels + panel_bytes, self->patch_rows, columns, columns,
                     .column_stride = 1}};
  int64_t across = IRG_CEIL_DIV(self->sums.columns, columns);
  for (int64_t patch = first; patch < end; patch++) {
    int64_t top = patch / across * self->patch_rows, left = patch % across * columns;
    int64_t height = IRG_MIN(self->sums.rows - top, self->patch_rows);
    int64_t width = IRG_MIN(self->sums.columns - left, columns);
    add_patch(self, irg_matrix_rows(self->a, top, height), irg_matrix_columns(self->b, left, width),
              irg_matrix_columns(irg_matrix_rows(self->sums, top, height), left, width), &room);
  }
  free(panels);
}

static product plan_product(irg_tile tile, int64_t run, irg_matrix a, irg_matrix b,
                            irg_matrix sums) {
  int64_t bytes = irg_element_bytes(sums.element);
  int64_t columns = IRG_MIN(rounded_up(sums.columns, tile.columns), PATCH_ROW_BYTES / bytes);
  int64_t rows = IRG_MIN(PATCH_BYTES / (columns * bytes), MOST_PATCH_ROWS);
  // Patches of equal height, and two at least if there are enough rows.
  int64_t down = IRG_MAX(IRG_CEIL_DIV(sums.rows, rows), sums.rows >= 2 * LEAST_PATCH_ROWS ? 2 : 1);
  int64_t depth = IRG_MIN(BLOCK_TERMS, b.rows);
  return (product){
      a, b, sums, tile, run, rounded_up(IRG_CEIL_DIV(sums.rows, down), tile.rows), columns, depth};
}

// In cycles, roughly. Elements that do not lie in rows are moved one at a time.
static double cost_of(const product *self) {
  const double in_a_row = 0.25, alone = 1.5;
  double rows = (double)rounded_up(self->sums.rows, self->tile.rows);
  double columns = (double)rounded_up(self->sums.columns, self->tile.columns);
  int64_t packs_of_a = IRG_CEIL_DIV(self->sums.columns, self->patch_columns);
  int64_t packs_of_b = IRG_CEIL_DIV(self->sums.rows, self->patch_rows);
  double per_term =
      2 * rows * columns / self->tile.columns +
      (double)packs_of_a * rows * (lies_in_rows(&self->a) ? in_a_row : alone) +
      (double)packs_of_b * (double)self->b.columns * (lies_in_rows(&self->b) ? in_a_row : alone);
  return per_term * (double)self->b.rows +
         2 * rows * (double)self->b.columns * (lies_in_rows(&self->sums) ? in_a_row : alone);
}

void irg_matrix_add_product(const irg_reference_options *options, irg_matrix a, irg_matrix b,
                            irg_matrix sums) {
  if (sums.rows == 0 || sums.columns == 0 || b.rows == 0) return;
  if (options->summation == IRG_SUM_BLOCKED_BACKWARDS) {
    a = irg_matrix_columns_reversed(a);
    b = irg_matrix_rows_reversed(b);
  }
  irg_tile tile = irg_tile_for(sums.element, options->fuses_products);
  int64_t run = irg_sum_run(options, sums.element);
  // The transposed product has the same terms in the same order, and may read a weight as it lies.
  product straight = plan_product(tile, run, a, b, sums);
  product turned = plan_product(tile, run, irg_matrix_transposed(b), irg_matrix_transposed(a),
                                irg_matrix_transposed(sums));
  product *chosen = cost_of(&turned) < cost_of(&straight) ? &turned : &straight;
  int64_t patches = IRG_CEIL_DIV(chosen->sums.rows, chosen->patch_rows) *
                    IRG_CEIL_DIV(chosen->sums.columns, chosen->patch_columns);
  irg_share_out(patches, 1 + (int64_t)(grain_cost * (double)patches / cost_of(chosen)), add_patches,
                chosen);
}
