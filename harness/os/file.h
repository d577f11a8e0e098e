// Streamed files. Every failure is a std::runtime_error that names the file and the cause.
#pragma once

#include <string>
#include <string_view>

#include "harness/os/descriptor.h"
#include "model/names.h"

namespace castcheck {

// In lower case, with its dot; empty if there is none.
std::string extension_of(const std::string& path);

class InputFile {
 public:
  explicit InputFile(std::string path);

  // Fewer than `size` bytes only at the end.
  std::size_t read(void* data, std::size_t size);
  const std::string& path() const { return path_; }

 private:
  std::string path_;
  Descriptor file_;
};

// Appears under its name only when committed, whole. Until then an earlier file stays as it was,
// and nothing is left behind even if the process is killed. A pipe or a device is written directly.
class OutputFile {
 public:
  explicit OutputFile(std::string path);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  void write(const void* data, std::size_t size);
  void write(std::string_view text) { write(text.data(), text.size()); }
  // Replaces the first bytes, for a header that is known only at the end. Throws for a pipe.
  void rewrite_start(std::string_view text);
  void commit();

 private:
  std::string path_;
  std::string temporary_;  // empty when written directly
  bool unnamed_ = false;
  Descriptor file_;
};

// Refuses a file of more than `limit` bytes.
std::string read_file(const std::string& path, std::size_t limit);

// Gives the file's text to `parse`, and puts the file's name before what that throws.
template <class Parse>
auto parse_file(const std::string& path, std::size_t limit, Parse parse) {
  const std::string text = read_file(path, limit);
  try {
    return parse(text);
  } catch (const std::exception& error) {
    throw std::runtime_error(in_quotes(path) + ": " + error.what());
  }
}

void write_file(const std::string& path, std::string_view content);

// Creates the folder if need be, and proves that it takes `bytes` more.
void prepare_folder(const std::string& path, std::size_t bytes);

}  // namespace castcheck
