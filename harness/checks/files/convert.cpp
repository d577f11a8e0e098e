#include "harness/checks/files/convert.h"

#include <filesystem>

#include "castcheck/convert.h"
#include "castcheck/reference.h"
#include "harness/vectors/random_file.h"
#include "harness/vectors/writer.h"
#include "model/cells.h"
#include "model/format.h"

namespace castcheck {
namespace {

void convert_exactly(const Conversion& cell, std::span<const std::uint32_t> randoms, Rows& rows) {
  for (std::size_t i = 0; i < rows.count; ++i) {
    const std::uint64_t input = load_element(rows.inputs.data(), element_size(cell.from), i);
    const reference::Result result = randoms.empty()
                                         ? reference::convert(cell, input)
                                         : reference::convert_stochastic(cell, input, randoms[i]);
    store_element(rows.results.data(), element_size(cell.to), i, result.bits);
    if (!rows.flags.empty()) rows.flags[i] = result.flags;
  }
}

void require_no_stray_bits(const ByteSource& source, const RowReader& reader, Format format,
                           const Rows& rows, std::uint64_t first_row) {
  if (fills_its_element(format)) return;
  const std::size_t size = element_size(format);
  const std::uint64_t mask = code_mask(format);
  for (std::size_t i = 0; i < rows.count; ++i) {
    const std::uint64_t element = load_element(rows.inputs.data(), size, i);
    if (element <= mask || checked_code(format, element)) continue;
    throw file_error(source.name(), reader.place(first_row + i), stray_bits_text(format, element));
  }
}

}  // namespace

void convert_file(const Conversion& cell, Engine engine, bool packed, std::optional<Form> form,
                  const std::string& from, const std::string& to,
                  const std::optional<std::string>& random) {
  random ? require_given_bits(cell) : require_no_random_bits(cell);
  std::error_code missing;
  const std::string read = from == kStandardStream ? "/dev/stdin" : from;
  if (std::filesystem::is_regular_file(read, missing) &&
      std::filesystem::equivalent(read, to == kStandardStream ? "/dev/stdout" : to, missing)) {
    throw std::invalid_argument("IN and OUT are the same file, whose inputs would be lost");
  }
  const Source source = file_or_standard_input(from);
  const auto reader = open_rows(*source, {cell.from, cell.to, Content::inputs, packed, form});
  RowWriter writer(to, {cell.from, cell.to, Content::results, packed, form}, reader->shape());
  std::optional<RandomFile> random_file;
  if (random) random_file.emplace(*random, cell.round);
  std::vector<std::uint32_t> randoms;
  std::uint64_t done = 0;
  for (Rows rows; reader->read(rows, kRowsPerBlock); done += rows.count) {
    require_no_stray_bits(*source, *reader, cell.from, rows, done);
    rows.results.resize(rows.count * element_size(cell.to));
    rows.flags.resize(writer.takes_flags() ? rows.count : 0);
    randoms.resize(random ? rows.count : 0);
    for (std::uint32_t& bits : randoms) bits = random_file->next();
    if (engine == Engine::reference) {
      convert_exactly(cell, randoms, rows);
    } else if (random) {
      convert_stochastic(cell, rows.inputs.data(), randoms.data(), rows.results.data(),
                         writer.takes_flags() ? rows.flags.data() : nullptr, rows.count);
    } else if (writer.takes_flags()) {
      convert_with_flags(cell, rows.inputs.data(), rows.results.data(), rows.flags.data(),
                         rows.count);
    } else {
      convert(cell, rows.inputs.data(), rows.results.data(), rows.count);
    }
    writer.write(rows);
  }
  if (done == 0) throw file_error(source->name(), reader->place(0), kEmptyFile);
  if (random) random_file->require_end();
  writer.commit();
}

}  // namespace castcheck
