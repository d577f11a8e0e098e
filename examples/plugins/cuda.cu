// The conversions that CUDA's headers make on the host, under ptx. Any C++20 compiler builds it
// with -x c++, and it needs no GPU.
#include <castcheck/plugin.h>
#include <cuda_fp4.h>
#include <cuda_fp6.h>
#include <cuda_fp8.h>
#include <cuda_runtime_api.h>

#include <string>

namespace {

template <class From, class Function>
void offer(castcheck_host* host, castcheck_cell cell, Function /*function*/) {
  const auto convert = [](const castcheck_call* call) -> int {
    const auto* input = static_cast<const From*>(call->input);
    auto* output = static_cast<decltype(Function{}(*input, call->cell))*>(call->output);
    for (size_t i = 0; i < call->count; ++i) output[i] = Function{}(input[i], call->cell);
    return CASTCHECK_OK;
  };
  cell.profile = host->profile_named(host, "ptx");
  host->offer_cell(host, cell, CASTCHECK_NO_FLAGS, convert, nullptr);
}

// OFFER(type, expression, members of the cell). The expression reads `x` and `cell`.
#define OFFER(From, expression, ...) \
  offer<From>(host, {__VA_ARGS__}, [](From x, const castcheck_cell& cell) { return expression; })

cudaRoundMode mode(const castcheck_cell& cell) {
  return cell.round == CASTCHECK_TRUNC  ? cudaRoundZero
         : cell.round == CASTCHECK_CEIL ? cudaRoundPosInf
                                        : cudaRoundNearest;
}
__nv_saturation_t sat(const castcheck_cell& cell) {
  return cell.saturate ? __NV_SATFINITE : __NV_NOSAT;
}
__nv_fp8_interpretation_t fp8(int format) {
  return format == CASTCHECK_E5M2 ? __NV_E5M2 : __NV_E4M3;
}
__nv_fp6_interpretation_t fp6(int format) {
  return format == CASTCHECK_E3M2 ? __NV_E3M2 : __NV_E2M3;
}

// FP6 and FP4 always saturate.
#define OFFER_NARROW(From, from, word)                                                            \
  for (const int to : {CASTCHECK_E5M2, CASTCHECK_E4M3FN})                                         \
    for (const int on : {0, 1})                                                                   \
      OFFER(From, __nv_cvt_##word##_to_fp8(x, sat(cell), fp8(cell.to)), from, to, CASTCHECK_RINT, \
            on);                                                                                  \
  for (const int round : {CASTCHECK_RINT, CASTCHECK_TRUNC}) {                                     \
    for (const int to : {CASTCHECK_E3M2, CASTCHECK_E2M3})                                         \
      OFFER(From, __nv_cvt_##word##_to_fp6(x, fp6(cell.to), mode(cell)), from, to, round, 1);     \
    OFFER(From, __nv_cvt_##word##_to_fp4(x, __NV_E2M1, mode(cell)), from, CASTCHECK_E2M1, round,  \
          1);                                                                                     \
  }

#define OFFER_E8M0(From, from, word)                        \
  for (const int round : {CASTCHECK_TRUNC, CASTCHECK_CEIL}) \
    for (const int on : {0, 1})                             \
  OFFER(From, __nv_cvt_##word##_to_e8m0(x, sat(cell), mode(cell)), from, CASTCHECK_E8M0, round, on)

#define OFFER_ROUNDED(From, from, function, to)             \
  OFFER(From, function##_rn(x), from, to, CASTCHECK_RINT);  \
  OFFER(From, function##_rz(x), from, to, CASTCHECK_TRUNC); \
  OFFER(From, function##_rd(x), from, to, CASTCHECK_FLOOR); \
  OFFER(From, function##_ru(x), from, to, CASTCHECK_CEIL)

#define OFFER_TRUNCATED(word, to)                                           \
  OFFER(__half, __half2##word##_rz(x), CASTCHECK_F16, to, CASTCHECK_TRUNC); \
  OFFER(__nv_bfloat16, __bfloat162##word##_rz(x), CASTCHECK_BF16, to, CASTCHECK_TRUNC)

// On the host, integers go to bf16 in one mode only.
#define OFFER_INTEGER(Integer, word, format)                      \
  OFFER_TRUNCATED(word, format);                                  \
  OFFER_ROUNDED(Integer, format, __##word##2half, CASTCHECK_F16); \
  OFFER(Integer, __##word##2bfloat16_rn(x), format, CASTCHECK_BF16)

}  // namespace

CASTCHECK_PLUGIN(host) {
  const std::string name = "CUDA " + std::to_string(CUDART_VERSION / 1000) + '.' +
                           std::to_string(CUDART_VERSION % 1000 / 10) + " host headers";
  host->set_name(host, name.c_str());

  OFFER_NARROW(double, CASTCHECK_F64, double);
  OFFER_NARROW(float, CASTCHECK_F32, float);
  OFFER_NARROW(__half_raw, CASTCHECK_F16, halfraw);
  OFFER_NARROW(__nv_bfloat16_raw, CASTCHECK_BF16, bfloat16raw);
  OFFER_E8M0(double, CASTCHECK_F64, double);
  OFFER_E8M0(float, CASTCHECK_F32, float);
  OFFER_E8M0(__nv_bfloat16_raw, CASTCHECK_BF16, bfloat16raw);

  for (const int from : {CASTCHECK_E5M2, CASTCHECK_E4M3FN})
    OFFER(uint8_t, __nv_cvt_fp8_to_halfraw(x, fp8(cell.from)), from, CASTCHECK_F16);
  for (const int from : {CASTCHECK_E3M2, CASTCHECK_E2M3})
    OFFER(uint8_t, __nv_cvt_fp6_to_halfraw(x, fp6(cell.from)), from, CASTCHECK_F16);
  OFFER(uint8_t, __nv_cvt_fp4_to_halfraw(x, __NV_E2M1), CASTCHECK_E2M1, CASTCHECK_F16);
  OFFER(uint8_t, __nv_cvt_e8m0_to_bf16raw(x), CASTCHECK_E8M0, CASTCHECK_BF16);

  OFFER(double, __double2half(x), CASTCHECK_F64, CASTCHECK_F16);
  OFFER(double, __double2bfloat16(x), CASTCHECK_F64, CASTCHECK_BF16);
  OFFER_ROUNDED(float, CASTCHECK_F32, __float2half, CASTCHECK_F16);
  OFFER_ROUNDED(float, CASTCHECK_F32, __float2bfloat16, CASTCHECK_BF16);
  OFFER(__half, __half2float(x), CASTCHECK_F16, CASTCHECK_F32);
  OFFER(__nv_bfloat16, __bfloat162float(x), CASTCHECK_BF16, CASTCHECK_F32);

  OFFER_TRUNCATED(char, CASTCHECK_I8);
  OFFER_TRUNCATED(uchar, CASTCHECK_U8);
  OFFER_INTEGER(int16_t, short, CASTCHECK_I16);
  OFFER_INTEGER(uint16_t, ushort, CASTCHECK_U16);
  OFFER_INTEGER(int32_t, int, CASTCHECK_I32);
  OFFER_INTEGER(uint32_t, uint, CASTCHECK_U32);
  OFFER_INTEGER(int64_t, ll, CASTCHECK_I64);
  OFFER_INTEGER(uint64_t, ull, CASTCHECK_U64);
}
