// Gets a target's answers to a list of inputs, in a loop's body and in its tail, and sets aside
// those that do not always come out the same.
#pragma once

#include "harness/judge/causes/diagnosis.h"
#include "harness/targets/buffers.h"

namespace castcheck {

// Each member throws TargetFailure if a call fails.
class Questioner {
 public:
  Questioner(Target& target, const CellEvidence& evidence, const Layout& way, bool tails_differ);

  // The rows whose answers are steady. If a tail answers some of `tails` otherwise, or has done so
  // before, there is a second row for each of them.
  std::vector<Row> steady_answers(const Codes& inputs, const Codes& tails);

  // In a loop's body, once.
  Row answer_to(std::uint64_t input);

  const Unsteadiness& unsteady() const { return unsteady_; }

 private:
  using Answers = std::vector<std::optional<Sample>>;  // nothing for one that has no code

  struct Shape {
    std::size_t length;
    std::size_t offset;
    bool shuffled;
  };

  Answers ask(std::span<const Row> rows, const Shape& shape);
  Answers call(std::span<const Row* const> elements, std::size_t offset);
  std::optional<Sample> ask_among_padding(const Row& row, std::size_t length, std::size_t index,
                                          std::size_t offset);
  bool is_same(const Row& row, const std::optional<Sample>& a,
               const std::optional<Sample>& b) const;
  bool is_wrong(const Row& row, const std::optional<Sample>& answer) const;
  std::vector<Row> tail_answers(std::span<const Row> rows, const Answers& in_body,
                                const Codes& tails);
  void repeat_wrong_answers(std::span<const Row> rows, const Answers& first);
  void note_unsteady_classes(std::span<const Row> rows, const Answers& first);

  Target& target_;
  const CellEvidence& evidence_;
  Layout way_;
  Row padding_;
  Unsteadiness unsteady_;
  bool tails_differ_;
};

}  // namespace castcheck
