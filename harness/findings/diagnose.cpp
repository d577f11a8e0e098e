// Tests every explanation against a cell's sampled mismatches and matches.
#include "harness/findings/describe.h"

#include <algorithm>

#include "harness/judge/explanations.h"

namespace castcheck {
namespace {

using FindingEntry = std::pair<const FindingKey, Finding>;

class CellDiagnosis {
 public:
  CellDiagnosis(const Conversion& cell, const Policy& policy, const std::vector<Sample>& matches)
      : cell_(cell), policy_(policy), matches_(matches), list_(explanations_for(cell, policy)) {}

  void run(const std::vector<FindingEntry*>& findings) {
    // explained[e][f]: how many of finding f's sampled mismatches explanation e predicts.
    std::vector<std::vector<std::uint64_t>> explained(list_.size());
    std::vector<std::uint64_t> in_cell(list_.size());
    for (std::size_t e = 0; e < list_.size(); ++e) {
      for (const FindingEntry* entry : findings) {
        explained[e].push_back(count_explained(list_[e], entry->first.fault, entry->second));
        in_cell[e] += explained[e].back();
      }
    }
    // Of two that fit, take the one that accounts for more of the cell, and then the plainer.
    std::vector<std::size_t> order(list_.size());
    for (std::size_t e = 0; e < order.size(); ++e) order[e] = e;
    std::stable_sort(order.begin(), order.end(),
                     [&](std::size_t a, std::size_t b) { return in_cell[a] > in_cell[b]; });

    for (std::size_t f = 0; f < findings.size(); ++f) {
      auto& [key, finding] = *findings[f];
      finding.cause = {.mismatches = finding.mismatches.size(), .matches = matches_.size()};
      for (const std::size_t e : order) {
        if (explained[e][f] == 0 || explained[e][f] < finding.cause.mismatches_explained) continue;
        Cause candidate{list_[e].id, list_[e].text, finding.mismatches.size(), explained[e][f]};
        // Answers with one flag byte each say nothing about accumulated flags.
        if (key.fault != Fault::accumulated_flags) {
          candidate.matches = matches_.size();
          candidate.matches_explained = count_consistent_matches(e, key.fault);
        }
        candidate.predicts_all = candidate.fits() && predicts_all(e, key.fault, finding);
        if (candidate.is_better_than(finding.cause)) finding.cause = candidate;
        if (finding.cause.fits()) break;
      }
    }
  }

 private:
  // One that misses the first few is dropped, which keeps a whole failing matrix affordable.
  std::uint64_t count_explained(const Explanation& explanation, Fault fault,
                                const Finding& finding) const {
    constexpr std::size_t kFirstFew = 6;
    std::uint64_t count = 0;
    for (std::size_t i = 0; i < finding.mismatches.size() && (i < kFirstFew || count > 0); ++i) {
      if (predicts(explanation, policy_, cell_, fault, finding.mismatches[i]) == true) ++count;
    }
    return count;
  }

  std::uint64_t count_consistent_matches(std::size_t e, Fault fault) {
    return list_[e].claim == Explanation::Claim::always ? count_predicted_matches(e, fault)
                                                        : matches_.size();
  }

  // A cause that hits only some of the inputs that it could says nothing of the others.
  bool predicts_all(std::size_t e, Fault fault, const Finding& finding) {
    const auto is_predicted = [&](const Sample& answer) {
      return predicts_exactly(list_[e], policy_, cell_, answer);
    };
    const bool has_evidence =
        list_[e].claim == Explanation::Claim::always ||
        (fault != Fault::accumulated_flags && finding.count > kMismatchSampleSize);
    return has_evidence && !matches_.empty() &&
           std::all_of(finding.mismatches.begin(), finding.mismatches.end(), is_predicted) &&
           count_predicted_matches(e, fault) == matches_.size();
  }

  std::uint64_t count_predicted_matches(std::size_t e, Fault fault) {
    const auto [known, is_new] = consistent_.try_emplace({e, fault});
    if (is_new) {
      known->second = std::count_if(matches_.begin(), matches_.end(), [&](const Sample& match) {
        return predicts(list_[e], policy_, cell_, fault, match) != false;
      });
    }
    return known->second;
  }

  Conversion cell_;
  const Policy& policy_;
  const std::vector<Sample>& matches_;
  std::vector<Explanation> list_;
  std::map<std::pair<std::size_t, Fault>, std::uint64_t> consistent_;
};

}  // namespace

std::optional<Cause> cause_in_the_call(const FindingKey& key, const Witness& witness) {
  if (key.suite != Suite::conversion || !has_answer(key.fault)) return std::nullopt;
  if (!witness.earlier.empty())
    return Cause{"earlier-calls", "the result depends on earlier calls"};
  if (key.fault != Fault::position) return std::nullopt;
  if (witness.right_when_repeated || witness.replayed == Replayed::not_reproduced ||
      witness.replayed == Replayed::command_only)
    return Cause{"unrepeatable", "the same call does not always give the same answer"};
  if (witness.call && witness.call->host != HostMode::usual)
    return Cause{"host-mode", "the result depends on the host's rounding mode or flushing"};
  return Cause{"position",
               "the result depends on the call: its length or alignment, the position in it, or a "
               "neighbour"};
}

void diagnose(Results& results, const Policy& policy) {
  std::map<Conversion, std::vector<FindingEntry*>> by_cell;
  for (FindingEntry& entry : results.findings) {
    const FindingKey& key = entry.first;
    if (key.suite != Suite::conversion || !has_answer(key.fault) || entry.second.mismatches.empty())
      continue;
    if (std::optional<Cause> cause = cause_in_the_call(key, entry.second.witness)) {
      entry.second.cause = std::move(*cause);
    } else {
      by_cell[key.cell].push_back(&entry);
    }
  }
  for (const auto& [cell, findings] : by_cell) {
    CellDiagnosis(cell, policy, results.cells[cell].matches).run(findings);
  }
}

}  // namespace castcheck
