// Small kernels for faults_test.c. Each takes the address of a buffer, and runs as two waves.
.amdgcn_target "amdgcn-amd-amdhsa--gfx942"

// Leaves the address in s[2:3], the group's index in s15, and four times the thread's index in v1.
.macro kernel name, scratch=0
  .rodata
  .p2align 6
  .amdhsa_kernel \name
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_kernarg_size 8
    .amdhsa_group_segment_fixed_size 512
    .amdhsa_private_segment_fixed_size \scratch
    .amdhsa_float_denorm_mode_32 3
    .amdhsa_next_free_vgpr 32
    .amdhsa_next_free_sgpr 16
    .amdhsa_accum_offset 32
  .end_amdhsa_kernel
  .text
  .globl \name
  .p2align 8
  .type \name, @function
\name:
  s_mov_b32 s15, s2
  s_load_dwordx2 s[2:3], s[0:1], 0
  v_lshlrev_b32 v1, 2, v0
  s_waitcnt lgkmcnt(0)
.endm

.macro finish name
  s_endpgm
  .size \name, . - \name
.endm

// Reverses 128 words through LDS. Each argument can leave out one step.
.macro reversal name, load_wait=1, store_wait=1, barrier=1, read_wait=1
kernel \name
  global_load_dword v2, v1, s[2:3]
  v_sub_u32 v3, 508, v1
  .if \load_wait
    s_waitcnt vmcnt(0)
  .endif
  ds_write_b32 v1, v2
  .if \store_wait
    s_waitcnt lgkmcnt(0)
  .endif
  .if \barrier
    s_barrier
  .endif
  ds_read_b32 v2, v3
  .if \read_wait
    s_waitcnt lgkmcnt(0)
  .endif
  global_store_dword v1, v2, s[2:3]
finish \name
.endm

reversal reverse
reversal no_load_wait, load_wait=0
reversal no_store_wait, store_wait=0
reversal no_barrier, barrier=0
reversal no_read_wait, read_wait=0

kernel wait_too_short
  global_load_dword v2, v1, s[2:3]
  global_load_dword v3, v1, s[2:3]
  s_waitcnt vmcnt(1)
  v_mov_b32 v4, v2
  v_mov_b32 v4, v3
finish wait_too_short

kernel scalar_loads_in_any_order
  s_load_dword s4, s[2:3], 0
  s_load_dword s5, s[2:3], 4
  s_waitcnt lgkmcnt(1)
  s_mov_b32 s6, s4
finish scalar_loads_in_any_order

kernel overwrites_a_load
  global_load_dword v2, v1, s[2:3]
  v_mov_b32 v2, 0
finish overwrites_a_load

kernel writes_what_is_being_read
  ds_write_b32 v1, v0
  s_waitcnt lgkmcnt(0)
  s_barrier
  v_mov_b32 v3, 0
  ds_read_b32 v2, v3 offset:300
  ds_write_b32 v1, v1
finish writes_what_is_being_read

kernel both_write
  v_mov_b32 v3, 0
  ds_write_b32 v3, v0
finish both_write

kernel reads_past_the_end
  global_load_dword v2, v1, s[2:3] offset:2
  s_waitcnt vmcnt(0)
  global_store_dword v1, v2, s[2:3]
finish reads_past_the_end

kernel reads_a_page_on
  v_mov_b32 v3, 4096
  global_load_dword v2, v3, s[2:3]
finish reads_a_page_on

kernel writes_past_the_end
  global_store_dword v1, v0, s[2:3] offset:4
finish writes_past_the_end

kernel reads_unwritten_lds
  ds_read_b32 v2, v1
finish reads_unwritten_lds

kernel reads_past_the_lds
  ds_read_b32 v2, v1 offset:512
finish reads_past_the_lds

kernel both_write_the_same
  v_mov_b32 v3, 8
  ds_write_b32 v3, v3
  ds_read_b32 v2, v3
finish both_write_the_same

kernel both_write_their_own_byte
  v_lshrrev_b32 v3, 6, v0
  ds_write_b8 v3, v3
finish both_write_their_own_byte

kernel sums_pairs_of_a_short_buffer
  s_mov_b64 s[4:5], s[2:3]
  s_mov_b32 s6, 20
  s_mov_b32 s7, 0x27000
  v_lshlrev_b32 v4, 3, v0
  buffer_load_dwordx2 v[2:3], v4, s[4:7], 0 offen
  s_waitcnt vmcnt(0)
  v_add_u32 v2, v2, v3
  global_store_dword v1, v2, s[2:3]
finish sums_pairs_of_a_short_buffer

kernel aborts
  s_trap 2
finish aborts

kernel aborts_from_group_50_on
  s_cmp_lt_u32 s15, 50
  s_cbranch_scc1 1
  s_trap 2
finish aborts_from_group_50_on

kernel writes_before_the_start
  global_store_byte v1, v0, s[2:3] offset:-1
finish writes_before_the_start

kernel writes_its_arguments
  v_mov_b32 v3, 0
  global_store_dword v3, v0, s[0:1]
finish writes_its_arguments

kernel writes_past_the_lds
  ds_write_b32 v1, v0 offset:4
finish writes_past_the_lds

kernel matrix_with_idle_lanes
  s_mov_b64 exec, 1
  v_mfma_f32_32x32x2_f32 v[16:31], v0, v0, 0
finish matrix_with_idle_lanes

kernel unknown_opcode
  v_lerp_u8 v2, v0, v0, v0
finish unknown_opcode

kernel unknown_modifier
  v_add_f32 v2, v0, v0 mul:2
finish unknown_modifier

kernel too_many_registers
  v_mov_b32 v32, 0
finish too_many_registers

kernel stray_branch
  s_branch 30000
finish stray_branch

kernel writes_past_its_scratch, scratch=16
  scratch_store_dword off, v0, off offset:16
finish writes_past_its_scratch

kernel no_end
.size no_end, . - no_end
