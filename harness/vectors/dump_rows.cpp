#include "harness/vectors/rows.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/vectors/dump_shape.h"
#include "harness/vectors/hex_words.h"

namespace castcheck {
namespace {

constexpr std::size_t kMostHeldWords = 1 << 20;

struct PlacedWord {
  std::uint64_t address = 0;
  std::uint64_t line = 0;
  std::string text;
  bool may_be_cut = false;
};

// Gives the words by address. They are streamed while they come in that order; after a jump, the
// rest of the file is held and sorted.
class DumpRows : public RowReader {
 public:
  DumpRows(ByteSource& source, std::unique_ptr<LineQueue> lines, const FileSpec& spec)
      : source_(source),
        lines_(std::move(lines)),
        spec_(spec),
        column_(spec.content == Content::inputs ? "input" : "result", spec.format(),
                CodeColumn::Syntax::dump_words) {}

  bool read(Rows& rows, std::size_t most) override {
    rows.clear();
    try {
      for (; rows.count < most && has_word(); ++rows.count, ++given_) {
        append_element(rows.column(spec_.content), spec_.format(), take_code(rows));
      }
    } catch (const BadLine& bad) {
      throw file_error(source_.name(), place(0), bad.what());
    }
    return rows.count > 0;
  }

  // An address further on could replace a word that has been judged.
  void skip_rest() override try {
    for (PlacedWord word; next_in_file(word);) {
      if (word.address < given_) throw overlap(word);
    }
  } catch (const BadLine& bad) {
    throw file_error(source_.name(), place(0), bad.what());
  }

  std::string place(std::uint64_t /*row*/) const override { return line_place(line_); }

 private:
  bool next_in_file(PlacedWord& word) {
    while (true) {
      while (taken_ == fields_.size()) {
        if (!lines_->next()) return false;
        split_fields(lines_->line().text, {""}, fields_);
        taken_ = 0;
      }
      line_ = lines_->line().number;
      const std::string_view text = fields_[taken_++];
      if (text.starts_with('@')) {
        address_ = address_in(text);
        continue;
      }
      word = {address_++, line_, std::string(text),
              !lines_->line().ended && taken_ == fields_.size()};
      return true;
    }
  }

  BadLine overlap(const PlacedWord& word) {
    line_ = word.line;
    return BadLine(
        fmt::format("{} is a second word for the address @{:X}, and would hide the first",
                    in_quotes(word.text), word.address));
  }

  bool has_word() {
    if (!held_.empty()) return true;
    PlacedWord word;
    if (!next_in_file(word)) return false;
    const bool is_next =
        word.address == given_ || (word.address > given_ && word.address <= spec_.skipped);
    held_.push_back(word);
    if (is_next) return true;
    while (next_in_file(word)) {
      if (held_.size() == kMostHeldWords) {
        line_ = held_.front().line;
        throw BadLine(
            fmt::format("the address jumps from @{:X} to @{:X}, with over {} words to come", given_,
                        held_.front().address, with_commas(kMostHeldWords)));
      }
      held_.push_back(word);
    }
    std::stable_sort(held_.begin(), held_.end(), [](const PlacedWord& a, const PlacedWord& b) {
      return a.address < b.address;
    });
    std::uint64_t least = given_;
    for (const PlacedWord& held : held_) {
      if (held.address < least) throw overlap(held);
      least = held.address + 1;
    }
    return true;
  }

  std::uint64_t take_code(Rows& rows) {
    line_ = held_.front().line;
    if (held_.front().address != given_) {
      if (given_ < spec_.skipped) return 0;
      const bool may_skip = given_ == spec_.skipped && spec_.content == Content::results;
      throw BadLine(fmt::format(
          "no word has the address @{:X}; the next is at @{:X}{}", given_, held_.front().address,
          may_skip ? fmt::format(", where --offset {} starts", held_.front().address) : ""));
    }
    const PlacedWord word = std::move(held_.front());
    held_.pop_front();
    if (given_ < spec_.skipped) return 0;
    if (column_.needs_style_for(word.text)) note_style_ahead(word.text);
    const HexWord code = column_.read(word.text, word.may_be_cut);
    if (code.unknown && spec_.content == Content::inputs) throw unknown_input(word.text);
    if (code.unknown) rows.unknown[rows.count].result = word.text;
    return code.value;
  }

  void note_style_ahead(std::string_view text) {
    for (const PlacedWord& held : held_) column_.note_style(held.text, spec_.format());
    Fields words = held_.empty() ? fields_ : Fields{};
    for (std::size_t i = 0; column_.needs_style_for(text); ++i) {
      for (const std::string_view word : words) column_.note_style(word, spec_.format());
      const QueuedLine* const line = lines_->ahead(i);
      if (line == nullptr) return;
      split_fields(line->text, {""}, words);
    }
  }

  ByteSource& source_;
  std::unique_ptr<LineQueue> lines_;
  FileSpec spec_;
  CodeColumn column_;
  Fields fields_;  // of the queue's line
  std::size_t taken_ = 0;
  std::uint64_t address_ = 0;  // of the file's next word
  std::deque<PlacedWord> held_;
  std::uint64_t given_ = 0;
  std::uint64_t line_ = 0;
};

}  // namespace

std::unique_ptr<RowReader> open_dump_rows(ByteSource& source, const FileSpec& spec) {
  auto lines = std::make_unique<LineQueue>(source, true);
  if (dump_shape(source, lines, spec) == DumpShape::rows) {
    return open_text_rows(source, std::move(lines), spec);
  }
  return std::make_unique<DumpRows>(source, std::move(lines), spec);
}

}  // namespace castcheck
