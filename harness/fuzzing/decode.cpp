#include "harness/fuzzing/decode.h"

#include <algorithm>

#include "harness/cases/scenarios/groups.h"
#include "harness/cases/scenarios/random_steps.h"
#include "model/standard.h"

namespace castcheck {
namespace {

constexpr std::array<std::uint8_t, 4> kKeyMark = {0xFF, 'k', 'e', 'y'};
constexpr std::array<std::uint8_t, 4> kWholeRepertoireMark = {0xFF, 'a', 'l', 'l'};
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

bool has_mark(FuzzBytes bytes, FuzzBytes mark) {
  return bytes.size() >= mark.size() && std::equal(mark.begin(), mark.end(), bytes.begin());
}

std::uint32_t choose_key(ByteChoices& choose) {
  choose(UINT32_MAX);  // the mark
  return choose(UINT32_MAX);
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
  const auto put = [&](auto value, std::size_t size = 1) {
    for (std::size_t i = 0; i < size; ++i)
      bytes.push_back(static_cast<std::uint64_t>(value) >> (8 * i));
  };
  if (is_standard(cell)) {
    put(cell.from);
    put(cell.to);
    put(4 * static_cast<int>(cell.round) + (cell.saturate ? 2 : 0) +
        static_cast<int>(cell.profile));
  } else {
    for (const std::uint8_t byte : kKeyMark) put(byte);
    put(fuzz_key(cell), 4);
  }
  put(call.offset);
  put(call.stretch);
  for (std::size_t i = 0; i < call.elements.size(); ++i) {
    put(call.elements[i], element_size(cell.from));
    if (takes_random_bits(cell.round)) put(call.randoms[i], 4);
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
  if (suite == Suite::parser) return ParserCase{{bytes.begin(), bytes.end()}};
  if (suite == Suite::device) return ScriptCase{"fuzzed sequence", decode_device_scenario(bytes)};
  const Scenario scenario = decode_scalar_scenario(bytes);
  return ScriptCase{check_name(scenario.setup, scenario.steps[0]), scenario};
}

}  // namespace castcheck
