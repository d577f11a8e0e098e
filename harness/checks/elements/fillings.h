// Fills a call's shape with a trial's inputs.
#pragma once

#include "harness/cases/call_shapes.h"
#include "harness/checks/elements/trial.h"
#include "model/hash.h"

namespace castcheck {

class Fillings {
 public:
  // `shuffled` has every input. `varied` names some of every kind, in no order.
  Fillings(Trial& trial, const AnswerKey& shuffled, std::span<const std::uint32_t> varied)
      : trial_(trial), shuffled_(shuffled), varied_(varied), padding_(trial.cell()) {}

  // Makes no call if the trial has no inputs for the shape.
  void check(const CallShape& shape, const Layout& layout, Random& random);

 private:
  using Ids = std::vector<std::uint32_t>;

  Ids ids_for(const CallShape& shape) const;
  Ids of_class(CaseClass case_class, Signs signs) const;
  std::optional<std::uint32_t> one_of(CaseClass case_class, Signs signs = Signs::both) const;
  Ids ordinary() const;
  Ids zeros(ZeroPattern pattern) const;
  void check_sparse(const CallShape& shape, const Layout& layout);

  Trial& trial_;
  const AnswerKey& shuffled_;
  std::span<const std::uint32_t> varied_;
  AnswerKey padding_;
  std::map<std::tuple<Filling, CaseClass, Signs, std::size_t>, AnswerKey> keys_;
};

}  // namespace castcheck
