#include "harness/vectors/rows.h"

#include <fmt/format.h>

#include "harness/os/file.h"
#include "harness/vectors/line_queue.h"
#include "model/format.h"
#include "model/text.h"

namespace castcheck {
namespace {

constexpr std::array<std::string_view, 4> kFormNames = {"bin", "npy", "txt", "csv"};

}  // namespace

std::string_view name(Form form) {
  return form == Form::dump ? "mem" : kFormNames[static_cast<std::size_t>(form)];
}

Form parse_form(std::string_view text) {
  return static_cast<Form>(parse_choice("form", text, kFormNames));
}

Form form_of(const std::string& path, std::optional<Form> given) {
  const std::string extension = extension_of(path);
  if (extension == ".bin" || extension == ".raw") return Form::bin;
  if (extension == ".npy") return Form::npy;
  if (extension == ".txt") return Form::txt;
  if (extension == ".hex" || extension == ".mem") return Form::dump;
  if (extension == ".csv" || extension == ".tsv") return Form::csv;
  if (given || extension.empty()) return given.value_or(Form::bin);
  throw file_error(
      path, "",
      "a file's form follows its extension; use .bin, .npy, .txt, .csv or .mem, or give --form");
}

bool FileSpec::packs(Form actual) const {
  return packed && actual == Form::bin && info(format()).bits == 4;
}

void Rows::clear() {
  count = 0;
  inputs.clear();
  results.clear();
  flags.clear();
  unknown.clear();
}

void append_element(Bytes& column, Format format, std::uint64_t element) {
  for (std::size_t i = 0; i < element_size(format); ++i) column.push_back(element >> (8 * i));
}

std::unique_ptr<RowReader> open_rows(ByteSource& source, const FileSpec& spec) {
  const Form form = form_of(source.name(), spec.form);
  if (form == Form::dump) return open_dump_rows(source, spec);
  if (is_text(form))
    return open_text_rows(source, std::make_unique<LineQueue>(source, false), spec);
  if (spec.content == Content::both) {
    throw file_error(source.name(), "",
                     "only a .txt or .csv file holds inputs and results; give INPUTS and RESULTS");
  }
  return form == Form::npy ? open_npy_rows(source, spec) : open_raw_rows(source, spec);
}

std::optional<std::uint64_t> checked_code(Format format, std::uint64_t element) {
  if (element <= code_mask(format)) return element;
  const std::uint64_t all_ones = ~std::uint64_t{0} >> (64 - 8 * element_size(format));
  if (is_signed_integer(format) && (element | code_mask(format) >> 1) == all_ones)
    return element & code_mask(format);
  return std::nullopt;
}

std::string stray_bits_text(Format format, std::uint64_t element) {
  return fmt::format("{:02X} has stray high bits, and is not a code of {} (00 to {:02X}){}",
                     element, name(format), code_mask(format),
                     info(format).bits == 4 ? "; a .bin with two to a byte needs --packed" : "");
}

}  // namespace castcheck
