#include "harness/vectors/writer.h"

#include <filesystem>

#include "harness/vectors/array_header.h"
#include "harness/vectors/npy.h"
#include "model/block_cells.h"
#include "model/format.h"
#include "model/names.h"

namespace castcheck {
namespace {

// Nothing for a device, which can take any number of outputs.
std::optional<std::filesystem::path> replaced_file(const std::string& path) {
  namespace fs = std::filesystem;
  std::error_code missing;
  if (path == kStandardStream) return path;
  if (fs::exists(path, missing) && !fs::is_regular_file(path, missing)) return std::nullopt;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(path, missing), missing);
  return missing ? fs::path(path) : resolved;
}

// Of the bytes, which may hold no part of two rows.
Shape packed_shape(const std::string& path, Shape shape) {
  if (shape.empty()) return shape;
  if (shape.size() > 1 && shape.back() % 2 == 1) {
    throw file_error(path, "",
                     "the rows of the shape " + shape_text(shape) +
                         " are odd, so only a .bin can hold them packed");
  }
  shape.back() = element_bytes(shape.back(), Packing::nibbles);
  return shape;
}

}  // namespace

bool would_overwrite(const std::string& read, const std::string& written) {
  std::error_code missing;
  const std::string file = read == kStandardStream ? "/dev/stdin" : tensor_path(read).file;
  return std::filesystem::is_regular_file(file, missing) &&
         std::filesystem::equivalent(file, written == kStandardStream ? "/dev/stdout" : written,
                                     missing);
}

void require_separate_outputs(const std::vector<std::string>& read,
                              const std::vector<std::string>& written) {
  for (auto output = written.begin(); output != written.end(); ++output) {
    for (const std::string& input : read) {
      if (would_overwrite(input, *output))
        throw file_error(*output, "",
                         "it is the same file as '" + input + "', which would be lost");
    }
    const auto replaced = replaced_file(*output);
    for (auto other = written.begin(); other != output; ++other) {
      if ((replaced && replaced == replaced_file(*other)) ||
          (*other != kStandardStream && would_overwrite(*other, *output)))
        throw file_error(*output, "", "two outputs cannot go to the same file");
    }
  }
}

RowWriter::RowWriter(const std::string& path, const FileSpec& spec, std::optional<Shape> shape)
    : form_(written_form_of(path, spec.form)), spec_(spec), shape_(std::move(shape)) {
  if (spec.packed && is_text(form_) && !spec.lone_column.empty())
    throw file_error(path, "", "text is never packed; leave out --packed");
  if (shape_ && form_ == Form::npy && spec.packs(form_)) shape_ = packed_shape(path, *shape_);
  if (path != kStandardStream) file_.emplace(path);
  if (form_ == Form::npy && !file_ && !shape_) {
    held_.reset(std::tmpfile());
    if (!held_) throw os_error("cannot make a temporary file");
  } else if (form_ == Form::npy) {
    put(npy_header(spec.format(), shape_.value_or(Shape{0})));
  }
  if (form_ != Form::csv) return;
  put(spec.content == Content::inputs ? "input"
      : takes_flags()                 ? "input,result,flags"
                                      : spec.lone_column);
  put("\n");
}

void RowWriter::put(const void* data, std::size_t size) {
  if (file_) return file_->write(data, size);
  if (size == 0 || std::fwrite(data, 1, size, held_ ? held_.get() : stdout) == size) return;
  throw os_error(held_ ? "cannot write a temporary file" : "cannot write to standard output");
}

void RowWriter::send_held() {
  const auto held = std::move(held_);
  if (std::fseek(held.get(), 0, SEEK_SET) != 0) throw os_error("cannot write a temporary file");
  put(npy_header(spec_.format(), {count_}));
  Bytes block(1 << 16);
  while (const std::size_t got = std::fread(block.data(), 1, block.size(), held.get())) {
    put(block.data(), got);
  }
  if (std::ferror(held.get()) != 0) throw os_error("cannot read a temporary file");
}

void RowWriter::write(const Rows& rows) {
  count_ += rows.count;
  if (is_text(form_)) return write_text(rows);
  const Bytes& column = spec_.content == Content::inputs ? rows.inputs : rows.results;
  if (spec_.packs(form_)) return write_packed({column.data(), rows.count});
  put(column.data(), rows.count * element_size(spec_.format()));
}

void RowWriter::write_column(Bytes& codes) {
  Rows rows{codes.size() / element_size(spec_.format())};
  rows.column(spec_.content).swap(codes);
  write(rows);
  rows.column(spec_.content).swap(codes);
}

void RowWriter::write_text(const Rows& rows) {
  // A spreadsheet would read a bare 1E10 or 0010 as a number, and save it as another.
  const std::string_view prefix = form_ == Form::csv ? "0x" : "";
  const std::string_view separator = form_ == Form::csv ? ",0x" : " ";
  const auto hex = [](const Bytes& column, Format format, std::size_t i) {
    return hex_code(format,
                    load_element(column.data(), element_size(format), i) & code_mask(format));
  };
  const bool has_only_results = spec_.content == Content::results && !takes_flags();
  std::string text;
  for (std::size_t i = 0; i < rows.count; ++i) {
    text.append(prefix).append(has_only_results ? hex(rows.results, spec_.to, i)
                                                : hex(rows.inputs, spec_.from, i));
    if (takes_flags()) {
      text.append(separator).append(hex(rows.results, spec_.to, i));
      text.append(separator).append(hex_digits(rows.flags[i], 2));
    }
    text += '\n';
  }
  put(text);
}

void RowWriter::write_packed(std::span<const std::uint8_t> elements) {
  if (elements.empty()) return;
  const std::size_t completed = low_nibble_ ? 1 : 0;
  Bytes bytes(completed + (elements.size() - completed) / 2);
  if (low_nibble_) bytes[0] = *low_nibble_ | elements[0] << 4;
  elements = elements.subspan(completed);
  pack_elements(elements.data(), elements.size() / 2 * 2, Packing::nibbles,
                bytes.data() + completed);
  low_nibble_.reset();
  if (elements.size() % 2 == 1) low_nibble_ = elements.back();
  put(bytes.data(), bytes.size());
}

void RowWriter::commit() {
  if (low_nibble_) put(&*low_nibble_, 1);
  if (held_) send_held();
  if (!file_) {
    if (std::fflush(stdout) != 0) throw os_error("cannot write to standard output");
    return;
  }
  if (form_ == Form::npy && !shape_) file_->rewrite_start(npy_header(spec_.format(), {count_}));
  file_->commit();
}

}  // namespace castcheck
