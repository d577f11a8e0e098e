#include "reports/results.h"

#include <algorithm>
#include <bit>
#include <tuple>
#include <utility>

#include "model/format.h"
#include "model/hash.h"
#include "reports/cause_ids.h"

namespace castcheck {
namespace {

std::tuple<int, std::uint64_t, std::uint64_t> complexity(Format format, std::uint64_t code) {
  const FormatInfo& fields = info(format);
  // Among the codes of e8m0, the least has always been the simplest.
  if (fields.encoding == Encoding::fixed_field && format != Format::e8m0) {
    const std::uint64_t unsigned_code =
        (code & (code_mask(format) >> (has_sign(format) ? 1 : 0))) >> fields.padding_bits;
    const int exponent = static_cast<int>(unsigned_code >> fields.mantissa_bits) - fields.bias;
    const std::uint64_t mantissa =
        code & ((std::uint64_t{1} << (fields.mantissa_bits + fields.padding_bits)) - 1);
    return {std::popcount(mantissa), std::abs(exponent), code};
  }
  const bool negative = is_signed_integer(format) && code >> (fields.bits - 1) != 0;
  return {0, negative ? (0 - code) & code_mask(format) : code, code};
}

template <class T>
void append(std::vector<T>& into, const std::vector<T>& more) {
  into.insert(into.end(), more.begin(), more.end());
}

bool is_simpler_sample(Format format, const Sample& a, const Sample& b) {
  return a.input == b.input ? a < b : is_simpler(format, a.input, b.input);
}

void merge_cell(Format source, CellResult& into, const CellResult& from) {
  into.supported = into.supported && from.supported;
  into.enumerated = into.enumerated && from.enumerated;
  const bool both_answered = into.counts().answered() > 0 && from.counts().answered() > 0;
  into.flags_checked = both_answered ? into.flags_checked && from.flags_checked
                                     : into.flags_checked || from.flags_checked;
  into.inputs_hash += from.inputs_hash;
  for (std::size_t i = 0; i < kCaseClassCount; ++i) {
    ClassResult& total = into.classes[i];
    const ClassResult& part = from.classes[i];
    total.counts += part.counts;
    total.open_differing += part.open_differing;
    total.open_hash += part.open_hash;
    total.open_varying += part.open_varying;
    total.borrowed += part.borrowed;
    if (part.open_example && (!total.open_example ||
                              is_simpler_sample(source, *part.open_example, *total.open_example))) {
      total.open_example = part.open_example;
    }
  }
  into.bias_reach = {into.bias_reach.draws + from.bias_reach.draws,
                     std::min(into.bias_reach.overall, from.bias_reach.overall),
                     std::min(into.bias_reach.regional, from.bias_reach.regional)};
  if (from.proof) into.proof = from.proof;  // one unit does all of it
  append(into.unreached, from.unreached);
  append(into.matches, from.matches);
  keep_sample(into.matches, kMatchSampleSize);
}

bool is_better_witness(Format source, const Witness& a, const Witness& b) {
  if (a.answer != b.answer) return is_simpler_sample(source, a.answer, b.answer);
  if (a.script.size() != b.script.size()) return a.script.size() < b.script.size();
  const auto circumstances = [](const Witness& witness) {
    return std::tie(witness.script, witness.variant, witness.call, witness.index, witness.detail);
  };
  if (circumstances(a) != circumstances(b)) return circumstances(a) < circumstances(b);
  return std::lexicographical_compare(a.nearby.begin(), a.nearby.end(), b.nearby.begin(),
                                      b.nearby.end(), [](const auto& x, const auto& y) {
                                        return std::tie(x.input, x.got) < std::tie(y.input, y.got);
                                      });
}

// Moves the entries that are new, and merges the others.
void merge_findings(std::map<FindingKey, Finding>& into, std::map<FindingKey, Finding>& from) {
  into.merge(from);
  for (auto& [key, finding] : from) merge_finding(key.cell.from, into[key], std::move(finding));
}

// Takes this many inputs out of the first count, and what that lacks out of the next.
void uncount(std::initializer_list<std::uint64_t*> counts, std::uint64_t inputs) {
  for (std::uint64_t* earlier : counts) {
    const std::uint64_t taken = std::min(inputs, *earlier);
    *earlier -= taken;
    inputs -= taken;
  }
}

// One interval may cross any number of slices, so a piece that fills its slices takes no room.
void keep_pieces(Finding& finding) {
  std::vector<Interval>& pieces = finding.intervals;
  std::sort(pieces.begin(), pieces.end());
  std::size_t room = kIntervalPieces;
  const auto end = std::find_if(pieces.begin(), pieces.end(), [&](const Interval& piece) {
    return (piece.first | (piece.last + 1)) % kLeastFineSlice != 0 && room-- == 0;
  });
  finding.intervals_cut = finding.intervals_cut || end != pieces.end();
  pieces.erase(end, pieces.end());
}

void add_answers(Format source, Finding& into, Finding from) {
  if (into.count == 0 || is_better_witness(source, from.witness, into.witness)) {
    into.witness = std::move(from.witness);
    into.cause = std::move(from.cause);
  }
  into.count += from.count;
  into.digest += from.digest;
  into.unanswered += from.unanswered;
  append(into.intervals, from.intervals);
  into.intervals_cut = into.intervals_cut || from.intervals_cut;
  keep_pieces(into);
  append(into.mismatches, from.mismatches);
  keep_sample(into.mismatches, kMismatchSampleSize);
}

void merge_part(Format source, std::vector<Finding>& parts, Finding part) {
  const auto same = std::find_if(parts.begin(), parts.end(), [&](const Finding& other) {
    return std::tie(other.cause.id, other.cause.text, other.cause.story) ==
           std::tie(part.cause.id, part.cause.text, part.cause.story);
  });
  if (same == parts.end()) return parts.push_back(std::move(part));
  const Cause first = same->cause;
  const Cause second = part.cause;
  same->bound = same->bound | part.bound;
  add_answers(source, *same, std::move(part));
  same->cause.mismatches = first.mismatches + second.mismatches;
  same->cause.mismatches_explained = first.mismatches_explained + second.mismatches_explained;
  same->cause.predicts_all = first.predicts_all && second.predicts_all;
}

}  // namespace

Cause joined_cause(const std::vector<Finding>& parts) {
  Cause all{.predicts_all = true, .examined = true, .remedy = parts.front().cause.remedy};
  std::vector<std::string> ids;
  for (const Finding& part : parts) {
    const Cause& cause = part.cause;
    all.predicts_all = all.predicts_all && cause.predicts_all;
    all.examined = all.examined && cause.examined;
    all.mismatches += cause.mismatches;
    if (cause.remedy != all.remedy) all.remedy.clear();
    if (!cause.fits()) continue;
    all.mismatches_explained += cause.mismatches;
    all.matches = all.matches_explained = std::max(all.matches, cause.matches);
    all.text += (ids.empty() ? "" : "; and for other inputs, ") + cause.text;
    ids.push_back(cause.id);
  }
  all.id = joined_id(ids);
  all.predicts_all = all.predicts_all && names_a_cell(all.id);
  return all;
}

bool balance_parts(std::uint64_t total, std::vector<Finding>& parts) {
  std::uint64_t tested = 0;
  for (const Finding& part : parts) tested += part.count;
  if (tested == total) return true;
  Finding& largest =
      *std::max_element(parts.begin(), parts.end(),
                        [](const Finding& a, const Finding& b) { return a.count < b.count; });
  for (Finding& part : parts)
    part.bound = (tested < total) == (&part == &largest) ? Bound::at_most : Bound::at_least;
  largest.count = total - std::min(tested - largest.count, total - 1);
  return false;
}

std::vector<Finding> take_parts(Finding& finding) {
  if (!finding.parts.empty()) return std::exchange(finding.parts, {});
  return {{.count = finding.count,
           .witness = finding.witness,
           .intervals = finding.intervals,
           .intervals_cut = finding.intervals_cut,
           .cause = finding.cause}};
}

void set_parts(Finding& finding, std::vector<Finding> parts) {
  const auto order = [&](const Finding& part) {
    const bool has_witness = part.witness.answer == finding.witness.answer &&
                             part.witness.script == finding.witness.script;
    return std::tuple(!has_witness, part.cause.joint, part.cause.text, part.witness.answer);
  };
  std::stable_sort(parts.begin(), parts.end(),
                   [&](const Finding& a, const Finding& b) { return order(a) < order(b); });
  finding.cause = parts.size() == 1 ? parts.front().cause : joined_cause(parts);
  if (parts.size() == 1) parts.clear();
  finding.parts = std::move(parts);
}

void merge_finding(Format source, Finding& into, Finding from) {
  std::vector<Finding> parts;
  if (from.cause.examined && (into.count == 0 || into.cause.examined)) {
    if (into.count > 0) parts = take_parts(into);
    for (Finding& part : take_parts(from)) merge_part(source, parts, std::move(part));
  }
  add_answers(source, into, std::move(from));
  if (!parts.empty()) return set_parts(into, std::move(parts));
  // The samples must now do.
  into.cause.examined = false;
  into.parts.clear();
}

Finding& Results::at(const FindingKey& key) {
  Finding& whole = findings.at(whole_of(key));
  return key.part == 0 ? whole : whole.parts.at(key.part - 1);
}

Counts& Results::counts_of(const FindingKey& key) {
  return key.suite == Suite::conversion ? cells[key.cell].of(key.case_class).counts
                                        : checks[{key.suite, key.check}].counts;
}

Counts& Counts::operator+=(const Counts& other) {
  passed += other.passed;
  mismatched += other.mismatched;
  open += other.open;
  known += other.known;
  unchecked += other.unchecked;
  return *this;
}

Counts CellResult::counts() const {
  Counts total;
  for (const ClassResult& result : classes) total += result.counts;
  return total;
}

Coverage coverage(const Conversion& cell, const CellResult& result) {
  if (!result.supported) return Coverage::unsupported;
  const std::uint64_t answered = result.counts().answered();
  if (answered == 0) return Coverage::not_run;
  if (result.is_solved() && !result.proof->leaves_out()) return Coverage::proved;
  // Every input is not every R, and no number of draws is all of them.
  if (is_stochastic(cell.round)) return Coverage::sampled;
  return result.enumerated && answered - 1 == code_mask(cell.from) ? Coverage::exhaustive
                                                                   : Coverage::sampled;
}

void keep_sample(std::vector<Sample>& samples, std::size_t size) {
  std::sort(samples.begin(), samples.end(), [](const Sample& a, const Sample& b) {
    if (a.input != b.input) return mix(a.input) < mix(b.input);
    return a.random == b.random ? a < b : a.random < b.random;
  });
  const auto same_input = [](const Sample& a, const Sample& b) {
    return a.input == b.input && a.random == b.random;
  };
  samples.erase(std::unique(samples.begin(), samples.end(), same_input), samples.end());
  if (samples.size() > size) samples.resize(size);
}

bool is_simpler(Format format, std::uint64_t a, std::uint64_t b) {
  return complexity(format, a) < complexity(format, b);
}

void merge(Results& into, Results from) {
  // Moves the entries that are new, and leaves the others in `from`.
  into.cells.merge(from.cells);
  for (const auto& [cell, result] : from.cells) merge_cell(cell.from, into.cells[cell], result);
  merge_findings(into.findings, from.findings);
  merge_findings(into.excused, from.excused);
  merge_findings(into.held, from.held);
  for (const auto& [subject, seconds] : from.seconds) into.seconds[subject] += seconds;
  for (auto& [key, check] : from.checks) {
    into.checks[key].counts += check.counts;
    into.checks[key].open_hash += check.open_hash;
    into.checks[key].blocks += check.blocks;
    into.checks[key].zero_signs += check.zero_signs;
    into.checks[key].sweep_parts = std::max(into.checks[key].sweep_parts, check.sweep_parts);
    into.checks[key].swept_parts += check.swept_parts;
    // One unit runs a whole row of the matrix.
    if (!check.settings.empty()) into.checks[key].settings = std::move(check.settings);
    into.checks[key].product_settings.merge(check.product_settings);
  }
  for (const auto& [index, use] : from.deviations) {
    into.deviations[index].exercised = into.deviations[index].exercised || use.exercised;
    into.deviations[index].matched += use.matched;
  }
  into.curated_vectors += from.curated_vectors;
}

void merge_second_look(const Conversion& cell, Results& counted, Results second_look) {
  if (second_look.cells.empty()) return;
  for (std::size_t i = 0; i < kCaseClassCount; ++i) {
    ClassResult& more = second_look.cells[cell].classes[i];
    more = {.counts = {.mismatched = more.counts.mismatched, .known = more.counts.known},
            .open_hash = more.open_hash,
            .open_varying = more.open_varying,
            .borrowed = more.borrowed};
    Counts& counts = counted.cells[cell].classes[i].counts;
    uncount({&counts.passed, &counts.open, &counts.unchecked}, more.counts.total() - more.borrowed);
  }
  second_look.cells[cell].enumerated = true;
  second_look.cells[cell].inputs_hash = 0;
  merge(counted, std::move(second_look));
}

void return_borrowed_inputs(Results& results) {
  for (auto& entry : results.cells) {
    for (ClassResult& of_class : entry.second.classes) {
      Counts& counts = of_class.counts;
      // Their own unit may have found them wrong too. If it had none, they are the padding.
      const std::uint64_t borrowed = std::exchange(of_class.borrowed, 0);
      uncount({&counts.passed, &counts.open, &counts.known, &counts.mismatched},
              std::min(borrowed, counts.answered() - std::min(counts.answered(), borrowed)));
    }
  }
}

void keep_intervals(Finding& finding, std::size_t limit) {
  std::sort(finding.intervals.begin(), finding.intervals.end());
  if (finding.intervals.size() <= limit) return;
  finding.intervals.resize(limit);
  finding.intervals_cut = true;
}

void join_intervals(Finding& finding) {
  std::sort(finding.intervals.begin(), finding.intervals.end());
  std::vector<Interval> joined;
  for (const Interval& piece : finding.intervals) {
    if (!joined.empty() && (piece.first == 0 || piece.first - 1 <= joined.back().last)) {
      joined.back().last = std::max(joined.back().last, piece.last);
    } else {
      joined.push_back(piece);
    }
  }
  finding.intervals = std::move(joined);
  keep_intervals(finding, kReportedIntervals);
}

}  // namespace castcheck
