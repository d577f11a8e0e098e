#include "harness/checks/elements/questioner.h"

#include <algorithm>
#include <numeric>

#include "harness/cases/inputs.h"
#include "harness/judge/judge.h"
#include "model/hash.h"

namespace castcheck {
namespace {

// Whole vectors of any width, and one element more.
constexpr std::size_t kBodyLength = 256;
constexpr std::size_t kLengthWithATail = kBodyLength + 1;

}  // namespace

Questioner::Questioner(Target& target, const CellEvidence& evidence, const Layout& way,
                       bool tails_differ)
    : target_(target),
      evidence_(evidence),
      way_(way),
      padding_(evidence.row_of({{harmless_input(evidence.cell.from, evidence.cell.to)}})),
      tails_differ_(tails_differ) {}

Questioner::Answers Questioner::call(std::span<const Row* const> elements, std::size_t offset) {
  const Conversion& cell = evidence_.cell;
  Codes inputs;
  Codes expected;
  std::vector<std::uint32_t> randoms;
  for (const Row* row : elements) {
    inputs.push_back(row->answer.input);
    expected.push_back(row->right.bits);
    randoms.push_back(row->answer.random);
  }
  CallBuffers& buffers = CallBuffers::of_this_thread();
  buffers.call(target_, cell, {way_.variant, way_.flags_mode, offset, offset},
               to_bytes(cell.from, inputs), to_bytes(cell.to, expected), inputs.size(), randoms);
  Answers answers;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    Sample answer{inputs[i], load_element(buffers.output(), element_size(cell.to), i), std::nullopt,
                  randoms[i]};
    if (way_.flags_mode != FlagsMode::none)
      answer.flags = buffers.flags()[way_.flags_mode == FlagsMode::per_element ? i : 0];
    answers.emplace_back(answer);
  }
  for (const UncodedAnswer& answer : buffers.uncoded()) answers[answer.index].reset();
  return answers;
}

std::optional<Sample> Questioner::ask_among_padding(const Row& row, std::size_t length,
                                                    std::size_t index, std::size_t offset) {
  std::vector<const Row*> elements(length, &padding_);
  elements[index] = &row;
  return call(elements, offset)[index];
}

Questioner::Answers Questioner::ask(std::span<const Row> rows, const Shape& shape) {
  Answers answers(rows.size());
  Random random{shape.length};
  if (way_.flags_mode == FlagsMode::accumulated) {
    // A neighbour's flags would hide the input's own.
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const std::size_t index = shape.shuffled ? random.below(kBodyLength) : 1;
      answers[i] = ask_among_padding(rows[i], kBodyLength, index, shape.offset);
    }
    return answers;
  }
  std::vector<std::size_t> order(rows.size());
  std::iota(order.begin(), order.end(), 0);
  for (std::size_t i = order.size(); shape.shuffled && i > 1; --i)
    std::swap(order[i - 1], order[random.below(i)]);
  for (std::size_t first = 0; first < order.size(); first += shape.length) {
    const std::size_t count = std::min(shape.length, order.size() - first);
    std::vector<const Row*> elements(shape.length, &padding_);
    for (std::size_t i = 0; i < count; ++i) elements[i] = &rows[order[first + i]];
    const Answers given = call(elements, shape.offset);
    for (std::size_t i = 0; i < count; ++i) answers[order[first + i]] = given[i];
  }
  return answers;
}

bool Questioner::is_wrong(const Row& row, const std::optional<Sample>& answer) const {
  return answer && judge(evidence_.policy, evidence_.cell, row.right, *answer);
}

bool Questioner::is_same(const Row& row, const std::optional<Sample>& a,
                         const std::optional<Sample>& b) const {
  return a == b || (!is_wrong(row, a) && !is_wrong(row, b));
}

Row Questioner::answer_to(std::uint64_t input) {
  Row row = evidence_.row_of({{input}});
  row.answer = ask_among_padding(row, kBodyLength, 1, 0).value_or(Sample{input, row.right.bits});
  return row;
}

// A random answer may well come out the same a few times.
void Questioner::repeat_wrong_answers(std::span<const Row> rows, const Answers& first) {
  constexpr std::size_t kOfEachClass = 32;
  constexpr int kRepeats = 16;
  std::vector<Row> wrong;
  std::array<std::size_t, kCaseClassCount> taken{};
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (is_wrong(rows[i], first[i]) &&
        taken[static_cast<std::size_t>(rows[i].right.case_class)]++ < kOfEachClass)
      wrong.push_back(rows[i]);
  }
  if (wrong.empty() || unsteady_.in_one_call.inputs.empty()) return;
  const Answers once = ask(wrong, {kBodyLength});
  for (int repeat = 0; repeat < kRepeats; ++repeat) {
    const Answers again = ask(wrong, {kBodyLength});
    for (std::size_t i = 0; i < wrong.size(); ++i) {
      if (!is_same(wrong[i], once[i], again[i]))
        unsteady_.in_one_call.inputs.insert(wrong[i].answer.input);
    }
  }
}

