// Ways in which converters go wrong, each as a change to the reference's work on one input.
#pragma once

#include <functional>

#include "castcheck/reference.h"
#include "reference/placement.h"
#include "reports/policy.h"

namespace castcheck {

// One input on its way through a converter. Each explanation takes it from the one before, so any
// of them combine.
struct Trace {
  Conversion cell;
  std::optional<Tininess> tininess;
  bool notexact = false;
  std::uint64_t input = 0;  // a code of `cell.from`
  reference::Placement x;
  reference::Result result;
  Flags raised = 0;  // by earlier conversions
  // For a description that is exact only to within the rounding of some hidden arithmetic.
  std::optional<std::uint64_t> observed;

  static Trace of(const Conversion& cell, const Policy& policy, const Sample& answer);
  // Under `stochastic`, the same input on its way to the other neighbour. Only for a fresh trace.
  Trace with_other_draw() const;

  Policy policy() const { return {.tininess = tininess, .notexact = notexact}; }
  reference::Result concluded(const Conversion& other, const reference::Placement& placed) const;

  // Each of these goes on from there to a new result, and returns true.
  bool give(const reference::Result& wrong);
  bool give_bits(std::uint64_t bits);
  bool round(const reference::Placement& placed);
  bool read(Format from, std::uint64_t code);
  bool read(const reference::Value& value);
};

// What an explanation does, in terms that a circuit can follow. It changes only what it names.
struct Equivalent {
  std::uint64_t ignored_bits = 0;   // of the input's code, where that is a number
  std::optional<Conversion> first;  // whose result the cell then converts
  std::optional<Round> round;
  bool flushes_inputs = false;
  bool flushes_results = false;
  std::optional<Tininess> tininess;
  Flags missing = 0;
  Flags spurious = 0;
  std::optional<CaseClass> only;  // the one class in which all this holds
};

struct Explanation {
  // How much of a prediction binds.
  enum class Claim : std::uint8_t {
    always,
    sometimes,        // the right answer is possible too
    some_number,      // as `sometimes`, for any finite result
    something_wrong,  // as `sometimes`, for any result at all
  };

  // The order in which explanations act.
  enum class Stage : std::uint8_t { code, value, cell, rounding, result };

  // How it may be narrowed down to some of the inputs.
  enum class Reach : std::uint8_t {
    any,
    whole,       // to a place in a call at most, since its words speak of every input
    everywhere,  // not at all
    one_bug,     // as `any`, and what differs in scope alone is the same bug
    description  // it only says what the answers are, so it must hold on all of its scope
  };

  std::string id;  // stable: users name it in known-deviation files
  std::string text;
  std::function<bool(Trace&)> apply;  // false for an input that it leaves alone
  Stage stage = Stage::rounding;
  Claim claim = Claim::always;
  Reach reach = Reach::any;
  int cost = 10;  // of two that fit, the cheaper is named
  // Those of one family follow each other, and each changes more answers than the one before.
  std::string_view family;
  std::string story;                     // if the id differs between the cells of one bug
  std::string remark;                    // follows the text, if it holds for every input
  std::optional<Equivalent> equivalent;  // Stage::cell needs none
  // It predicts one answer for all inputs that the cell rounds alike, as in one half of a step.
  bool is_steady = false;
  // It gives the low bits of the conversion to this integer, and 0 where that is invalid.
  std::optional<Format> wraps_through;

  bool names_one_answer() const { return claim <= Claim::sometimes; }
  // For one that does not.
  bool allows(Format to, std::uint64_t wrong) const;
};

using Explanations = std::vector<Explanation>;

// Those that can apply to the cell, the plainest first.
Explanations explanations_for(const Conversion& cell, const Policy& policy);

// Whether the answer is the predicted one, in its flags too for a fault of flags.
// Nothing if the explanation leaves the input right.
std::optional<bool> predicts(const Explanation& explanation, const Policy& policy,
                             const Conversion& cell, Fault fault, const Sample& answer);

// Whether it is the predicted answer to the bit, with the predicted flags or the right ones.
bool predicts_exactly(const Explanation& explanation, const Policy& policy, const Conversion& cell,
                      const Sample& answer);

}  // namespace castcheck
