#include "harness/checks/elements/inquiry.h"

#include <algorithm>
#include <numeric>

#include "harness/cases/inputs.h"
#include "harness/checks/elements/function_shares.h"
#include "harness/checks/elements/questioner.h"
#include "harness/checks/elements/ways.h"
#include "harness/judge/causes/descriptions.h"
#include "reference/encode.h"

namespace castcheck {
namespace {

using WayOfCalling = std::pair<std::size_t, FlagsMode>;

// The way in which the witness was seen.
WayOfCalling way_of(const Target& target, const Support& support, const FindingKey& key,
                    const Witness& witness) {
  const std::vector<std::string> variants = target.variants_in(key.cell);
  const auto named = std::find(variants.begin(), variants.end(), witness.variant);
  const std::size_t variant = named == variants.end() ? 0 : named - variants.begin();
  if (!witness.answer.flags) return {variant, FlagsMode::none};
  const bool is_of_a_union = key.fault == Fault::accumulated_flags ||
                             (witness.call && witness.call->flags_mode == FlagsMode::accumulated &&
                              witness.answer.got == witness.expected);
  // The padding must raise nothing for one input's flags to show among it.
  const Conversion& cell = key.cell;
  const bool has_padding = expected_result({}, cell, harmless_input(cell.from, cell.to)).flags == 0;
  if (is_of_a_union && support.accumulated_flags && has_padding)
    return {variant, FlagsMode::accumulated};
  return {variant, support.element_flags ? FlagsMode::per_element : FlagsMode::none};
}

bool has_fault_of_position(const CellFindings& findings) {
  return std::any_of(findings.begin(), findings.end(),
                     [](const auto& entry) { return entry.first.fault == Fault::position; });
}

class CellInquiry {
 public:
  CellInquiry(Target& target, const Inquiry& inquiry, const WayOfCalling& way,
              const CellFindings& findings)
      : inquiry_(inquiry),
        findings_(findings),
        evidence_{inquiry.cell, inquiry.policy},
        questioner_(target, evidence_, {way.first, way.second}, has_fault_of_position(findings)),
        probes_(probe_inputs(inquiry.cell.from, inquiry.cell.to)),
        one_call_each_(way.second == FlagsMode::accumulated) {}

  void run() {
    ask_first();
    SearchBudget budget;
    std::optional<Diagnosis> diagnosis(std::in_place, evidence_, budget);
    try {
      constexpr int kMostRounds = 2;
      for (int round = 0; round < kMostRounds && ask_more(*diagnosis); ++round)
        diagnosis.emplace(evidence_, budget = {});
    } catch (const TargetFailure&) {
      // An input that the run did not have; what is known so far stands.
    }
    diagnosis->explain(findings_, {true, questioner_.unsteady(), probes_});
  }

 private:
  void ask_first() {
    constexpr std::size_t kMostWithACallEach = 20'000;
    Codes sampled;
    for (const auto& [key, finding] : findings_) {
      sampled.push_back(finding->witness.answer.input);
      for (const Sample& sample : finding->mismatches) sampled.push_back(sample.input);
      // A sweep's wrong inputs are far more than the level's.
      for (const Interval& interval : finding->intervals) {
        if (!std::binary_search(inquiry_.inputs.begin(), inquiry_.inputs.end(), interval.last))
          sampled.push_back(interval.last);
      }
    }
    asked_ = probes_;
    asked_.insert(asked_.end(), sampled.begin(), sampled.end());
    sort_distinct(asked_);
    const Codes tails = asked_;
    const std::size_t stride = one_call_each_ ? inquiry_.inputs.size() / kMostWithACallEach + 1 : 1;
    for (std::size_t i = 0; i < inquiry_.inputs.size(); i += stride)
      asked_.push_back(inquiry_.inputs[i]);
    sort_distinct(asked_);
    take(questioner_.steady_answers(asked_, tails));
  }

  void take(std::vector<Row> rows) {
    for (Row& row : rows)
      row.times = row.tail_width == 0 && inquiry_.was_counted(row.answer.input) ? 1 : 0;
    uncount_known(evidence_, rows, one_call_each_ ? Fault::accumulated_flags : Fault::flags);
    evidence_.add(rows);
  }

