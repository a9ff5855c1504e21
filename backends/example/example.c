// A whole backend in one file, to copy from. It interprets f32 arithmetic, and reports all else as
// unsupported. A real one hands `program->text` to its compiler in `compile`.
//
// The text has one op on each line, such as
//
//   %2 = "stablehlo.add"(%0, %1) : (tensor<4xf32>, tensor<4xf32>) -> (tensor<4xf32>)
//   loc("<source>":2:8)
#include <irgate/backend.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_VALUES = 256 };

typedef enum { ADD, SUBTRACT, MULTIPLY, DIVIDE, NEGATE, OPERATION_COUNT } operation;
static const char *const operation_names[OPERATION_COUNT] = {
    "stablehlo.add", "stablehlo.subtract", "stablehlo.multiply", "stablehlo.divide",
    "stablehlo.negate"};

typedef struct {
  operation operation;
  int values[3];  // The result, then the operands.
} step;

typedef struct {
  const irg_backend_tensor *like;  // The input whose shape it has.
  const float *elements;
  float *storage;  // Of a step's result.
} value;

typedef struct {
  int input_count, step_count;
  int inputs[MOST_VALUES], outputs[MOST_VALUES];
  step steps[MOST_VALUES];
  value values[MOST_VALUES];
} executable;

static irg_backend_code refuse(irg_backend_code code, const char *words, const char *subject,
                               irg_backend_error *error) {
  snprintf(error->message, sizeof error->message, "%s%s", words, subject);
  return code;
}

static irg_backend_code open_backend(const irg_backend_options *options, void **out_backend,
                                     irg_backend_error *error) {
  *out_backend = NULL;  // What outlives a program goes here: a device, a compiler's context.
  if (options->count)
    return refuse(IRG_BACKEND_FAILED, "unknown option: ", options->keys[0], error);
  return IRG_BACKEND_OK;
}

static void describe(void *backend, irg_backend_description *out_description) {
  (void)backend;
  out_description->version = "example 1.0";
}

// Reads the numbers of the values that a line names. Returns -1 if there are too many.
static int read_values(const char *line, int *out_numbers, int room) {
  int count = 0;
  for (const char *at = line; *at && *at != '\n'; at++) {
    if (*at != '%') continue;
    long number = strtol(at + 1, NULL, 10);
    if (count == room || number < 0 || number >= MOST_VALUES) return -1;
    out_numbers[count++] = (int)number;
  }
  return count;
}

// With the op's place, irgate can quote the user's own file.
static void locate(const char *line, irg_backend_error *error) {
  static const char mark[] = "loc(\"<source>\":";
  const char *place = strstr(line, mark);
  if (!place || place > line + strcspn(line, "\n")) return;
  char *colon = NULL;
  error->line = (int32_t)strtol(place + strlen(mark), &colon, 10);
  error->column = (int32_t)strtol(colon + 1, NULL, 10);
}

static irg_backend_code too_large(irg_backend_error *error) {
  return refuse(IRG_BACKEND_UNSUPPORTED, "a program this large", "", error);
}

static irg_backend_code read_op(executable *self, const char *line, irg_backend_error *error) {
  char name[64] = "";
  sscanf(line, "%*[^\"\n]\"%63[^\"]", name);
  if (!name[0]) return IRG_BACKEND_OK;  // The closing brace.
  if (strcmp(name, "func.return") == 0) {
    return read_values(line, self->outputs, MOST_VALUES) < 0 ? too_large(error) : IRG_BACKEND_OK;
  }
  step next = {0};
  while (next.operation < OPERATION_COUNT && strcmp(name, operation_names[next.operation]) != 0)
    next.operation++;
  if (next.operation == OPERATION_COUNT) {
    locate(line, error);
    return refuse(IRG_BACKEND_UNSUPPORTED, "the op ", name, error);
  }
  if (read_values(line, next.values, 3) < 0) return too_large(error);
  self->steps[self->step_count++] = next;  // Each has a value of its own, so there is room.
  return IRG_BACKEND_OK;
}

