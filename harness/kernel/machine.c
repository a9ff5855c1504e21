#include "kernel/machine.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/limits.h"
#include "base/system.h"
#include "kernel/ops/ops.h"

int gpu_op_width(const gpu_machine *machine, const gpu_op *op) {
  int width = 1;
  for (int i = 0; i < op->operand_count; i++) {
    width = IRG_MAX(width, gpu_width(gpu_operand(machine, op, i)));
  }
  return width;
}

irg_tensor *gpu_new_value(gpu_machine *machine, const gpu_type *type, int width) {
  irg_shape shape = {2, {type->rows, width}};
  machine->work += (int64_t)type->rows * width;
  return irg_tensor_zeros(type->kind == GPU_MEMREF ? IRG_I64 : type->element, &shape,
                          machine->error);
}

void gpu_assign(gpu_machine *machine, const gpu_value *value, irg_tensor *tensor) {
  irg_tensor_release(machine->values[value->number]);
  machine->values[value->number] = tensor;
}

irg_tensor *gpu_new_result(gpu_machine *machine, const gpu_op *op, int index, int width) {
  irg_tensor *result = gpu_new_value(machine, op->results[index].type, width);
  gpu_assign(machine, &op->results[index], result);
  return result;
}

void gpu_copy_rows(irg_tensor *target, int target_row, const irg_tensor *source, int source_row,
                   int count) {
  size_t size = irg_element_bytes(target->element);
  size_t row_bytes = size * gpu_width(target);
  if (gpu_width(source) == gpu_width(target)) {
    memcpy(gpu_at(target, target_row, 0), gpu_at(source, source_row, 0), count * row_bytes);
    return;
  }
  for (int i = 0; i < count; i++) {
    char *row = gpu_at(target, target_row + i, 0);
    memcpy(row, gpu_at(source, source_row + i, 0), size);
    for (size_t done = size; done < row_bytes; done *= 2) {
      memcpy(row + done, row, IRG_MIN(done, row_bytes - done));
    }
  }
}

irg_tensor *gpu_widened(gpu_machine *machine, irg_tensor *value, int width) {
  if (gpu_width(value) == width) return irg_tensor_retain(value);
  irg_shape shape = {2, {value->shape.dims[0], width}};
  irg_tensor *wide = irg_tensor_new(value->element, &shape, machine->error);
  if (wide) gpu_copy_rows(wide, 0, value, 0, (int)shape.dims[0]);
  return wide;
}

bool gpu_spend(gpu_machine *machine, int64_t work) {
  enum { WORK_BETWEEN_CLOCKS = 1 << 22 };
  machine->work += work;
  if (machine->most_work && machine->work > machine->most_work) {
    return irg_fail(machine->error, "this launch takes more work than it was allowed");
  }
  if (machine->work < machine->next_clock_work) return true;
  machine->next_clock_work = machine->work + WORK_BETWEEN_CLOCKS;
  return irg_now_ns() < machine->deadline_ns ||
         irg_past_limit(machine->error, IRG_LIMIT_LOOP_SECONDS, "this launch");
}

bool gpu_run_region(gpu_machine *machine, const gpu_region *region, irg_tensor **out_yields) {
  for (const gpu_op *op = region->first; op; op = op->next) {
    if (!gpu_spend(machine, machine->thread_count) ||
        (op->info->run && !op->info->run(machine, op))) {
      // An error that has a place is an inner op's.
      if (!machine->error->location.line) irg_error_prefix(machine->error, "%s", op->info->name);
      return irg_fail_at(machine->error, op->location);
    }
    for (int i = 0; op == region->last && i < op->operand_count; i++) {
      out_yields[i] = irg_tensor_retain(gpu_operand(machine, op, i));
    }
    for (const gpu_value *value = op->first_dying; value; value = value->next_dying) {
      gpu_assign(machine, value, NULL);
    }
  }
  return true;
}

bool gpu_fence(gpu_machine *machine, gpu_space space) {
  return ++machine->epochs[space] != 0 ||
         irg_fail(machine->error, "this launch is past the limit of 2^32 barriers");
}

gpu_buffer *gpu_add_buffer(gpu_machine *machine, gpu_space space, int granule) {
  gpu_buffer *buffer = IRG_NEW(gpu_buffer, 1);
  buffer->memory = (gpu_memory){.granule = granule, .bytes_left = &machine->bytes_left};
  buffer->number = machine->buffers.count;
  buffer->space = space;
  IRG_PUSH(machine->buffers, buffer);
  return buffer;
}

gpu_buffer *gpu_find_binding(const gpu_machine *machine, int64_t binding) {
  for (int i = 0; i < machine->buffers.count; i++) {
    gpu_buffer *buffer = machine->buffers.items[i];
    if (!buffer->allocator && buffer->binding == binding) return buffer;
  }
  return NULL;
}

irg_label gpu_thread_label(const gpu_machine *machine, int width, int thread) {
  irg_label label;
  if (width == 1 && machine->active->count == machine->thread_count) {
    snprintf(label.text, sizeof label.text, "every thread of workgroup %" PRId64,
             machine->workgroup);
    return label;
  }
  while (!machine->active->threads[thread] && thread + 1 < machine->thread_count) thread++;
  snprintf(label.text, sizeof label.text, "thread %d of workgroup %" PRId64, thread,
           machine->workgroup);
  return label;
}

void gpu_describe_fault(gpu_machine *machine, int width, int thread, const char *format, ...) {
  char message[sizeof machine->error->message / 2];
  IRG_FORMAT_INTO(message, format);
  irg_fail(machine->error, "%s (%s)", message, gpu_thread_label(machine, width, thread).text);
}

void gpu_note_nan(gpu_machine *machine, const gpu_op *op, int width, int thread,
                  const double *operands, int count) {
  for (int i = 0; i < count; i++) {
    if (isnan(operands[i])) return;
  }
  if (!gpu_is_active(machine, width, thread) ||
      !irg_warnings_admit(machine->warnings, op->location)) {
    return;
  }
  irg_text text = {0};
  irg_text_format(&text, "%s makes NaN in %%%.*s", op->info->name,
                  IRG_VIEW_ARGS(op->results[0].name));
  irg_describe_nan_source(operands, count, op->info->flow == GPU_FLOW_CONVERTS,
                          gpu_result_type(op)->element, &text);
  irg_warnings_add(machine->warnings, op->location, "%s (first in %s)", text.data,
                   gpu_thread_label(machine, width, thread).text);
  free(text.data);
}
