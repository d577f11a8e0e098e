// The one tally of conversions: it counts a cell's verdicts and groups its mismatches, in bounded
// memory, whether the answers come from calls, a sweep or a file.
#pragma once

#include <functional>

#include "harness/judge/bias.h"
#include "harness/judge/known.h"

namespace castcheck {

class Tally {
 public:
  // Adds the call's circumstances to a witness. Asked only for the simplest input so far.
  using Circumstances = std::function<void(Witness&)>;

  // What else a wrong input was seen to give, in other calls.
  struct Sightings {
    std::optional<Sample> other_answer;  // as wrong, and to be covered too if the input is known
    std::uint32_t hash;                  // of anything more that belongs to the fault
    bool stands_for_a_call;              // that failed by its shape, whatever its inputs
  };

  // The policy must outlive the tally.
  Tally(const Conversion& cell, const Policy& policy, bool flags_checked = false)
      : cell_(cell),
        policy_(policy),
        known_(cell, policy),
        result_{.flags_checked = flags_checked} {}

  // Judges and counts an answer that was given once, and keeps it as evidence.
  void add(const reference::Result& expected, const Sample& answer,
           const Circumstances& circumstances = {});

  // An input that has been judged goes to exactly one of the next three. Wrong inputs that follow
  // each other in ascending order form an interval.
  void conforming(const reference::Result& expected, const Sample& answer) {
    last_finding_ = nullptr;
    if (is_open(policy_, expected)) return open(expected, answer);
    ++result_.of(expected.case_class).counts.passed;
    if (answer.got != expected.bits) result_.of(expected.case_class).open_hash += hash_of(answer);
    if (known_.empty()) return;
    known_.note_conforming(expected.case_class, answer, result_.flags_checked);
  }
  void wrong(Fault fault, const reference::Result& expected, const Sample& answer,
             const Circumstances& circumstances = {}, const Sightings& sightings = {});
  void unanswered(const reference::Result& expected, std::uint64_t input);

  // The same three for runs, which must ascend. Their time grows with their length only where a
  // known deviation must see each answer. `differing` throws std::logic_error if the exact model
  // finds an answer right.
  void conforming(const AnswerRun& run);
  void differing(Fault fault, const AnswerRun& run, const KnownInCell::JudgedAlike& by_cause);
  void unanswered(const AnswerRun& run);

  // Evidence for diagnosis: an answer that conformed, on an input that was not open.
  void sample_match(const Sample& answer);

  // Of inputs that are not given to add(): one, before it is counted; or the hash of an ascending
  // list.
  void note_input(std::uint64_t input);
  void note_inputs(std::uint64_t hash) { result_.inputs_hash += hash; }
  // The next wrong input is counted by another work unit too.
  void note_borrowed(CaseClass case_class) {
    last_finding_ = nullptr;
    ++result_.of(case_class).borrowed;
  }
  // A conforming input got other answers in other positions; the hash is of them all.
  void note_varying(const reference::Result& expected, std::uint32_t hash) {
    result_.of(expected.case_class).open_varying += is_open(policy_, expected) ? 1 : 0;
    result_.of(expected.case_class).open_hash += hash;
  }
  // Counts an open input whose answer has no code in the target format.
  void open_uncoded(CaseClass case_class, const Sample& answer);

  // Once for a cell, after its inputs are counted.
  void judge_bias(const BiasVerdict& verdict);

  bool has_wrong_answers() const;

  // Moves everything into `results`.
  void finish(Results& results);

 private:
  void open(const reference::Result& expected, const Sample& answer);
  void note_open_differing(CaseClass case_class, std::uint64_t count, const Sample& example);
  void note_disorder();
  std::uint32_t hash_of(Sample answer) const;
  Finding& count_wrong(bool known, Fault fault, const reference::Result& expected,
                       const Sample& answer, const Circumstances& circumstances);
  reference::Result confirmed(const AnswerRun& run, const Sample& answer) const;
  std::uint64_t sample_wrong(bool known, Fault fault, const AnswerRun& run);

  Conversion cell_;
  const Policy& policy_;
  KnownInCell known_;
  CellResult result_;
  std::map<FindingKey, Finding> findings_;
  std::map<FindingKey, Finding> excused_;
  Finding* last_finding_ = nullptr;  // of the previous input, if that was wrong
  std::optional<std::uint64_t> last_added_;
  // What was added. Under `stochastic` any wrong input may have been right between its neighbours.
  bool ascends_ = cell_.round != Round::stochastic;
  std::vector<Finding*> unlisted_;
  std::map<std::tuple<bool, CaseClass, Fault>, std::uint64_t> wrong_runs_;
};

}  // namespace castcheck
