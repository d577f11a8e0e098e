#include "harness/judge/causes/call_causes.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/text/values.h"
#include "model/names.h"
#include "model/text.h"
#include "reports/report.h"

namespace castcheck {
namespace {

constexpr std::string_view kVaries = "varies";
constexpr std::string_view kVariesText = "gives one input different answers in different calls";

Cause call_cause(const char* id, const char* text) { return {.id = id, .text = text, .story = id}; }

}  // namespace

std::optional<Nature> evident_nature(const CellEvidence& evidence, std::span<const Row> wrong) {
  const auto has_wrong_value = [&](const Row& row) {
    return evidence.binds(Aspect::values, row) && !evidence.agrees(Aspect::values, row, row.right);
  };
  const auto is_unwritten = [&](const Row& row) {
    return row.answer.got == unwritten_code(evidence.cell.to, row.right.bits);
  };
  if (std::none_of(wrong.begin(), wrong.end(), has_wrong_value))
    return Nature{"flags", "only the flags are wrong"};
  // A byte is the complement by chance too often.
  const bool is_enough = wrong.size() > 1 || element_size(evidence.cell.to) > 1;
  if (is_enough && std::all_of(wrong.begin(), wrong.end(), is_unwritten))
    return Nature{"unwritten", "some elements are left unwritten"};
  return std::nullopt;
}

Nature nature_of(const CellEvidence& evidence, const Explanations& list,
                 std::span<const Row> wrong) {
  constexpr std::size_t kEnough = 8;
  const Format to = evidence.cell.to;
  const auto all = [&](auto test) { return std::all_of(wrong.begin(), wrong.end(), test); };
  const std::uint64_t first = wrong.front().answer.got;
  if (all([&](const Row& row) { return row.answer.got == first; }) && first <= code_mask(to)) {
    return {value_text(to, first),
            fmt::format("the wrong answer is {} ({})", hex_code(to, first), value_text(to, first))};
  }
  for (const Explanation& explanation : list) {
    const auto gives = [&](const Row& row) {
      Trace trace = evidence.trace_of(row);
      return explanation.apply(trace) && evidence.agrees(Aspect::values, row, trace.result);
    };
    if (wrong.size() >= kEnough && explanation.names_one_answer() && all(gives))
      return {explanation.id,
              "the wrong answers are those of a converter that " + explanation.text};
  }
  return {};
}

Cause varying_cause(const Nature& nature) {
  const auto& [id, words] = nature;
  return {.id = std::string(kVaries),
          .text = std::string(kVariesText) + (words.empty() ? "" : "; " + words),
          .story = std::string(kVaries) + ':' + id,
          .alike = {"position:" + id, "unrepeatable", "earlier-calls", "host-mode"}};
}

Cause inconsistent_file_cause(std::size_t inputs) {
  return {.id = std::string(kVaries),
          .text = fmt::format("the answers do not follow from the inputs: {} different answers in "
                              "different places",
                              inputs == 1 ? "one input has" : with_commas(inputs) + " inputs have"),
          .story = std::string(kVaries)};
}

Cause unrepeatable_cause() {
  return call_cause("unrepeatable",
                    "the answers vary from call to call, even if it is the same call");
}

void blame_position(Cause& cause) {
  if (cause.id != kVaries) return;
  cause.id = "position";
  cause.text.replace(0, kVariesText.size(),
                     "the result depends on the call: its length or alignment, the position in it, "
                     "or a neighbour");
  cause.story.replace(0, kVaries.size(), cause.id);
  cause.alike.clear();
}

ReplayReader::ReplayReader(const Results& results) {
  const auto is_unrepeatable = [](const Finding& one) { return one.cause.id == "unrepeatable"; };
  for (const auto& [key, finding] : results.findings) {
    if (is_unrepeatable(finding) ||
        std::any_of(finding.parts.begin(), finding.parts.end(), is_unrepeatable))
      random_cells_.insert(key.cell);
  }
}

void ReplayReader::learn(const FindingKey& key, const Witness& witness, Cause& cause) const {
  // Random answers from a fixed seed depend on earlier calls too, but that is not the point.
  if (key.suite != Suite::conversion || !has_answer(key.fault) || cause.id == "unrepeatable")
    return;
  const bool examined = cause.examined;
  // Then a call can fail again by chance, which says nothing of its shape.
  const bool may_be_random = examined ? random_cells_.contains(key.cell) : !random_cells_.empty();
  if (!witness.earlier.empty()) {
    cause = may_be_random || witness.right_when_repeated
                ? unrepeatable_cause()
                : call_cause("earlier-calls", "the result depends on earlier calls");
  } else if (key.fault == Fault::position &&
             (witness.right_when_repeated || witness.replayed == Replayed::not_reproduced ||
              witness.replayed == Replayed::command_only)) {
    cause = unrepeatable_cause();
  } else if (key.fault != Fault::position || may_be_random) {
    return;
  } else if (witness.call && witness.call->host != HostMode::usual) {
    cause = call_cause("host-mode", "the result depends on the host's rounding mode or flushing");
  } else if (witness.replayed == Replayed::confirmed || witness.replayed == Replayed::case_only) {
    blame_position(cause);
  }
  cause.examined = examined;
}

}  // namespace castcheck
