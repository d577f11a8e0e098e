#include "reports/diff.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "model/names.h"
#include "reports/summary.h"
#include "reports/text.h"

namespace castcheck {
namespace {

// What one report did in a cell or a check.
struct Effort {
  Counts counts;
  bool supported = true;
  bool exhaustive = false;
  bool flags_checked = false;
  std::string settings;
};

Effort effort_in(const Report& report, const Conversion& cell) {
  const auto found = report.results.cells.find(cell);
  if (found == report.results.cells.end()) return {};
  const CellResult& result = found->second;
  return {result.counts(), result.supported, coverage(cell, result) == Coverage::exhaustive,
          result.flags_checked};
}

Effort effort_in(const Report& report, const CheckKey& key) {
  const auto found = report.results.checks.find(key);
  if (found == report.results.checks.end()) return {};
  return {.counts = found->second.counts, .settings = found->second.settings};
}

Effort effort_in(const Report& report, const FindingKey& key) {
  return key.suite == Suite::conversion ? effort_in(report, key.cell)
                                        : effort_in(report, CheckKey{key.suite, key.check});
}

// Of the finding's own class, where it has one.
Counts counts_near(const Report& report, const FindingKey& key) {
  const auto cell = report.results.cells.find(key.cell);
  if (key.suite != Suite::conversion || cell == report.results.cells.end()) {
    return effort_in(report, key).counts;
  }
  return cell->second.classes[static_cast<std::size_t>(key.case_class)].counts;
}

bool lacks_variant(const Report& report, const std::string& variant) {
  const std::vector<std::string>& variants = report.target.variants;
  return !variant.empty() && std::count(variants.begin(), variants.end(), variant) == 0;
}

bool has_fewer_settings(const std::string& before, const std::string& after) {
  for (std::size_t i = 0; i < before.size(); ++i) {
    const bool checked = i < after.size() && Mark{after[i]} != Mark::not_checked;
    if (Mark{before[i]} != Mark::not_checked && !checked) return true;
  }
  return false;
}

// A scenario counts only if the target has all of its operations, or fails before one that it
// lacks. So for a partial device the count moves with the seed, and falls when a fault is mended.
bool is_patchy(const Effort& effort, Suite suite) {
  return suite != Suite::conversion && effort.settings.empty() && effort.counts.unchecked > 0;
}

bool was_cut_short(const Report& report, FindingKey key) {
  if (key.suite == Suite::conversion) return effort_in(report, key).counts.unchecked > 0;
  for (const Fault fault : {Fault::overrun, Fault::crash, Fault::hang, Fault::bad_reply}) {
    key.fault = fault;
    if (report.results.findings.contains(key)) return true;
  }
  return false;
}

bool has_cause(const Report& report, const Cause& cause) {
  const auto& findings = report.results.findings;
  return cause.fits() && std::any_of(findings.begin(), findings.end(), [&](const auto& entry) {
           return entry.second.cause.fits() && entry.second.cause.id == cause.id;
         });
}

// False where the intervals were cut before `input`, and so say nothing about it.
bool was_right(const Finding& finding, std::uint64_t input) {
  const std::vector<Interval>& wrong = finding.intervals;
  if (wrong.empty() || (finding.intervals_cut && input > wrong.back().last)) return false;
  return std::none_of(wrong.begin(), wrong.end(), [&](const Interval& interval) {
    return interval.first <= input && input <= interval.last;
  });
}

std::string finding_title(const FindingKey& key) {
  if (key.suite != Suite::conversion) return fmt::format("{}  {}", key.check, name(key.fault));
  return fmt::format("{}  {} {}", describe(key.cell), name(key.case_class), name(key.fault));
}

std::string named_cause(const Finding& finding) {
  return finding.cause.fits() ? finding.cause.id : "unknown";
}

struct ReportComparison {
  const Report& before;
  const Report& after;
  std::vector<Difference> differences;

  bool same_level() const { return before.level == after.level && !before.fuzz && !after.fuzz; }

  bool other_seed() const { return same_level() && before.seed != after.seed; }

  // Positions in a buffer follow the seed even where the inputs do not.
  bool same_trials(const FindingKey& key) const {
    const Effort old = effort_in(before, key);
    const Effort now = effort_in(after, key);
    if (old.exhaustive && now.exhaustive && key.fault <= Fault::flags) return true;
    return same_level() && before.seed == after.seed && old.counts.total() == now.counts.total();
  }

