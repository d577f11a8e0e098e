// Streamed files. Every failure is a std::runtime_error that names the file and the cause.
#pragma once

#include <string_view>

#include "harness/os/descriptor.h"

namespace castcheck {

// In lower case, with its dot; empty if there is none.
std::string extension_of(const std::string& path);

// Appears under its name only when committed, whole. Until then an earlier file stays as it was,
// and nothing is left behind even if the process is killed. A pipe or a device is written directly.
class OutputFile {
 public:
  explicit OutputFile(std::string path);
  ~OutputFile();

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

// As it is; text/lines.h reads text. Refuses a file of more than `limit` bytes.
std::string read_file(const std::string& path, std::size_t limit);

// Its last `bytes`, or all of it.
std::string read_file_end(const std::string& path, std::size_t bytes);

void write_file(const std::string& path, std::string_view content);

// Creates the folder if need be, and proves that it takes `bytes` more.
void prepare_folder(const std::string& path, std::size_t bytes);

// A new folder, removed with everything in it.
struct TemporaryFolder {
  explicit TemporaryFolder(const std::string& stem);
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  std::string path;
};

}  // namespace castcheck
