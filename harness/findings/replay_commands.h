// How to see a finding again: a command, or a Python call if the target ran in an interpreter.
#pragma once

#include "harness/cases/blocks/block_case.h"
#include "reports/report.h"

namespace castcheck {

// A run of a finding's cell alone.
struct Rerun {
  Level level = Level::standard;
  std::vector<std::uint64_t> inputs;  // if any, in place of the level's
  std::optional<Shard> shard;
  bool one_job = false;
};

std::string rerun_command(const Report& report, const FindingKey& key, const Rerun& rerun);

std::string case_command(const Report& report, const FindingKey& key, const std::string& path);

// For a target that cannot be asked again.
std::string explanation_command(const Report& report, const Conversion& cell, const Sample& answer);
std::string explanation_command(const BlockCase& saved);

}  // namespace castcheck