  // Empty if nothing is lost.
  std::string loss(const Effort& old, const Effort& now, Suite suite) const {
    if (old.counts.answered() == 0) return "";
    if (!now.supported) return "no longer supported";
    // Where a fuzzer goes is chance.
    if (before.fuzz && after.fuzz) return "";
    if (is_patchy(old, suite) && now.counts.total() > 0 &&
        (other_seed() || (same_level() && old.counts.mismatched > 0))) {
      return "";
    }
    if (now.counts.answered() == 0) return "no longer run";
    if (old.exhaustive && !now.exhaustive) return "sampled, no longer exhaustive";
    if (old.flags_checked && !now.flags_checked) return "flags no longer checked";
    if (has_fewer_settings(old.settings, now.settings)) return "fewer CTRL settings";
    // Another seed moves a cell's count a little, and that of random scenarios a lot.
    if (other_seed() && suite != Suite::conversion) return "";
    const std::uint64_t slack = other_seed() ? old.counts.answered() / 10 : 0;
    const bool fewer = !now.exhaustive && now.counts.answered() < old.counts.answered() - slack;
    return fewer ? "fewer inputs" : "";
  }

  bool was_rerun(const FindingKey& key, const Finding& finding) const {
    const Effort old = effort_in(before, key);
    const Effort now = effort_in(after, key);
    const Counts near = counts_near(after, key);
    // Without --strict, a wrong NaN or open result passes.
    const bool excused = before.policy.strict && !after.policy.strict &&
                         (near.open > 0 || key.case_class <= CaseClass::overflow);
    const bool went_as_far = after.complete || now.counts.answered() >= old.counts.answered();
    return near.answered() > 0 && !was_cut_short(after, key) && went_as_far && !excused &&
           !after.fuzz && !lacks_variant(after, finding.witness.variant) &&
           loss(old, now, key.suite).empty();
  }

  void note(Change change, const FindingKey& key, const std::string& text) {
    differences.push_back({change, finding_title(key) + ": " + text});
  }

  void note_gone(const FindingKey& key, const Finding& finding) {
    const std::string was = "was " + headline(before.results, key, finding);
    if (counts_near(after, key).known > counts_near(before, key).known) {
      note(Change::known, key, was);
    } else if (!was_rerun(key, finding)) {
      note(Change::not_rerun, key, was);
    } else {
      const bool certain = same_trials(key) || effort_in(after, key).exhaustive;
      note(Change::fixed, key, was + (certain ? "" : "; by another sample, so replay it"));
    }
  }

  void note_new(const FindingKey& key, const Finding& finding) {
    std::string text = headline(after.results, key, finding);
    if (finding.cause.fits()) text += "; " + finding.cause.text;
    const bool unchecked = counts_near(before, key).answered() == 0;
    const bool by_chance = unchecked && other_seed() &&
                           is_patchy(effort_in(before, key), key.suite) &&
                           has_cause(before, finding.cause);
    if (unchecked)
      text += by_chance ? "; an old cause, met by another seed" : "; not checked before";
    note(by_chance ? Change::changed : Change::added, key, text);
  }

  bool count_moved(const FindingKey& key, std::uint64_t old, std::uint64_t now) const {
    if (!has_answer(key.fault)) return false;
    if (same_trials(key)) return old != now;
    if (!same_level() || key.suite != Suite::conversion) return false;
    // Two samples of one distribution: allow five standard deviations of their difference.
    const auto first = static_cast<double>(old);
    const auto second = static_cast<double>(now);
    return std::abs(first - second) > 5 * std::sqrt(first + second);
  }

  std::optional<std::uint64_t> newly_wrong(const FindingKey& key, const Finding& old,
                                           const Finding& now) const {
    if (key.suite != Suite::conversion || key.fault > Fault::flags || !same_trials(key)) return {};
    std::vector<std::uint64_t> wrong = {now.witness.answer.input};
    if (effort_in(after, key).exhaustive) {
      for (const Interval& interval : now.intervals) {
        wrong.insert(wrong.end(), {interval.first, interval.last});
      }
    }
    for (const std::uint64_t input : wrong) {
      if (was_right(old, input) && !was_right(now, input)) return input;
    }
    return {};
  }

  void note_if_changed(const FindingKey& key, const Finding& old, const Finding& now) {
    std::string text;
    bool worse = false;
    if (count_moved(key, old.count, now.count)) {
      text += fmt::format("; {} wrong, was {}", with_commas(now.count), with_commas(old.count));
      worse = now.count > old.count;
    }
    if (const auto input = newly_wrong(key, old, now)) {
      text += fmt::format("; input {} was right", hex_code(key.cell.from, *input));
      worse = true;
    }
    if (named_cause(old) != named_cause(now) &&
        (same_trials(key) || (old.cause.fits() && now.cause.fits()))) {
      text += fmt::format("; cause {}, was {}", named_cause(now), named_cause(old));
    }
    const Sample& first = old.witness.answer;
    const Sample& second = now.witness.answer;
    if (key.fault == Fault::value && first.input == second.input && first.got != second.got) {
      text += fmt::format("; {} gives {}, was {}", hex_code(key.cell.from, first.input),
                          hex_code(key.cell.to, second.got), hex_code(key.cell.to, first.got));
    }
    if (!text.empty()) note(worse ? Change::worse : Change::changed, key, text.substr(2));
  }

