#include "harness/fuzzing/decode.h"

#include "harness/cases/scenarios/groups.h"
#include "harness/cases/scenarios/random_steps.h"
#include "model/standard.h"

namespace castcheck {
namespace {

constexpr std::array<std::uint8_t, 4> kWholeRepertoireMark = {0xFF, 'a', 'l', 'l'};
constexpr std::uint8_t kFirstStretch = 192;
constexpr std::size_t kMostFuzzedSteps = 24;

void add_reads(Scenario& scenario, std::uint32_t core) {
  scenario.steps.push_back({GetCtrl{}, core});
  scenario.steps.push_back({PeekStatus{}, core});
}

Conversion choose_standard_cell(ByteChoices& choose) {
  Conversion cell;
  cell.from = static_cast<Format>(choose(kStandardFormats.size() - 1));
  cell.to = static_cast<Format>(choose(kStandardFormats.size() - 1));
  const std::uint64_t variant = choose(4 * kStandardRounds.size() - 1);
  cell.round = static_cast<Round>(variant / 4);
  cell.saturate = (variant & 2) != 0;
  cell.profile = static_cast<Profile>(variant & 1);
  return cell;
}

}  // namespace

FuzzedCall decode_call(FuzzBytes bytes, const FuzzedCells& cells) {
  ByteChoices choose(bytes);
  FuzzedCall call;
  call.cell = has_mark(bytes, kKeyMark) && !cells.are_all_standard()
                  ? cells.with_key(choose_key(choose))
                  : cells.nearest(choose_standard_cell(choose));
  call.offset = choose(kOffsetLimit - 1);
  call.stretch = choose(0xFF);
  do {
    const std::uint64_t whole_element =
        ~std::uint64_t{0} >> (64 - 8 * element_size(call.cell.from));
    call.elements.push_back(choose(whole_element) & code_mask(call.cell.from));
    if (takes_random_bits(call.cell.round))
      call.randoms.push_back(choose(UINT32_MAX) & random_mask(call.cell.round));
  } while (!choose.exhausted());
  return call;
}

Bytes encode_call(const FuzzedCall& call) {
  const Conversion& cell = call.cell;
  Bytes bytes;
  if (is_standard(cell)) {
    put_choice(bytes, cell.from);
    put_choice(bytes, cell.to);
    put_choice(bytes, 4 * static_cast<int>(cell.round) + (cell.saturate ? 2 : 0) +
                          static_cast<int>(cell.profile));
  } else {
    put_key(bytes, fuzz_key(cell));
  }
  put_choice(bytes, call.offset);
  put_choice(bytes, call.stretch);
  for (std::size_t i = 0; i < call.elements.size(); ++i) {
    put_choice(bytes, call.elements[i], element_size(cell.from));
    if (takes_random_bits(cell.round)) put_choice(bytes, call.randoms[i], 4);
  }
  return bytes;
}

bool names_another_cell(FuzzBytes bytes, const FuzzedCells& cells) {
  ByteChoices choose(bytes);
  return has_mark(bytes, kKeyMark) && !cells.has_key(choose_key(choose));
}

ConversionCase case_of(const FuzzedCall& call) {
  ConversionCase saved{{call.cell, call.elements, call.offset, call.offset}};
  saved.randoms = call.randoms;
  if (call.stretch < kFirstStretch) return saved;
  // Mostly a few vectors long; the last few pass the length at which kernels switch to tables.
  const std::size_t step = call.stretch - kFirstStretch;
  const std::size_t length = step < 61 ? 9 + 2 * step + step / 30 : 1023 + (step - 61);
  for (std::size_t i = 0; saved.inputs.size() < length; ++i) {
    saved.inputs.push_back(call.elements[i % call.elements.size()]);
    if (!call.randoms.empty()) saved.randoms.push_back(call.randoms[i % call.randoms.size()]);
  }
  return saved;
}

Scenario decode_device_scenario(FuzzBytes bytes) {
  const bool is_marked = has_mark(bytes, kWholeRepertoireMark);
  const Repertoire repertoire = is_marked ? Repertoire::whole : Repertoire::first;
  ByteChoices choices(bytes.subspan(is_marked ? kWholeRepertoireMark.size() : 0));
  const Choose choose = std::ref(choices);
  Scenario scenario{choose_setup(choose, repertoire)};
  for (std::size_t i = 0; i < kMostFuzzedSteps && !choices.exhausted(); ++i) {
    scenario.steps.push_back(choose_device_step(scenario.setup, choose, repertoire));
    add_reads(scenario, scenario.steps.back().core);
  }
  for (std::uint32_t core = 0; core < scenario.setup.cores; ++core) add_reads(scenario, core);
  return scenario;
}

Scenario decode_scalar_scenario(FuzzBytes bytes) {
  ByteChoices choices(bytes);
  return {{.cores = 1}, {choose_scalar_step(std::ref(choices))}};
}

Case decode_case(Suite suite, FuzzBytes bytes, const FuzzedCells& cells) {
  if (suite == Suite::conversion) return case_of(decode_call(bytes, cells));
  if (suite == Suite::block) return case_of(decode_blocks(bytes, cells.blocks()));
  if (suite == Suite::parser) return ParserCase{{bytes.begin(), bytes.end()}};
  if (suite == Suite::device) return ScriptCase{"fuzzed sequence", decode_device_scenario(bytes)};
  const Scenario scenario = decode_scalar_scenario(bytes);
  return ScriptCase{check_name(scenario.setup, scenario.steps[0]), scenario};
}

}  // namespace castcheck
