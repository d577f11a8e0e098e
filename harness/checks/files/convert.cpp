#include "harness/checks/files/convert.h"

#include <fmt/format.h>

#include "harness/judge/judge.h"
#include "harness/vectors/side_file.h"
#include "harness/vectors/writer.h"
#include "model/cells.h"
#include "model/format.h"
#include "model/text.h"

namespace castcheck {
namespace {

void require_codes(const ByteSource& source, const RowReader& reader, Format format,
                   const Rows& rows, std::uint64_t first_row) {
  const auto error = [&](std::size_t row, const std::string& cause) {
    return file_error(source.name(), reader.place(first_row + row), cause);
  };
  for (const auto& [row, unknown] : rows.unknown) {
    if (unknown.value) throw error(row, "it has " + uncoded_text(*unknown.value, format));
  }
  const std::size_t row = find_stray_bits(format, rows.inputs.data(), rows.count);
  if (row == rows.count) return;
  throw error(row,
              stray_bits_text(format, load_element(rows.inputs.data(), element_size(format), row)));
}

// An engine knows only the cell, so another tininess than its profile's takes the exact model.
void convert_rows(const FileConversion& job, const std::uint32_t* randoms, Rows& rows) {
  const Conversion& cell = job.cell;
  const Expectation expectation = expectation_under(job.policy, cell);
  if (expectation.rules == rules_of(cell)) {
    convert_by(job.engine, cell, rows.inputs.data(), randoms, rows.results.data(),
               rows.flags.empty() ? nullptr : rows.flags.data(), rows.count);
    for (Flags& flags : rows.flags) flags &= ~expectation.withheld;
    return;
  }
  for (std::size_t i = 0; i < rows.count; ++i) {
    reference::Placement placed = reference::place(
        cell.from, cell.to, load_element(rows.inputs.data(), element_size(cell.from), i));
    if (randoms != nullptr) placed.random = randoms[i];
    const reference::Result result = expectation.result(cell, placed);
    store_element(rows.results.data(), element_size(cell.to), i, result.bits);
    if (!rows.flags.empty()) rows.flags[i] = result.flags;
  }
}

}  // namespace

void convert_file(const FileConversion& job, const std::string& from, const std::string& to) {
  const Conversion& cell = job.cell;
  job.random ? require_given_bits(cell) : require_no_random_bits(cell);
  if (would_overwrite(from, to))
    throw std::invalid_argument("IN and OUT are the same file, whose inputs would be lost");
  const Source source = vector_source(from);
  const auto reader = open_rows(
      *source, {cell.from, cell.to, Content::inputs, job.packed, job.form, 0, {}, job.values});
  if (job.packed && info(cell.from).bits == 4 && !reader->is_packed() &&
      form_of(from, job.form) == Form::npy) {
    fmt::print(stderr,
               "castcheck: note: {} is read with one code to a byte, in spite of --packed\n",
               in_quotes(source->name()));
  }
  RowWriter writer(to, {cell.from, cell.to, Content::results, job.packed, job.form},
                   reader->shape());
  std::optional<SideFile> random_file;
  if (job.random) random_file = SideFile::of_randoms(*job.random, cell.round);
  std::vector<std::uint32_t> randoms;
  std::uint64_t done = 0;
  for (Rows rows; reader->read(rows, kRowsPerBlock); done += rows.count) {
    require_codes(*source, *reader, cell.from, rows, done);
    rows.results.resize(rows.count * element_size(cell.to));
    rows.flags.resize(writer.takes_flags() ? rows.count : 0);
    randoms.resize(random_file ? rows.count : 0);
    for (std::uint32_t& bits : randoms) bits = random_file->next();
    convert_rows(job, random_file ? randoms.data() : nullptr, rows);
    writer.write(rows);
  }
  if (done == 0) throw file_error(source->name(), reader->place(0), kEmptyFile);
  if (random_file) random_file->require_end();
  writer.commit();
}

}  // namespace castcheck
