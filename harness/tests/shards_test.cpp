#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>

#include "harness/campaign/campaign.h"
#include "harness/campaign/pool.h"
#include "harness/findings/describe.h"
#include "harness/tests/support.h"
#include "harness/tests/tampered.h"
#include "reports/json.h"
#include "reports/merge.h"

namespace castcheck {
namespace {

using testing::HasSubstr;

std::string stored_results(const test::Scratch& scratch, const std::string& folder) {
  return timeless_json(report_from_json(scratch.read(folder + "/report.json")).results);
}

TEST(Shards, EveryUnitGoesToOneShardAndTheLoadsAreEven) {
  for (const Plan& plan : {Plan{standard_cells()}, Plan{{kToHalf}, Level::exhaustive}}) {
    const std::vector<Unit> units = divide_into_units(plan, {.cells = plan.cells});
    std::vector<int> times_taken(units.size());
    std::vector<double> loads;
    for (std::uint64_t index = 0; index < 8; ++index) {
      loads.push_back(0);
      for (const std::size_t unit : units_of_shard(units, {index, 8})) {
        ++times_taken[unit];
        loads.back() += units[unit].weight;
      }
    }
    EXPECT_THAT(times_taken, testing::Each(1));
    EXPECT_LT(*std::max_element(loads.begin(), loads.end()),
              1.01 * *std::min_element(loads.begin(), loads.end()));
  }
}

TEST(Shards, ASweepHasAsManyUnitsAsItsShardsNeed) {
  const Plan plan{{kToHalf}, Level::exhaustive};
  for (const auto& [shards, slices] :
       {std::pair(48U, 64U), {64, 64}, {65, 1024}, {100, 1024}, {256, 256}, {1U << 20, 1U << 16}}) {
    const std::vector<Unit> units = divide_into_units(plan, {.cells = plan.cells}, shards);
    ASSERT_EQ(units.size(), slices);
    std::uint64_t next = 0;
    for (const Unit& unit : units) {
      ASSERT_EQ(std::get<SweepSlice>(unit.work).first(), next);
      next += std::get<SweepSlice>(unit.work).count();
    }
    EXPECT_EQ(next, 1ULL << 32);
    EXPECT_EQ(units_of_shard(units, {shards - 1, shards}).size(), slices / shards);
  }
}

TEST(Shards, AnIntervalOverHundredsOfSlicesStaysWhole) {
  constexpr std::uint64_t kSlices = 1024;
  const Interval wrong{kLeastFineSlice + 5, (kSlices - 1) * kLeastFineSlice - 7};
  Finding whole;
  for (std::uint64_t turn = 0; turn < kSlices; ++turn) {
    const std::uint64_t first = turn * 389 % kSlices * kLeastFineSlice;
    const Interval piece{std::max(first, wrong.first),
                         std::min(first + kLeastFineSlice - 1, wrong.last)};
    if (piece.first <= piece.last)
      merge_finding(Format::f32, whole, {.count = 1, .intervals = {piece}});
  }
  join_intervals(whole);
  EXPECT_THAT(whole.intervals, testing::ElementsAre(wrong));
  EXPECT_FALSE(whole.intervals_cut);
}

TEST(Pool, AWorkerKeepsTheUnitsThatShareWorkAndEachRunsOnce) {
  std::vector<std::size_t> units(40);
  std::iota(units.begin(), units.end(), 0);
  const PoolOptions options{
      .jobs = 3, .share_work = [](std::size_t a, std::size_t b) { return a / 8 == b / 8; }};
  std::multimap<std::size_t, std::string> done;
  std::optional<std::size_t> first_of_worker;
  const auto work = [&](std::size_t unit) {
    if (!first_of_worker) first_of_worker = unit;
    return std::to_string(*first_of_worker);
  };
  ASSERT_TRUE(run_in_workers(
      units, options, work,
      [&](std::size_t unit, const std::string& worker) { done.emplace(unit, worker); }));
  for (const std::size_t unit : units) EXPECT_EQ(done.count(unit), 1U) << unit;
  for (const std::size_t unit : {0, 8, 16})
    EXPECT_EQ(done.find(unit)->second, std::to_string(unit));
}

TEST(Shards, TheMergeOfAFaultyTargetEqualsOneRun) {
  const TargetSpec target = tampered([](const Call& call) {
    BuiltinTarget().convert(
        {{call.cell.from, call.cell.to, Round::trunc}, 0, call.input, call.output, call.count});
  });
  const Plan plan{{kToHalf, {Format::e5m2, Format::i4}}, Level::quick};
  ShardMerger merger;
  for (const std::uint64_t index : {4, 6, 0, 3, 1, 5, 2}) {
    const Report shard = run_campaign(plan, target, {.shard = Shard{index, 7}});
    merger.add("shard", report_from_json(report_to_json(shard)));
  }
  Report merged = merger.finish();
  describe_findings(merged);
  EXPECT_EQ(exit_status(merged), 1);
  EXPECT_EQ(timeless_json(merged.results), timeless_json(run_campaign(plan, target, {2}).results));
}

TEST(Shards, MergeRefusesMissingRepeatedAndForeignShardsByName) {
  const test::Scratch scratch;
  const std::string run = "castcheck run --from e2m1,e2m3 --to f16 --round rint ";
  ASSERT_EQ(scratch
                .sh(run + "--shard 0/3 --out a && " + run + "--shard 1/3 --out b && " + run +
                    "--shard 2/3 --out c && " + run + "--shard 2/3 --seed 5 --out seed && " + run +
                    "--shard 2/3 --sat on --out cells && " + run + "--out whole")
                .status,
            0);
  for (const auto& [folders, cause] : std::vector<std::pair<std::string, std::string>>{
           {"a c", "1 of 3 shards missing: 1/3"},
           {"a b c ./b", "shard 1/3 is given twice: 'b' and './b'"},
           {"a b seed",
            "'seed' (shard 2/3) is foreign to the campaign of 'a': its seed is 5, not 1"},
           {"a b cells", "its cells, suites or policy differ"},
           {"whole", "'whole' is no shard"},
           {"a nowhere", "cannot read 'nowhere'"}}) {
    const test::Outcome outcome = scratch.sh("castcheck merge --out all " + folders);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(cause));
  }
  EXPECT_EQ(scratch.sh("castcheck merge a b c --out a").status, 2);
  EXPECT_EQ(scratch.sh("castcheck merge c a b --out all").status, 0);
  EXPECT_EQ(stored_results(scratch, "all"), stored_results(scratch, "whole"));
  EXPECT_THAT(scratch.sh(run + "--shard 3/3").err, HasSubstr("--shard takes I/N"));
}

TEST(Journal, ARunThatWasKilledOrInterruptedResumesToTheSameResults) {
  const test::Scratch scratch;
  const std::string run =
      "castcheck run --from f32,i64 --round odd --sat on --profile ieee --level quick --jobs 1 "
      "--out r";
  ASSERT_EQ(scratch.sh(run + " && cp -r r whole").status, 0);
  // Waits until the journal has grown to this many lines, and then sends the signal.
  const auto stopped = [&](const std::string& flags, int lines, const std::string& signal) {
    return scratch.sh(run + flags + " & until [ \"$(cat r/journal.jsonl | wc -l)\" -ge " +
                      std::to_string(lines) + " ]; do sleep 0.01; done; kill -" + signal +
                      " $!; wait $!");
  };
  scratch.sh("rm r/journal.jsonl");
  stopped("", 5, "KILL");
  EXPECT_EQ(verdict(report_from_json(scratch.read("r/report.json"))), Verdict::incomplete);
  scratch.sh(
      "printf '{\"unit\":200,\"sec' >> r/journal.jsonl; sed -i '3s/passed\":/passed\":1/' "
      "r/journal.jsonl");

  const test::Outcome interrupted = stopped(" --resume", 40, "INT");
  EXPECT_EQ(interrupted.status, 2);
  EXPECT_THAT(interrupted.out, HasSubstr("INCOMPLETE"));
  EXPECT_THAT(interrupted.err, HasSubstr("redoing the work of line 3"));

  EXPECT_EQ(scratch.sh(run + " --resume").status, 0);
  EXPECT_EQ(stored_results(scratch, "r"), stored_results(scratch, "whole"));
  // The header, 52 pairs in four slices, and the one damaged line: nothing else ran twice.
  EXPECT_EQ(scratch.sh("wc -l < r/journal.jsonl").out, "210\n");
}

TEST(Journal, AForeignOneIsRefusedAndAnUnfinishedOneIsKept) {
  const test::Scratch scratch;
  const std::string run = "castcheck run --from e2m1 --round rint --out r ";
  ASSERT_EQ(scratch.sh(run + "--resume && cp r/report.json earlier.json").status, 0);
  EXPECT_THAT(scratch.sh(run + "--resume --seed 2").err, HasSubstr("is from another plan"));
  EXPECT_THAT(scratch.sh(run + "--resume --shard 1/2").err, HasSubstr("is from shard 0/1"));
  scratch.sh("sed -i '1s/target_digest\":\"/&0/; 5,$d' r/journal.jsonl");
  EXPECT_THAT(scratch.sh(run + "--resume").err, HasSubstr("is from another target"));
  EXPECT_EQ(scratch.read("r/previous/report.json"), scratch.read("earlier.json"));
  EXPECT_EQ(scratch.sh(run).status, 0);
  EXPECT_TRUE(scratch.has("r/journal.jsonl.unfinished"));
}

}  // namespace
}  // namespace castcheck
