// Defines NAME, a `run_function` for the scalar type SCALAR. It computes a tile of sums side by
// side, each in a vector lane of its own and in index order, so it gives the plain loop's bits.

FOR_EACH_PROCESSOR
static void NAME(const irg_matrix *a, const irg_matrix *b, const irg_matrix *sums, bool apart) {
  typedef SCALAR vector __attribute__((vector_size(VECTOR_BYTES)));
  enum { WIDTH = TILE_VECTORS * (VECTOR_BYTES / sizeof(SCALAR)) };
  typedef union {
    vector vectors[TILE_VECTORS];
    SCALAR lanes[WIDTH];
  } strip;

  strip panel[IRG_SUM_RUN];
  for (int64_t left = 0; left < sums->columns; left += WIDTH) {
    int64_t width = IRG_MIN(sums->columns - left, WIDTH);
    size_t bytes = width * sizeof(SCALAR);
    for (int64_t k = 0; k < b->rows; k++) {
      const SCALAR *from = (const SCALAR *)b->data + k * b->row_stride + left * b->column_stride;
      if (width == WIDTH && b->column_stride == 1) {
        memcpy(&panel[k], from, sizeof(strip));
        continue;
      }
      panel[k] = (strip){0};
      for (int64_t j = 0; j < width; j++) panel[k].lanes[j] = from[j * b->column_stride];
    }

    for (int64_t top = 0; top < sums->rows; top += TILE_ROWS) {
      int64_t height = IRG_MIN(sums->rows - top, TILE_ROWS);
      SCALAR *corner = (SCALAR *)sums->data + top * sums->row_stride + left;
      strip before[TILE_ROWS];
      const SCALAR *rows[TILE_ROWS];
      vector tile[TILE_ROWS][TILE_VECTORS];
      for (int i = 0; i < TILE_ROWS; i++) {
        int64_t row = IRG_MIN(i, height - 1);  // Past the bottom edge, the last row is repeated.
        rows[i] = (const SCALAR *)a->data + (top + row) * a->row_stride;
        before[i] = (strip){0};
        copy_lanes(&before[i], corner + row * sums->row_stride, bytes);
      }
      for (int i = 0; i < TILE_ROWS; i++) {
        for (int v = 0; v < TILE_VECTORS; v++) {
          tile[i][v] = apart ? (vector){0} : before[i].vectors[v];
        }
      }
      for (int64_t k = 0; k < b->rows; k++) {
        for (int i = 0; i < TILE_ROWS; i++) {
          SCALAR factor = rows[i][k * a->column_stride];
          for (int v = 0; v < TILE_VECTORS; v++) tile[i][v] += factor * panel[k].vectors[v];
        }
      }
      strip after[TILE_ROWS];
      for (int i = 0; i < TILE_ROWS; i++) {
        for (int v = 0; v < TILE_VECTORS; v++) {
          after[i].vectors[v] = apart ? before[i].vectors[v] + tile[i][v] : tile[i][v];
        }
      }
      for (int i = 0; i < height; i++) copy_lanes(corner + i * sums->row_stride, &after[i], bytes);
    }
  }
}

#undef NAME
#undef SCALAR
