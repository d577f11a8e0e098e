// The R of each input, in a mode with given bits: a vector file of u32 elements, in any form.
#pragma once

#include <span>

#include "harness/vectors/rows.h"

namespace castcheck {

inline FileSpec random_file_spec(std::optional<Form> form = {}) {
  return {Format::u32, Format::u32, Content::inputs, false, form};
}

void write_random_file(const std::string& path, std::optional<Form> form,
                       std::span<const std::uint32_t> randoms);

// Its errors name the file and the place.
class RandomFile {
 public:
  RandomFile(const std::string& path, Round round, std::optional<Form> form = {});

  // Throws if the file has ended, or if the element has more bits than the mode takes.
  std::uint32_t next();
  // Throws if it has more elements than were taken.
  void require_end();

 private:
  bool has_more();

  Source source_;
  std::unique_ptr<RowReader> reader_;
  Round round_;
  std::size_t block_;
  Rows rows_;
  std::size_t index_ = 0;
  std::uint64_t taken_ = 0;
};

}  // namespace castcheck
