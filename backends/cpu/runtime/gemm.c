#include "backends/cpu/runtime/gemm.h"

enum {
  LINE_BYTES = 64,
  LOOKAHEAD_BYTES = 8 * LINE_BYTES,  // After each tile. More would fill the queue of misses.
};

cpu_blocking cpu_blocking_of(const cpu_tile_kernels *tile, int64_t k, int64_t n, int most_depth) {
  int depth = (int)IRG_CEIL_DIV(k, IRG_CEIL_DIV(k, most_depth));
  int64_t panels = IRG_CEIL_DIV(n, tile->columns);
  int most_panels = IRG_MIN(CPU_GEMM_BLOCK / depth, CPU_GEMM_MOST_COLUMNS) / tile->columns;
  int width = (int)IRG_CEIL_DIV(panels, IRG_CEIL_DIV(panels, most_panels)) * tile->columns;
  return (cpu_blocking){*tile, k, n, depth, width};
}

static int64_t whole_panels(const cpu_blocking *blocking, int64_t columns) {
  return IRG_CEIL_DIV(columns, blocking->tile.columns) * blocking->tile.columns;
}

int64_t cpu_packed_size(const cpu_blocking *blocking) {
  return blocking->k * whole_panels(blocking, blocking->n);
}

int64_t cpu_block_count(const cpu_blocking *blocking) {
  return IRG_CEIL_DIV(blocking->k, blocking->depth) * IRG_CEIL_DIV(blocking->n, blocking->width);
}

// Blocks are packed in the order of their use: down the terms, then on to the next columns.
typedef struct {
  int64_t term, column, offset;
  int depth, width;  // The width is 0 or less past the last block.
} block_place;

static block_place place_at(const cpu_blocking *blocking, int64_t term, int64_t column) {
  int width = (int)IRG_MIN(blocking->n - column, blocking->width);
  return (block_place){term, column, column * blocking->k + term * whole_panels(blocking, width),
                       (int)IRG_MIN(blocking->k - term, blocking->depth), width};
}

static block_place place_after(const cpu_blocking *blocking, const block_place *place) {
  return place->term + place->depth < blocking->k
             ? place_at(blocking, place->term + place->depth, place->column)
             : place_at(blocking, 0, place->column + blocking->width);
}

static const char *corner(const cpu_matrix *matrix, const block_place *place) {
  return matrix->data + place->term * matrix->row_stride + place->column * matrix->column_stride;
}

static const float *widen(cpu_widening widening, const void *values, int count, float *room) {
  if (!widening.kernel) return values;
  widening.kernel(room, values, NULL, NULL, count, widening.parameter);
  return room;
}

static void pack_rows(const cpu_blocking *blocking, const cpu_matrix *matrix,
                      const block_place *place, float *out, float *room) {
  int64_t columns = blocking->tile.columns;
  const char *row = corner(matrix, place);
  for (int k = 0; k < place->depth; k++, row += matrix->row_stride) {
    blocking->tile.spread_row(out + k * columns, place->depth * columns,
                              widen(matrix->widening, row, place->width, room), place->width);
  }
}

static void pack_columns(const cpu_blocking *blocking, const cpu_matrix *matrix,
                         const block_place *place, float *out, float *room) {
  int columns = blocking->tile.columns;
  int depth = place->depth;
  for (int first = 0; first < place->width; first += columns, out += depth * columns) {
    int count = IRG_MIN(place->width - first, columns);
    const char *column = corner(matrix, place) + first * matrix->column_stride;
    int64_t stride = matrix->column_stride;
    if (matrix->widening.kernel) {
      for (int j = 0; j < count; j++)
        widen(matrix->widening, column + j * stride, depth, room + j * depth);
      column = (const char *)room;
      stride = depth * (int64_t)sizeof(float);
    }
    if (count == columns) {
      blocking->tile.spread_columns(out, column, stride, depth);
      continue;
    }
    memset(out, 0, sizeof(float) * depth * columns);
    cpu_transpose_block((char *)out, columns * (int64_t)sizeof(float), column, stride, depth, count,
                        sizeof(float));
  }
}

