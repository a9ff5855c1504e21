// Runs a launch: fills the bindings, runs each workgroup, and takes the outputs.
#include <inttypes.h>
#include <string.h>

#include "base/limits.h"
#include "base/system.h"
#include "kernel/machine.h"

// A binding that nothing may write has no races, and so needs no histories.
static void add_bindings(gpu_machine *machine) {
  const irg_dispatch_interface *interface = &machine->dispatch->interface;
  for (int i = 0; i < interface->subspans.count; i++) {
    const irg_subspan *subspan = &interface->subspans.items[i];
    int size = irg_element_bytes(subspan->element);
    gpu_buffer *known = gpu_find_binding(machine, subspan->binding);
    gpu_buffer *buffer = known ? known : gpu_add_buffer(machine, GPU_GLOBAL, size);
    buffer->binding = subspan->binding;
    buffer->is_read_only = subspan->is_read_only && (!known || buffer->is_read_only);
    buffer->memory.granule = IRG_MIN(buffer->memory.granule, size);
  }
  for (int i = 0; i < machine->buffers.count; i++) {
    if (machine->buffers.items[i]->is_read_only) machine->buffers.items[i]->memory.granule = 0;
  }
}

static gpu_memory *memory_of(const gpu_machine *machine, int64_t binding) {
  return &gpu_find_binding(machine, binding)->memory;
}

static bool place_inputs(gpu_machine *machine, irg_tensor *const *inputs) {
  for (int i = 0; i < machine->launch->inputs.count; i++) {
    const irg_launch_input *input = &machine->launch->inputs.items[i];
    if (!gpu_find_binding(machine, input->binding)) continue;  // The kernel has no use for it.
    if (!gpu_memory_place(memory_of(machine, input->binding), input->offset,
                          irg_tensor_bytes(inputs[i]), inputs[i]->data)) {
      return irg_past_limit(machine->error, IRG_LIMIT_TENSOR_MIB, "the launch's memory");
    }
  }
  return true;
}

static bool run_workgroup(gpu_machine *machine) {
  for (gpu_space space = GPU_GLOBAL; space <= GPU_WORKGROUP; space++) {
    IRG_TRY(gpu_fence(machine, space));
    machine->workgroup_epochs[space] = machine->epochs[space];
  }
  machine->unspent_id = machine->workgroup;
  machine->iterations_around = 1;
  return gpu_run_region(machine, &machine->dispatch->ops.items[0]->regions[0], NULL);
}

static bool take_output(gpu_machine *machine, int index, irg_tensor **out_tensor) {
  const irg_launch_output *output = &machine->launch->outputs.items[index];
  irg_tensor *tensor = irg_tensor_new(output->element, &output->shape, machine->error);
  IRG_TRY(*out_tensor = tensor);
  size_t written = gpu_memory_copy_out(memory_of(machine, output->binding), output->offset,
                                       irg_tensor_bytes(tensor), tensor->data);
  if (written == irg_tensor_bytes(tensor)) return true;
  int64_t position = (int64_t)written / irg_element_bytes(tensor->element);
  irg_fail(machine->error,
           "the kernel left element %s of output %d unwritten (byte %" PRId64 " of binding %" PRId64
           ")",
           irg_position_label(&tensor->shape, position).text, index,
           output->offset + (int64_t)written, output->binding);
  return irg_fail_at(machine->error, machine->dispatch->ops.items[0]->location);
}

static void free_machine(gpu_machine *machine) {
  irg_tensors_free(machine->values, machine->dispatch->value_count);
  for (int i = 0; i < machine->buffers.count; i++) {
    gpu_memory_free(&machine->buffers.items[i]->memory);
    free(machine->buffers.items[i]);
  }
  free(machine->buffers.items);
  free(machine->buffer_of_op);
}

bool irg_launch_run(const irg_launch *launch, const irg_dispatch *dispatch,
                    irg_tensor *const *inputs, int64_t most_work, irg_tensor **out_outputs,
                    irg_warnings *warnings, irg_error *error) {
  const int64_t *size =
      launch->workgroup_size[0] ? launch->workgroup_size : dispatch->interface.workgroup_size;
  const int64_t *grid = launch->workgroups;
  gpu_mask everyone = {.count = (int)(size[0] * size[1] * size[2])};
  gpu_machine machine = {
      .dispatch = dispatch,
      .launch = launch,
      .warnings = warnings,
      .error = error,
      .workgroup_size = {size[0], size[1], size[2]},
      .thread_count = everyone.count,
      .wave_size = (int)dispatch->interface.subgroup_size,
      .workgroup_count = grid[0] ? grid[0] * grid[1] * grid[2] : 1,
      .active = &everyone,
      .values = IRG_NEW(irg_tensor *, dispatch->value_count),
      .buffer_of_op = IRG_NEW(int, dispatch->ops.count),
      .bytes_left = irg_limit_value(IRG_LIMIT_TENSOR_MIB) << 20,
      .most_work = most_work,
      .deadline_ns = irg_now_ns() + irg_limit_value(IRG_LIMIT_LOOP_SECONDS) * 1000000000,
  };
  memset(everyone.threads, true, everyone.count);
  everyone.waves = UINT32_MAX >> (32 - IRG_CEIL_DIV(everyone.count, machine.wave_size));
  add_bindings(&machine);

  bool ok = place_inputs(&machine, inputs);
  for (; ok && machine.workgroup < machine.workgroup_count; machine.workgroup++) {
    ok = run_workgroup(&machine);
  }
  for (int i = 0; i < launch->outputs.count; i++) out_outputs[i] = NULL;
  for (int i = 0; ok && i < launch->outputs.count; i++) {
    ok = take_output(&machine, i, &out_outputs[i]);
  }
  if (!ok) irg_tensors_release(out_outputs, launch->outputs.count);
  free_machine(&machine);
  return ok;
}
