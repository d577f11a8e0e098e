// Writes vector files of every form, in blocks of rows.
#pragma once

#include <cstdio>

#include "harness/os/file.h"
#include "harness/vectors/rows.h"

namespace castcheck {

// Throws if an output would replace a file that is read, or another output.
void require_separate_outputs(const std::vector<std::string>& read,
                              const std::vector<std::string>& written);
// Whether writing the second would replace the regular file that the first is read from.
bool would_overwrite(const std::string& read, const std::string& written);

// A binary file, or a lone column, takes the one column of `spec.content`. Any other text file
// takes the inputs, and unless the content is just those, the results and flags too.
class RowWriter {
 public:
  // The path - is standard output. Without a shape, a .npy file is flat.
  RowWriter(const std::string& path, const FileSpec& spec, std::optional<Shape> shape = {});

  bool takes_flags() const {
    return is_text(form_) && spec_.content != Content::inputs && spec_.lone_column.empty();
  }
  void write(const Rows& rows);
  // The same for a file that takes one column. The codes are lent, and come back unchanged.
  void write_column(Bytes& codes);
  // The file appears only now.
  void commit();

 private:
  void put(const void* data, std::size_t size);
  void put(std::string_view text) { put(text.data(), text.size()); }
  void send_held();
  void write_text(const Rows& rows);
  void write_packed(std::span<const std::uint8_t> elements);

  Form form_;
  FileSpec spec_;
  std::optional<Shape> shape_;
  std::optional<OutputFile> file_;  // none for standard output
  // A stream cannot go back to its .npy header, so the elements wait here for their count.
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> held_{nullptr, std::fclose};
  std::uint64_t count_ = 0;
  std::optional<std::uint8_t> low_nibble_;  // waiting for its partner
};

}  // namespace castcheck