static bool lies_in_rows(const cpu_matrix *matrix) {
  return matrix->column_stride == matrix->element_bytes;
}

static void pack(const cpu_blocking *blocking, const cpu_matrix *matrix, const block_place *place,
                 float *out, cpu_gemm_scratch *scratch) {
  (lies_in_rows(matrix) ? pack_rows : pack_columns)(blocking, matrix, place, out, scratch->widened);
}

void cpu_pack_block(const cpu_blocking *blocking, const cpu_matrix *matrix, int64_t block,
                    float *packed, cpu_gemm_scratch *scratch) {
  int64_t runs = IRG_CEIL_DIV(blocking->k, blocking->depth);
  block_place place =
      place_at(blocking, block % runs * blocking->depth, block / runs * blocking->width);
  pack(blocking, matrix, &place, packed + place.offset, scratch);
}

cpu_lookahead cpu_lookahead_of(const void *data, int64_t bytes) {
  return (cpu_lookahead){data, 1, IRG_MIN(bytes, CPU_GEMM_BLOCK * (int64_t)sizeof(float)), 0};
}

// Past its own columns, a thread most likely goes on to the next ones.
static cpu_lookahead lookahead_to(const cpu_gemm *gemm, const block_place *place) {
  if (place->column >= gemm->blocking->n) return gemm->after;
  if (gemm->packed) {
    return cpu_lookahead_of(gemm->packed + place->offset,
                            (int64_t)sizeof(float) * place->depth * place->width);
  }
  const cpu_matrix *matrix = &gemm->matrix;
  int64_t bytes = matrix->element_bytes;
  return lies_in_rows(matrix) ? (cpu_lookahead){corner(matrix, place), place->depth,
                                                place->width * bytes, matrix->row_stride}
                              : (cpu_lookahead){corner(matrix, place), place->width,
                                                place->depth * bytes, matrix->column_stride};
}

typedef struct {
  cpu_lookahead range;
  int64_t done;  // Bytes of the current piece.
} prefetcher;

static inline void look_ahead(prefetcher *ahead) {
  cpu_lookahead *range = &ahead->range;
  for (int left = LOOKAHEAD_BYTES; left > 0 && range->piece_count > 0; left -= LINE_BYTES) {
    __builtin_prefetch(range->next + ahead->done, 0, 2);
    ahead->done += LINE_BYTES;
    if (ahead->done < range->piece_bytes) continue;
    ahead->done = 0;
    if (--range->piece_count > 0) range->next += range->stride;
  }
}

// A tile that reaches past the last column goes by way of a whole one.
static void multiply_edge(const cpu_tile_kernels *kernels, cpu_tile tile, int height, int width) {
  float whole[CPU_TILE_MOST_ROWS][CPU_TILE_MOST_COLUMNS];
  float *out = tile.out;
  int64_t out_row = tile.out_row;
  bool adds = tile.adds;
  tile.out = whole[0];
  tile.out_row = CPU_TILE_MOST_COLUMNS;
  tile.adds = false;
  kernels->multiply[height](&tile);
  for (int i = 0; i < height; i++, out += out_row) {
    for (int j = 0; j < width; j++) out[j] = adds ? out[j] + whole[i][j] : whole[i][j];
  }
}

static const float *copy_row(const cpu_gemm *gemm, const char *row, const block_place *place,
                             float *out, float *room) {
  const cpu_stream *terms = gemm->terms;
  const char *span = cpu_stream_span(terms, place->term, place->depth);
  int64_t shift = row - cpu_stream_origin(terms);
  float *gathered = gemm->widening.kernel ? room : out;
  if (!span) cpu_stream_read(terms, shift, place->term, place->depth, gathered);
  return widen(gemm->widening, span ? span + shift : (const char *)gathered, place->depth, out);
}

