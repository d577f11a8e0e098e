// How much longer than --timeout a first call or a long one may take.
#pragma once

#include <map>
#include <set>
#include <tuple>

#include "harness/os/clock.h"
#include "harness/targets/target.h"

namespace castcheck {

struct Allowance {
  double timeouts = 1;
  double least_seconds = 0;

  double seconds(double timeout) const { return std::max(timeouts * timeout, least_seconds); }
};

inline constexpr const char* kTimeoutAdvice = "if the target is only slow, raise --timeout";

// Of one process of a target.
class Patience {
 public:
  // Call these around each conversion. One that fails is not finished.
  Allowance begin(const Call& call);
  Allowance begin(const BlockCall& call);
  void finish();

  // For a device operation or a scalar helper, by its number.
  Allowance begin_operation(int operation);

 private:
  using Kind = std::tuple<Conversion, FlagsMode, std::size_t>;

  struct TimedCall {
    std::size_t count;
    double* pace;
    Stopwatch watch{};
  };

  Allowance for_first_of_a_kind() const;
  Allowance begin_call(bool is_first, std::size_t count, double& pace);

  std::set<Kind> called_;
  std::optional<Kind> last_called_;
  std::set<int> operations_;
  std::optional<TimedCall> timed_;
  // By variant, of the latest call that was long enough to tell.
  std::map<std::size_t, double> seconds_per_element_;
  // The same by block cell, for each that has been called.
  std::map<std::string, double> block_paces_;
};

}  // namespace castcheck
