// Vector files of every form, read in blocks of rows. See docs/files.md.
#pragma once

#include <optional>

#include "harness/os/source.h"
#include "model/elements.h"

namespace castcheck {

enum class Form : std::uint8_t { bin, npy, txt, csv };

std::string_view name(Form form);
Form parse_form(std::string_view text);
// By extension. A name with none, such as /dev/stdin, is raw.
Form form_of(const std::string& path);
inline bool is_text(Form form) { return form >= Form::txt; }

// What a file must hold. A text file may hold more.
enum class Content : std::uint8_t { inputs, results, both };

struct FileSpec {
  Format from = Format::f32;
  Format to = Format::f32;
  Content content = Content::inputs;
  bool packed = false;

  // Of the one column that a binary file has.
  Format format() const { return content == Content::inputs ? from : to; }
  // Packing applies to raw files of four-bit elements.
  bool packs(Form form) const;
};

using Shape = std::vector<std::uint64_t>;

inline constexpr std::size_t kRowsPerBlock = 1 << 16;
inline constexpr const char* kEmptyFile = "the file is empty: it has no elements";

// Columns of little-endian elements. One that the file lacks is empty.
struct Rows {
  std::size_t count = 0;
  Bytes inputs;
  Bytes results;
  std::vector<Flags> flags;

  Bytes& column(Content content) { return content == Content::inputs ? inputs : results; }
};

// Every fault of the file is a std::runtime_error with its name and the line or offset.
class RowReader {
 public:
  virtual ~RowReader() = default;

  // Up to `most` rows, an even number if packed; false at the end. Bytes of formats under 8 bits
  // come as they are, since padding may hold anything: see checked_code.
  virtual bool read(Rows& rows, std::size_t most) = 0;
  // "line 7" or "offset 24". For a text file, `row` must be the last one read.
  virtual std::string place(std::uint64_t row) const = 0;
  virtual std::optional<Shape> shape() const { return std::nullopt; }
};

// Takes the form from the source's name. The source must outlive the reader.
std::unique_ptr<RowReader> open_rows(ByteSource& source, const FileSpec& spec);

// The readers of TestFloat's hex lines and CSV, of .bin, and of .npy, whose rows come in C order.
std::unique_ptr<RowReader> open_text_rows(ByteSource& source, const FileSpec& spec);
std::unique_ptr<RowReader> open_raw_rows(ByteSource& source, const FileSpec& spec);
std::unique_ptr<RowReader> open_npy_rows(ByteSource& source, const FileSpec& spec);

// The code without an i4's sign extension, or nothing if it has stray high bits.
std::optional<std::uint64_t> checked_code(Format format, std::uint64_t element);
std::string stray_bits_text(Format format, std::uint64_t element);

}  // namespace castcheck
