#include "harness/fuzzing/decode.h"

#include <algorithm>

#include "harness/cases/scenarios/groups.h"
#include "harness/cases/scenarios/random_steps.h"
#include "model/standard.h"

namespace castcheck {
namespace {

constexpr std::size_t kCallHeaderBytes = 5;
constexpr std::uint8_t kFirstStretch = 192;
constexpr std::size_t kMostFuzzedSteps = 24;

// Takes as few bytes for each choice as its range needs, and zeros after the last.
class ByteChoices {
 public:
  explicit ByteChoices(FuzzBytes bytes) : bytes_(bytes) {}

  bool exhausted() const { return bytes_.empty(); }

  std::uint64_t operator()(std::uint64_t most) {
    std::uint64_t value = 0;
    for (int shift = 0; shift < 64 && most >> shift != 0 && !bytes_.empty(); shift += 8) {
      value |= std::uint64_t{bytes_.front()} << shift;
      bytes_ = bytes_.subspan(1);
    }
    return most + 1 == 0 ? value : value % (most + 1);
  }

 private:
  FuzzBytes bytes_;
};

void add_reads(Scenario& scenario, std::uint32_t core) {
  scenario.steps.push_back({GetCtrl{}, core});
  scenario.steps.push_back({PeekStatus{}, core});
}

}  // namespace

FuzzedCall decode_call(FuzzBytes bytes, std::span<const Conversion> cells) {
  ByteChoices choose(bytes);
  FuzzedCall call;
  call.cell.from = static_cast<Format>(choose(kStandardFormats.size() - 1));
  call.cell.to = static_cast<Format>(choose(kStandardFormats.size() - 1));
  const std::uint64_t variant = choose(4 * kStandardRounds.size() - 1);
  call.cell.round = static_cast<Round>(variant / 4);
  call.cell.saturate = (variant & 2) != 0;
  call.cell.profile = static_cast<Profile>(variant & 1);
  const auto nearest = std::lower_bound(cells.begin(), cells.end(), call.cell);
  call.cell = nearest == cells.end() ? cells.front() : *nearest;
  call.offset = choose(kOffsetLimit - 1);
  call.stretch = choose(0xFF);
  do {
    const std::uint64_t whole_element =
        ~std::uint64_t{0} >> (64 - 8 * element_size(call.cell.from));
    call.elements.push_back(choose(whole_element) & code_mask(call.cell.from));
  } while (!choose.exhausted());
  return call;
}

Bytes encode_call(const FuzzedCall& call) {
  const Conversion& cell = call.cell;
  const int variant =
      4 * static_cast<int>(cell.round) + (cell.saturate ? 2 : 0) + static_cast<int>(cell.profile);
  const std::array<std::uint8_t, kCallHeaderBytes> header = {
      static_cast<std::uint8_t>(cell.from), static_cast<std::uint8_t>(cell.to),
      static_cast<std::uint8_t>(variant), call.offset, call.stretch};
  Bytes bytes = to_bytes(cell.from, call.elements);
  bytes.insert(bytes.begin(), header.begin(), header.end());
  return bytes;
}

ConversionCase case_of(const FuzzedCall& call) {
  ConversionCase saved{{call.cell, call.elements, call.offset, call.offset}};
  if (call.stretch < kFirstStretch) return saved;
  // Mostly a few vectors long; the last few pass the length at which kernels switch to tables.
  const std::size_t step = call.stretch - kFirstStretch;
  const std::size_t length = step < 61 ? 9 + 2 * step + step / 30 : 1023 + (step - 61);
  for (std::size_t i = 0; saved.inputs.size() < length; ++i) {
    saved.inputs.push_back(call.elements[i % call.elements.size()]);
  }
  return saved;
}

Scenario decode_device_scenario(FuzzBytes bytes) {
  ByteChoices choices(bytes);
  const Choose choose = std::ref(choices);
  Scenario scenario{choose_setup(choose)};
  for (std::size_t i = 0; i < kMostFuzzedSteps && !choices.exhausted(); ++i) {
    scenario.steps.push_back(choose_device_step(scenario.setup, choose));
    add_reads(scenario, scenario.steps.back().core);
  }
  for (std::uint32_t core = 0; core < scenario.setup.cores; ++core) add_reads(scenario, core);
  return scenario;
}

Scenario decode_scalar_scenario(FuzzBytes bytes) {
  ByteChoices choices(bytes);
  return {{.cores = 1}, {choose_scalar_step(std::ref(choices))}};
}

Case decode_case(Suite suite, FuzzBytes bytes, std::span<const Conversion> cells) {
  if (suite == Suite::conversion) return case_of(decode_call(bytes, cells));
  if (suite == Suite::parser) return ParserCase{{bytes.begin(), bytes.end()}};
  if (suite == Suite::device) return ScriptCase{"fuzzed sequence", decode_device_scenario(bytes)};
  const Scenario scenario = decode_scalar_scenario(bytes);
  return ScriptCase{check_name(scenario.setup, scenario.steps[0]), scenario};
}

}  // namespace castcheck
