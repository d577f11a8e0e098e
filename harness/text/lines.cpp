#include "harness/text/lines.h"

#include <iconv.h>

#include <algorithm>
#include <cerrno>
#include <utility>

namespace castcheck {
namespace {

// Leaves in `bytes` only a character that the next block completes. A unit that is no character
// becomes '?', which spoils a field and not a comment.
std::string decode_utf16(iconv_t converter, std::string& bytes, bool is_last_block) {
  std::string text(2 * bytes.size(), '\0');
  char* from = bytes.data();
  char* to = text.data();
  std::size_t left = bytes.size();
  std::size_t room = text.size();
  while (::iconv(converter, &from, &left, &to, &room) != 0 && (errno == EILSEQ || is_last_block)) {
    const std::size_t unit = std::min<std::size_t>(left, 2);
    from += unit;
    left -= unit;
    *to++ = '?';
    --room;
  }
  bytes.erase(0, bytes.size() - left);
  return text.erase(text.size() - room);
}

}  // namespace

LineReader::LineReader(ByteSource& source, std::size_t longest_line)
    : source_(source), longest_line_(longest_line) {
  read_block();
  if (!bytes_.starts_with("\xFF\xFE") && !bytes_.starts_with("\xFE\xFF")) return;
  const iconv_t converter = ::iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw file_error(source.name(), "", "this system cannot decode UTF-16; save the file as UTF-8");
  }
  from_utf16_ = {converter, ::iconv_close};
}

void LineReader::read_block() {
  std::string block(1 << 16, '\0');
  const std::size_t got = source_.read(block.data(), block.size());
  source_ended_ = got < block.size();
  bytes_.append(block, 0, got);
}

bool LineReader::has_text() {
  while (position_ == text_.size()) {
    if (!source_ended_) read_block();
    if (bytes_.empty()) return false;
    text_ = from_utf16_ ? decode_utf16(from_utf16_.get(), bytes_, source_ended_)
                        : std::exchange(bytes_, {});
    position_ = 0;
  }
  return true;
}

bool LineReader::next() {
  line_.clear();
  if (after_return_ && has_text() && text_[position_] == '\n') ++position_;
  if (!has_text()) return false;
  ++number_;
  for (ended_ = false; !ended_ && has_text();) {
    const auto first = text_.begin() + static_cast<std::ptrdiff_t>(position_);
    const auto end =
        std::find_if(first, text_.end(), [](char c) { return c == '\n' || c == '\r'; });
    line_.append(first, end);
    // The limit is in a file's own units, and one of UTF-16 takes up to three bytes here.
    if (line_.size() > longest_line_ * (from_utf16_ ? 3 : 1)) {
      throw file_error(source_.name(), "line " + std::to_string(number_),
                       "the line is over the limit of " + with_commas(longest_line_) + " bytes");
    }
    ended_ = end != text_.end();
    after_return_ = ended_ && *end == '\r';
    position_ = end - text_.begin() + (ended_ ? 1 : 0);
  }
  // Files that were joined have a byte order mark in the middle too.
  if (line_.starts_with("\xEF\xBB\xBF")) line_.erase(0, 3);
  return true;
}

std::string read_text(const std::string& path, std::size_t limit) {
  const Source file = file_source(path);
  std::string text;
  for (LineReader lines(*file, limit); lines.next();) {
    text.append(lines.line()).append(lines.is_ended() ? "\n" : "");
    if (text.size() > limit)
      throw file_error(path, "", "it is over the limit of " + counted(limit, "byte"));
  }
  return text;
}

}  // namespace castcheck
