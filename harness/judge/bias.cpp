#include "harness/judge/bias.h"

#include <algorithm>
#include <cmath>

#include "model/elements.h"
#include "reference/decode.h"
#include "reference/ranks.h"

namespace castcheck {
namespace {

// The greatest N for which a tolerance of 2^-N holds with room to spare.
int bits_that_hold(const DrawTests& tests, int from) {
  constexpr double kRoom = 0.5;
  while (from > 0 && !tests.failures(&DrawCount::p, std::ldexp(1.0, -from), kRoom).empty()) --from;
  return from;
}

}  // namespace

// Nothing where the answer cannot show which neighbour was taken.
std::optional<DrawCount> BiasMeter::count_for(const reference::Placement& placed,
                                              std::uint64_t input) const {
  if (placed.position == reference::Position::on_lower) return std::nullopt;
  const bool upper_is_nearer = placed.position >= reference::Position::midpoint;
  const reference::Result lower = expected_result(policy_, cell_, drawn(placed, !upper_is_nearer));
  const reference::Result upper = expected_result(policy_, cell_, drawn(placed, upper_is_nearer));
  if (is_open(policy_, lower) || is_open(policy_, upper) || lower.bits == upper.bits)
    return std::nullopt;
  const reference::Exact x = reference::decode(cell_.from, input).magnitude;
  const reference::Exact next =
      reference::value_at_rank(cell_.to, reference::bracket(cell_.to, x).lower_rank + 1);
  return DrawCount{.input = input,
                   .fraction = placed.fraction,
                   .lower = lower.bits,
                   .upper = upper.bits,
                   .negative = placed.negative,
                   .subnormal = placed.below_least_normal,
                   .last_step = binade(next) == binade(x) + 1 && !placed.below_least_normal,
                   .binade = binade(x)};
}

// An answer that is neither neighbour is a fault of its own, and leaves nothing to measure there.
bool BiasMeter::draw(DrawCount& count, std::uint64_t got) {
  bool up = got == count.upper;
  if (!up && got != count.lower) {
    up = same_result(policy_, cell_, count.upper, got);
    if (!up && !same_result(policy_, cell_, count.lower, got)) {
      spoiled_.insert(count.input);
      return false;
    }
  }
  ++count.draws;
  count.ups += up ? 1 : 0;
  return up;
}

void BiasMeter::add_element(const reference::Placement& placed, std::uint64_t input) {
  const auto first = by_input_.find(input);
  const std::optional<DrawCount> count =
      first == by_input_.end() ? count_for(placed, input) : counts_[first->second];
  if (count) {
    by_input_.emplace(input, counts_.size());
    counts_.push_back(*count);
    counts_.back().place = elements_;
  }
  ++elements_;
}

void BiasMeter::add_call(const std::uint8_t* output) {
  const std::size_t size = element_size(cell_.to);
  std::array<std::size_t, 3> ups{};
  for (DrawCount& count : counts_)
    ups[count.negative ? 1 : 0] += draw(count, load_element(output, size, *count.place)) ? 1 : 0;
  ups[2] = ups[0] + ups[1];
  for (std::size_t i = 0; i < ups.size(); ++i) {
    spreads_[i].sum += static_cast<double>(ups[i]);
    spreads_[i].sum_of_squares += static_cast<double>(ups[i] * ups[i]);
  }
  ++calls_;
}

void BiasMeter::add_answer(const Sample& answer) {
  constexpr std::size_t kMostInputs = 1 << 18;
  auto entry = by_input_.find(answer.input);
  if (entry == by_input_.end()) {
    if (counts_.size() == kMostInputs) return;
    const auto count =
        count_for(reference::place(cell_.from, cell_.to, answer.input), answer.input);
    if (!count) return;
    entry = by_input_.emplace(answer.input, counts_.size()).first;
    counts_.push_back(*count);
  }
  draw(counts_[entry->second], answer.got);
}

// Elements that share their random bits are right, but are fewer draws than they seem. That shows
// in how much the calls differ.
double BiasMeter::dispersion() const {
  if (calls_ < 2) return 1;
  std::array<double, 3> independent{};
  for (const DrawCount& count : counts_) {
    const double variance = count.p() * (1 - count.p());
    independent[count.negative ? 1 : 0] += variance;
    independent[2] += variance;
  }
  const auto calls = static_cast<double>(calls_);
  double most = 1;
  for (std::size_t i = 0; i < spreads_.size(); ++i) {
    const auto [sum, sum_of_squares] = spreads_[i];
    const double seen = (sum_of_squares - sum * sum / calls) / (calls - 1);
    most = std::max(most, seen / std::max(independent[i], 1.0));
  }
  return most;
}

BiasVerdict BiasMeter::verdict() const {
  std::vector<DrawCount> counts = counts_;
  std::erase_if(counts, [&](const DrawCount& count) { return spoiled_.contains(count.input); });
  const DrawTests tests(cell_, counts, dispersion());
  const double tolerance = std::ldexp(1.0, -policy_.bias_bits);
  BiasVerdict verdict{.reach = tests.reach(tolerance), .dispersion = dispersion()};
  const std::vector<FailedTest> failures = tests.failures(&DrawCount::p, tolerance);
  if (failures.empty()) return verdict;

  const Bias& first = failures.front().bias;
  const DrawCount& worst = counts[failures.front().worst];
  const bool too_often = first.amount() > 0;
  Witness& witness = verdict.witness.emplace();
  witness.answer = {worst.input, too_often ? worst.upper : worst.lower};
  witness.expected = too_often ? worst.lower : worst.upper;
  for (const FailedTest& failure : failures) witness.biases.push_back(failure.bias);
  witness.bias_bits = bits_that_hold(tests, policy_.bias_bits);
  const std::string how = too_often ? "often" : "rarely";
  verdict.cause = {.id = "bias",
                   .text = "takes the larger magnitude too " + how + " " + first.where};
  // A fault that gives wrong answers may be what shifts the others' odds, and not the generator.
  if (spoiled_.empty()) verdict.cause = cause_of_bias(tests, counts).value_or(verdict.cause);
  verdict.cause.story = "bias:" + verdict.cause.text;
  verdict.cause.examined = true;
  return verdict;
}

}  // namespace castcheck