// Each tile of a strip asks for its share of a later strip's rows, since only a few lines can be on
// their way at once. GCC drops the calls of a function that only prefetches, unless it is inlined.
__attribute__((always_inline)) static inline void fetch_rows(const cpu_gemm *gemm,
                                                             const cpu_gemm_scratch *scratch,
                                                             const block_place *place, int strip,
                                                             int column, int64_t start) {
  const cpu_tile_kernels *tile = &gemm->blocking->tile;
  int later = strip + 2 * tile->rows, next = IRG_MIN(column + tile->columns, place->width);
  int end = IRG_MIN(later + tile->rows * next / place->width, gemm->row_count);
  for (int i = later + tile->rows * column / place->width; i < end; i++) {
    for (int byte = 0; byte < place->depth * gemm->terms->element_bytes; byte += LINE_BYTES)
      __builtin_prefetch(scratch->rows[i] + start + byte, 0, 2);
  }
}

static void multiply_block(const cpu_gemm *gemm, const block_place *place, const float *panels,
                           prefetcher ahead, cpu_gemm_scratch *scratch) {
  const cpu_tile_kernels *kernels = &gemm->blocking->tile;
  int64_t start = gemm->terms
                      ? cpu_stream_locate(gemm->terms, place->term) - cpu_stream_origin(gemm->terms)
                      : place->term * (int64_t)sizeof(float);
  // Few columns get through a piece of a long row before the processor learns to fetch the next.
  bool fetches_rows = gemm->blocking->n <= CPU_GEMM_FEW_COLUMNS &&
                      place->depth < gemm->blocking->k && gemm->terms && gemm->terms->dense;
  const float *rows[CPU_TILE_MOST_ROWS];
  cpu_tile tile = {
      .rows = rows, .depth = place->depth, .out_row = gemm->blocking->n, .adds = place->term > 0};
  for (int first = 0; first < gemm->row_count; first += kernels->rows) {
    int height = IRG_MIN(gemm->row_count - first, kernels->rows);
    for (int i = 0; i < height; i++) {
      const char *row = scratch->rows[first + i];
      rows[i] =
          gemm->terms && gemm->copies_rows
              ? copy_row(gemm, row, place, scratch->strip + i * place->depth, scratch->widened)
              : (const float *)(row + start);
    }
    int wide = CPU_TILE_MOST_SPAN / height * kernels->columns;
    for (int column = 0; column < place->width; column += kernels->columns) {
      if (fetches_rows) fetch_rows(gemm, scratch, place, first, column, start);
      tile.panel = panels + column * place->depth;
      tile.out = gemm->out + first * tile.out_row + place->column + column;
      if (kernels->multiply_wide[height] && column + wide <= place->width) {
        kernels->multiply_wide[height](&tile);
        column += wide - kernels->columns;
      } else if (column + kernels->columns <= place->width) {
        kernels->multiply[height](&tile);
      } else {
        multiply_edge(kernels, tile, height, place->width - column);
      }
      look_ahead(&ahead);
    }
  }
}

void cpu_gemm_run(const cpu_gemm *gemm, cpu_gemm_scratch *scratch) {
  const cpu_blocking *blocking = gemm->blocking;
  for (block_place place = place_at(blocking, 0, gemm->first_column);
       place.column < gemm->end_column;) {
    block_place next = place_after(blocking, &place);
    if (!gemm->packed) pack(blocking, &gemm->matrix, &place, scratch->block, scratch);
    multiply_block(gemm, &place, gemm->packed ? gemm->packed + place.offset : scratch->block,
                   (prefetcher){.range = lookahead_to(gemm, &next)}, scratch);
    place = next;
  }
}

enum { STREAMED_LENGTH = CPU_GEMM_BLOCK / (CPU_STREAMS + 1) / 16 * 16 };

