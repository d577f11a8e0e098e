#include "harness/vectors/writer.h"

#include "harness/vectors/npy.h"
#include "model/format.h"
#include "model/names.h"

namespace castcheck {

RowWriter::RowWriter(const std::string& path, const FileSpec& spec, std::optional<Shape> shape)
    : form_(written_form_of(path, spec.form)), spec_(spec), shape_(std::move(shape)) {
  if (path != kStandardStream) file_.emplace(path);
  if (form_ == Form::npy && !file_ && !shape_) {
    held_.reset(std::tmpfile());
    if (!held_) throw os_error("cannot make a temporary file");
  } else if (form_ == Form::npy) {
    put(npy_header(spec.format(), shape_.value_or(Shape{0})));
  }
  if (form_ == Form::csv) put(takes_flags() ? "input,result,flags\n" : "input\n");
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

void RowWriter::write_text(const Rows& rows) {
  // A spreadsheet would read a bare 1E10 or 0010 as a number, and save it as another.
  const std::string_view prefix = form_ == Form::csv ? "0x" : "";
  const std::string_view separator = form_ == Form::csv ? ",0x" : " ";
  const auto hex = [](const Bytes& column, Format format, std::size_t i) {
    return hex_code(format,
                    load_element(column.data(), element_size(format), i) & code_mask(format));
  };
  std::string text;
  for (std::size_t i = 0; i < rows.count; ++i) {
    text.append(prefix).append(hex(rows.inputs, spec_.from, i));
    if (takes_flags()) {
      text.append(separator).append(hex(rows.results, spec_.to, i));
      text.append(separator).append(hex_digits(rows.flags[i], 2));
    }
    text += '\n';
  }
  put(text);
}

void RowWriter::write_packed(std::span<const std::uint8_t> elements) {
  Bytes bytes;
  for (const std::uint8_t element : elements) {
    if (low_nibble_) {
      bytes.push_back(*low_nibble_ | element << 4);
      low_nibble_.reset();
    } else {
      low_nibble_ = element;
    }
  }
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
