#include "castcheck/convert.h"

#include <fmt/core.h>

#include <array>

#include "castcheck/reference.h"
#include "harness/cli/cell_options.h"
#include "harness/files/file.h"
#include "model/elements.h"
#include "model/format.h"
#include "model/names.h"

namespace castcheck::cli {
namespace {

constexpr std::size_t kElementsPerBlock = 1 << 16;
constexpr std::array<std::string_view, 2> kEngines = {"impl", "reference"};

void convert_exactly(const Conversion& cell, const Bytes& input, Bytes& output, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint64_t code = load_element(input.data(), element_size(cell.from), i);
    store_element(output.data(), element_size(cell.to), i, reference::convert(cell, code).bits);
  }
}

void require_no_stray_bits(const InputFile& file, Format format,
                           std::span<const std::uint8_t> block, std::uint64_t offset) {
  if (info(format).bits >= 8) return;
  for (std::size_t i = 0; i < block.size(); ++i) {
    const bool sign_extended = format == Format::i4 && block[i] >= 0xF8;
    if (block[i] <= code_mask(format) || sign_extended) continue;
    throw std::runtime_error(fmt::format("{}, offset {}: {:02X} is not a code of {} (00 to {:02X})",
                                         in_quotes(file.path()), offset + i, block[i], name(format),
                                         code_mask(format)));
  }
}

int convert_file(const Arguments& arguments) {
  const Conversion cell = read_cell(arguments);
  const bool exact = parse_choice("engine", arguments.text_or("--engine", "impl"), kEngines) == 1;
  const std::size_t input_size = element_size(cell.from);
  InputFile in(arguments.text("IN"));
  OutputFile out(arguments.text("OUT"));
  Bytes input(kElementsPerBlock * input_size);
  Bytes output(kElementsPerBlock * element_size(cell.to));
  std::uint64_t offset = 0;
  while (const std::size_t got = in.read(input.data(), input.size())) {
    if (got % input_size != 0) {
      throw std::runtime_error(fmt::format(
          "{} has {} bytes, not a whole number of {}-byte {} elements", in_quotes(in.path()),
          with_commas(offset + got), input_size, name(cell.from)));
    }
    require_no_stray_bits(in, cell.from, {input.data(), got}, offset);
    const std::size_t count = got / input_size;
    if (exact) {
      convert_exactly(cell, input, output, count);
    } else {
      convert(cell, input.data(), output.data(), count);
    }
    out.write(output.data(), count * element_size(cell.to));
    offset += got;
  }
  out.commit();
  return 0;
}

}  // namespace

Command convert_command() {
  const Options own = {
      {"--engine", "impl|reference", "The SIMD library (the default) or the exact model"},
      {"IN", "", "Raw little-endian elements"},
      {"OUT", "", "Written whole, or not at all"},
  };
  return {"convert", "Convert a file",
          "castcheck convert --from f32 --to e4m3fn --sat on weights.bin weights-fp8.bin",
          joined({cell_options(), own}), convert_file};
}

}  // namespace castcheck::cli