  // False if there was nothing new to ask.
  bool ask_more(const Diagnosis& diagnosis) {
    Codes wanted = diagnosis.telling_inputs();
    for (const Term& term : diagnosis.theory(Aspect::values).terms) {
      if (is_constant(term.explanation) && term.scope.ranks) add_ends(term.scope, wanted);
    }
    sort_distinct(wanted);
    Codes fresh;
    std::set_difference(wanted.begin(), wanted.end(), asked_.begin(), asked_.end(),
                        std::back_inserter(fresh));
    if (fresh.empty()) return false;
    asked_.insert(asked_.end(), fresh.begin(), fresh.end());
    sort_distinct(asked_);
    const std::vector<Row> rows = questioner_.steady_answers(fresh, fresh);
    const bool holds = predicts_all_of(diagnosis, rows);
    take(rows);
    return !holds;
  }

  // Then the theories stand, and so may the alike terms, unless the new rows tell them apart.
  bool predicts_all_of(const Diagnosis& diagnosis, std::span<const Row> rows) const {
    for (const Aspect aspect : {Aspect::values, Aspect::flags}) {
      const Theory& theory = diagnosis.theory(aspect);
      for (const Row& row : rows) {
        if (evidence_.binds(aspect, row) && !theory.agrees(row, theory.predict(row))) return false;
      }
    }
    return true;
  }

  // Bisects between the last input that gives the constant and the first that was seen not to.
  void add_ends(const Scope& scope, Codes& wanted) {
    const Format from = inquiry_.cell.from;
    for (const bool negative : {false, true}) {
      const std::uint64_t largest = reference::largest_rank(from, negative);
      if (scope.negative.value_or(negative) != negative || scope.ranks->first > largest) continue;
      const auto code = [&](std::uint64_t rank) { return reference::encode(from, negative, rank); };
      Interval outside = {0, largest};
      for (const Row& row : evidence_.rows) {
        if (row.x.negative != negative || !evidence_.binds(Aspect::values, row)) continue;
        if (row.rank < scope.ranks->first) outside.first = row.rank;
        if (row.rank > scope.ranks->last) outside.last = std::min(outside.last, row.rank);
      }
      for (auto [in, out] : {std::pair(scope.ranks->first, outside.first),
                             std::pair(std::min(scope.ranks->last, largest), outside.last)}) {
        const std::uint64_t constant = questioner_.answer_to(code(in)).answer.got;
        while (std::max(in, out) - std::min(in, out) > 1) {
          const std::uint64_t middle = std::midpoint(in, out);
          const Row row = questioner_.answer_to(code(middle));
          (row.answer.got == constant && row.right.bits != constant ? in : out) = middle;
        }
        wanted.insert(wanted.end(), {code(in), code(out)});
      }
    }
  }

  const Inquiry& inquiry_;
  const CellFindings& findings_;
  CellEvidence evidence_;
  Questioner questioner_;
  Codes probes_;
  bool one_call_each_;
  Codes asked_;
};

void inquire_in_each_way(Target& target, const Inquiry& inquiry, const CellFindings& findings) {
  const Support support = judged_support(target, inquiry.cell, inquiry.policy);
  std::map<WayOfCalling, CellFindings> by_way;
  for (const auto& entry : findings)
    by_way[way_of(target, support, entry.first, entry.second->witness)].push_back(entry);
  for (const auto& [way, seen_that_way] : by_way)
    CellInquiry(target, inquiry, way, seen_that_way).run();
}

}  // namespace

void inquire(Target& target, const Inquiry& inquiry, const CellFindings& findings) {
  const std::size_t functions = target.support(inquiry.cell).functions;
  if (functions == 1) return inquire_in_each_way(target, inquiry, findings);
  FunctionShares shares(target, inquiry, findings);
  for (std::size_t function = 0; function < functions; ++function) {
    Inquiry of_one = inquiry;
    of_one.was_counted = [&](std::uint64_t input) { return shares.counts_for(function, input); };
    inquire_in_each_way(target, of_one, shares.of(function));
  }
  shares.rejoin();
}

}  // namespace castcheck
