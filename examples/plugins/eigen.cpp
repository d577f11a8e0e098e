// Eigen's half and bfloat16: to and from every built-in type and each other, and to an integral
// value.
#include <castcheck/plugin.h>

#include <Eigen/Core>
#include <algorithm>
#include <string>

namespace {

template <class From, class To>
void offer(castcheck_host* host, castcheck_cell cell, To (*function)(const From&)) {
  const auto convert = [](const castcheck_call* call) -> int {
    const auto* input = static_cast<const From*>(call->input);
    std::transform(input, input + call->count, static_cast<To*>(call->output),
                   reinterpret_cast<decltype(function)>(call->context));
    return CASTCHECK_OK;
  };
  host->offer_cell(host, cell, CASTCHECK_NO_FLAGS, convert, reinterpret_cast<void*>(function));
}

// Eigen::internal::cast is what Array::cast applies to each coefficient.
template <class Small, class Other>
void offer_both_ways(castcheck_host* host, int small, int other) {
  const int mode = std::is_integral_v<Other> ? CASTCHECK_TRUNC : CASTCHECK_RINT;
  offer(host, {other, small}, Eigen::internal::cast<Other, Small>);
  offer(host, {small, other, mode}, Eigen::internal::cast<Small, Other>);
}

template <class Small>
void offer_type(castcheck_host* host, int small) {
  offer_both_ways<Small, double>(host, small, CASTCHECK_F64);
  offer_both_ways<Small, float>(host, small, CASTCHECK_F32);
  offer_both_ways<Small, int8_t>(host, small, CASTCHECK_I8);
  offer_both_ways<Small, uint8_t>(host, small, CASTCHECK_U8);
  offer_both_ways<Small, int16_t>(host, small, CASTCHECK_I16);
  offer_both_ways<Small, uint16_t>(host, small, CASTCHECK_U16);
  offer_both_ways<Small, int32_t>(host, small, CASTCHECK_I32);
  offer_both_ways<Small, uint32_t>(host, small, CASTCHECK_U32);
  offer_both_ways<Small, int64_t>(host, small, CASTCHECK_I64);
  offer_both_ways<Small, uint64_t>(host, small, CASTCHECK_U64);
  offer_both_ways<Small, bool>(host, small, CASTCHECK_BOOL);
  offer(host, {small, small, CASTCHECK_RINT}, Eigen::numext::rint<Small>);
  offer(host, {small, small, CASTCHECK_ROUND}, Eigen::numext::round<Small>);
  offer(host, {small, small, CASTCHECK_FLOOR}, Eigen::numext::floor<Small>);
  offer(host, {small, small, CASTCHECK_CEIL}, Eigen::numext::ceil<Small>);
}

}  // namespace

CASTCHECK_PLUGIN(host) {
  const std::string name = "Eigen " + std::to_string(EIGEN_WORLD_VERSION) + '.' +
                           std::to_string(EIGEN_MAJOR_VERSION) + '.' +
                           std::to_string(EIGEN_MINOR_VERSION);
  host->set_name(host, name.c_str());
  offer_type<Eigen::half>(host, CASTCHECK_F16);
  offer_type<Eigen::bfloat16>(host, CASTCHECK_BF16);
  offer_both_ways<Eigen::half, Eigen::bfloat16>(host, CASTCHECK_F16, CASTCHECK_BF16);
}
