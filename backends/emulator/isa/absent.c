// The opcodes of gfx942 that the emulator lacks, so that it can refuse them by name.
#include "backends/emulator/isa/instruction.h"

// Each row names opcodes with consecutive numbers.
// clang-format off
static const struct {
  gfx_family family;
  int first;
  const char *names;
} rows[] = {
    {GFX_SOP1, 0x06, "s_wqm_b32 s_wqm_b64"},
    {GFX_SOP1, 0x1F, "s_rfe_b64"},
    {GFX_SOP1, 0x25, "s_nand_saveexec_b64 s_nor_saveexec_b64 s_xnor_saveexec_b64 s_quadmask_b32 "
                     "s_quadmask_b64 s_movrels_b32 s_movrels_b64 s_movreld_b32 s_movreld_b64 "
                     "s_cbranch_join"},
    {GFX_SOP1, 0x32, "s_set_gpr_idx_idx"},
    {GFX_SOP1, 0x34, "s_orn1_saveexec_b64 s_andn1_wrexec_b64 s_andn2_wrexec_b64 "
                     "s_bitreplicate_b64_b32"},
    {GFX_SOP2, 0x29, "s_cbranch_g_fork"},
    {GFX_SOP2, 0x2B, "s_rfe_restore_b64"},
    {GFX_SOPK, 0x10, "s_cbranch_i_fork s_getreg_b32"},
    {GFX_SOPK, 0x15, "s_call_b64"},
    {GFX_SOPC, 0x10, "s_setvskip"},
    {GFX_SOPP, 0x03, "s_wakeup"},
    {GFX_SOPP, 0x0B, "s_setkill"},
    {GFX_SOPP, 0x0D, "s_sethalt"},
    {GFX_SOPP, 0x10, "s_sendmsg s_sendmsghalt"},
    {GFX_SOPP, 0x13, "s_icache_inv s_incperflevel s_decperflevel s_ttracedata s_cbranch_cdbgsys "
                     "s_cbranch_cdbguser s_cbranch_cdbgsys_or_user s_cbranch_cdbgsys_and_user "
                     "s_endpgm_saved"},
    {GFX_SOPP, 0x1D, "s_set_gpr_idx_mode s_endpgm_ordered_ps_done"},
    {GFX_SMEM, 0x05, "s_scratch_load_dword s_scratch_load_dwordx2 s_scratch_load_dwordx4 "
                     "s_buffer_load_dword s_buffer_load_dwordx2 s_buffer_load_dwordx4 "
                     "s_buffer_load_dwordx8 s_buffer_load_dwordx16"},
    {GFX_SMEM, 0x10, "s_store_dword s_store_dwordx2 s_store_dwordx4"},
    {GFX_SMEM, 0x15, "s_scratch_store_dword s_scratch_store_dwordx2 s_scratch_store_dwordx4 "
                     "s_buffer_store_dword s_buffer_store_dwordx2 s_buffer_store_dwordx4"},
    {GFX_SMEM, 0x20, "s_dcache_inv s_dcache_wb s_dcache_inv_vol s_dcache_wb_vol s_memtime "
                     "s_memrealtime s_atc_probe s_atc_probe_buffer s_dcache_discard "
                     "s_dcache_discard_x2"},
    {GFX_SMEM, 0x40, "s_buffer_atomic_swap s_buffer_atomic_cmpswap s_buffer_atomic_add "
                     "s_buffer_atomic_sub s_buffer_atomic_smin s_buffer_atomic_umin "
                     "s_buffer_atomic_smax s_buffer_atomic_umax s_buffer_atomic_and "
                     "s_buffer_atomic_or s_buffer_atomic_xor s_buffer_atomic_inc "
                     "s_buffer_atomic_dec"},
    {GFX_SMEM, 0x60, "s_buffer_atomic_swap_x2 s_buffer_atomic_cmpswap_x2 s_buffer_atomic_add_x2 "
                     "s_buffer_atomic_sub_x2 s_buffer_atomic_smin_x2 s_buffer_atomic_umin_x2 "
                     "s_buffer_atomic_smax_x2 s_buffer_atomic_umax_x2 s_buffer_atomic_and_x2 "
                     "s_buffer_atomic_or_x2 s_buffer_atomic_xor_x2 s_buffer_atomic_inc_x2 "
                     "s_buffer_atomic_dec_x2"},
    {GFX_SMEM, 0x80, "s_atomic_swap s_atomic_cmpswap s_atomic_add s_atomic_sub s_atomic_smin "
                     "s_atomic_umin s_atomic_smax s_atomic_umax s_atomic_and s_atomic_or "
                     "s_atomic_xor s_atomic_inc s_atomic_dec"},
    {GFX_SMEM, 0xA0, "s_atomic_swap_x2 s_atomic_cmpswap_x2 s_atomic_add_x2 s_atomic_sub_x2 "
                     "s_atomic_smin_x2 s_atomic_umin_x2 s_atomic_smax_x2 s_atomic_umax_x2 "
                     "s_atomic_and_x2 s_atomic_or_x2 s_atomic_xor_x2 s_atomic_inc_x2 "
                     "s_atomic_dec_x2"},
    {GFX_VOP1, 0x0E, "v_cvt_off_f32_i4"},
    {GFX_VOP1, 0x35, "v_clrexcp"},
    {GFX_VOP1, 0x37, "v_screen_partition_4se_b32"},
    {GFX_VOP1, 0x4B, "v_exp_legacy_f32 v_log_legacy_f32 v_cvt_norm_i16_f16 v_cvt_norm_u16_f16 "
                     "v_sat_pk_u8_i16"},
    {GFX_VOP2, 0x23, "v_mac_f16 v_madmk_f16 v_madak_f16"},
    {GFX_VOP2, 0x3C, "v_pk_fmac_f16"},
    {GFX_VOPC, 0x11, "v_cmpx_class_f32"},
    {GFX_VOPC, 0x13, "v_cmpx_class_f64"},
    {GFX_VOPC, 0x15, "v_cmpx_class_f16"},
    {GFX_VOPC, 0x20, "v_cmp_f_f16"},
    {GFX_VOPC, 0x2F, "v_cmp_tru_f16 v_cmpx_f_f16 v_cmpx_lt_f16 v_cmpx_eq_f16 v_cmpx_le_f16 "
                     "v_cmpx_gt_f16 v_cmpx_lg_f16 v_cmpx_ge_f16 v_cmpx_o_f16 v_cmpx_u_f16 "
                     "v_cmpx_nge_f16 v_cmpx_nlg_f16 v_cmpx_ngt_f16 v_cmpx_nle_f16 v_cmpx_neq_f16 "
                     "v_cmpx_nlt_f16 v_cmpx_tru_f16 v_cmp_f_f32"},
    {GFX_VOPC, 0x4F, "v_cmp_tru_f32 v_cmpx_f_f32 v_cmpx_lt_f32 v_cmpx_eq_f32 v_cmpx_le_f32 "
                     "v_cmpx_gt_f32 v_cmpx_lg_f32 v_cmpx_ge_f32 v_cmpx_o_f32 v_cmpx_u_f32 "
                     "v_cmpx_nge_f32 v_cmpx_nlg_f32 v_cmpx_ngt_f32 v_cmpx_nle_f32 v_cmpx_neq_f32 "
                     "v_cmpx_nlt_f32 v_cmpx_tru_f32 v_cmp_f_f64"},
    {GFX_VOPC, 0x6F, "v_cmp_tru_f64 v_cmpx_f_f64 v_cmpx_lt_f64 v_cmpx_eq_f64 v_cmpx_le_f64 "
                     "v_cmpx_gt_f64 v_cmpx_lg_f64 v_cmpx_ge_f64 v_cmpx_o_f64 v_cmpx_u_f64 "
                     "v_cmpx_nge_f64 v_cmpx_nlg_f64 v_cmpx_ngt_f64 v_cmpx_nle_f64 v_cmpx_neq_f64 "
                     "v_cmpx_nlt_f64 v_cmpx_tru_f64"},
    {GFX_VOPC, 0xA0, "v_cmp_f_i16"},
    {GFX_VOPC, 0xA7, "v_cmp_t_i16 v_cmp_f_u16"},
    {GFX_VOPC, 0xAF, "v_cmp_t_u16 v_cmpx_f_i16 v_cmpx_lt_i16 v_cmpx_eq_i16 v_cmpx_le_i16 "
                     "v_cmpx_gt_i16 v_cmpx_ne_i16 v_cmpx_ge_i16 v_cmpx_t_i16 v_cmpx_f_u16 "
                     "v_cmpx_lt_u16 v_cmpx_eq_u16 v_cmpx_le_u16 v_cmpx_gt_u16 v_cmpx_ne_u16 "
                     "v_cmpx_ge_u16 v_cmpx_t_u16 v_cmp_f_i32"},
    {GFX_VOPC, 0xC7, "v_cmp_t_i32 v_cmp_f_u32"},
    {GFX_VOPC, 0xCF, "v_cmp_t_u32 v_cmpx_f_i32 v_cmpx_lt_i32 v_cmpx_eq_i32 v_cmpx_le_i32 "
                     "v_cmpx_gt_i32 v_cmpx_ne_i32 v_cmpx_ge_i32 v_cmpx_t_i32 v_cmpx_f_u32 "
                     "v_cmpx_lt_u32 v_cmpx_eq_u32 v_cmpx_le_u32 v_cmpx_gt_u32 v_cmpx_ne_u32 "
                     "v_cmpx_ge_u32 v_cmpx_t_u32 v_cmp_f_i64"},
    {GFX_VOPC, 0xE7, "v_cmp_t_i64 v_cmp_f_u64"},
    {GFX_VOPC, 0xEF, "v_cmp_t_u64 v_cmpx_f_i64 v_cmpx_lt_i64 v_cmpx_eq_i64 v_cmpx_le_i64 "
                     "v_cmpx_gt_i64 v_cmpx_ne_i64 v_cmpx_ge_i64 v_cmpx_t_i64 v_cmpx_f_u64 "
                     "v_cmpx_lt_u64 v_cmpx_eq_u64 v_cmpx_le_u64 v_cmpx_gt_u64 v_cmpx_ne_u64 "
                     "v_cmpx_ge_u64 v_cmpx_t_u64"},
    {GFX_VOP3, 0x1C4, "v_cubeid_f32 v_cubesc_f32 v_cubetc_f32 v_cubema_f32"},
    {GFX_VOP3, 0x1CD, "v_lerp_u8"},
    {GFX_VOP3, 0x1D9, "v_sad_u8 v_sad_hi_u8 v_sad_u16"},
    {GFX_VOP3, 0x1DD, "v_cvt_pk_u8_f32"},
    {GFX_VOP3, 0x1E4, "v_msad_u8 v_qsad_pk_u16_u8 v_mqsad_pk_u16_u8 v_mqsad_u32_u8"},
    {GFX_VOP3, 0x1EA, "v_mad_legacy_f16"},
    {GFX_VOP3, 0x1F0, "v_cvt_pkaccum_u8_f32"},
    {GFX_VOP3, 0x203, "v_mad_f16"},
    {GFX_VOP3, 0x294, "v_cvt_pknorm_i16_f32 v_cvt_pknorm_u16_f32"},
    {GFX_VOP3, 0x299, "v_cvt_pknorm_i16_f16 v_cvt_pknorm_u16_f16"},
    {GFX_VOP3, 0x2A4, "v_cvt_sr_fp8_f32 v_cvt_sr_bf8_f32"},
    {GFX_VOP3P, 0x62, "v_smfmac_f32_16x16x32_f16"},
    {GFX_VOP3P, 0x64, "v_smfmac_f32_32x32x16_f16"},
    {GFX_VOP3P, 0x66, "v_smfmac_f32_16x16x32_bf16"},
    {GFX_VOP3P, 0x68, "v_smfmac_f32_32x32x16_bf16"},
    {GFX_VOP3P, 0x6A, "v_smfmac_i32_16x16x64_i8"},
    {GFX_VOP3P, 0x6C, "v_smfmac_i32_32x32x32_i8"},
    {GFX_VOP3P, 0x6F, "v_mfma_f64_4x4x4_4b_f64"},
    {GFX_VOP3P, 0x78, "v_smfmac_f32_16x16x64_bf8_bf8 v_smfmac_f32_16x16x64_bf8_fp8 "
                      "v_smfmac_f32_16x16x64_fp8_bf8 v_smfmac_f32_16x16x64_fp8_fp8 "
                      "v_smfmac_f32_32x32x32_bf8_bf8 v_smfmac_f32_32x32x32_bf8_fp8 "
                      "v_smfmac_f32_32x32x32_fp8_bf8 v_smfmac_f32_32x32x32_fp8_fp8"},
    {GFX_DS, 0x02, "ds_rsub_u32"},
    {GFX_DS, 0x0C, "ds_mskor_b32"},
    {GFX_DS, 0x11, "ds_cmpst_f32"},
    {GFX_DS, 0x14, "ds_nop"},
    {GFX_DS, 0x17, "ds_pk_add_f16 ds_pk_add_bf16"},
    {GFX_DS, 0x1D, "ds_write_addtid_b32"},
    {GFX_DS, 0x22, "ds_rsub_rtn_u32"},
    {GFX_DS, 0x2C, "ds_mskor_rtn_b32"},
    {GFX_DS, 0x2E, "ds_wrxchg2_rtn_b32 ds_wrxchg2st64_rtn_b32"},
    {GFX_DS, 0x31, "ds_cmpst_rtn_f32"},
    {GFX_DS, 0x34, "ds_wrap_rtn_b32"},
    {GFX_DS, 0x41, "ds_sub_u64 ds_rsub_u64 ds_inc_u64 ds_dec_u64"},
    {GFX_DS, 0x49, "ds_and_b64 ds_or_b64 ds_xor_b64 ds_mskor_b64"},
    {GFX_DS, 0x51, "ds_cmpst_f64 ds_min_f64 ds_max_f64"},
    {GFX_DS, 0x56, "ds_read_u8_d16 ds_read_u8_d16_hi ds_read_i8_d16 ds_read_i8_d16_hi "
                   "ds_read_u16_d16 ds_read_u16_d16_hi"},
    {GFX_DS, 0x61, "ds_sub_rtn_u64 ds_rsub_rtn_u64 ds_inc_rtn_u64 ds_dec_rtn_u64"},
    {GFX_DS, 0x69, "ds_and_rtn_b64 ds_or_rtn_b64 ds_xor_rtn_b64 ds_mskor_rtn_b64 "
                   "ds_wrxchg_rtn_b64 ds_wrxchg2_rtn_b64 ds_wrxchg2st64_rtn_b64"},
    {GFX_DS, 0x71, "ds_cmpst_rtn_f64 ds_min_rtn_f64 ds_max_rtn_f64"},
    {GFX_DS, 0x7E, "ds_condxchg32_rtn_b64"},
    {GFX_DS, 0x98, "ds_gws_sema_release_all ds_gws_init ds_gws_sema_v ds_gws_sema_br "
                   "ds_gws_sema_p ds_gws_barrier"},
    {GFX_DS, 0xB6, "ds_read_addtid_b32 ds_pk_add_rtn_f16 ds_pk_add_rtn_bf16"},
    {GFX_DS, 0xBD, "ds_consume ds_append"},
    {GFX_FLAT, 0x20, "load_ubyte_d16 load_ubyte_d16_hi load_sbyte_d16 load_sbyte_d16_hi "
                     "load_short_d16 load_short_d16_hi load_lds_ubyte load_lds_sbyte "
                     "load_lds_ushort load_lds_sshort"},
    {GFX_MUBUF, 0x00, "buffer_load_format_x buffer_load_format_xy buffer_load_format_xyz "
                      "buffer_load_format_xyzw buffer_store_format_x buffer_store_format_xy "
                      "buffer_store_format_xyz buffer_store_format_xyzw buffer_load_format_d16_x "
                      "buffer_load_format_d16_xy buffer_load_format_d16_xyz "
                      "buffer_load_format_d16_xyzw buffer_store_format_d16_x "
                      "buffer_store_format_d16_xy buffer_store_format_d16_xyz "
                      "buffer_store_format_d16_xyzw"},
    {GFX_MUBUF, 0x26, "buffer_load_format_d16_hi_x buffer_store_format_d16_hi_x"},
    {GFX_MUBUF, 0x3E, "buffer_wbinvl1 buffer_wbinvl1_vol"},
};
// clang-format on

irg_view gfx_absent_name(gfx_family family, int number) {
  irg_view name = irg_view_of("");
  for (int i = 0; i < IRG_COUNT_OF(rows) && !name.length; i++) {
    irg_view names = irg_view_of(rows[i].family == family ? rows[i].names : "");
    for (int at = rows[i].first; at <= number; at++) name = irg_view_split(&names, ' ');
  }
  return name;
}
