// Runs a target on a list of inputs, in many lengths, offsets and neighbourhoods, and judges it.
#pragma once

#include <functional>
#include <span>

#include "harness/cases/case.h"
#include "harness/checks/elements/call_log.h"
#include "harness/targets/target.h"
#include "reports/report.h"

namespace castcheck {

// Which of the shapes in cases/call_shapes.h a work unit adds to its ordinary calls.
struct ShapeWork {
  enum class Scope : std::uint8_t { none, unit, pair };

  Scope scope = Scope::none;
  CallPlan plan;
  bool at_least_standard = false;
  // For a pair's shapes, inputs of every kind that its work units have between them; ascending.
  // Without them, the unit's own must do.
  std::span<const std::uint64_t> varied;
  CallLog* log = nullptr;
};

struct Exercise {
  std::span<const Conversion> cells;      // of one pair of formats
  std::span<const std::uint64_t> inputs;  // ascending and distinct
  const Policy& policy;
  std::uint64_t seed = 0;  // of the order and the positions
  ShapeWork shapes;
  // For a worker that has taken over from one that died: the cells to pass over, and who keeps the
  // results of each further one.
  std::size_t cells_done = 0;
  std::function<void(const Results&)> keep_cell;
};

// Each reference result is computed once, and every variant of the target is judged against it.
Results exercise(Target& target, const Exercise& work);

// Those of `all` that are evidence for diagnosis. They have every kind of boundary.
Codes varied_inputs(Format from, Format to, std::span<const std::uint64_t> all);

// Whether a lone input also fills a long call, and a faulty cell is probed with further inputs, so
// that it can be diagnosed.
enum class Evidence : std::uint8_t { none, probe };

// Makes the case's calls as they were, and then its last one on every variant, in every way that
// the target offers flags, and in other places in memory.
Results exercise_case(Target& target, const ConversionCase& saved, const Policy& policy,
                      Evidence evidence);

// Whether the calls with which exercise_case begins show this fault, with this very answer.
bool case_shows(Target& target, const ConversionCase& saved, const Policy& policy, Fault fault,
                const Sample& answer);

// A hash of the places in the case's last call at which the input gets these bits, if there are
// any.
std::optional<std::uint64_t> places_of_answer(Target& target, const ConversionCase& saved,
                                              const Policy& policy, const Sample& answer);

// The same as exercise_case, with the witness of each wrong answer made as small as it can be.
Results exercise_and_shrink(Target& target, const ConversionCase& saved, const Policy& policy);

}  // namespace castcheck