static void release(void *handle) {
  executable *self = handle;
  for (int i = 0; i < MOST_VALUES; i++) free(self->values[i].storage);
  free(self);
}

static irg_backend_code compile(void *backend, const irg_backend_program *program,
                                void **out_executable, irg_backend_error *error) {
  (void)backend;
  for (size_t i = 0; i < program->input_count; i++) {
    if (program->inputs[i]->element == IRG_F32) continue;
    return refuse(IRG_BACKEND_UNSUPPORTED, "a type other than ", "f32", error);
  }
  executable *self = calloc(1, sizeof *self);
  if (!self) return refuse(IRG_BACKEND_FAILED, "out of memory", "", error);
  self->input_count = read_values(program->text, self->inputs, MOST_VALUES);
  irg_backend_code code = self->input_count < 0 ? too_large(error) : IRG_BACKEND_OK;
  for (const char *end = strchr(program->text, '\n'); end && code == IRG_BACKEND_OK;
       end = strchr(end + 1, '\n')) {
    code = read_op(self, end + 1, error);
  }
  if (code == IRG_BACKEND_OK) {
    *out_executable = self;
  } else {
    release(self);
  }
  return code;
}

// Memory is allocated here, since `execute` is what gets timed.
static irg_backend_code bind_inputs(void *handle, const irg_backend_tensor *const *inputs,
                                    irg_backend_error *error) {
  executable *self = handle;
  for (int i = 0; i < self->input_count; i++) {
    self->values[self->inputs[i]] = (value){inputs[i], inputs[i]->data, NULL};
  }
  for (const step *each = self->steps; each < self->steps + self->step_count; each++) {
    value *result = &self->values[each->values[0]];
    result->like = self->values[each->values[1]].like;
    free(result->storage);
    result->elements = result->storage = malloc(result->like->byte_count + 1);
    if (!result->storage) return refuse(IRG_BACKEND_FAILED, "out of memory", "", error);
  }
  return IRG_BACKEND_OK;
}

static float apply(operation which, const float *a, const float *b, size_t i) {
  switch (which) {
    case ADD: return a[i] + b[i];
    case SUBTRACT: return a[i] - b[i];
    case MULTIPLY: return a[i] * b[i];
    case DIVIDE: return a[i] / b[i];
    default: return -a[i];
  }
}

static irg_backend_code execute(void *handle, irg_backend_error *error) {
  (void)error;
  executable *self = handle;
  for (const step *each = self->steps; each < self->steps + self->step_count; each++) {
    const value *result = &self->values[each->values[0]];
    const float *a = self->values[each->values[1]].elements;
    const float *b = self->values[each->values[2]].elements;
    for (size_t i = 0; i < result->like->byte_count / sizeof(float); i++) {
      result->storage[i] = apply(each->operation, a, b, i);
    }
  }
  return IRG_BACKEND_OK;
}

static irg_backend_code fetch(void *handle, size_t index, irg_backend_sink *sink,
                              irg_backend_error *error) {
  executable *self = handle;
  const value *output = &self->values[self->outputs[index]];
  void *memory = sink->reserve(sink, IRG_F32, output->like->rank, output->like->dims);
  if (output->like->byte_count == 0) return IRG_BACKEND_OK;
  if (!memory) return refuse(IRG_BACKEND_FAILED, "no room for an output", "", error);
  memcpy(memory, output->elements, output->like->byte_count);
  return IRG_BACKEND_OK;
}

static void close_backend(void *backend) { (void)backend; }

const irg_backend_table *irgate_backend(void) {
  static const irg_backend_table table = {
      .size = sizeof table,
      .open = open_backend,
      .describe = describe,
      .compile = compile,
      .bind = bind_inputs,
      .execute = execute,
      .fetch = fetch,
      .release = release,
      .close = close_backend,
  };
  return &table;
}
