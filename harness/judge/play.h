// The one player of device scripts: it takes each step's answer from a target or from a log, and
// compares it with the reference's.
#pragma once

#include <functional>

#include "harness/judge/compare.h"
#include "harness/scripts/script.h"
#include "harness/targets/target.h"

namespace castcheck {

namespace reference {
class Device;
}

// By step. It is asked only once the step has an answer, since most targets lack most operations.
// If that answer is a refusal and the step is disputed, the reference refuses it too.
using ExpectedOutcome = std::function<const Outcome&(std::size_t step, bool was_refused)>;

struct Turn {
  enum class Kind : std::uint8_t {
    judged,
    passed_over,  // it has no answer, and later steps can be judged all the same
    lacks_product,
    lacks_operation,
  };

  Kind kind = Kind::judged;
  Comparison comparison;
  std::optional<Outcome> got;  // none if the call failed
};

class Player {
 public:
  // Whether a line of a log may leave out a part of its answer, or is then passed over.
  enum class Lines : std::uint8_t { partial, whole };

  Player(const Policy& policy, const DeviceSetup& setup, Target& target, std::size_t variant)
      : policy_(policy), setup_(setup), target_(&target), variant_(variant) {}
  Player(const Policy& policy, const Script& log, Lines lines)
      : policy_(policy), log_(&log), lines_(lines) {}

  // Takes the steps in order.
  Turn play(const Step& step, const ExpectedOutcome& expected);

 private:
  Turn ask_target(const Step& step);
  Turn read_line(const ScriptLine& line, Outcome expected) const;

  const Policy& policy_;
  DeviceSetup setup_;
  Target* target_ = nullptr;
  std::size_t variant_ = 0;
  bool started_ = false;
  const Script* log_ = nullptr;
  Lines lines_ = Lines::partial;
  std::size_t next_ = 0;
};

// Of all steps up to the first fault.
struct Playback : Comparison {
  bool supported =
      true;  // false if the target lacks the product or the start, or an operation that matters
  std::size_t step = 0;  // of the fault
};

Playback play(Target& target, std::size_t variant, const Policy& policy, const Scenario& scenario,
              const ExpectedOutcome& expected);

// For each line; an empty one for a line with no observed result.
std::vector<Comparison> compare_log(const Policy& policy, const Script& log);

// What the reference gives, computed as far as it is asked for. A step keeps the outcome that it
// got first. The scenario must outlive it.
ExpectedOutcome reference_outcomes(const Scenario& scenario);
// The same for a changed reference.
ExpectedOutcome outcomes_by(const Scenario& scenario, const DeviceSetup& setup,
                            std::function<Outcome(reference::Device&, const Step&)> execute);
std::vector<Outcome> expected_outcomes(const Scenario& scenario);

}  // namespace castcheck
