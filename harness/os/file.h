// Streamed files. Every failure is a std::runtime_error that names the file and the cause.
#pragma once

#include <string_view>

#include "harness/os/descriptor.h"

namespace castcheck {

// In lower case, with its dot; empty if there is none.
std::string extension_of(const std::string& path);

// Appears under its name only when committed, whole and on the disk. Until then an earlier file
// stays as it was, and nothing is left behind even if the process is killed. A pipe or a device is
// written directly.
class OutputFile {
 public:
  explicit OutputFile(std::string path);
  OutputFile(OutputFile&& other) noexcept;
  ~OutputFile();

  void write(const void* data, std::size_t size);
  void write(std::string_view text) { write(text.data(), text.size()); }
  // Replaces the first bytes, for a header that is known only at the end. Throws for a pipe.
  void rewrite_start(std::string_view text);
  void commit();

 private:
  friend class OutputBatch;
  void take_name();

  std::string path_;
  std::string temporary_;  // empty when written directly
  bool unnamed_ = false;
  Descriptor file_;
};

// For thousands of files, which would each wait for the disk. While one of these lives, committed
// files are synced in groups, and only then take their names, in order. Those that commit() has not
// reached may be dropped. A file that is to be read back at once needs an inner batch of its own.
class OutputBatch {
 public:
  OutputBatch();
  ~OutputBatch();
  OutputBatch(const OutputBatch&) = delete;
  OutputBatch& operator=(const OutputBatch&) = delete;

  void commit();

 private:
  friend class OutputFile;
  void add(OutputFile file);

  OutputBatch* outer_;
  std::vector<OutputFile> waiting_;
};

// Puts the folder's list of names on the disk, where its file system can.
void sync_folder(const std::string& path);

// Throws if it is known, without reading, to have more than `limit` bytes.
void refuse_larger_file(const std::string& path, std::size_t limit);

// As it is; text/lines.h reads text. Refuses a file of more than `limit` bytes.
std::string read_file(const std::string& path, std::size_t limit);

// Its last `bytes`, or all of it.
std::string read_file_end(const std::string& path, std::size_t bytes);

void write_file(const std::string& path, std::string_view content);

// With its parents. False if it was there.
bool create_folder(const std::string& path);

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
