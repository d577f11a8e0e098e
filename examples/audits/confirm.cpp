// Confirms the findings in Eigen without castcheck: each result is farther from its input than a
// neighbouring value is. Exits with 1 if a finding no longer holds.
#include <Eigen/Core>
#include <cmath>
#include <cstdint>
#include <cstdio>

namespace {

// The inputs have few enough bits for double to hold them, and these differences, exactly.
template <class Small, class From>
bool misses_the_nearest(const char* cast, From input) {
  const auto exact = static_cast<double>(input);
  const Small got(input);
  const auto next = Eigen::numext::bit_cast<Small>(
      static_cast<std::uint16_t>(Eigen::numext::bit_cast<std::uint16_t>(got) + 1));
  const double got_value = static_cast<float>(got);
  const double next_value = static_cast<float>(next);
  const bool missed = std::fabs(next_value - exact) < std::fabs(got_value - exact);
  std::printf("%s(%.17g) is %.17g; %.17g is %s\n", cast, exact, got_value, next_value,
              missed ? "nearer" : "NOT nearer");
  return missed;
}

}  // namespace

int main() {
  // Each is just above a midpoint, by less than float can hold.
  constexpr std::int32_t kInteger = (1 << 24) + (1 << 16) + 1;
  bool confirmed = misses_the_nearest<Eigen::half>("half", 1 + 0x1p-11 + 0x1p-40);
  confirmed &= misses_the_nearest<Eigen::bfloat16>("bfloat16", 1 + 0x1p-8 + 0x1p-40);
  confirmed &= misses_the_nearest<Eigen::bfloat16, std::int32_t>("bfloat16<i32>", kInteger);
  confirmed &= misses_the_nearest<Eigen::bfloat16, std::uint32_t>("bfloat16<u32>", kInteger);
  confirmed &= misses_the_nearest<Eigen::bfloat16, std::int64_t>("bfloat16<i64>", kInteger);
  confirmed &= misses_the_nearest<Eigen::bfloat16, std::uint64_t>("bfloat16<u64>", kInteger);
  return confirmed ? 0 : 1;
}
