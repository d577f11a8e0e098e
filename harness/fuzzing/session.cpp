#include "harness/fuzzing/session.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "harness/cases/inputs.h"
#include "harness/cases/scenarios/groups.h"
#include "harness/checks/blocks/checker.h"
#include "harness/checks/elements/exercise.h"
#include "harness/findings/case_file.h"
#include "harness/fuzzing/mutate.h"
#include "harness/fuzzing/parsers.h"
#include "harness/judge/check_tally.h"
#include "harness/judge/known.h"
#include "harness/judge/known_file.h"
#include "harness/judge/play.h"
#include "harness/os/file.h"
#include "harness/targets/spec.h"
#include "reference/blocks/rules.h"
#include "reference/device/device.h"

namespace castcheck {
namespace {

// Triage replays each of them, so a target that is wrong everywhere must not save without end.
constexpr std::uint64_t kMostFuzzedCases = 2000;

std::size_t setting_of(const reference::Ctrl& ctrl) {
  std::size_t setting = 0;
  for (const int bit : kSettingBits) setting = 2 * setting + (ctrl.bit(bit) ? 1 : 0);
  return setting;
}

// The reference's outcome, with a counter set for its circumstances.
Outcome expect_and_count(reference::Device& device, const DeviceSetup& setup, const Step& step,
                         std::span<std::uint8_t> counters) {
  Outcome outcome = device.execute(step);
  std::size_t circumstance = outcome.refusal ? kSettingCount : 0;
  if (is_scalar_helper(step.operation)) {
    if (!outcome.refusal) circumstance = std::min<std::uint64_t>(outcome.result.codes[0], 2);
  } else if (!outcome.refusal) {
    circumstance = setting_of(device.cores()[step.core].ctrl);
  }
  const std::size_t check = std::hash<std::string>()(check_name(setup, step));
  counters[Random{check, step.operation.index(), circumstance, outcome.disputes.size()}.below(
      counters.size())] = 1;
  return outcome;
}

std::size_t first_counter(const Conversion& cell) {
  if (!is_standard(cell))
    return kStandardCellCounters +
           std::size_t{fuzz_key(cell)} * kCaseClassCount % kOtherCellCounters;
  const auto index = [](auto choice) { return static_cast<std::size_t>(choice); };
  const std::size_t pair = index(cell.from) * kStandardFormats.size() + index(cell.to);
  return ((pair * kStandardRounds.size() + index(cell.round)) * 2 + index(cell.saturate)) *
         kCaseClassCount;
}

// Of the largest input, or of the first scale: zero, at either end, or in which quarter of the
// range.
std::uint64_t kind_of_block(const BlockCase& saved) {
  const BlockCell& cell = saved.cell;
  const Format format = cell.has_inputs() ? cell.from : scale_format(cell.format);
  const std::uint64_t code = cell.has_inputs()
                                 ? reference::largest_magnitude(format, saved.period.inputs)
                                 : saved.period.scales.front();
  const bool is_wide = cell.has_inputs() || format == Format::f32;
  const std::uint64_t last = is_wide ? (1U << info(format).exponent_bits) - 1 : 0xFF;
  const std::uint64_t field = (is_wide ? code >> info(format).mantissa_bits : code) & last;
  return field == 0 ? (code == 0 ? 0 : 1) : field == last ? 2 : 3 + 4 * field / last;
}

void count_block_call(const BlockCase& saved, const CheckResult& check, std::uint64_t listed_key,
                      std::span<std::uint8_t> counters) {
  const auto count = [&](auto... traits) {
    counters[Random{static_cast<std::uint64_t>(traits)...}.below(counters.size())] = 1;
  };
  const BlockCell& cell = saved.cell;
  const BlockFormat& format = cell.format;
  BlockCell whole = cell;
  whole.whole_blocks = true;
  count(listed_key, cell.operation, format.family, stable_key(format.element),
        cell.has_inputs() ? cell.from : cell.to, kind_of_block(saved));
  count(listed_key, cell.has_inputs(), format.family, format.rule, format.round, format.source,
        format.least > 0, format.limit > 0, format.zero_first, format.recipe);
  count(listed_key, cell.operation, format.family, cell.packing, format.rows > 1,
        takes_shape(whole, saved.period.shape), saved.edge, check.counts.open > 0);
}

std::size_t copy_what_fits(FuzzBytes bytes, std::uint8_t* data, std::size_t capacity) {
  const std::size_t kept = std::min(bytes.size(), capacity);
  std::copy_n(bytes.begin(), kept, data);
  return kept;
}

void show_input(Seat& seat, FuzzBytes bytes) {
  seat.input_size = copy_what_fits(bytes, seat.input.data(), seat.input.size());
}

// Shows an execution on the seat, if there is one, for as long as it lasts.
class SeatedExecution {
 public:
  SeatedExecution(Seat* seat, FuzzBytes bytes) : seat_(seat) {
    if (seat_ == nullptr) return;
    if (seat_->dismissed) {
      seat_->left = true;
      std::_Exit(0);
    }
    show_input(*seat_, bytes);
    ++seat_->executions;
  }
  ~SeatedExecution() {
    if (seat_ != nullptr) ++seat_->executions;
  }
  SeatedExecution(const SeatedExecution&) = delete;
  SeatedExecution& operator=(const SeatedExecution&) = delete;

