#include "reports/recorded.h"

#include <fmt/format.h>

#include <iterator>
#include <sstream>
#include <utility>

#include "model/names.h"
#include "model/sweeps.h"

namespace castcheck {
namespace {

using Findings = std::map<FindingKey, Finding>;

// The inputs that a known failure left unanswered are known too.
void excuse(Results& results, const FindingKey& key, Findings& place) {
  Finding finding = std::move(results.findings.extract(key).mapped());
  Counts& counts = results.counts_of(key);
  if (key.suite == Suite::conversion && !has_answer(key.fault))
    finding.unanswered = std::exchange(counts.unchecked, 0);
  // They were never answered, so the cell is not exhaustive.
  if (finding.unanswered > 0) results.cells[key.cell].enumerated = false;
  counts.mismatched -= std::min(counts.mismatched, finding.count);
  counts.known += finding.count + finding.unanswered;
  merge_finding(key.cell.from, place[key], std::move(finding));
}

void release_held(Results& results) {
  for (auto& [key, finding] : std::exchange(results.held, {})) {
    Counts& counts = results.counts_of(key);
    counts.known -= std::min(counts.known, finding.count + finding.unanswered);
    counts.mismatched += finding.count;
    counts.unchecked += std::exchange(finding.unanswered, 0);
    merge_finding(key.cell.from, results.findings[key], std::move(finding));
  }
}

std::string with_policy(const std::string& run, const std::string& policy) {
  return policy.empty() ? run : run + ", " + policy;
}

// Whether a fault that was recorded would still be one under this policy.
bool policy_would_show(const Deviation& deviation, const Policy& policy) {
  const std::string& recorded = deviation.recorded_policy;
  Policy as_lenient = policy;
  as_lenient.strict = false;
  if (recorded == policy_text(policy) || recorded == policy_text(as_lenient)) return true;
  const bool of_values = deviation.fault == Fault::value || !has_answer(deviation.fault);
  return of_values && (policy.strict || !recorded.starts_with(policy_text({.strict = true})));
}

bool has_same_inputs(const Report& report, const Deviation& deviation, const FindingKey& key) {
  // Nothing tells which inputs a fuzzer met, or which scripts were replayed.
  const bool can_tell =
      report.has_level() || (!report.has_seed() && key.suite == Suite::conversion);
  return can_tell && !has_chance_inputs(report.results, key) &&
         deviation.recorded_run == run_text(report, key);
}

void note_other_answers(Report& report, std::size_t index, const FindingKey& key,
                        const AnswerSum& sum) {
  const Deviation& deviation = report.policy.known[index];
  std::string& note = report.results.findings.at(key).known_note;
  if (is_same_run(report, deviation, key)) {
    note = fmt::format("deviation {} recorded {} here, and today's are not the same", index + 1,
                       counted(sum.count, has_answer(key.fault) ? "wrong answer" : "failure"));
  } else if (note.empty() &&
             !(deviation.judges_each_answer() && has_chance_inputs(report.results, key))) {
    note = fmt::format("deviation {} holds for {}; it cannot hold for {}", index + 1,
                       with_policy(deviation.recorded_run, deviation.recorded_policy),
                       with_policy(run_text(report, key), policy_text(report.policy)));
  }
}

void settle_the_rest(Report& report, std::size_t index) {
  const Deviation& deviation = report.policy.known[index];
  Results& results = report.results;
  const bool is_part = report.shard || !report.complete;
  bool from_elsewhere = false;
  for (const auto& [key, sum] : deviation.digests) {
    if (!has_tried(results, key) || wrong_answers(results, key) == sum) continue;
    const bool same_run = is_same_run(report, deviation, key);
    const bool is_finding = results.findings.contains(key);
    if (is_part && !(report.shard && same_run)) {
      if (is_finding) excuse(results, key, results.held);
      continue;
    }
    if (is_finding) note_other_answers(report, index, key, sum);
    if (!is_finding && (same_run || is_gone(report, deviation, key))) {
      ++results.deviations[index].outdated;
    } else if (!same_run) {
      from_elsewhere = true;
    }
  }
  if (!from_elsewhere) return;
  // A right answer where the deviation predicts a wrong one does tell.
  DeviationUse& use = results.deviations[index];
  use.from_elsewhere = use.matched == 0 && use.outdated == 0 &&
                       !(use.exercised && policy_would_show(deviation, report.policy));
}

}  // namespace

bool has_chance_inputs(const Results& results, const FindingKey& key) {
  const auto cell = results.cells.find(key.cell);
  if (key.suite != Suite::conversion || cell == results.cells.end() || !cell->second.proof)
    return false;
  const Proof& proof = *cell->second.proof;
  if (proof.state == Proof::State::unfinished) return !proof.counterexamples.empty();
  const Surplus* const surplus = proof.surplus(key.case_class, key.fault);
  return surplus != nullptr && surplus->has_counterexamples;
}

std::string run_text(const Report& report, const FindingKey& key) {
  const auto cell = report.results.cells.find(key.cell);
  const bool has_cell = key.suite == Suite::conversion && cell != report.results.cells.end();
  if (has_cell && !depends_on_calls(key) && report.has_level() && !report.target.from_files &&
      cell->second.counts().total() - 1 == code_mask(key.cell.from)) {
    return std::string(kEveryInput);
  }
  if (has_cell && cell->second.proof && !depends_on_calls(key)) {
    const Proof& proof = *cell->second.proof;
    if (has_chance_inputs(report.results, key)) return "the counterexamples of a solver";
    if (proof.state != Proof::State::unfinished &&
        proof.surplus(key.case_class, key.fault) == nullptr)
      return std::string(kEveryInput);
  }
  std::string text = report.level;
  if (report.has_seed()) {
    text = fmt::format("{}{}, seed {}", report.has_level() ? "level " : "", text, report.seed);
  } else if (has_cell) {
    text += ' ' + hex_digits(cell->second.inputs_hash, 16);
  }
  if (report.shard) text += fmt::format(", shard {}/{}", report.shard->index, report.shard->count);
  // They change which units a shard has, and the calls of a sweep.
  if (report.calls.finer_slices > 0 &&
      (report.shard || (has_cell && can_be_swept(key.cell) && depends_on_calls(key))))
    text += fmt::format(", in {} slices", report.calls.finer_slices);
  if (!depends_on_calls(key) || report.target.from_files) return text;
  text += fmt::format(", calls of revision {}", report.calls.revision);
  if (report.calls.shared_above > 0)
    text += fmt::format(" shared above {}", report.calls.shared_above);
  for (const ExtraCall extra : report.calls.extras) text += fmt::format(" and {}", name(extra));
  return text;
}

bool is_same_run(const Report& report, const Deviation& deviation, const FindingKey& key) {
  return has_same_inputs(report, deviation, key) &&
         deviation.recorded_policy == policy_text(report.policy);
}

bool is_gone(const Report& report, const Deviation& deviation, const FindingKey& key) {
  const Results& results = report.results;
  if (!has_tried(results, key) || wrong_answers(results, key).count > 0 ||
      !policy_would_show(deviation, report.policy)) {
    return false;
  }
  if (has_same_inputs(report, deviation, key)) return true;
  if (key.suite != Suite::conversion || depends_on_calls(key)) return false;
  const CellResult& cell = results.cells.at(key.cell);
  const bool had_all = cell.proof ? run_text(report, key) == kEveryInput
                                  : coverage(key.cell, cell) == Coverage::exhaustive;
  return had_all && (key.fault == Fault::value || cell.flags_checked);
}

bool has_tried(const Results& results, const FindingKey& key) {
  if (key.suite == Suite::conversion) {
    const auto cell = results.cells.find(key.cell);
    return cell != results.cells.end() && cell->second.counts().answered() > 0;
  }
  const auto check = results.checks.find({key.suite, key.check});
  return check != results.checks.end() && check->second.counts.answered() > 0;
}

AnswerSum wrong_answers(const Results& results, const FindingKey& key) {
  AnswerSum sum;
  for (const Findings* findings : {&results.findings, &results.excused, &results.held}) {
    if (const auto found = findings->find(key); found != findings->end())
      sum += found->second.digest.total();
  }
  return sum;
}

void settle_recorded(Report& report) {
  Results& results = report.results;
  const std::vector<Deviation>& known = report.policy.known;
  release_held(results);
  // Matches first: two deviations may be about one finding, from two levels.
  for (std::size_t index = 0; index < known.size(); ++index) {
    for (const auto& [key, sum] : known[index].digests) {
      if (wrong_answers(results, key) != sum) continue;
      DeviationUse& use = results.deviations[index];
      use.exercised = true;
      if (const auto finding = results.findings.find(key); finding != results.findings.end()) {
        use.matched += finding->second.count;
        excuse(results, key, results.excused);
      }
      use.matched = std::max(use.matched, sum.count);
    }
  }
  for (std::size_t index = 0; index < known.size(); ++index) settle_the_rest(report, index);
}

std::vector<std::string> digest_lines(const Deviation& deviation) {
  std::vector<std::string> lines;
  for (const auto& [key, sum] : deviation.digests) {
    const Conversion& cell = key.cell;
    const std::string subject =
        key.suite == Suite::conversion
            ? fmt::format("{} {} {} {} {} {}", name(cell.from), name(cell.to), name(cell.round),
                          on_off(cell.saturate), name(cell.profile), name(key.case_class))
            : fmt::format("{} {}", name(key.suite), key.check);
    lines.push_back(fmt::format("{}: {} {}", subject, sum.count, hex_digits(sum.hash, 8)));
  }
  return lines;
}

std::pair<FindingKey, AnswerSum> parse_digest_line(const Deviation& deviation,
                                                   std::string_view line) {
  const auto split_words = [](std::string_view text) {
    std::istringstream stream{std::string(text)};
    return std::vector<std::string>(std::istream_iterator<std::string>(stream), {});
  };
  const std::size_t colon = line.rfind(": ");
  const std::string_view subject = line.substr(0, colon);
  const std::vector<std::string> names = split_words(subject);
  const std::vector<std::string> sum =
      split_words(colon == std::string_view::npos ? "" : line.substr(colon + 1));
  const bool of_check = !deviation.check.empty();
  const bool has_words = sum.size() == 2 && (of_check ? names.size() > 1 : names.size() == 6);
  const auto count = has_words ? whole_number<std::uint64_t>(sum[0]) : std::nullopt;
  const auto hash = has_words ? whole_number<std::uint32_t>(sum[1], 16) : std::nullopt;
  if (!count || !hash || *count == 0)
    throw std::invalid_argument(in_quotes(line) + " is no digest as --write-known writes them");

  FindingKey key{.fault = deviation.fault};
  if (of_check) {
    key.suite = parse_suite(names[0]);
    key.check = subject.substr(subject.find(names[0]) + names[0].size() + 1);
    if (key.suite == Suite::conversion)
      throw std::invalid_argument(in_quotes(line) + " is no digest of a check");
  } else {
    key.cell = {parse_format(names[0]), parse_format(names[1]), parse_round(names[2]),
                parse_on_off(names[3]), parse_profile(names[4])};
    require_exists(key.cell);
    key.case_class = parse_case_class(names[5]);
  }
  return {key, {*count, *hash}};
}

}  // namespace castcheck
