// Meshes of devices, and how Shardy lays a tensor over one. MLIR and HLO spell both alike.
#ifndef IRGATE_READ_XLA_MESH_H
#define IRGATE_READ_XLA_MESH_H

#include "ir/compose.h"
#include "read/mlir/cursor.h"

enum { XLA_MOST_AXES = 16, XLA_MOST_DEVICES = INT16_MAX };

typedef struct {
  irg_view name;
  int size, stride;  // Places in the mesh are numbered in row-major order.
} xla_axis;

typedef struct {
  irg_view name;
  int axis_count, device_count;
  xla_axis axes[XLA_MOST_AXES];
  const int64_t *devices;  // By place, or NULL if each has its place's number.
} xla_mesh;

typedef IRG_VECTOR(xla_mesh) xla_meshes;

// `["x"=2, "y"=4]`, and any `, device_ids=[...]` behind it.
bool xla_take_mesh(mlir_cursor *text, irg_arena *arena, xla_mesh *out_mesh);

// `"x"`, or a part of it such as `"x":(2)2`.
bool xla_take_axis(mlir_cursor *text, const xla_mesh *mesh, xla_axis *out_axis);

// REPLICA_GROUPS, in each of which the devices differ only along these axes, the first one major.
bool xla_group_devices(const xla_mesh *mesh, const xla_axis *axes, int axis_count, irg_arena *arena,
                       irg_attribute *out_groups);

// The two ends of a `shard_map`. Each device holds a block of each tensor, cut along the manual
// axes alone: the others are the compiler's business.
typedef struct {
  const xla_meshes *meshes;
  irg_view shardings;    // `[<@mesh, [{"x"}, {}]>, ...]`
  irg_view manual_axes;  // `{"x"}`
} xla_boundary;

typedef struct {
  int count;
  irg_attribute groups;  // Along the manual axes. It has no key if they are not known.
} xla_devices;

// Those of the first sharding's mesh, or none if there is no sharding.
IRG_MUST_USE bool xla_find_devices(irg_composer *composer, xla_boundary boundary,
                                   xla_devices *out_devices);

// The blocks are all of device 0's, then all of device 1's, and so on.
IRG_MUST_USE bool xla_cut_blocks(irg_composer *composer, xla_boundary boundary,
                                 const irg_values *wholes, int device_count, irg_values *blocks);
IRG_MUST_USE bool xla_join_blocks(irg_composer *composer, xla_boundary boundary,
                                  const irg_values *blocks, int device_count, irg_values *wholes);

// Runs the region on each device's blocks, and gives the blocks that it yields.
IRG_MUST_USE bool xla_run_on_devices(irg_composer *composer, const irg_region *region,
                                     const irg_values *blocks, xla_devices devices,
                                     irg_values *results);

#endif