 private:
  Seat* seat_;
};

}  // namespace

// Never destroyed: libFuzzer's threads may outlive the static destructors.
FuzzSession& FuzzSession::instance() {
  static auto* const session = new FuzzSession;
  return *session;
}

FuzzSession::FuzzSession() {
  const char* const folder = std::getenv(kFuzzFolderVariable);
  if (folder == nullptr) {
    target_ = open_target({});
    cells_ = FuzzedCells(builtin_cells(), fuzzed_builtin_blocks());
    return;
  }
  folder_ = folder;
  board_ = map_board(folder_, false);
  const char* const seat = std::getenv(kFuzzSeatVariable);
  seat_ = map_seat(seat != nullptr ? seat : "", false);
  begin_guarded_work(seat_->calls, no_fatal_calls_);
  // An abandoned cell stays listed, so that bytes keep their meaning.
  cells_ = read_fuzzed_cells(folder_);
  shared_cells_.emplace(cells_, folder_, false);
  policy_ = {board_->strict,    board_->ignore_flags,
             board_->tininess,  read_deviations(folder_ + "/known.toml"),
             board_->bias_bits, board_->notexact};
  const TargetSpec spec = spec_from_text(read_file(folder_ + "/target", 1 << 24));
  is_users_target_ = !spec.is_builtin();
  target_ = open_target(spec);
}

void FuzzSession::expect_setup(bool first_of_its_kind) {
  if (seat_) seat_->first_of_its_kind = first_of_its_kind;
}

void FuzzSession::count_execution(Suite suite) {
  if (board_) ++board_->executions[static_cast<std::size_t>(suite)];
}

void FuzzSession::save(const FindingKey& key, const Finding& finding) {
  const std::string text = case_file_text(key, finding);
  if (!board_) {
    fmt::print(stderr, "castcheck: a finding; `castcheck replay` takes this case:\n{}", text);
    std::abort();
  }
  const std::string path = folder_ + "/cases/" + case_file_name(key);
  if (board_->saved_cases >= kMostFuzzedCases || std::filesystem::exists(path)) return;
  write_file(path, text);
  if (board_->minimizing) {
    write_file(path + kFoundInputExtension,
               std::string(seat_->input.data(), seat_->input.data() + seat_->input_size));
  }
  ++board_->saved_cases;
}

void FuzzSession::record(const Results& results) {
  for (const auto& [key, finding] : results.findings) {
    if (seen_.insert(key).second) save(key, finding);
    if (key.suite == Suite::conversion && !has_answer(key.fault) && !board_->minimizing)
      (*shared_cells_)[key.cell].abandoned = true;
  }
  if (!board_) return;
  for (const auto& [cell, result] : results.cells) {
    SharedCell& shared = (*shared_cells_)[cell];
    shared.flags_checked = result.flags_checked;
    for (std::size_t i = 0; i < kCaseClassCount; ++i)
      shared.classes[i].add(result.classes[i].counts);
  }
  for (const auto& [key, check] : results.checks) {
    if (key.suite != Suite::block)
      board_->elements[static_cast<std::size_t>(key.suite)].add(check.counts);
  }
  for (const auto& [index, use] : results.deviations) {
    if (index < Board::kCountedDeviations) board_->deviation_matches[index] += use.matched;
  }
}

void FuzzSession::convert(FuzzBytes bytes, std::span<std::uint8_t> counters) {
  const SeatedExecution execution(seat_.get(), bytes);
  ConversionCase saved = case_of(decode_call(bytes, cells_));
  if (board_ && (*shared_cells_)[saved.cell].abandoned) return;
  count_execution(Suite::conversion);
  // A cell's first call may be slow. It gets a harmless input, so that a hang on the fuzzer's own
  // is not waited for as long.
  if (is_users_target_ && called_cells_.insert(saved.cell).second) {
    const FuzzedCall first{.cell = saved.cell,
                           .elements = {harmless_input(saved.cell.from, saved.cell.to)},
                           .randoms = std::vector<std::uint32_t>(saved.randoms.empty() ? 0 : 1)};
    show_input(*seat_, encode_call(first));
    expect_setup(true);
    check_call(case_of(first), counters);
    expect_setup(false);
    show_input(*seat_, bytes);
    if ((*shared_cells_)[saved.cell].abandoned) return;
  }
  check_call(std::move(saved), counters);
}

void FuzzSession::check_call(ConversionCase saved, std::span<std::uint8_t> counters) {
  // A known crash would end the search in its cell.
  if (const KnownInCell known(saved.cell, policy_); known.foresees_failure()) {
    for (std::size_t i = saved.inputs.size(); i-- > 0;) {
      const std::uint64_t input = saved.inputs[i];
      const std::uint32_t random = saved.randoms.empty() ? 0 : saved.randoms[i];
      const CaseClass case_class = expected_result(policy_, saved.cell, input, random).case_class;
      if (!known.foresees_failure(case_class, input)) continue;
      const auto place = static_cast<std::ptrdiff_t>(i);
      saved.inputs.erase(saved.inputs.begin() + place);
      if (!saved.randoms.empty()) saved.randoms.erase(saved.randoms.begin() + place);
    }
    if (saved.inputs.empty()) return;
  }
  const Results results = exercise_case(*target_, saved, policy_, Evidence::none);
  const CellResult& result = results.cells.at(saved.cell);
  for (std::size_t i = 0; i < kCaseClassCount; ++i) {
    if (result.classes[i].counts.total() > 0) counters[first_counter(saved.cell) + i] = 1;
  }
  record(results);
}

void FuzzSession::convert_blocks(FuzzBytes bytes, std::span<std::uint8_t> counters) {
  const SeatedExecution execution(seat_.get(), bytes);
  const BlockCase saved = case_of(decode_blocks(bytes, cells_.blocks()));
  const auto is_abandoned = [&] { return board_ && (*shared_cells_)[saved.cell].abandoned; };
  if (is_abandoned()) return;
  count_execution(Suite::block);
  if (is_users_target_ && called_block_cells_.insert(cells_.blocks().index_of(saved.cell)).second) {
    const FuzzedBlocks first = harmless_blocks(saved.cell);
    show_input(*seat_, encode_blocks(first));
    expect_setup(true);
    check_block_call(case_of(first), counters);
    expect_setup(false);
    show_input(*seat_, bytes);
    if (is_abandoned()) return;
  }
  check_block_call(saved, counters);
}

// One fault shows in countless cells of a family, and triage seeks the causes in each.
bool FuzzSession::is_one_of_many(const BlockCell& cell, Fault fault) {
  constexpr int kMostOfAKind = 4;
  return cells_.blocks().has_unlisted() &&
         ++block_findings_[{cell.operation, cell.format.family, fault}] > kMostOfAKind;
}

void FuzzSession::check_block_call(const BlockCase& saved, std::span<std::uint8_t> counters) {
  Results results = check_block_case(*target_, policy_, saved, Causes::unwanted);
  const CheckResult& check = results.checks.begin()->second;
  count_block_call(saved, check, cells_.blocks().has_unlisted() ? 0 : fuzz_key(saved.cell),
                   counters);
  if (board_) (*shared_cells_)[saved.cell].add(check);
  std::erase_if(results.findings, [&](const auto& entry) {
    return !seen_.contains(entry.first) && is_one_of_many(saved.cell, entry.first.fault);
  });
  for (auto& [key, finding] : results.findings) {
    // Triage finds the block at fault.
    if (has_answer(key.fault)) {
      finding.witness.script = block_case_text(saved);
    } else if (board_ && !board_->minimizing) {
      shared_cells_->abandon(saved.cell);
    }
  }
  record(results);
}

void FuzzSession::operate(Suite suite, FuzzBytes bytes, std::span<std::uint8_t> counters) {
  const SeatedExecution execution(seat_.get(), bytes);
  count_execution(suite);
  Scenario scenario =
      suite == Suite::device ? decode_device_scenario(bytes) : decode_scalar_scenario(bytes);
  expect_setup(std::any_of(scenario.steps.begin(), scenario.steps.end(), [&](const Step& step) {
    return !answered_operations_.contains(step.operation.index());
  }));
  // Only steps that the target answers may count as coverage, or the corpus fills with what a
  // partial target lacks. Those that it passes over only read.
  reference::Device device(scenario.setup);
  Outcome outcome;
  const ExpectedOutcome expected = [&](std::size_t step, bool was_refused) -> const Outcome& {
    device.refuse_disputed(was_refused);
    answered_operations_.insert(scenario.steps[step].operation.index());
    return outcome = expect_and_count(device, scenario.setup, scenario.steps[step], counters);
  };
  // One variant an execution: the conversions have a fuzzer of their own that runs them all.
  const std::size_t variant = bytes.size() % std::max<std::size_t>(target_->variants().size(), 1);
  const Playback playback = play(*target_, variant, policy_, scenario, expected);
  CheckKey check{suite};
  if (playback.fault) {
    scenario.steps.resize(playback.step + 1);
    check.name = check_name(scenario.setup, scenario.steps.back());
  }
  const TriedScenario tried{std::move(scenario), variant};
  Results results;
  CheckTally(check, policy_, target_.get(), results).add(playback, tried, [&] {
    return Witness{.script = write_script(tried.scenario)};
  });
  record(results);
}

void FuzzSession::parse(FuzzBytes bytes) {
  const SeatedExecution execution(seat_.get(), bytes);
  count_execution(Suite::parser);
  const CallGuard guard;
  parse_fuzz_bytes(bytes);
  if (board_) board_->elements[static_cast<std::size_t>(Suite::parser)].add({.passed = 1});
}

std::size_t FuzzSession::mutate(std::uint8_t* data, std::size_t size, std::size_t capacity,
                                unsigned seed, std::span<const std::uint64_t> compared) const {
  FuzzedCall call = decode_call({data, size}, cells_);
  Random random{seed};
  mutate_call(call, cells_.all(), random);
  if (!compared.empty())
    call.elements.back() = compared[random.below(compared.size())] & code_mask(call.cell.from);
  return copy_what_fits(encode_call(call), data, capacity);
}

std::size_t FuzzSession::mutate_blocks(std::uint8_t* data, std::size_t size, std::size_t capacity,
                                       unsigned seed,
                                       std::span<const std::uint32_t> compared) const {
  FuzzedBlocks call = decode_blocks({data, size}, cells_.blocks());
  Random random{seed};
  mutate_call(call, cells_.blocks(), compared, random);
  return copy_what_fits(encode_blocks(call), data, capacity);
}

}  // namespace castcheck
