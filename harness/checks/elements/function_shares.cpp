#include "harness/checks/elements/function_shares.h"

#include <algorithm>

#include "harness/cases/inputs.h"
#include "harness/checks/elements/questioner.h"
#include "harness/checks/elements/ways.h"

namespace castcheck {

FunctionShares::FunctionShares(Target& target, const Inquiry& inquiry, const CellFindings& findings)
    : inquiry_(inquiry),
      findings_(findings),
      names_(target.variants_in(inquiry.cell)),
      wrong_(names_.size()) {
  Codes inputs(inquiry.inputs.begin(), inquiry.inputs.end());
  for (const auto& entry : findings) {
    inputs.push_back(entry.second->witness.answer.input);
    for (const Sample& sample : entry.second->mismatches) inputs.push_back(sample.input);
  }
  sort_distinct(inputs);
  for (std::size_t function = 0; function < names_.size(); ++function)
    ask(target, function, inputs);
  for (const auto& entry : findings) share_out(entry.first, *entry.second);
}

void FunctionShares::ask(Target& target, std::size_t function, const Codes& inputs) {
  const CellEvidence evidence{inquiry_.cell, inquiry_.policy};
  const bool has_flags = judged_support(target, inquiry_.cell, inquiry_.policy).element_flags;
  Questioner questioner(target, evidence,
                        {function, has_flags ? FlagsMode::per_element : FlagsMode::none}, false);
  std::vector<Row> rows = questioner.steady_answers(inputs, {});
  for (Row& row : rows) row.times = 1;
  uncount_known(evidence, rows, Fault::flags);
  for (const Row& row : rows) {
    if (row.times > 0 && judge(inquiry_.policy, inquiry_.cell, row.right, row.answer))
      wrong_[function].emplace(row.answer.input, row);
  }
}

bool FunctionShares::counts_for(std::size_t function, std::uint64_t input) const {
  return inquiry_.was_counted(input) &&
         std::none_of(wrong_.begin(), wrong_.begin() + static_cast<std::ptrdiff_t>(function),
                      [&](const auto& rows) { return rows.contains(input); });
}

std::size_t FunctionShares::giver_of(const Sample& answer, std::size_t otherwise) const {
  for (std::size_t function = 0; function < wrong_.size(); ++function) {
    const auto found = wrong_[function].find(answer.input);
    if (found == wrong_[function].end()) continue;
    const Sample& given = found->second.answer;
    if (given.got == answer.got && (!answer.flags || given.flags == answer.flags)) return function;
  }
  return otherwise;
}

void FunctionShares::share_out(const FindingKey& key, const Finding& whole) {
  std::map<std::size_t, Finding>& shares = shares_[key];
  const std::size_t shown =
      std::find(names_.begin(), names_.end(), whole.witness.variant) - names_.begin();
  const std::size_t own = shown < names_.size() ? shown : giver_of(whole.witness.answer, 0);
  shares[own].witness = whole.witness;
  shares[own].witness.variant = names_[own];
  const auto note = [&](std::size_t function, const Row& row) -> Finding& {
    const auto [share, is_new] = shares.try_emplace(function);
    Witness& witness = share->second.witness;
    if (is_new ||
        (function != own && is_simpler(key.cell.from, row.answer.input, witness.answer.input)))
      witness = {row.answer, row.right.bits, row.right.flags, names_[function]};
    return share->second;
  };
  // Only the witness has the call that a fault of position needs.
  for (std::size_t function = 0; function < names_.size() && key.fault != Fault::position;
       ++function) {
    for (const auto& [input, row] : wrong_[function]) {
      if (row.right.case_class == key.case_class && counts_for(function, input) &&
          judge(inquiry_.policy, key.cell, row.right, row.answer) == key.fault)
        ++note(function, row).count;
    }
  }
  if (shares.size() == 1) {
    const Witness witness = shares[own].witness;
    (shares[own] = whole).witness = witness;
    return;
  }
  for (const Sample& sample : whole.mismatches) {
    if (const auto share = shares.find(giver_of(sample, own)); share != shares.end())
      share->second.mismatches.push_back(sample);
  }
  for (auto& entry : shares) entry.second.count = std::max<std::uint64_t>(entry.second.count, 1);
}

CellFindings FunctionShares::of(std::size_t function) {
  CellFindings findings;
  for (auto& [key, shares] : shares_) {
    if (shares.contains(function)) findings.emplace_back(key, &shares.at(function));
  }
  return findings;
}

void FunctionShares::rejoin() {
  for (const auto& [key, whole] : findings_) {
    std::map<std::size_t, Finding>& shares = shares_.at(key);
    if (shares.size() == 1) {
      *whole = std::move(shares.begin()->second);
      continue;
    }
    std::vector<Finding> parts;
    for (auto& entry : shares) {
      for (Finding& part : take_parts(entry.second)) {
        part.cause.predicts_all = false;  // it cannot vouch for another function
        parts.push_back(std::move(part));
      }
    }
    balance_parts(whole->count, parts);
    set_parts(*whole, std::move(parts));
  }
}

}  // namespace castcheck
