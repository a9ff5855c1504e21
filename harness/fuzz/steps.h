// The steps from which random programs grow. Each adds a few ops on `x` and gives the last, or
// IRG_NO_VALUE if they do not suit it. They aim at what optimisers look for.
#ifndef IRGATE_FUZZ_STEPS_H
#define IRGATE_FUZZ_STEPS_H

#include "fuzz/draft.h"

typedef irg_value irg_step_writer(irg_draft *draft, irg_value x);

// elementwise.c
irg_step_writer irg_write_unary, irg_write_binary, irg_write_choice, irg_write_conversion,
    irg_write_narrowing, irg_write_complex, irg_write_map;

// movement.c
irg_step_writer irg_write_movement, irg_write_indexing, irg_write_scatter;

// algebra.c
irg_step_writer irg_write_reduction, irg_write_normalisation, irg_write_window, irg_write_ordering,
    irg_write_product, irg_write_square_product, irg_write_convolution, irg_write_attention,
    irg_write_specialty;

// control.c
irg_step_writer irg_write_loop, irg_write_branch;

// ---- What they share. All take IRG_NO_VALUE.

// Of the same type and shape: an earlier value, a telling constant, a broadcast, or new data.
irg_value irg_write_partner(irg_draft *draft, irg_value x);

irg_value irg_write_op_on(irg_draft *draft, irg_opcode opcode, irg_value x, irg_value y);
irg_value irg_write_comparison(irg_draft *draft, irg_direction direction, irg_value x, irg_value y);
irg_value irg_write_convert(irg_draft *draft, irg_value x, irg_element element);
// New data, now and then behind a transpose, which a compiler will fold into a layout.
irg_value irg_write_operand(irg_draft *draft, irg_element element, const irg_shape *shape);
irg_value irg_write_regrouping(irg_draft *draft, irg_value x, int rank);
irg_value irg_write_broadcast(irg_draft *draft, irg_value x, const irg_shape *shape,
                              const int64_t *dimensions);

// An op with which a reduction of that type may combine its elements.
irg_opcode irg_draw_combination(irg_draft *draft, irg_element element);

#endif
