#include "harness/vectors/rows.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "harness/os/caller.h"
#include "harness/os/file.h"
#include "harness/text/values.h"
#include "harness/vectors/line_queue.h"
#include "model/format.h"
#include "model/text.h"

namespace castcheck {
namespace {

constexpr std::array<std::string_view, 8> kFormNames = {"bin", "npy", "txt",         "csv",
                                                        "mem", "npz", "safetensors", "array"};
constexpr std::array<std::string_view, 5> kPickles = {".pt", ".pth", ".ckpt", ".pkl", ".pickle"};

std::optional<Form> form_by_extension(const std::string& extension) {
  if (extension == ".bin" || extension == ".raw") return Form::bin;
  if (extension == ".npy") return Form::npy;
  if (extension == ".txt" || extension == ".tv") return Form::txt;
  if (extension == ".hex" || extension == ".mem") return Form::dump;
  if (extension == ".csv" || extension == ".tsv") return Form::csv;
  return std::nullopt;
}

}  // namespace

std::string_view name(Form form) { return kFormNames[static_cast<std::size_t>(form)]; }

Form parse_form(std::string_view text) {
  return static_cast<Form>(parse_choice("form", text, std::span(kFormNames).first(4)));
}

Form form_of(const std::string& path, std::optional<Form> given) {
  if (names_callers_array(path)) return Form::in_caller;
  const std::string file = tensor_path(path).file;
  const std::string extension = extension_of(file);
  if (extension == ".npz") return Form::npz;
  if (extension == ".safetensors") return Form::safetensors;
  if (const std::optional<Form> form = form_by_extension(extension)) return *form;
  if (given || extension.empty()) return given.value_or(Form::bin);
  if (std::find(kPickles.begin(), kPickles.end(), extension) != kPickles.end())
    throw pickle_error(file);
  throw file_error(path, "",
                   "a file's form follows its extension; use .bin, .npy, .npz, .safetensors, .txt, "
                   ".csv or .mem, or give --form");
}

Form written_form_of(const std::string& path, std::optional<Form> given) {
  const std::string extension = extension_of(path);
  if (const std::optional<Form> form = form_by_extension(extension)) return *form;
  if (given || extension.empty()) return given.value_or(Form::bin);
  throw file_error(path, "",
                   "a file's form follows its extension; to write one, use .bin, .npy, .txt, .csv "
                   "or .mem, or give --form");
}

TensorPath tensor_path(const std::string& path) {
  std::error_code missing;
  for (std::size_t colon = path.find(':'); colon != path.npos; colon = path.find(':', colon + 1)) {
    const std::string extension = extension_of(path.substr(0, colon));
    const bool has_tensors = extension == ".npz" || extension == ".safetensors" ||
                             std::count(kPickles.begin(), kPickles.end(), extension) > 0;
    if (has_tensors && !std::filesystem::exists(path, missing))
      return {path.substr(0, colon), path.substr(colon + 1)};
  }
  return {path};
}

Source vector_source(const std::string& path) {
  if (names_callers_array(path)) return callers_array(path);
  if (path == kStandardStream) return file_or_standard_input(path);
  return file_source(tensor_path(path).file, path);
}

std::runtime_error pickle_error(const std::string& path) {
  constexpr const char* kConverter =
      "import sys, torch, safetensors.torch as s; "
      R"(t = torch.load(sys.argv[1], "cpu", weights_only=True); )"
      R"(t = t if isinstance(t, dict) else {"tensor": t}; )"
      "s.save_file({k: v.contiguous().clone() for k, v in t.items() if torch.is_tensor(v)}, "
      "sys.argv[2])";
  const std::string converted = std::filesystem::path(path).replace_extension(".safetensors");
  return file_error(
      path, "",
      fmt::format("a pickle can run code, so it is not read; convert it with: python3 "
                  "-c '{}' {} {}",
                  kConverter, shell_quoted(path), shell_quoted(converted)));
}

std::string uncoded_text(const UncodedAnswer& value, Format format) {
  return fmt::format("the {} value {}, which {} cannot hold", name(value.format),
                     value_text(value.format, value.code), name(format));
}

void unpack_nibbles(Bytes& bytes, std::size_t count) {
  bytes.resize(count);
  for (std::size_t i = count; i-- > 0;) bytes[i] = (bytes[i / 2] >> (i % 2 * 4)) & 0xF;
}

std::string offset_place(std::uint64_t offset) { return fmt::format("offset {}", offset); }

bool FileSpec::packs(Form actual) const {
  const bool can = actual == Form::bin || (actual == Form::npy && !lone_column.empty());
  return packed && can && info(format()).bits == 4;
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
  return is_array(form) ? open_array_rows(source, form, spec) : open_raw_rows(source, spec);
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
                     info(format).bits == 4 ? "; a file with two to a byte needs --packed" : "");
}

}  // namespace castcheck
