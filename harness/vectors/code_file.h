// One tensor of a block format's codes, in a vector file of any form. Its length is known before
// it is read, and it can be read twice.
#pragma once

#include "harness/vectors/rows.h"

namespace castcheck {

std::uint64_t element_count(const Shape& shape);

// Every fault of the file is a std::runtime_error with its name.
class CodeFile {
 public:
  // A pipe is first copied to a temporary file, unless it is to be read only once and either its
  // header or `declared` gives its length.
  CodeFile(const std::string& path, FileSpec spec, bool is_read_once = true,
           std::optional<std::uint64_t> declared = {});

  const std::string& name() const { return source_->name(); }
  Format format() const { return spec_.format(); }
  const std::optional<Shape>& shape() const { return shape_; }
  // A packed file counts the filler after an odd number of elements too.
  std::uint64_t count() const { return count_; }
  bool is_packed() const { return reader_->is_packed(); }
  bool has_count(std::uint64_t wanted) const;

  // The next codes, one to an element and with no sign extension.
  void read(std::size_t count, Bytes& codes);
  void rewind();
  // Throws if more follows than a filler.
  void require_end();

 private:
  bool refill();
  void require_codes();
  std::uint64_t count_by_reading();

  FileSpec spec_;
  Source source_;
  Form form_;
  std::unique_ptr<RowReader> reader_;
  std::optional<Shape> shape_;
  std::uint64_t count_ = 0;
  Rows rows_;
  std::uint64_t before_rows_ = 0;
  std::size_t taken_ = 0;  // of rows_
};

}  // namespace castcheck
