#include "reports/diff.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "model/names.h"
#include "model/sweeps.h"
#include "reports/diff_answers.h"
#include "reports/diff_runs.h"
#include "reports/summary.h"
#include "reports/text.h"

namespace castcheck {
namespace {

bool has_cause(const Report& report, const Cause& cause) {
  const auto& findings = report.results.findings;
  return cause.fits() && std::any_of(findings.begin(), findings.end(), [&](const auto& entry) {
           return entry.second.cause.fits() && entry.second.cause.id == cause.id;
         });
}

std::string finding_title(const FindingKey& key) {
  if (key.suite != Suite::conversion) return fmt::format("{}  {}", key.check, name(key.fault));
  return fmt::format("{}  {} {}", describe(key.cell), name(key.case_class), name(key.fault));
}

std::string named_cause(const Finding& finding) {
  return finding.cause.fits() ? finding.cause.id : "unknown";
}

struct ReportComparison : TwoRuns {
  std::vector<Difference> differences;

  void note(Change change, const FindingKey& key, const std::string& text) {
    differences.push_back({change, finding_title(key) + ": " + text});
  }

  void note_gone(const FindingKey& key, const Finding& finding) {
    const std::string was = "was " + headline(before.results, {{key, &finding}});
    const bool is_known = after.calls.revision > 1
                              ? all_wrong(after.results, key).count > 0
                              : counts_near(after, key).known > counts_near(before, key).known;
    if (is_known) {
      note(Change::known, key, was);
    } else if (!was_rerun(key, finding)) {
      note(Change::not_rerun, key, was);
    } else if (!covers_old_trials(key)) {
      note(Change::not_rerun, key, was + "; this run had other inputs or calls, so replay it");
    } else {
      note(Change::fixed, key, was);
    }
  }

