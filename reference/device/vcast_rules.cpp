#include "reference/device/vcast_rules.h"

#include <algorithm>

#include "model/device_names.h"
#include "reference/device/operations.h"

namespace castcheck::reference {
namespace {

using Dimensions = std::vector<std::size_t>;

bool are_distinct_dimensions(const Dimensions& dimensions, std::size_t rank) {
  return std::all_of(dimensions.begin(), dimensions.end(), [&](std::size_t dimension) {
    return dimension < rank && std::count(dimensions.begin(), dimensions.end(), dimension) == 1;
  });
}

std::optional<std::string> refuse_shapes(const Vcast& op) {
  const std::vector<std::size_t>& source = op.source.shape;
  const std::size_t rank = source.size();
  if (rank > kHighestRank) {
    return "vcast takes ranks up to " + std::to_string(kHighestRank) + ", not " +
           std::to_string(rank);
  }
  if (op.shape.size() != rank) return "vcast's source and result must have the same rank";
  if (!op.broadcast.empty() && !op.transpose.empty()) {
    return "vcast takes broadcast or transpose, not both";
  }
  if (!are_distinct_dimensions(op.broadcast, rank)) {
    return "broadcast must list dimensions below " + std::to_string(rank) + ", each once";
  }
  if (!op.transpose.empty() &&
      (op.transpose.size() != rank || !are_distinct_dimensions(op.transpose, rank))) {
    return "transpose must list every dimension below " + std::to_string(rank) + " once";
  }
  for (std::size_t i = 0; i < rank; ++i) {
    const std::size_t size = source[op.transpose.empty() ? i : op.transpose[i]];
    if (std::count(op.broadcast.begin(), op.broadcast.end(), i) > 0) {
      if (size != 1) return "only a source dimension of size 1 can be broadcast";
    } else if (op.shape[i] != size) {
      return "dimension " + std::to_string(i) + " of the result must have size " +
             std::to_string(size) + ", not " + std::to_string(op.shape[i]);
    }
  }
  return std::nullopt;
}

std::string path_text(Format from, Format to, DeviceRound round) {
  return pair_text("vcast", from, to) + " by " + std::string(name(round));
}

// `ruling` has the types as the verifier reads them.
std::optional<std::string> refuse_vcast(const Vcast& op, Product product,
                                        const VcastRuling& ruling) {
  const Format from = op.source.format;
  if (op.round == DeviceRound::hybrid) return "vcast has no mode hybrid; only astype has";
  if (op.cast == CastKind::bitcast) {
    if (op.unsigned_mode) return "unsigned_mode does not go with bitcast";
    if (info(from).bits != info(op.to).bits)
      return pair_text("bitcast", from, op.to) + " changes the width; it needs equal widths";
  } else if (ruling.verified == nullptr && !is_documented_vcast(from, op.to, ruling.round)) {
    if (ruling.from != from || ruling.to != op.to) {
      return "cast_unsigned makes this " + path_text(ruling.from, ruling.to, ruling.round) +
             ", which " + std::string(name(product)) + " lacks";
    }
    return missing_path_text("vcast", vcast_paths(product), from, op.to, ruling.round);
  }
  return refuse_shapes(op);
}

std::vector<Dispute> disputes_of(const Vcast& op, Product product, const VcastRuling& ruling) {
  const Format from = op.source.format;
  const std::size_t rank = op.shape.size();
  std::vector<Dispute> disputes;
  if (ruling.verified == nullptr) {
    disputes.push_back({"the IR verifier for " + std::string(name(product)) + " has no " +
                            path_text(ruling.from, ruling.to, ruling.round),
                        true});
  }
  if (!op.transpose.empty() && op.transpose.back() != rank - 1)
    disputes.push_back({"the IR verifier lets no transpose move the last dimension", true});
  if (!is_documented_vcast(from, op.to, ruling.round))
    disputes.push_back({"the documents have no " + path_text(from, op.to, ruling.round)});
  if (rank != 1 && rank != 2)
    disputes.push_back({"the documents give vcast rank 1 or 2, not " + std::to_string(rank)});
  if (op.saturate) disputes.push_back({"the documents give vcast no saturate argument"});
  if (op.unsigned_mode && op.cast == CastKind::cast_unsigned) {
    disputes.push_back({"the documents have no unsigned_mode beside cast_unsigned, which wins"});
  } else if (op.unsigned_mode && !(is_integer(from) && is_integer(op.to))) {
    disputes.push_back({"the documents have unsigned_mode only between integers"});
  }
  return disputes;
}

}  // namespace

bool may_round_twice(Format from, Format to) {
  return (from == Format::f32 && to == Format::i8) || (from == Format::i64 && to == Format::f16) ||
         (from == Format::u32 && to == Format::bf16);
}

VcastRuling rule_on(const Vcast& op, Product product) {
  const bool both_unsigned = op.cast == CastKind::cast_unsigned;
  VcastRuling ruling{.from = both_unsigned ? unsigned_twin(op.source.format) : op.source.format,
                     .to = both_unsigned ? unsigned_twin(op.to) : op.to,
                     .round = op.round.value_or(DeviceRound::rint)};
  ruling.verified = find_verified_vcast(product, ruling.from, ruling.to, ruling.round);
  ruling.refusal = refuse_vcast(op, product, ruling);
  if (ruling.refusal) return ruling;
  ruling.disputes = disputes_of(op, product, ruling);
  ruling.may_round_twice = may_round_twice(ruling.from, ruling.to);
  if (op.unsigned_mode && !both_unsigned) {
    const std::string_view sides = name(*op.unsigned_mode);
    ruling.from = sides.starts_with("ui") ? unsigned_twin(ruling.from) : signed_twin(ruling.from);
    ruling.to = sides.ends_with("ui") ? unsigned_twin(ruling.to) : signed_twin(ruling.to);
  }
  return ruling;
}

}  // namespace castcheck::reference
