#include "reports/junit.h"

#include <fmt/format.h>

#include "model/names.h"
#include "reports/markup.h"
#include "reports/summary.h"
#include "reports/text.h"

namespace castcheck {
namespace {

enum class TestOutcome : std::uint8_t { passed, failure, error, skipped };

struct TestCase {
  std::string name;
  TestOutcome outcome = TestOutcome::passed;
  std::string type;  // of a failure or an error
  std::string message;
  std::string body;
  std::string gaps;  // which follow the body, and are never abridged
  double seconds = 0;
};

// A pair of formats with all of its cells, or one check.
struct TestSubject {
  Counts counts;
  std::uint64_t proved = 0;
  std::uint64_t unproved = 0;
  std::uint64_t exhaustive = 0;
  std::uint64_t sampled = 0;
  std::uint64_t not_run = 0;
  std::vector<FindingGroup> bugs;  // with those of their findings that are the subject's
};

using TestSubjects = std::map<Suite, std::map<std::string, TestSubject>>;

// Of the checks of one suite.
struct Unoffered {
  std::uint64_t whole_checks = 0;
  std::uint64_t other_checks = 0;
  std::uint64_t scenarios = 0;  // of those others
};

std::string xml_attribute(std::string_view key, std::string_view value) {
  return fmt::format(" {}=\"{}\"", key, markup_escaped(printable(value, 300)));
}

// Scenarios also go unanswered where a file is missing, or once too many calls have failed.
bool is_not_all_offered(const Report& report, const CheckKey& key, const CheckResult& check) {
  if (key.name == kEveryCheck) return true;
  if (check.counts.unchecked == 0 || report.target.from_files || key.suite == Suite::block)
    return false;
  for (const Fault fault : {Fault::overrun, Fault::crash, Fault::hang, Fault::bad_reply}) {
    const FindingKey failure{.suite = key.suite, .check = key.name, .fault = fault};
    const Results& results = report.results;
    if (results.findings.contains(failure) || results.excused.contains(failure) ||
        results.held.contains(failure))
      return false;
  }
  return true;
}

std::string unoffered_checks_text(const Report& report, Suite suite) {
  Unoffered sum;
  for (const auto& [key, check] : report.results.checks) {
    if (key.suite != suite || !is_not_all_offered(report, key, check)) continue;
    if (key.name == kEveryCheck) return fmt::format("the {} suite", name(suite));
    ++(check.counts.answered() == 0 ? sum.whole_checks : sum.other_checks);
    if (check.counts.answered() > 0) sum.scenarios += check.counts.unchecked;
  }
  const std::string noun = fmt::format("{} check", name(suite));
  std::string text = sum.whole_checks > 0 ? counted(sum.whole_checks, "whole " + noun) : "";
  if (sum.other_checks == 0) return text;
  return fmt::format("{}{}{} of {}", text, text.empty() ? "" : "; ",
                     counted(sum.scenarios, "scenario"), counted(sum.other_checks, noun));
}

// "1 of 2 selected cells; the device suite". Empty if the target offers all that was selected.
std::string unoffered_text(const Report& report) {
  const std::uint64_t cells = totals(report.results).cells(Coverage::unsupported);
  std::string text = cells > 0 ? fmt::format("{} of {}", with_commas(cells),
                                             counted(report.results.cells.size(), "selected cell"))
                               : "";
  for (const Suite suite : {Suite::device, Suite::scalar}) {
    const std::string checks = unoffered_checks_text(report, suite);
    if (!checks.empty()) text += (text.empty() ? "" : "; ") + checks;
  }
  return text;
}

// Without what the target does not offer, which is one case of the campaign's.
TestSubjects test_subjects(const Report& report) {
  const Results& results = report.results;
  TestSubjects subjects;
  for (const auto& [cell, result] : results.cells) {
    const Coverage covered = coverage(cell, result);
    if (covered == Coverage::unsupported) continue;
    TestSubject& subject = subjects[Suite::conversion][pair_of(cell)];
    subject.counts += result.counts();
    if (result.proof) ++(covered == Coverage::proved ? subject.proved : subject.unproved);
    if (covered == Coverage::exhaustive) ++subject.exhaustive;
    if (covered == Coverage::sampled) ++subject.sampled;
    if (covered == Coverage::not_run) ++subject.not_run;
  }
  for (const auto& [key, check] : results.checks) {
    Counts counts = check.counts;
    if (is_not_all_offered(report, key, check)) {
      if (counts.answered() == 0) continue;
      counts.unchecked = 0;
    }
    TestSubject& subject = subjects[key.suite][key.name];
    subject.counts = counts;
    if (key.suite == Suite::block) ++(check.is_exhaustive() ? subject.exhaustive : subject.sampled);
  }
  for (const FindingGroup& group : group_findings(results)) {
    std::map<TestSubject*, FindingGroup> shares;
    for (const FindingEntry& entry : group) {
      const FindingKey& key = entry.key;
      shares[&subjects[key.suite][key.suite == Suite::conversion ? pair_of(key.cell) : key.check]]
          .push_back(entry);
    }
    for (auto& [subject, share] : shares) subject->bugs.push_back(std::move(share));
  }
  return subjects;
}

TestCase failing_case(const Results& results, const std::string& title,
                      const std::vector<FindingGroup>& bugs) {
  constexpr std::size_t kShown = 3;
  std::string message = title_of(results, bugs.front());
  if (bugs.size() > 1) message += fmt::format(" (first of {} entries)", bugs.size());
  std::string body;
  for (std::size_t i = 0; i < std::min(bugs.size(), kShown); ++i)
    body += group_to_text(results, bugs[i]);
  return {title, TestOutcome::failure, std::string(name(bugs.front().front().key.fault)), message,
          body};
}

std::string gap_text(const TestSubject& subject) {
  std::string text;
  if (subject.not_run > 0) text += ", " + counted(subject.not_run, "cell") + " not run";
  if (subject.unproved > 0 && subject.bugs.empty())
    text += ", " + counted(subject.unproved, "cell") + " without a whole proof";
  if (subject.counts.unchecked > 0) {
    text += ", " + with_commas(subject.counts.unchecked) + " unchecked";
  }
  return text.empty() ? text : text.substr(2);
}

// What was left out is a case of its own, so that it does not hide behind the part that passed.
void add_test_cases(std::vector<TestCase>& cases, const Results& results, const std::string& title,
                    const TestSubject& subject) {
  const std::string gap = gap_text(subject);
  if (!subject.bugs.empty()) {
    cases.push_back(failing_case(results, title, subject.bugs));
  } else if (subject.counts.passed + subject.counts.known > 0) {
    std::string body = counts_text(subject.counts);
    if (subject.proved > 0) body += fmt::format("; {} proved", counted(subject.proved, "cell"));
    if (subject.exhaustive + subject.sampled > 0) {
      body += fmt::format("; {} exhaustive, {} sampled", counted(subject.exhaustive, "cell"),
                          subject.sampled);
    }
    cases.push_back({.name = title, .body = body});
  } else {
    cases.push_back({title, TestOutcome::skipped, "", gap.empty() ? "nothing was compared" : gap});
    return;
  }
  if (!gap.empty()) cases.push_back({title + " (the rest)", TestOutcome::skipped, "", gap});
}

std::vector<TestCase> campaign_cases(const Report& report) {
  const Summary summary = summarize(report);
  std::vector<TestCase> cases = {{.name = "complete",
                                  .body = verdict_line(summary) + '\n' + fact_rows(report),
                                  .seconds = report.seconds}};
  for (const Gap& gap : summary.gaps) cases[0].gaps += gap.text + '\n';
  if (!summary.unfinished.empty()) {
    cases[0].outcome = TestOutcome::error;
    cases[0].type = "incomplete";
    cases[0].message = summary.unfinished;
  }
  if (const std::string unoffered = unoffered_text(report); !unoffered.empty()) {
    cases.push_back(
        {"not offered", TestOutcome::skipped, "", "the target does not offer " + unoffered});
  }
  if (report.shard) {
    cases.push_back(
        {"other shards", TestOutcome::skipped, "",
         fmt::format("this is shard {}/{} alone", report.shard->index, report.shard->count)});
  }
  for (const std::size_t index : summary.stale) {
    const std::string message = "it " + stale_text(report, index);
    cases.push_back({fmt::format("known deviation {}", index + 1), TestOutcome::failure, "stale",
                     message, message + '\n' + printable(report.policy.known[index].reason)});
  }
  return cases;
}

std::string test_case_xml(const std::string& suite, const TestCase& test) {
  const std::string body = markup_escaped(abridged_lines(test.body) + test.gaps);
  const std::string message = xml_attribute("message", test.message);
  std::string inner = "<system-out>" + body + "</system-out>";
  if (test.outcome == TestOutcome::skipped) {
    inner =
        fmt::format("<skipped{}>{}</skipped>", message, markup_escaped(printable(test.message)));
  } else if (test.outcome != TestOutcome::passed) {
    inner = fmt::format("<{0}{1}{2}>{3}</{0}>",
                        test.outcome == TestOutcome::error ? "error" : "failure",
                        xml_attribute("type", test.type), message, body);
  }
  return fmt::format("<testcase{}{} time=\"{:.6f}\">{}</testcase>\n",
                     xml_attribute("classname", suite), xml_attribute("name", test.name),
                     test.seconds, inner);
}

struct TestTally {
  std::size_t tests = 0;
  std::map<TestOutcome, std::size_t> by_outcome;

