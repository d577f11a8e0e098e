// How answers are judged.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/format.h"
#include "model/rules.h"
#include "reports/results.h"

namespace castcheck {

// A fault that the target's owner knows of. A mismatch must lie within every part that is given.
struct Deviation {
  std::string reason;
  Fault fault = Fault::value;
  std::string cause;  // the id of an explanation, which must predict the wrong answer

  std::string check;  // of the device or scalar suite; the rest is then unused

  CellFilter cells;
  std::vector<CaseClass> classes;
  std::vector<Interval> inputs;
  std::optional<std::uint64_t> example;  // an input on which it shows

  // False gives the first release's meaning: flags are not looked at, and an entry with no cause
  // accepts any answer.
  bool exact = false;
  std::vector<Sample> answers;  // ascending: the wrong answers that it covers
  // Of all wrong answers of each finding, in the run that it was recorded in. With any, it is about
  // those findings alone.
  std::map<FindingKey, AnswerSum> digests;
  std::string recorded_run;     // see run_text
  std::string recorded_policy;  // see policy_text

  std::optional<int> bias_bits;  // of Fault::bias: the policy's, in these cells

  // Whether it can tell of one answer that it is covered.
  bool judges_each_answer() const {
    return !exact || !cause.empty() || !answers.empty() || !inputs.empty() || bias_bits;
  }
};

inline constexpr int kDefaultBiasBits = 8;

struct Policy {
  bool strict = false;  // open results and NaN codes must be the built-in ones
  bool ignore_flags = false;
  std::optional<Tininess> tininess;  // in place of the profile's
  std::vector<Deviation> known;
  int bias_bits = kDefaultBiasBits;  // under `stochastic`, a share may be off by 2^-bias_bits
  bool notexact = false;             // rounding to an integer must not raise inexact
};

// What a replay command judges by.
inline Policy without_deviations(const Policy& policy) {
  return {policy.strict,    policy.ignore_flags, policy.tininess, {},
          policy.bias_bits, policy.notexact};
}

inline Rules rules_under(const Policy& policy, const Conversion& cell) {
  Rules rules = rules_of(cell);
  rules.tininess = policy.tininess.value_or(rules.tininess);
  return rules;
}

// The cells that `notexact` is about. Nothing is tiny in them.
inline bool rounds_to_an_integer(const Conversion& cell) {
  return is_integer(cell.to) || rounds_to_integral(cell.from, cell.to);
}

// Those of the reference's flags that the policy takes away.
inline Flags flags_withheld(const Policy& policy, const Conversion& cell) {
  return policy.notexact && rounds_to_an_integer(cell) ? kInexact : 0;
}

// "tininess before rounding, flags ignored". Empty for the defaults.
std::string policy_text(const Policy& policy);

}  // namespace castcheck
