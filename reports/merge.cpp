#include "reports/merge.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/names.h"

namespace castcheck {
namespace {

// Empty if the two are shards of one campaign.
std::string difference_between(const Report& a, const Report& b) {
  if (a.shard->count != b.shard->count)
    return fmt::format("it is one of {} shards, not of {}", b.shard->count, a.shard->count);
  if (a.target.digest != b.target.digest) return "its target differs";
  if (a.level != b.level) return fmt::format("its level is {}, not {}", b.level, a.level);
  if (a.seed != b.seed) return fmt::format("its seed is {}, not {}", b.seed, a.seed);
  return a.plan_digest == b.plan_digest
             ? ""
             : "its cells, suites or policy differ, or it is from a release whose work units do";
}

}  // namespace

void keep_common_variants(TargetDescription& target, const std::vector<std::string>& others) {
  std::set<std::string> partly(target.partly_checked_variants.begin(),
                               target.partly_checked_variants.end());
  partly.insert(target.variants.begin(), target.variants.end());
  partly.insert(others.begin(), others.end());
  std::erase_if(target.variants, [&](const std::string& variant) {
    return std::count(others.begin(), others.end(), variant) == 0;
  });
  for (const std::string& variant : target.variants) partly.erase(variant);
  target.partly_checked_variants.assign(partly.begin(), partly.end());
}

void ShardMerger::add(const std::string& source, Report shard) {
  if (!shard.shard)
    throw std::runtime_error(in_quotes(source) + " is no shard; `run --shard I/N` makes one");
  const std::string which = fmt::format("shard {}/{}", shard.shard->index, shard.shard->count);
  if (const std::string difference = whole_ ? difference_between(*whole_, shard) : "";
      !difference.empty()) {
    throw std::runtime_error(fmt::format("{} ({}) is foreign to the campaign of {}: {}",
                                         in_quotes(source), which,
                                         in_quotes(sources_.at(whole_->shard->index)), difference));
  }
  const auto [earlier, is_new] = sources_.try_emplace(shard.shard->index, source);
  if (!is_new) {
    throw std::runtime_error(fmt::format("{} is given twice: {} and {}", which,
                                         in_quotes(earlier->second), in_quotes(source)));
  }
  if (!shard.complete) {
    throw std::runtime_error(
        fmt::format("{} ({}) is incomplete; finish it with --resume", in_quotes(source), which));
  }
  if (!whole_) {
    whole_ = std::move(shard);
    return;
  }
  // An empty one is the least: if one shard has no date, the earliest is not known.
  whole_->started = std::min(whole_->started, shard.started);
  whole_->seconds += shard.seconds;
  if (whole_->machine.find(shard.machine) == std::string::npos)
    whole_->machine += "; " + shard.machine;
  if (whole_->solver.find(shard.solver) == std::string::npos) whole_->solver += "; " + shard.solver;
  std::vector<std::string>& partly = whole_->target.partly_checked_variants;
  partly.insert(partly.end(), shard.target.partly_checked_variants.begin(),
                shard.target.partly_checked_variants.end());
  keep_common_variants(whole_->target, shard.target.variants);
  whole_->resumed.units += shard.resumed.units;
  whole_->resumed.rerun += shard.resumed.rerun;
  std::uint64_t& shared = whole_->calls.shared_above;
  if (shard.calls.shared_above > 0 && (shared == 0 || shard.calls.shared_above < shared))
    shared = shard.calls.shared_above;
  merge(whole_->results, std::move(shard.results));
}

Report ShardMerger::finish() {
  constexpr std::size_t kMissingNamed = 20;
  const std::uint64_t count = whole_.value().shard->count;
  std::string missing;
  for (std::uint64_t index = 0, named = 0; index < count && named < kMissingNamed; ++index) {
    if (!sources_.contains(index))
      missing += fmt::format("{}{}/{}", named++ > 0 ? ", " : "", index, count);
  }
  if (!missing.empty()) {
    throw std::runtime_error(fmt::format("{} of {} shards missing: {}{}", count - sources_.size(),
                                         count, missing,
                                         count - sources_.size() > kMissingNamed ? ", ..." : ""));
  }
  whole_->shard.reset();
  return std::move(*whole_);
}

}  // namespace castcheck
