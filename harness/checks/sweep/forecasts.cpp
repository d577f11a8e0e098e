#include "harness/checks/sweep/forecasts.h"

#include <algorithm>

#include "harness/checks/proof/excuses.h"
#include "harness/checks/sweep/oracle.h"
#include "harness/targets/buffers.h"
#include "reference/encode.h"

namespace castcheck {
namespace {

bool gives_one_result(const Piece& piece) { return piece.rule == Piece::Rule::constant; }

// Each result of the first conversion goes on through the second.
void pass_through(const Prediction& prediction, Piece& piece) {
  const Conversion& second = prediction.cell;
  const reference::Result result =
      prediction.expectation.result(second, reference::place(second.from, second.to, piece.base));
  piece.base = result.bits;
  piece.flags.fill(result.flags | (piece.flags[0] & ~prediction.expectation.withheld));
}

std::vector<Piece> low_bits_of(Format wide, const Sweep& work, const Policy& policy) {
  const Conversion cell{work.cell.from, wide, work.cell.round};
  std::vector<Piece> pieces =
      find_pieces(cell, expectation_under(policy, cell), work.first, work.count);
  for (Piece& piece : pieces) {
    piece.mask = code_mask(work.cell.to);
    piece.base &= piece.mask;
    if ((piece.flags[0] & kInvalid) == 0) continue;
    piece = {.first = piece.first, .last = piece.last, .flags = piece.flags};
  }
  return pieces;
}

}  // namespace

Forecasts::Forecasts(const Sweep& work, const Policy& policy, std::uint32_t batch)
    : work_(work), policy_(policy), size_(element_size(work.cell.to)), loops_(sweep_loops(size_)) {
  if (policy.known.empty()) return;
  for (Bytes* bytes : {&chosen_, &differing_, &predicted_flags_}) bytes->resize(batch);
  predicted_.resize(batch);
}

Forecasts::Forecast Forecasts::forecast_of(const Explanation& explanation) const {
  if (explanation.wraps_through)
    return {CaseClasses().set(), low_bits_of(*explanation.wraps_through, work_, policy_)};
  const std::optional<Excuse> excuse = excuse_of_cause(explanation, work_.cell, policy_);
  if (!excuse || excuse->prediction->ignored_bits != 0) return {};
  const Prediction& prediction = *excuse->prediction;
  const std::optional<Conversion>& first = prediction.first;
  std::vector<Piece> pieces =
      first ? find_pieces(*first, expectation_under({}, *first), work_.first, work_.count)
            : find_pieces(prediction.cell, prediction.expectation, work_.first, work_.count);
  if (first) std::erase_if(pieces, std::not_fn(gives_one_result));
  for (Piece& piece : pieces) {
    if (first) pass_through(prediction, piece);
    for (Flags& flags : piece.flags) flags |= prediction.spurious;
  }
  return {excuse->classes, std::move(pieces)};
}

// Those that cover the answers' inputs; none if any is missing.
std::span<const Piece> Forecasts::pieces_for(const Explanation& explanation,
                                             const WrongAnswers& answers) {
  const auto [entry, is_new] = forecasts_.try_emplace(&explanation);
  if (is_new) entry->second = forecast_of(explanation);
  const auto& [classes, pieces] = entry->second;
  const MarkedAnswers& marked = answers.marked;
  if (!classes[static_cast<std::size_t>(answers.piece.classes[marked.subclass])]) return {};
  const auto begin = std::partition_point(
      pieces.begin(), pieces.end(), [&](const Piece& piece) { return piece.last < marked.first; });
  auto end = begin;
  for (std::uint64_t next = marked.first; next - marked.first < marked.count; ++end) {
    if (end == pieces.end() || end->first > next) return {};
    next = std::uint64_t{end->last} + 1;
  }
  return {begin, end};
}

// How many of the marked answers are not those of the pieces.
Forecasts::Differences Forecasts::differences(std::span<const Piece> pieces,
                                              const MarkedAnswers& marked) {
  auto* const predicted = reinterpret_cast<std::uint8_t*>(predicted_.data());
  for (const Piece& piece : pieces) {
    const std::uint32_t first = std::max(piece.first, marked.first);
    const std::uint32_t done = first - marked.first;
    const std::uint32_t count = std::min(piece.last - first, marked.count - done - 1) + 1;
    loops_.expect(piece, first, count, predicted + done * size_, nullptr);
    if (marked.flags != nullptr) loops_.expect_flags(piece, first, count, &predicted_flags_[done]);
  }
  loops_.choose(marked, chosen_.data());
  const auto count_unlike = [&](const SweepLoops& loops, const void* due, const void* got) {
    loops.mark_different(due, got, 0, marked.count, differing_.data());
    return loops.count(chosen_.data(), 1, differing_.data(), kOtherValue, marked.count);
  };
  return {count_unlike(loops_, predicted, marked.got),
          marked.flags == nullptr
              ? 0
              : count_unlike(sweep_loops(sizeof(Flags)), predicted_flags_.data(), marked.flags)};
}

bool Forecasts::are_all_the_first(const WrongAnswers& answers) {
  const MarkedAnswers& all = answers.marked;
  if (repeats(all.got, all.count * size_, {all.got, size_}) &&
      (all.flags == nullptr || repeats(all.flags, all.count, {all.flags, 1})))
    return true;
  Piece same{.last = ~std::uint32_t{0}, .base = answers.first.got};
  same.flags.fill(answers.first.flags.value_or(0));
  const Differences from_first = differences({&same, 1}, all);
  return from_first.values + from_first.flags == 0;
}

Forecasts::Predicts Forecasts::predicts(const Explanation& explanation,
                                        const WrongAnswers& answers) {
  const MarkedAnswers& marked = answers.marked;
  const std::span<const Piece> pieces = pieces_for(explanation, answers);
  const bool is_steady =
      explanation.is_steady || (pieces.size() == 1 && gives_one_result(pieces[0]));
  if (is_steady && gives_one_result(answers.piece) && are_all_the_first(answers))
    return Predicts::as_the_first;
  if (pieces.empty()) return Predicts::unknown;
  const Differences unlike = differences(pieces, marked);
  // A wrong value may come with the right flags.
  if (unlike.values == 0 &&
      (unlike.flags == 0 ||
       (answers.fault == Fault::value && differences({&answers.piece, 1}, marked).flags == 0)))
    return Predicts::all;
  // Other bits pass for a NaN's, and for any where there is padding.
  const Format to = work_.cell.to;
  const bool bits_decide =
      padding_mask(to) == 0 && std::none_of(pieces.begin(), pieces.end(), [&](const Piece& piece) {
        return piece.classes[0] == CaseClass::nan ||
               (gives_one_result(piece) && reference::is_nan_code(to, piece.base));
      });
  return answers.fault == Fault::value && unlike.values == answers.count && bits_decide
             ? Predicts::none
             : Predicts::unknown;
}

bool Forecasts::are_judged_alike(const KnownInCell::Entry& entry, const WrongAnswers& answers) {
  bool each_is_told = true;
  for (const Explanation& explanation : entry.explanations) {
    const Predicts verdict = predicts(explanation, answers);
    // One that gives them all decides, whatever the entry's others say.
    if (verdict == Predicts::all ||
        (verdict == Predicts::as_the_first && entry.explanations.size() > 1 &&
         predicts_exactly(explanation, policy_, work_.cell, answers.first)))
      return true;
    each_is_told = each_is_told && verdict != Predicts::unknown;
  }
  return each_is_told;
}

}  // namespace castcheck
