// The loops that the kernels are compared with: bare copies, and the C and C++ peers.
#include <Imath/half.h>
#include <fp16.h>

#include <Eigen/Core>
#include <cstddef>
#include <cstdint>

namespace {

template <class From, class To, class Function>
void each(const void* __restrict input, void* __restrict output, std::size_t count,
          Function function) {
  for (std::size_t i = 0; i < count; ++i) {
    static_cast<To*>(output)[i] = function(static_cast<const From*>(input)[i]);
  }
}

template <class From, class To>
void copy(const void* input, void* output, std::size_t count) {
  each<From, To>(input, output, count, [](From code) { return static_cast<To>(code); });
}

// Eigen at its best: the packet casts behind its Tensor module. Its arrays cast one by one.
template <class To>
void eigen(const void* input, void* output, std::size_t count) {
  namespace packets = Eigen::internal;
  using Floats = packets::packet_traits<float>;
  using Results = typename packets::packet_traits<To>::type;
  for (std::size_t i = 0; i < count; i += Floats::size) {
    const auto floats = packets::ploadu<Floats::type>(static_cast<const float*>(input) + i);
    packets::pstoreu(static_cast<To*>(output) + i, packets::pcast<Floats::type, Results>(floats));
  }
}

}  // namespace

extern "C" {

void copy_4_to_1(const void* input, void* output, std::size_t count) {
  copy<std::uint32_t, std::uint8_t>(input, output, count);
}
void copy_4_to_2(const void* input, void* output, std::size_t count) {
  copy<std::uint32_t, std::uint16_t>(input, output, count);
}
void copy_2_to_1(const void* input, void* output, std::size_t count) {
  copy<std::uint16_t, std::uint8_t>(input, output, count);
}
void copy_1_to_4(const void* input, void* output, std::size_t count) {
  copy<std::uint8_t, std::uint32_t>(input, output, count);
}
void copy_2_to_4(const void* input, void* output, std::size_t count) {
  copy<std::uint16_t, std::uint32_t>(input, output, count);
}

void eigen_f16(const void* input, void* output, std::size_t count) {
  eigen<Eigen::half>(input, output, count);
}
void eigen_bf16(const void* input, void* output, std::size_t count) {
  eigen<Eigen::bfloat16>(input, output, count);
}
void fp16_f16(const void* input, void* output, std::size_t count) {
  each<float, std::uint16_t>(input, output, count, fp16_ieee_from_fp32_value);
}
void imath_f16(const void* input, void* output, std::size_t count) {
  each<float, std::uint16_t>(input, output, count, imath_float_to_half);
}

}  // extern "C"
