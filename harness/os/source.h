// Where a reader's bytes come from: a file, a pipe, or memory.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace castcheck {

class ByteSource {
 public:
  explicit ByteSource(std::string name) : name_(std::move(name)) {}
  virtual ~ByteSource() = default;

  // Fewer than `size` bytes only at the end.
  virtual std::size_t read(void* data, std::size_t size) = 0;
  // Throws for a pipe.
  virtual void seek(std::uint64_t offset) = 0;
  virtual bool can_seek() const { return true; }
  // Nothing for a pipe.
  virtual std::optional<std::uint64_t> size() const { return std::nullopt; }

  // Its extension gives the form.
  const std::string& name() const { return name_; }

 private:
  std::string name_;
};

using Source = std::unique_ptr<ByteSource>;

// Messages call it by its path, unless it is given a name.
Source file_source(const std::string& path, const std::string& name = "");
// In place of a file's name, it means standard input or output.
inline constexpr std::string_view kStandardStream = "-";
Source file_or_standard_input(const std::string& path);
Source memory_source(std::string name, std::string bytes);
// The rest of `source`, in a file that has no name.
Source temporary_copy(ByteSource& source);

// "'in.txt', line 7: cause". `place` may be empty.
std::runtime_error file_error(const std::string& file, const std::string& place,
                              const std::string& cause);

}  // namespace castcheck
