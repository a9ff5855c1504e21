// Whether a launch suits a dispatch. A slip here would show only as garbage in the outputs.
#include <inttypes.h>
#include <string.h>

#include "kernel/launch.h"
#include "kernel/program.h"

static bool check_grid(const irg_launch *launch, const irg_dispatch_interface *interface,
                       irg_error *error) {
  const int64_t *own = interface->workgroup_size;
  const int64_t *size = launch->workgroup_size[0] ? launch->workgroup_size : own;
  if (!size[0]) {
    return irg_fail(error,
                    "the kernel does not say how many threads it has: give \"workgroup_size\"");
  }
  if (own[0] && memcmp(own, size, 3 * sizeof *size) != 0) {
    return irg_fail(error, "\"workgroup_size\" differs from the kernel's, which is %s",
                    irg_shape_label(&(irg_shape){3, {own[0], own[1], own[2]}}).text);
  }
  if (size[0] * size[1] * size[2] > GPU_MOST_THREADS) {
    return irg_fail(error, "a workgroup has at most %d threads", GPU_MOST_THREADS);
  }
  return launch->workgroups[0] || !interface->needs_grid ||
         irg_fail(error, "the kernel does not say how many workgroups it has: give \"workgroups\"");
}

// Bytes stand for anything, and other integers for those of their width. Unsigned ones also stand
// for floats, since that is how programs without bf16 store it.
static bool may_stand_for(irg_element given, irg_element viewed) {
  bool is_bits = irg_element_is(given, IRG_KIND_BITS);
  if (given == viewed || viewed == IRG_I8 || (is_bits && irg_element_bytes(given) == 1))
    return true;
  return is_bits && irg_element_bytes(given) == irg_element_bytes(viewed) &&
         (irg_element_is(viewed, IRG_KIND_BITS) || irg_element_is(given, IRG_KIND_UNSIGNED));
}

// An input may lie in a binding that the kernel has no use for.
static bool check_element(const irg_dispatch_interface *interface, int64_t binding,
                          irg_element element, bool is_output, irg_error *error) {
  const irg_subspan *other = NULL;
  bool is_writable = false;
  bool fits = false;
  for (int i = 0; i < interface->subspans.count; i++) {
    const irg_subspan *subspan = &interface->subspans.items[i];
    if (subspan->binding != binding) continue;
    other = subspan;
    is_writable |= !subspan->is_read_only;
    fits |= may_stand_for(element, subspan->element);
  }
  if (is_output && !is_writable) {
    return irg_fail(error, "the kernel %s binding %" PRId64, other ? "only reads" : "has no",
                    binding);
  }
  return !other || fits ||
         irg_fail(error, "it is of %s, but the kernel takes binding %" PRId64 " for %s",
                  irg_element_name(element), binding, irg_element_name(other->element));
}

static bool check_overlap(const irg_launch *launch, irg_tensor *const *inputs, int index,
                          irg_error *error) {
  const irg_launch_input *input = &launch->inputs.items[index];
  for (int i = 0; i < index; i++) {
    const irg_launch_input *other = &launch->inputs.items[i];
    int64_t begin = IRG_MAX(input->offset, other->offset);
    int64_t end = IRG_MIN(input->offset + (int64_t)irg_tensor_bytes(inputs[index]),
                          other->offset + (int64_t)irg_tensor_bytes(inputs[i]));
    if (other->binding != input->binding || begin >= end) continue;
    return irg_fail(error, "it overlaps inputs[%d], from byte %" PRId64 " of binding %" PRId64, i,
                    begin, input->binding);
  }
  return true;
}

bool irg_launch_check(const irg_launch *launch, const irg_dispatch *dispatch,
                      irg_tensor *const *inputs, irg_error *error) {
  const irg_dispatch_interface *interface = &dispatch->interface;
  IRG_TRY(check_grid(launch, interface, error));
  if (launch->constants.count != interface->constant_count) {
    return irg_fail(error, "the kernel takes %" PRId64 " constants, not %d",
                    interface->constant_count, launch->constants.count);
  }
  for (int i = 0; i < launch->inputs.count; i++) {
    if (!check_element(interface, launch->inputs.items[i].binding, inputs[i]->element, false,
                       error) ||
        !check_overlap(launch, inputs, i, error)) {
      return irg_fail_within(error, "inputs[%d]", i);
    }
  }
  for (int i = 0; i < launch->outputs.count; i++) {
    const irg_launch_output *output = &launch->outputs.items[i];
    if (!check_element(interface, output->binding, output->element, true, error) ||
        !irg_tensor_check_size(output->element, &output->shape, error)) {
      return irg_fail_within(error, "outputs[%d]", i);
    }
  }
  return true;
}