  void note_new(const FindingKey& key, const Finding& finding) {
    std::string text = headline(after.results, {{key, &finding}});
    if (finding.cause.fits()) text += "; " + finding.cause.text;
    const bool unchecked = counts_near(before, key).answered() == 0;
    const bool by_chance = unchecked && other_seed() &&
                           is_patchy(effort_in(before, key), key.suite) &&
                           has_cause(before, finding.cause);
    if (before.results.excused.contains(key)) text += "; it was known";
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

  // Of the key's wrong answers, known or not. Both reports have some.
  void note_if_changed(const FindingKey& key) {
    const Finding old = all_wrong(before.results, key);
    const Finding now = all_wrong(after.results, key);
    std::string text;
    bool worse = false;
    const bool is_finding = after.results.findings.contains(key);
    if (count_moved(key, old.count, now.count) && (is_finding || now.count < old.count)) {
      text += fmt::format("; {} wrong, was {}", with_commas(now.count), with_commas(old.count));
      worse = now.count > old.count;
    }
    const AnswerChange change = compare_answers(
        key, old, now,
        {.same_trials = is_comparable(key),
         .same_judging = same_judging(key),
         .exhaustive = effort_in(after, key).exhaustive,
         .swept = before.level == name(Level::exhaustive) && can_be_swept(key.cell)});
    if (!change.text.empty()) text += "; " + change.text;
    if (is_finding && before.results.findings.contains(key)) {
      const Finding& was = before.results.findings.at(key);
      const Finding& is = after.results.findings.at(key);
      if (named_cause(was) != named_cause(is) &&
          (same_trials(key) || (was.cause.fits() && is.cause.fits()))) {
        text += fmt::format("; cause {}, was {}", named_cause(is), named_cause(was));
      }
    }
    if (!text.empty())
      note(worse || change.has_new_answer ? Change::worse : Change::changed, key, text.substr(2));
  }

  void compare_findings() {
    for (const auto& [key, old] : before.results.findings) {
      if (!after.results.findings.contains(key)) note_gone(key, old);
    }
    for (const auto& [key, now] : after.results.findings) {
      if (before.results.findings.contains(key)) {
        note_if_changed(key);
      } else {
        note_new(key, now);
      }
    }
  }

  void compare_known_answers() {
    if (!has_digests()) return;
    for (const FindingKey& key : known_keys(after.results)) {
      if (after.results.findings.contains(key)) continue;
      if (all_wrong(before.results, key).count > 0) {
        note_if_changed(key);
      } else if (is_comparable(key)) {
        note(Change::worse, key,
             with_commas(all_wrong(after.results, key).count) +
                 " within known deviations, was 0 wrong");
      }
    }
    for (const FindingKey& key : known_keys(before.results)) {
      const bool gone = all_wrong(after.results, key).count == 0;
      if (gone && !before.results.findings.contains(key) && is_comparable(key))
        note(Change::changed, key, "its known wrong answers are gone");
    }
  }

  void compare_open_answers() {
    const auto note_open = [&](const FindingKey& key, std::uint32_t old, std::uint32_t now) {
      if (old == now || !is_comparable(key) || !has_digests()) return;
      const std::string subject =
          key.suite == Suite::conversion
              ? fmt::format("{}  {}", describe(key.cell), name(key.case_class))
              : key.check;
      differences.push_back({Change::changed, subject + ": other open answers or NaN codes"});
    };
    for (const auto& [cell, now] : after.results.cells) {
      const auto old = before.results.cells.find(cell);
      for (std::size_t i = 0; i < kCaseClassCount && old != before.results.cells.end(); ++i) {
        const auto hash = [i](const CellResult& result) -> std::uint32_t {
          return result.classes[i].open_hash + result.classes[i].open_varying;
        };
        note_open({.cell = cell, .case_class = static_cast<CaseClass>(i)}, hash(old->second),
                  hash(now));
      }
    }
    for (const auto& [check, now] : after.results.checks) {
      if (const auto old = before.results.checks.find(check); old != before.results.checks.end())
        note_open({.suite = check.suite, .check = check.name}, old->second.open_hash,
                  now.open_hash);
    }
  }

  // They pass, so no finding tells of them.
  void compare_zero_signs() {
    for (const auto& [check, now] : after.results.checks) {
      const auto old = before.results.checks.find(check);
      if (old == before.results.checks.end() || old->second.zero_signs == now.zero_signs ||
          !is_comparable({.suite = check.suite, .check = check.name}))
        continue;
      differences.push_back(
          {Change::changed,
           fmt::format("{}: {} of the wrong sign, was {}", check.name,
                       counted(now.zero_signs, "zero"), with_commas(old->second.zero_signs))});
    }
  }

  void note_what_was_not_compared() {
    std::map<std::pair<std::string_view, std::string_view>, std::vector<std::string>> subjects;
    for (const auto& entry : after.results.cells)
      subjects[{why_not_compared({.cell = entry.first}), "cell"}].push_back(describe(entry.first));
    for (const auto& entry : after.results.checks) {
      const CheckKey& check = entry.first;
      subjects[{why_not_compared({.suite = check.suite, .check = check.name}), "check"}].push_back(
          check.name);
    }
    for (const auto& [why, names] : subjects) {
      if (why.first.empty()) continue;
      differences.push_back(
          {Change::not_compared, fmt::format("{} in {}, such as {}", why.first,
                                             counted(names.size(), why.second), names.front())});
    }
    if (!before.complete)
      differences.push_back({Change::not_compared, "the old run is incomplete"});
    if (!has_digests()) differences.push_back({Change::counts_only, ""});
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
        // Then compare_known_answers sees more.
        if (has_digests() && is_comparable(key) && was == 0) continue;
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
    for (const ExtraCall extra : before.calls.extras) {
      if (!after.calls.extras.contains(extra))
        note_loss(fmt::format("{} calls", name(extra)), "no longer made");
    }
    for (const std::string& variant : before.target.variants) {
      const char* const kind =
          before.target.has_named_functions() ? "function " : "instruction set ";
      if (lacks_variant(after, variant)) note_loss(kind + variant, "no longer run");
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

constexpr std::array<std::string_view, 10> kChangeNames = {
    "incomplete", "new",       "worse", "stale", "lost",
    "changed",    "not rerun", "known", "fixed", "uncompared"};

}  // namespace

std::vector<Difference> diff_reports(const Report& before, const Report& after) {
  ReportComparison comparison{{before, after}};
  if (const std::string_view unfinished = summarize(after).unfinished; !unfinished.empty()) {
    comparison.differences.push_back(
        {Change::incomplete, fmt::format("in the new run, {}", unfinished)});
  }
  comparison.compare_findings();
  comparison.compare_known_answers();
  comparison.compare_known_counts();
  comparison.compare_open_answers();
  comparison.compare_zero_signs();
  comparison.compare_deviations();
  comparison.compare_coverage();
  comparison.note_what_was_not_compared();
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
  const bool counts_only = !differences.empty() && differences.back().change == Change::counts_only;
  return fmt::format(
      "{}{}: {}{}\n", text, has_regression(differences) ? "REGRESSION" : "NO REGRESSION",
      tally.empty() ? "nothing changed" : tally.substr(2),
      counts_only ? "; of an older release's report, only counts and examples could be compared"
                  : "");
}

}  // namespace castcheck