// Each stream has a stretch of the columns to itself, so that it reads on through memory.
static void stream_columns(const cpu_gemm *gemm, cpu_gemm_scratch *scratch) {
  const cpu_matrix *matrix = &gemm->matrix;
  int64_t k = gemm->blocking->k,
          stretch = IRG_CEIL_DIV(gemm->end_column - gemm->first_column, CPU_STREAMS);
  for (int64_t first = gemm->first_column; first < gemm->first_column + stretch; first++) {
    for (int64_t term = 0; term < k; term += CPU_GEMM_USUAL_DEPTH) {
      int depth = (int)IRG_MIN(k - term, CPU_GEMM_USUAL_DEPTH);
      const float *columns[CPU_STREAMS];
      for (int j = 0; j < CPU_STREAMS; j++) {
        block_place place = {.term = term,
                             .column = IRG_MIN(first + j * stretch, gemm->end_column - 1)};
        columns[j] = widen(matrix->widening, corner(matrix, &place), depth,
                           scratch->block + j * STREAMED_LENGTH);
      }
      for (int i = 0; i < gemm->row_count; i++) {
        float sums[CPU_STREAMS], *out = gemm->out + i * gemm->blocking->n + first;
        gemm->blocking->tile.dot_columns(sums, (const float *)scratch->rows[i] + term, columns,
                                         depth);
        for (int j = 0; j < CPU_STREAMS && first + j * stretch < gemm->end_column; j++)
          out[j * stretch] = term ? out[j * stretch] + sums[j] : sums[j];
      }
    }
  }
}

// Leaves the sums of one run of terms in `scratch->widened`, STREAMED_LENGTH apart.
static void stream_rows(const cpu_gemm *gemm, block_place run, cpu_gemm_scratch *scratch) {
  const cpu_matrix *matrix = &gemm->matrix;
  size_t bytes = run.width * sizeof(float);
  const float *zeros = memset(scratch->block + CPU_STREAMS * STREAMED_LENGTH, 0, bytes);
  for (int i = 0; i < gemm->row_count; i++)
    memset(scratch->widened + i * STREAMED_LENGTH, 0, bytes);
  for (int64_t first = run.term; first < run.term + run.depth; first += CPU_STREAMS) {
    int count = (int)IRG_MIN(run.term + run.depth - first, CPU_STREAMS);
    const float *rows[CPU_STREAMS];
    for (int j = 0; j < CPU_STREAMS; j++) {
      block_place place = {.term = first + j, .column = run.column};
      rows[j] = j < count ? widen(matrix->widening, corner(matrix, &place), run.width,
                                  scratch->block + j * STREAMED_LENGTH)
                          : zeros;
    }
    for (int i = 0; i < gemm->row_count; i++) {
      float factors[CPU_STREAMS] = {0};
      memcpy(factors, (const float *)scratch->rows[i] + first, count * sizeof(float));
      gemm->blocking->tile.add_rows(scratch->widened + i * STREAMED_LENGTH, factors, rows,
                                    run.width);
    }
  }
}

void cpu_gemm_stream(const cpu_gemm *gemm, cpu_gemm_scratch *scratch) {
  if (!lies_in_rows(&gemm->matrix)) {
    stream_columns(gemm, scratch);
    return;
  }
  int64_t k = gemm->blocking->k;
  for (int64_t column = gemm->first_column; column < gemm->end_column; column += STREAMED_LENGTH) {
    int width = (int)IRG_MIN(gemm->end_column - column, STREAMED_LENGTH);
    for (int64_t term = 0; term < k; term += CPU_GEMM_USUAL_DEPTH) {
      stream_rows(
          gemm, (block_place){term, column, 0, (int)IRG_MIN(k - term, CPU_GEMM_USUAL_DEPTH), width},
          scratch);
      for (int i = 0; i < gemm->row_count; i++) {
        float *out = gemm->out + i * gemm->blocking->n + column;
        const float *sums = scratch->widened + i * STREAMED_LENGTH;
        for (int j = 0; j < width; j++) out[j] = term ? out[j] + sums[j] : sums[j];
      }
    }
  }
}