  void compare_findings() {
    for (const auto& [key, old] : before.results.findings) {
      if (!after.results.findings.contains(key)) note_gone(key, old);
    }
    for (const auto& [key, now] : after.results.findings) {
      const auto old = before.results.findings.find(key);
      if (old == before.results.findings.end()) {
        note_new(key, now);
      } else {
        note_if_changed(key, old->second, now);
      }
    }
  }

  // A deviation can be wide enough to take in a new fault.
  void compare_known_counts() {
    for (const auto& entry : after.results.cells) {
      for (std::size_t i = 0; i < kCaseClassCount; ++i) {
        const FindingKey key{.cell = entry.first, .case_class = static_cast<CaseClass>(i)};
        const Counts old = counts_near(before, key);
        const std::uint64_t was = old.known + old.mismatched;
        const std::uint64_t now = entry.second.classes[i].counts.known;
        if (now <= was || old.answered() == 0 || old.unchecked > 0) continue;
        if (!count_moved(key, was, now)) continue;
        note(Change::worse, key,
             fmt::format("{} within known deviations, was {} wrong", with_commas(now),
                         with_commas(was)));
      }
    }
  }

  void note_loss(const std::string& subject, const std::string& what) {
    if (!what.empty()) differences.push_back({Change::lost, subject + ": " + what});
  }

  void compare_coverage() {
    if (before.policy.strict && !after.policy.strict) {
      note_loss("open results and NaN codes", "no longer bound by --strict");
    }
    for (const std::string& variant : before.target.variants) {
      if (lacks_variant(after, variant)) note_loss("instruction set " + variant, "no longer run");
    }
    if (before.fuzz && after.fuzz) compare_fuzzers(*before.fuzz, *after.fuzz);
    for (const auto& entry : before.results.cells) {
      const Conversion& cell = entry.first;
      note_loss(describe(cell),
                loss(effort_in(before, cell), effort_in(after, cell), Suite::conversion));
    }
    for (const auto& entry : before.results.checks) {
      const CheckKey& key = entry.first;
      note_loss(key.name, loss(effort_in(before, key), effort_in(after, key), key.suite));
    }
  }

  void compare_fuzzers(const FuzzStatistics& old, const FuzzStatistics& now) {
    std::set<Suite> gone;
    for (const FuzzerRow& fuzzer : old.fuzzers) gone.insert(fuzzer.suite);
    for (const FuzzerRow& fuzzer : now.fuzzers) gone.erase(fuzzer.suite);
    for (const Suite suite : gone)
      note_loss(fmt::format("{} fuzzer", name(suite)), "no longer run");
  }

  // By reason, since removing one entry renumbers the rest.
  void compare_deviations() {
    std::multiset<std::string> stale;
    for (const std::size_t i : stale_deviations(before))
      stale.insert(before.policy.known[i].reason);
    for (const std::size_t i : stale_deviations(after)) {
      const std::string& reason = after.policy.known[i].reason;
      if (!stale.extract(reason).empty()) continue;
      differences.push_back({Change::stale, fmt::format("known deviation {}: {}", i + 1, reason)});
    }
  }
};

constexpr std::array<std::string_view, 9> kChangeNames = {
    "incomplete", "new", "worse", "stale", "lost", "changed", "not rerun", "known", "fixed"};

}  // namespace

std::vector<Difference> diff_reports(const Report& before, const Report& after) {
  ReportComparison comparison{before, after};
  if (const std::string_view unfinished = summarize(after).unfinished; !unfinished.empty()) {
    comparison.differences.push_back(
        {Change::incomplete, fmt::format("in the new run, {}", unfinished)});
  }
  comparison.compare_findings();
  comparison.compare_known_counts();
  comparison.compare_deviations();
  comparison.compare_coverage();
  return std::move(comparison.differences);
}

bool has_regression(const std::vector<Difference>& differences) {
  return std::any_of(differences.begin(), differences.end(), [](const Difference& difference) {
    return difference.change <= Change::lost;
  });
}

std::string diff_to_text(const std::vector<Difference>& differences, bool all) {
  constexpr std::size_t kShownOfEach = 20;
  std::string text;
  std::string tally;
  for (std::size_t kind = 0; kind < kChangeNames.size(); ++kind) {
    std::size_t count = 0;
    for (const Difference& difference : differences) {
      if (difference.change != static_cast<Change>(kind)) continue;
      if (++count > kShownOfEach && !all) continue;
      text += fmt::format("{:<10}  {}\n", kChangeNames[kind], printable(difference.text));
    }
    if (count > kShownOfEach && !all) {
      text += fmt::format("{:<10}  and {} more; --all lists them\n", kChangeNames[kind],
                          with_commas(count - kShownOfEach));
    }
    if (count > 0) tally += fmt::format(", {} {}", with_commas(count), kChangeNames[kind]);
  }
  return fmt::format("{}{}: {}\n", text,
                     has_regression(differences) ? "REGRESSION" : "NO REGRESSION",
                     tally.empty() ? "nothing changed" : tally.substr(2));
}

}  // namespace castcheck
