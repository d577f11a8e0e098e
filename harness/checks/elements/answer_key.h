// Inputs and their expected results, laid out as a target's buffers are, so that a call that is
// entirely right costs one memcmp.
#pragma once

#include <algorithm>

#include "harness/checks/elements/expected_results.h"
#include "model/elements.h"
#include "model/stochastic.h"
#include "reports/results.h"

namespace castcheck {

// The elements of a call, in an answer key.
struct Window {
  std::size_t first = 0;
  std::size_t count = 0;
  std::size_t period = ~std::size_t{0};  // after which they repeat

  std::size_t distinct() const { return std::min(count, period); }
};

class AnswerKey {
 public:
  explicit AnswerKey(const Conversion& cell)
      : input_size_(element_size(cell.from)),
        output_size_(element_size(cell.to)),
        has_randoms_(takes_random_bits(cell.round)) {}

  void resize(std::size_t count) {
    inputs_.resize(count * input_size_);
    outputs_.resize(count * output_size_);
    flags_.resize(count);
    ids_.resize(count);
    if (has_randoms_) randoms_.resize(count);
  }

  // Repeats or cuts the elements to this many.
  void cycle_to(std::size_t count) {
    const std::size_t period = size();
    resize(count);
    for (std::size_t at = period; at < count; at *= 2) {
      const std::size_t more = std::min(at, count - at);
      std::copy_n(inputs_.data(), more * input_size_, &inputs_[at * input_size_]);
      std::copy_n(outputs_.data(), more * output_size_, &outputs_[at * output_size_]);
      std::copy_n(flags_.data(), more, &flags_[at]);
      std::copy_n(ids_.data(), more, &ids_[at]);
      if (has_randoms_) std::copy_n(randoms_.data(), more, &randoms_[at]);
    }
  }

  // These inputs, in this order.
  void assign(std::span<const std::uint32_t> ids, const TrialInputs& inputs,
              const ExpectedResults& expected) {
    ids_.assign(ids.begin(), ids.end());
    resize(ids.size());
    store_elements(inputs_.data(), input_size_, ids.size(),
                   [ids, codes = inputs.codes.data()](std::size_t i) { return codes[ids[i]]; });
    store_elements(outputs_.data(), output_size_, ids.size(),
                   [ids, of = expected.lookup(), flags = flags_.data()](std::size_t i) {
                     const reference::Result result = of[ids[i]];
                     flags[i] = result.flags;
                     return result.bits;
                   });
    for (std::size_t i = 0; i < randoms_.size(); ++i) randoms_[i] = inputs.placed[ids[i]].random;
  }

  // `id` is the caller's name for the input.
  void set(std::size_t at, std::uint32_t id, const Sample& question,
           const reference::Result& result) {
    store_element(inputs_.data(), input_size_, at, question.input);
    store_element(outputs_.data(), output_size_, at, result.bits);
    flags_[at] = result.flags;
    ids_[at] = id;
    if (has_randoms_) randoms_[at] = question.random;
  }

  std::size_t size() const { return ids_.size(); }
  // All of it, over and over to this many elements.
  Window cycled(std::size_t count) const { return {0, count, size()}; }

  // These give one period.
  std::span<const std::uint32_t> ids(Window w) const {
    return {ids_.data() + w.first, w.distinct()};
  }
  std::span<const std::uint32_t> randoms(Window w) const {
    return has_randoms_ ? std::span(randoms_).subspan(w.first, w.distinct())
                        : std::span<const std::uint32_t>();
  }
  std::span<const Flags> flags(Window w) const { return {flags_.data() + w.first, w.distinct()}; }
  std::span<const std::uint8_t> inputs(Window w) const {
    return {inputs_.data() + w.first * input_size_, w.distinct() * input_size_};
  }
  std::span<const std::uint8_t> outputs(Window w) const {
    return {outputs_.data() + w.first * output_size_, w.distinct() * output_size_};
  }

 private:
  std::size_t input_size_;
  std::size_t output_size_;
  bool has_randoms_;
  Bytes inputs_;
  std::vector<std::uint32_t> randoms_;
  Bytes outputs_;
  std::vector<Flags> flags_;
  std::vector<std::uint32_t> ids_;
};

}  // namespace castcheck