  void add(const TestCase& test) {
    ++tests;
    ++by_outcome[test.outcome];
  }
  std::string attributes() {
    return fmt::format(R"( tests="{}" failures="{}" errors="{}")", tests,
                       by_outcome[TestOutcome::failure], by_outcome[TestOutcome::error]);
  }
};

std::string test_suite_xml(std::string_view part, const std::vector<TestCase>& cases,
                           TestTally& total) {
  const std::string suite = "castcheck." + std::string(part);
  TestTally tally;
  double seconds = 0;
  std::string xml;
  for (const TestCase& test : cases) {
    tally.add(test);
    total.add(test);
    seconds += test.seconds;
    xml += test_case_xml(suite, test);
  }
  const std::size_t skipped = tally.by_outcome[TestOutcome::skipped];
  return fmt::format("<testsuite name=\"{}\"{} skipped=\"{}\" time=\"{:.3f}\">\n{}</testsuite>\n",
                     suite, tally.attributes(), skipped, seconds, xml);
}

}  // namespace

std::string report_to_junit(const Report& report) {
  TestTally total;
  std::string suites = test_suite_xml("campaign", campaign_cases(report), total);
  for (const auto& [suite, subjects] : test_subjects(report)) {
    std::vector<TestCase> cases;
    for (const auto& [title, subject] : subjects) {
      const std::size_t first = cases.size();
      add_test_cases(cases, report.results, title, subject);
      const auto time = report.results.seconds.find(title);
      if (time != report.results.seconds.end()) cases[first].seconds = time->second;
    }
    suites += test_suite_xml(name(suite), cases, total);
  }
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites{}{} time=\"{:.3f}\">\n{}"
      "</testsuites>\n",
      xml_attribute("name", "castcheck: " + report.target.name), total.attributes(), report.seconds,
      suites);
}

}  // namespace castcheck
