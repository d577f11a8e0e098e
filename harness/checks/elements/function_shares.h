// Where several functions serve a cell, one finding may hold wrong answers of each. A cause must be
// sought in one function's answers alone, so they are shared out first, and joined as parts after.
#pragma once

#include "harness/checks/elements/inquiry.h"

namespace castcheck {

class FunctionShares {
 public:
  // Throws TargetFailure if a call fails.
  FunctionShares(Target& target, const Inquiry& inquiry, const CellFindings& findings);

  // Each finding's share for that function. Their witnesses are its own.
  CellFindings of(std::size_t function);
  // A run counts an input once, for the first function that is wrong on it.
  bool counts_for(std::size_t function, std::uint64_t input) const;

  // Gives the findings the causes that their shares have been given.
  void rejoin();

 private:
  void ask(Target& target, std::size_t function, const Codes& inputs);
  std::size_t giver_of(const Sample& answer, std::size_t otherwise) const;
  void share_out(const FindingKey& key, const Finding& whole);

  const Inquiry& inquiry_;
  const CellFindings& findings_;
  std::vector<std::string> names_;
  std::vector<std::map<std::uint64_t, Row>> wrong_;  // by function, and then by input
  std::map<FindingKey, std::map<std::size_t, Finding>> shares_;
};

}  // namespace castcheck
