// Vector files of every form, read in blocks of rows. See docs/files.md.
#pragma once

#include <functional>
#include <map>
#include <optional>

#include "harness/os/source.h"
#include "model/device.h"
#include "model/elements.h"

namespace castcheck {

class LineQueue;

// --form has words for the first four. Only a name can give a file one of the others.
enum class Form : std::uint8_t { bin, npy, txt, csv, dump, npz, safetensors, in_caller };

std::string_view name(Form form);
Form parse_form(std::string_view text);
// By extension, or else as `given`. With neither, a name such as /dev/stdin is raw.
Form form_of(const std::string& path, std::optional<Form> given = {});
// The same for a file that is to be written. Throws for a form that is only read.
Form written_form_of(const std::string& path, std::optional<Form> given = {});
inline bool is_text(Form form) { return form >= Form::txt && form <= Form::dump; }
// Its elements have a type.
inline bool is_array(Form form) { return form != Form::bin && !is_text(form); }

// "dump.npz:x" is the tensor x of dump.npz, unless there is a file of that whole name.
struct TensorPath {
  std::string file;
  std::optional<std::string> tensor;
};

TensorPath tensor_path(const std::string& path);

// A file, a tensor of one, or standard input.
Source vector_source(const std::string& path);

// Says how to convert it.
std::runtime_error pickle_error(const std::string& path);

// What a file must hold. A text file may hold more.
enum class Content : std::uint8_t { inputs, results, both };

struct FileSpec {
  Format from = Format::f32;
  Format to = Format::f32;
  Content content = Content::inputs;
  bool packed = false;
  std::optional<Form> form;   // of a file whose name does not tell
  std::uint64_t skipped = 0;  // leading rows, which a memory dump may leave out
  // How many rows the file should have, if that can be known. It may take a pass over another file.
  std::function<std::optional<std::uint64_t>()> length;
  bool values = false;  // an array of another type holds the format's values
  // "scale" and the like, for one tensor of a block format. Its text has one code to a line, under
  // that name, and `packed` holds for a .npy as for any other file.
  std::string_view lone_column;

  // Of the one column that a binary file has.
  Format format() const { return content == Content::inputs ? from : to; }
  // Whether this is a raw file, or a lone column's .npy, with two elements to a byte.
  bool packs(Form actual) const;
};

using Shape = std::vector<std::uint64_t>;

inline constexpr std::size_t kRowsPerBlock = 1 << 16;
inline constexpr const char* kEmptyFile = "the file is empty: it has no elements";

// What a row has in place of a code: words with an x or a z, or a value that the format lacks.
struct UnknownWords {
  std::string result;
  std::string flags;
  std::optional<UncodedAnswer> value;
};

// "the f32 value 0.1, which e4m3fn cannot hold"
std::string uncoded_text(const UncodedAnswer& value, Format format);

// Columns of little-endian elements. One that the file lacks is empty.
struct Rows {
  std::size_t count = 0;
  Bytes inputs;
  Bytes results;
  std::vector<Flags> flags;
  std::map<std::size_t, UnknownWords> unknown;  // by row; their elements are 0

  void clear();
  Bytes& column(Content content) { return content == Content::inputs ? inputs : results; }
};

void append_element(Bytes& column, Format format, std::uint64_t element);
// Spreads the leading bytes over `count` elements, the low half of each first.
void unpack_nibbles(Bytes& bytes, std::size_t count);
std::string offset_place(std::uint64_t offset);

// Every fault of the file is a std::runtime_error with its name and the line or offset.
class RowReader {
 public:
  virtual ~RowReader() = default;

  // Up to `most` rows, an even number if packed; false at the end. Elements with spare bits
  // come as they are, since padding may hold anything: see checked_code.
  virtual bool read(Rows& rows, std::size_t most) = 0;
  // After the last row that is wanted.
  virtual void skip_rest() {}
  // "line 7" or "offset 24". For a text file, `row` must be the last one read.
  virtual std::string place(std::uint64_t row) const = 0;
  virtual std::optional<Shape> shape() const { return std::nullopt; }
  virtual bool is_packed() const { return false; }
};

// Takes the form from the source's name. The source must outlive the reader.
std::unique_ptr<RowReader> open_rows(ByteSource& source, const FileSpec& spec);

// The readers of TestFloat's hex lines and CSV, of $readmemh's dumps, of .bin, and of typed arrays,
// whose rows come in C order.
std::unique_ptr<RowReader> open_text_rows(ByteSource& source, std::unique_ptr<LineQueue> lines,
                                          const FileSpec& spec);
std::unique_ptr<RowReader> open_dump_rows(ByteSource& source, const FileSpec& spec);
std::unique_ptr<RowReader> open_raw_rows(ByteSource& source, const FileSpec& spec);
std::unique_ptr<RowReader> open_array_rows(ByteSource& source, Form form, const FileSpec& spec);

// The code without a narrow integer's sign extension, or nothing if it has stray high bits.
std::optional<std::uint64_t> checked_code(Format format, std::uint64_t element);
std::string stray_bits_text(Format format, std::uint64_t element);

}  // namespace castcheck
