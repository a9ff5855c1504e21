#include "backends/contract/subject.h"

#include <dlfcn.h>
#include <sys/mman.h>

bool contract_load(const char *library, char **options, int option_count, contract_subject *subject,
                   irg_error *error) {
  for (int i = 0; i < option_count; i++) {
    char *equals = strchr(options[i], '=');
    if (!equals) return irg_fail(error, "'%s' is not KEY=VALUE", options[i]);
    *equals = '\0';
    IRG_PUSH(subject->keys, options[i]);
    IRG_PUSH(subject->values, equals + 1);
  }
  char *path = irg_format("%s%s", strchr(library, '/') ? "" : "./", library);
  void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  free(path);
  if (!handle) return irg_fail(error, "%s", dlerror());
  const irg_backend_table *(*entry)(void) = NULL;
  *(void **)&entry = dlsym(handle, "irgate_backend");
  const irg_backend_table *theirs = entry ? entry() : NULL;
  if (!theirs) return irg_fail(error, "%s gives no table through irgate_backend", library);
  irg_backend_table *table = memcpy(&subject->table, theirs, IRG_MIN(theirs->size, sizeof *table));
  return (table->open && table->describe && table->compile && table->bind && table->execute &&
          table->fetch && table->release && table->close) ||
         irg_fail(error, "the table of %s lacks its size or a function", library);
}

static irg_backend_error *fresh_error(contract_subject *subject) {
  subject->error = (irg_backend_error){.size = sizeof subject->error};
  return &subject->error;
}

irg_backend_code contract_open(contract_subject *subject, void **out_backend) {
  irg_backend_options options = {sizeof options, subject->keys.count, subject->keys.items,
                                 subject->values.items};
  return subject->table.open(&options, out_backend, fresh_error(subject));
}

static void release(contract_subject *subject) {
  if (subject->is_compiled) subject->table.release(subject->executable);
  subject->is_compiled = false;
}

void contract_tidy(contract_subject *subject) {
  release(subject);
  for (int i = 0; i < subject->inputs.count; i++) {
    munmap((void *)subject->inputs.items[i]->data, subject->inputs.items[i]->byte_count + 1);
  }
  subject->inputs.count = 0;
  irg_arena_free(&subject->arena);
}

const irg_backend_tensor *contract_input(contract_subject *subject, irg_element element,
                                         irg_shape shape, const void *data) {
  size_t size = irg_shape_count(&shape) * irg_element_bytes(element);
  void *copy = mmap(NULL, size + 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (copy == MAP_FAILED) irg_test_fail("out of memory");
  mprotect(memcpy(copy, data, size), size + 1, PROT_READ);
  irg_backend_tensor *tensor = IRG_ARENA_NEW(&subject->arena, irg_backend_tensor, 1);
  *tensor = (irg_backend_tensor){
      sizeof *tensor, element,
      shape.rank,     IRG_ARENA_COPY(&subject->arena, shape.dims, IRG_MAX_RANK),
      copy,           size};
  IRG_PUSH(subject->inputs, tensor);
  return tensor;
}

irg_backend_code contract_try(contract_subject *subject, const contract_program *program) {
  release(subject);
  const irg_backend_tensor **inputs =
      IRG_ARENA_NEW(&subject->arena, const irg_backend_tensor *, MOST_INPUTS);
  int count = 0;
  for (; count < MOST_INPUTS && program->inputs[count]; count++) {
    irg_backend_tensor *described = IRG_ARENA_COPY(&subject->arena, program->inputs[count], 1);
    if (!(program->weights >> count & 1)) described->data = NULL;
    inputs[count] = described;
  }
  irg_backend_program given = {.size = sizeof given,
                               .text = program->text,
                               .text_length = strlen(program->text),
                               .input_count = count,
                               .inputs = inputs,
                               .output_count = program->output_count};
  irg_backend_code code =
      subject->table.compile(subject->backend, &given, &subject->executable, fresh_error(subject));
  subject->is_compiled = code == IRG_BACKEND_OK;
  return code;
}

bool contract_compile(contract_subject *subject, const contract_program *program) {
  if (contract_try(subject, program) == IRG_BACKEND_OK) return true;
  const char *reason = subject->error.message;
  if (!reason[0]) irg_test_fail("compile failed, and gave no reason");
  print_message("refused: %.*s\n", (int)strcspn(reason, "\n"), reason);
  return false;
}

static void require(const contract_subject *subject, const char *call, irg_backend_code code) {
  if (code != IRG_BACKEND_OK) irg_test_fail("%s failed: %s", call, subject->error.message);
}

void contract_execute(contract_subject *subject) {
  require(subject, "execute", subject->table.execute(subject->executable, fresh_error(subject)));
}

void contract_bind_and_execute(contract_subject *subject, const irg_backend_tensor *const *inputs) {
  require(subject, "bind", subject->table.bind(subject->executable, inputs, fresh_error(subject)));
  contract_execute(subject);
}

typedef struct {
  irg_backend_sink sink;  // First, so that `reserve` finds the rest.
  irg_arena *arena;
  int poison;
  irg_element element;
  irg_shape shape;
  size_t size;
  void *memory;
} recording_sink;

static void *reserve(irg_backend_sink *sink, int32_t element, int32_t rank, const int64_t *dims) {
  recording_sink *self = (recording_sink *)sink;
  bool is_expected = element == (int32_t)self->element && rank == self->shape.rank &&
                     (rank == 0 || memcmp(dims, self->shape.dims, rank * sizeof *dims) == 0);
  if (!is_expected) return NULL;
  self->memory = irg_arena_allocate(self->arena, self->size + 1, 1);
  return memset(self->memory, self->poison, self->size + 1);
}

// As a worker does, it fetches twice, over different bytes.
void contract_expect(contract_subject *subject, int index, irg_element element, irg_shape shape,
                     const void *data) {
  static const int poisons[] = {0xA5, 0x5A};
  size_t size = irg_shape_count(&shape) * irg_element_bytes(element);
  for (int i = 0; i < IRG_COUNT_OF(poisons); i++) {
    recording_sink target = {
        {sizeof target.sink, reserve}, &subject->arena, poisons[i], element, shape, size, NULL};
    irg_backend_code code =
        subject->table.fetch(subject->executable, index, &target.sink, fresh_error(subject));
    if (!target.memory) {
      irg_test_fail("output %d was not reserved as %s. %s", index,
                    irg_tensor_type_label(element, &shape).text, subject->error.message);
    }
    require(subject, "fetch", code);
    assert_memory_equal(target.memory, data, size);
    assert_int_equal(((const uint8_t *)target.memory)[size], poisons[i]);
  }
}