// Where most wrong answers are unsteady, the others were steady by chance.
void Questioner::note_unsteady_classes(std::span<const Row> rows, const Answers& first) {
  struct Census {
    std::size_t in_one_call = 0;
    std::size_t between_calls = 0;
    std::size_t steadily_wrong = 0;
  };
  std::array<Census, kCaseClassCount> classes;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    Census& census = classes[static_cast<std::size_t>(rows[i].right.case_class)];
    if (unsteady_.in_one_call.has(rows[i])) {
      ++census.in_one_call;
    } else if (unsteady_.between_calls.has(rows[i])) {
      ++census.between_calls;
    } else if (is_wrong(rows[i], first[i])) {
      ++census.steadily_wrong;
    }
  }
  for (std::size_t i = 0; i < kCaseClassCount; ++i) {
    const Census& census = classes[i];
    if (census.in_one_call + census.between_calls <= census.steadily_wrong) continue;
    // Two or three calls miss many of the inputs that vary only now and then.
    const bool is_random = 8 * census.in_one_call > census.between_calls;
    (is_random ? unsteady_.in_one_call : unsteady_.between_calls).classes.set(i);
  }
}

std::vector<Row> Questioner::tail_answers(std::span<const Row> rows, const Answers& in_body,
                                          const Codes& tails) {
  // Each takes a call, so a few wrong ones must first show that it is worth it.
  constexpr std::size_t kOfEachClass = 16;
  const auto in_tail = [&](const Row& row) {
    return ask_among_padding(row, kLengthWithATail, kBodyLength, 0);
  };
  std::array<std::size_t, 2 * kCaseClassCount> tried{};
  for (std::size_t i = 0; i < rows.size() && !tails_differ_; ++i) {
    const Row& row = rows[i];
    const std::size_t kind =
        2 * static_cast<std::size_t>(row.right.case_class) + (row.x.negative ? 1 : 0);
    if (is_wrong(row, in_body[i]) && tried[kind]++ < kOfEachClass)
      tails_differ_ = !is_same(row, in_body[i], in_tail(row));
  }
  std::vector<Row> answered;
  for (Row row : rows) {
    if (!tails_differ_ || !std::binary_search(tails.begin(), tails.end(), row.answer.input))
      continue;
    const std::optional<Sample> answer = in_tail(row);
    row.answer = answer.value_or(row.answer);
    row.tail_width = 1;
    if (answer) answered.push_back(row);
  }
  return answered;
}

std::vector<Row> Questioner::steady_answers(const Codes& inputs, const Codes& tails) {
  constexpr Shape kPlain = {4096, 0, false};
  std::vector<Row> rows;
  for (const std::uint64_t input : inputs) {
    for (const Row& row : evidence_.rows_asking(input)) rows.push_back(row);
  }
  const Answers first = ask(rows, kPlain);
  const std::array elsewhere = {ask(rows, {1024, 1, true}), ask(rows, {kBodyLength, 0, true})};
  std::vector<Row> steady = tail_answers(rows, first, tails);
  // Last, so that they also show what the calls between have changed.
  const std::array again = {ask(rows, kPlain), ask(rows, kPlain)};
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const auto is_like_first = [&](const Answers& other) {
      return is_same(rows[i], first[i], other[i]);
    };
    if (!is_same(rows[i], again[0][i], again[1][i])) {
      unsteady_.in_one_call.inputs.insert(rows[i].answer.input);
    } else if (!is_like_first(again[0])) {
      unsteady_.follows_the_call = false;
      unsteady_.between_calls.inputs.insert(rows[i].answer.input);
    } else if (!std::all_of(elsewhere.begin(), elsewhere.end(), is_like_first)) {
      unsteady_.between_calls.inputs.insert(rows[i].answer.input);
    }
    if (!first[i]) continue;
    steady.push_back(rows[i]);
    steady.back().answer = *first[i];
  }
  repeat_wrong_answers(rows, first);
  if (evidence_.rows.empty()) note_unsteady_classes(rows, first);
  std::erase_if(steady, [&](const Row& row) {
    return unsteady_.in_one_call.has(row) || unsteady_.between_calls.has(row);
  });
  return steady;
}

}  // namespace castcheck
