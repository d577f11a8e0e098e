// The JSON form of a cell's proof.
#pragma once

#include "reports/json_policy.h"

namespace castcheck::json_fields {

inline constexpr std::array<std::string_view, 3> kProofStates = {"finished", "refuted",
                                                                 "unfinished"};

inline Json write_proof(Format from, const Proof& proof) {
  Json json;
  json["state"] = kProofStates[static_cast<std::size_t>(proof.state)];
  put_if_any(json, "obstacle", proof.obstacle);
  for (const std::uint64_t input : proof.counterexamples)
    json["counterexamples"].push_back(hex_code(from, input));
  for (const Surplus& surplus : proof.surpluses) {
    json["surpluses"].push_back({{"class", name(surplus.case_class)},
                                 {"fault", name(surplus.fault)},
                                 {"has_counterexamples", surplus.has_counterexamples},
                                 {"has_unseen", surplus.has_unseen},
                                 {"left_out", surplus.left_out}});
    put_intervals(json["surpluses"].back(), "bounds", from, surplus.bounds);
  }
  return json;
}

inline Proof read_proof(Format from, const Json& json) {
  Proof proof{static_cast<Proof::State>(
                  parse_choice("state of a proof", text_at(json, "state"), kProofStates)),
              text_or_empty(json, "obstacle")};
  for (const Json& input : list_at(json, "counterexamples"))
    proof.counterexamples.push_back(code_of(input, code_mask(from)));
  for (const Json& surplus : list_at(json, "surpluses")) {
    proof.surpluses.push_back(
        {parse_case_class(text_at(surplus, "class")), parse_fault(text_at(surplus, "fault")),
         surplus.at("has_counterexamples").get<bool>(), surplus.at("has_unseen").get<bool>(),
         surplus.at("left_out").get<bool>()});
    for (const Json& range : list_at(surplus, "bounds"))
      proof.surpluses.back().bounds.push_back(
          {code_of(range.at(0), code_mask(from)), code_of(range.at(1), code_mask(from))});
  }
  return proof;
}

}  // namespace castcheck::json_fields
