#include "harness/fuzzing/parsers.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <typeinfo>
#include <utility>

#include "castcheck/reference.h"
#include "harness/cases/case.h"
#include "harness/checks/device/ir_review.h"
#include "harness/checks/device/transcript.h"
#include "harness/findings/case_file.h"
#include "harness/judge/known_file.h"
#include "harness/targets/process/operations.h"
#include "harness/targets/process/protocol.h"
#include "harness/text/format_sheet.h"
#include "harness/text/profile_file.h"
#include "harness/text/values.h"
#include "harness/vectors/answers.h"
#include "harness/vectors/manifest.h"
#include "harness/vectors/npy.h"
#include "model/definitions.h"
#include "model/names.h"
#include "model/profiles.h"
#include "model/standard.h"
#include "reference/encode.h"
#include "reports/diff.h"
#include "reports/html.h"
#include "reports/journal.h"
#include "reports/json.h"
#include "reports/junit.h"
#include "reports/markdown.h"
#include "reports/text.h"

namespace castcheck {
namespace {

// Not a runtime_error, so that it never passes for a refusal.
void require_of_parser(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(std::string("broken promise: ") + promise);
}

// Once an input is accepted, nothing that is done with it may throw.
template <class Use>
void use_accepted(Use use) {
  try {
    use();
  } catch (const std::exception& error) {
    throw std::logic_error(std::string("after the input was accepted: ") + error.what());
  }
}

// Writing may normalise, so it is the written texts that are compared.
template <class Value, class Write, class Read>
void require_round_trip(const Value& value, Write write, Read read) {
  use_accepted([&] {
    const std::string written = write(value);
    require_of_parser(write(read(written)) == written, "what is written reads back the same");
  });
}

// Options come before the text, one byte each. Seeds spell them as letters, with `a` for 0.
unsigned take_option(std::string_view& text, std::size_t choices) {
  if (text.empty()) return 0;
  const auto letter = static_cast<std::uint8_t>(text[0] - 'a');
  text.remove_prefix(1);
  return letter % choices;
}

Format take_format_option(std::string_view& text) {
  return static_cast<Format>(take_option(text, kStandardFormats.size()));
}

std::string take_file_name_option(std::string_view& text) {
  // Stored inputs keep their form: the memory dump has one of the letters for text.
  const bool is_dump = text.starts_with('w');
  const auto form = static_cast<Form>(take_option(text, 4));
  return "fuzzed." + std::string(name(is_dump ? Form::dump : form));
}

void append_column(Bytes& all, const Bytes& column, std::size_t size) {
  if (column.empty()) return;
  require_of_parser(column.size() >= size, "a column has an element for every row");
  all.insert(all.end(), column.data(), column.data() + size);
}

Rows read_all_rows(const std::string& file, std::string_view text, const FileSpec& spec,
                   std::size_t rows_per_block) {
  const Source source = memory_source(file, std::string(text));
  const std::unique_ptr<RowReader> reader = open_rows(*source, spec);
  Rows all;
  for (Rows block; reader->read(block, rows_per_block);) {
    require_of_parser(!block.column(spec.content).empty(), "the wanted column is filled");
    append_column(all.inputs, block.inputs, block.count * element_size(spec.from));
    append_column(all.results, block.results, block.count * element_size(spec.to));
    append_column(all.flags, block.flags, block.count);
  }
  return all;
}

// Options: from, to, content, packed, form.
void fuzz_vector_file(std::string_view text) {
  const FileSpec spec{take_format_option(text), take_format_option(text),
                      static_cast<Content>(take_option(text, 3)), take_option(text, 2) == 1};
  const std::string file = take_file_name_option(text);
  const Rows rows = read_all_rows(file, text, spec, 256);
  use_accepted([&] {
    const Rows again = read_all_rows(file, text, spec, 2);
    require_of_parser(
        rows.inputs == again.inputs && rows.results == again.results && rows.flags == again.flags,
        "rows do not depend on the size of a block");
  });
}

// Options: from, to, packed, offset, count + 1, layout + 1, and the forms of inputs and results.
// Inputs, if they have a file of their own, come first and end at the separator.
void fuzz_dump(std::string_view text) {
  constexpr std::string_view kSeparator = "\n--\n";
  const Format from = take_format_option(text);
  const Format to = take_format_option(text);
  DumpLayout dump{take_option(text, 2) == 1, take_option(text, 8)};
  if (const unsigned count = take_option(text, 8)) dump.count = count - 1;
  if (const unsigned layout = take_option(text, 8)) dump.layout = layout - 1;
  const std::string inputs_file = take_file_name_option(text);
  const std::string results_file = take_file_name_option(text);
  Source inputs;
  if (const std::size_t end = text.find(kSeparator); end != std::string_view::npos) {
    inputs = memory_source(inputs_file, std::string(text.substr(0, end)));
    text.remove_prefix(end + kSeparator.size());
  }
  Answers answers(from, to, std::move(inputs), memory_source(results_file, std::string(text)),
                  dump);
  while (const std::optional<FileAnswer> answer = answers.next()) {
    require_of_parser(answer->input <= code_mask(from) && answer->got <= code_mask(to),
                      "answers are codes of their formats");
    use_accepted([&] { answers.place(); });
  }
}

// Option: format.
void fuzz_npy_header(std::string_view text) {
  const Format format = take_format_option(text);
  const auto read = [&](std::string_view bytes) {
    return read_npy_header(*memory_source("fuzzed.npy", std::string(bytes)), {format}).shape;
  };
  require_round_trip(
      read(text), [&](const Shape& shape) { return npy_header(format, shape); }, read);
}

// Options: format, packed, values, form, and whether the tensor is named. Its name is x.
void fuzz_tensor_file(std::string_view text) {
  constexpr std::array kFiles = {"fuzzed.safetensors", "fuzzed.npz", "fuzzed.npy"};
  const Format format = take_format_option(text);
  FileSpec spec{format, format, Content::results, take_option(text, 2) == 1};
  spec.values = take_option(text, 2) == 1;
  std::string file = kFiles[take_option(text, kFiles.size())];
  if (take_option(text, 2) == 1 && !file.ends_with(".npy")) file += ":x";
  const Rows rows = read_all_rows(file, text, spec, 256);
  use_accepted([&] {
    require_of_parser(rows.results == read_all_rows(file, text, spec, 6).results,
                      "rows do not depend on the size of a block");
    const Source source = memory_source(file, std::string(text));
    const Shape shape = open_rows(*source, spec)->shape().value();
    require_of_parser(std::accumulate(shape.begin(), shape.end(), element_size(format),
                                      std::multiplies<>()) == rows.results.size(),
                      "the elements fill the shape");
  });
}

void fuzz_manifest(std::string_view text) {
  require_round_trip(manifest_from_json(text), manifest_to_json, manifest_from_json);
}

// A few bytes can spell millions of elements, which are valid but take seconds to run.
bool has_long_repeat(std::string_view text) {
  for (std::size_t at = text.find('*'); at != std::string_view::npos; at = text.find('*', at + 1)) {
    const std::string_view count = text.substr(at + 1, 4);
    if (count.size() == 4 && count.find_first_of(" ,]\n") == std::string_view::npos) return true;
  }
  return false;
}

void fuzz_script(std::string_view text) {
  const Script script = parse_script(text);
  if (has_long_repeat(text)) return;
  require_round_trip(
      scenario_of(script), [](const Scenario& scenario) { return write_script(scenario); },
      [](std::string_view written) { return scenario_of(parse_script(written)); });
  use_accepted([&] { run_script(script, {}, nullptr, [](const std::string&) {}); });
}

// Option: product.
void fuzz_ir(std::string_view text) {
  const auto product = static_cast<Product>(take_option(text, kProductCount));
  const Source source = memory_source("fuzzed.mlir", std::string(text));
  std::uint64_t line = 1;
  for_each_ir_cast(*source, [&](const IrCast& found) {
    require_of_parser(std::exchange(line, found.line) <= found.line, "casts come in order");
    if (!found.unreadable.empty()) return;
    use_accepted([&] { review_ir_cast(found, product, {"1.5", "-300", "0x7F"}); });
  });
}

void fuzz_deviations(std::string_view text) {
  require_round_trip(parse_deviations(text), deviations_to_toml, parse_deviations);
}

void fuzz_saved_case(std::string_view text) {
  require_round_trip(parse_conversion_case(text), case_text, parse_conversion_case);
}

void fuzz_report(std::string_view text) {
  const Report report = report_from_json(text);
  require_round_trip(report, report_to_json, report_from_json);
  use_accepted([&] {
    report_to_text(report);
    report_to_html(report);
    report_to_junit(report);
    report_to_markdown(report);
    diff_to_text(diff_reports(report, {}), false);
    diff_to_text(diff_reports({}, report), false);
    for (const Difference& difference : diff_reports(report, report)) {
      require_of_parser(
          difference.change == Change::incomplete || difference.change >= Change::not_compared,
          "a report equals itself");
    }
  });
}

void fuzz_script_case(std::string_view text) { parse_script_case(text); }

void fuzz_parser_case(std::string_view text) {
  require_round_trip(parse_parser_case(text), parser_case_text, parse_parser_case);
}

void fuzz_journal(std::string_view text) {
  const std::size_t end = text.find('\n');
  const auto write = [](const JournalHeader& header) { return journal_line(header); };
  require_round_trip(parse_journal_header(text.substr(0, end)), write, parse_journal_header);
  if (end != std::string_view::npos) parse_journal_entry(text.substr(end + 1));
}

void fuzz_unit_results(std::string_view text) {
  require_round_trip(results_from_json(text), results_to_json, results_from_json);
}

// To a reader that has seen the end of the stream, an incomplete message is an error.
template <class Message>
Message whole_message(std::optional<Message> message) {
  if (!message) throw std::runtime_error("the message is incomplete");
  return std::move(*message);
}

void fuzz_greeting(std::string_view text) {
  const protocol::Greeting greeting = whole_message(protocol::parse_greeting(text));
  for (const auto& offer : greeting.offers) {
    require_of_parser(exists(offer.first), "a greeting offers only cells that exist");
  }
  use_accepted([&] {
    for (const BlockCell& cell : greeting.blocks.settled.cells())
      require_of_parser(parse_block_cell(name(cell)) == cell, "a block cell's name spells it");
  });
}

// Options: to, count, with flags.
void fuzz_reply(std::string_view text) {
  const Conversion cell{Format::f32, take_format_option(text)};
  const std::size_t count = take_option(text, 26);
  const bool with_flags = take_option(text, 2) == 1;
  const Bytes inputs(count * element_size(cell.from));
  Bytes results(count * element_size(cell.to));
  std::vector<Flags> flags(with_flags ? count : 0);
  const FlagsMode mode = with_flags ? FlagsMode::per_element : FlagsMode::none;
  const Call call{cell, 0, inputs.data(), results.data(), count, mode, flags.data()};
  protocol::store_reply(whole_message(protocol::parse_reply(text, call)), call);
}

// Options: to, and whether the operation has an addr.
void fuzz_operation_reply(std::string_view text) {
  const Vcast cast{.to = take_format_option(text)};
  const GetFloatStatus get{vector_of(Format::f32, {0, 0})};
  const Operation operation = take_option(text, 2) == 1 ? Operation(get) : Operation(cast);
  protocol::outcome_of(whole_message(protocol::parse_operation_reply(text)), operation);
}

// Options: the cell, and the columns of its two rows.
void fuzz_block_reply(std::string_view text) {
  constexpr std::array<std::string_view, 6> kCells = {"quantize f32 -> mx:e2m1:size=2 (packed)",
                                                      "quantize bf16 -> nvfp4:t=amax",
                                                      "quantize f16 -> scaled:i4:scale=2",
                                                      "quantize bf16 -> hif4",
                                                      "dequantize mx:e4m3fn -> f16",
                                                      "fake-quantize f32 -> scaled:i8 -> bf16"};
  const BlockCell cell = parse_block_cell(kCells[take_option(text, kCells.size())]);
  const TensorShape shape{1 + take_option(text, 26), 2};
  Bytes scales(scale_shape(cell.format, shape).count() * scale_size(cell.format));
  Bytes elements(element_bytes(shape.count(), cell.packing));
  Bytes values(shape.count() * element_size(cell.to));
  const BlockCall call{cell, 0, shape, nullptr, scales.data(), elements.data(), values.data()};
  protocol::store_block_reply(whole_message(protocol::parse_block_reply(text, call)), call);
}

// Option: format.
void fuzz_value(std::string_view text) {
  const Format format = take_format_option(text);
  require_round_trip(
      parse_value(format, text).code, [&](std::uint64_t code) { return value_text(format, code); },
      [&](std::string_view written) { return parse_value(format, written).code; });
}

void fuzz_descriptor(std::string_view text) {
  const Format format = parse_format(text);
  use_accepted([&] {
    require_of_parser(parse_format(name(format)) == format, "a format's name spells it");
    format_sheet(format);
    if (!is_float(format) || format == Format::f64) return;
    for (const std::uint64_t rank : {std::uint64_t{1}, reference::largest_rank(format)}) {
      const std::uint64_t code =
          reference::encode(format, false, std::min(rank, reference::largest_rank(format)));
      require_of_parser(reference::convert({format, Format::f64}, code).flags == 0,
                        "f64 holds every finite value");
    }
  });
}

// The file's profiles as we write them, with what each says of one cell. They are then forgotten.
std::pair<std::string, std::vector<Rules>> respelt_profiles(std::string_view text) {
  const TemporaryDefinitions temporary;
  const std::size_t known = defined_profiles().size();
  define_profiles(text);
  std::vector<Profile> added = defined_profiles();
  added.erase(added.begin(), added.begin() + static_cast<std::ptrdiff_t>(known));
  std::sort(added.begin(), added.end(), StableOrder{});
  std::vector<Rules> rules;
  for (const Profile profile : added)
    rules.push_back(rules_of({Format::f32, Format::i8, Round::rint, true, profile}));
  std::vector<ProfileDefinition> definitions = definitions_of(added);
  std::erase_if(definitions, [](const ProfileDefinition& definition) {
    return is_shipped(parse_profile(definition.name));
  });
  return {"version = 1\n" + profiles_to_toml(definitions), rules};
}

void fuzz_profile_file(std::string_view text) {
  const auto written = respelt_profiles(text);
  use_accepted([&] {
    require_of_parser(respelt_profiles(written.first) == written,
                      "what is written reads back the same");
  });
}

void fuzz_block_format(std::string_view text) {
  const BlockFormat format = parse_block_format(text);
  use_accepted([&] {
    require_valid(format);
    require_of_parser(parse_block_format(name(format)) == format, "a format's name spells it");
  });
}

void fuzz_block_cell(std::string_view text) {
  const BlockCell cell = parse_block_cell(text);
  use_accepted([&] {
    require_of_parser(parse_block_cell(name(cell)) == cell, "a cell's name spells it");
    command_line_flags(cell);
  });
}

void fuzz_block_case(std::string_view text) {
  const BlockCase saved = parse_block_case(text);
  if (has_long_repeat(text)) return;
  require_round_trip(saved, block_case_text, parse_block_case);
  use_accepted([&] {
    const BlockCase again = parse_block_case(block_case_text(saved));
    require_of_parser(again.cell == saved.cell && again.period == saved.period,
                      "a case keeps its cell and its codes");
  });
}

struct FuzzedParser {
  std::string_view mark;  // saved inputs start with it, so it never changes
  std::string_view name;
  void (*parse)(std::string_view text);
};

// Any first byte selects one of these, so the list is frozen.
constexpr auto kLetteredParsers = std::to_array<FuzzedParser>({
    {"a", "answer-dump", fuzz_dump},
    {"c", "saved-case", fuzz_saved_case},
    {"f", "vector-file", fuzz_vector_file},
    {"g", "protocol-greeting", fuzz_greeting},
    {"k", "deviations", fuzz_deviations},
    {"m", "manifest", fuzz_manifest},
    {"n", "npy-header", fuzz_npy_header},
    {"p", "protocol-reply", fuzz_reply},
    {"i", "parser-case", fuzz_parser_case},
    {"j", "journal", fuzz_journal},
    {"q", "script-case", fuzz_script_case},
    {"r", "report", fuzz_report},
    {"s", "device-script", fuzz_script},
    {"u", "unit-results", fuzz_unit_results},
    {"v", "value", fuzz_value},
});

// A new parser needs a row here, and seeds named after it in corpus/seeds/parsers/. Its mark is
// long, so that no stored input has it by chance.
constexpr auto kMarkedParsers = std::to_array<FuzzedParser>({
    {"@format ", "descriptor", fuzz_descriptor},
    {"@profiles\n", "profile-file", fuzz_profile_file},
    {"@mlir ", "ir-text", fuzz_ir},
    {"@outcome ", "operation-reply", fuzz_operation_reply},
    {"@tensor ", "tensor-file", fuzz_tensor_file},
    {"@block-format ", "block-format", fuzz_block_format},
    {"@block-cell ", "block-cell", fuzz_block_cell},
    {"@block-case\n", "block-case", fuzz_block_case},
    {"@scales ", "block-reply", fuzz_block_reply},
});

std::string_view text_of_fuzz_bytes(std::span<const std::uint8_t> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

const FuzzedParser& selected_parser(std::span<const std::uint8_t> bytes) {
  using Parsers = std::span<const FuzzedParser>;
  for (const Parsers parsers : {Parsers(kMarkedParsers), Parsers(kLetteredParsers)}) {
    for (const FuzzedParser& parser : parsers) {
      if (text_of_fuzz_bytes(bytes).starts_with(parser.mark)) return parser;
    }
  }
  return kLetteredParsers[(bytes.empty() ? 0 : bytes[0]) % kLetteredParsers.size()];
}

// The standard library's own kinds, such as range_error, mean that a check is missing.
bool is_deliberate_error(const std::exception& error) {
  const std::type_info& type = typeid(error);
  const bool ours = type == typeid(std::runtime_error) || type == typeid(std::invalid_argument) ||
                    type == typeid(ForeignProfile) || type == typeid(TargetFailure);
  return ours && (*error.what() != '\0' || type == typeid(TargetFailure));
}

}  // namespace

std::string_view fuzzed_parser_name(std::span<const std::uint8_t> bytes) {
  return selected_parser(bytes).name;
}

bool parse_fuzz_bytes(std::span<const std::uint8_t> bytes) {
  const FuzzedParser& parser = selected_parser(bytes);
  const std::string_view text = text_of_fuzz_bytes(bytes);
  // One input's formats and profiles must not change what the next one means.
  const TemporaryDefinitions temporary;
  try {
    parser.parse(text.substr(text.empty() ? 0 : parser.mark.size()));
    return true;
  } catch (const std::exception& error) {
    if (is_deliberate_error(error)) return false;
    std::fprintf(stderr, "%s parser: %s (%s)\n", std::string(parser.name).c_str(),
                 printable(error.what()).c_str(), typeid(error).name());
    std::abort();
  }
}

}  // namespace castcheck
