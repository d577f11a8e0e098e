#include "reports/proof_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "model/text.h"

namespace castcheck {

std::string proof_text(const Report& report) {
  if (report.solver.empty()) return "";
  const Totals sum = totals(report.results);
  const auto& cells = report.results.cells;
  const std::uint64_t in_part =
      std::count_if(cells.begin(), cells.end(),
                    [](const auto& entry) { return entry.second.is_solved(); }) -
      sum.cells(Coverage::proved);
  return fmt::format(
      "{} of {} proved on every input{}{}; solver: {}", with_commas(sum.cells(Coverage::proved)),
      counted(cells.size(), "cell"), sum.inputs.known > 0 ? " outside the known deviations" : "",
      in_part > 0 ? fmt::format(", and {} in all but some classes", with_commas(in_part)) : "",
      report.solver);
}

bool is_all_proved(const Results& results) {
  const auto& cells = results.cells;
  return !cells.empty() && std::all_of(cells.begin(), cells.end(), [](const auto& entry) {
    return coverage(entry.first, entry.second) == Coverage::proved;
  });
}

void add_proof_gaps(const Results& results, std::vector<Gap>& gaps) {
  std::map<std::string, std::vector<Conversion>> by_obstacle;
  std::map<std::string, std::size_t> left_out;
  std::size_t with_unseen = 0;
  for (const auto& [cell, result] : results.cells) {
    if (!result.proof) continue;
    if (result.proof->state == Proof::State::unfinished)
      by_obstacle[result.proof->obstacle].push_back(cell);
    for (const Surplus& surplus : result.proof->surpluses) {
      with_unseen += surplus.has_unseen ? 1 : 0;
      if (!surplus.left_out) continue;
      ++left_out[fmt::format("{} of class {}", surplus.fault == Fault::value ? "values" : "flags",
                             name(surplus.case_class))];
    }
  }
  for (const auto& [obstacle, cells] : by_obstacle) {
    gaps.push_back(
        {"unproved",
         fmt::format("There is no proof for {}: {}.",
                     cells.size() == 1 ? describe(cells[0]) : counted(cells.size(), "cell"),
                     printable(obstacle)),
         true});
  }
  for (const auto& [what, cells] : left_out) {
    gaps.push_back(
        {"left-out", fmt::format("In {}, the {} were only sampled, since the solver cannot "
                                 "tell a known deviation there from a new fault.",
                                 counted(cells, "cell"), what)});
  }
  if (with_unseen > 0) {
    gaps.push_back({"unseen", fmt::format("In {}, more inputs may be wrong than are counted.",
                                          counted(with_unseen, "finding"))});
  }
}

}  // namespace castcheck
