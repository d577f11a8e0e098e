#include "harness/vectors/random_file.h"

#include <fmt/format.h>

#include "harness/vectors/writer.h"
#include "model/names.h"
#include "model/stochastic.h"

namespace castcheck {

void write_random_file(const std::string& path, std::optional<Form> form,
                       std::span<const std::uint32_t> randoms) {
  RowWriter writer(path, random_file_spec(form));
  writer.write({randoms.size(),
                to_bytes(Format::u32, std::vector<std::uint64_t>(randoms.begin(), randoms.end()))});
  writer.commit();
}

// A text file can name only the place of its last row.
RandomFile::RandomFile(const std::string& path, Round round, std::optional<Form> form)
    : source_(file_source(path)),
      reader_(open_rows(*source_, random_file_spec(form))),
      round_(round),
      block_(is_text(form_of(path, form)) ? 1 : kRowsPerBlock) {}

bool RandomFile::has_more() {
  if (index_ < rows_.count) return true;
  index_ = 0;
  return reader_->read(rows_, block_);
}

std::uint32_t RandomFile::next() {
  if (!has_more()) {
    throw file_error(source_->name(), reader_->place(taken_),
                     fmt::format("the file ends after {}, and each input needs its R",
                                 counted(taken_, "element")));
  }
  const std::uint64_t random = load_element(rows_.inputs.data(), sizeof(std::uint32_t), index_++);
  if (random > random_mask(round_)) {
    throw file_error(source_->name(), reader_->place(taken_),
                     fmt::format("{:X} is not an R of {}, which goes up to {:X} in hex", random,
                                 name(round_), random_mask(round_)));
  }
  ++taken_;
  return static_cast<std::uint32_t>(random);
}

void RandomFile::require_end() {
  if (!has_more()) return;
  throw file_error(source_->name(), reader_->place(taken_),
                   fmt::format("the file goes on after the R of all {}", counted(taken_, "input")));
}

}  // namespace castcheck
