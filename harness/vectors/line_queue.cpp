#include "harness/vectors/line_queue.h"

#include <algorithm>

namespace castcheck {
namespace {

constexpr std::size_t kMostLineBytes = 4096;
constexpr std::size_t kMostDumpLineBytes = 1 << 20;
constexpr std::size_t kMostLinesAhead = 4096;
constexpr std::size_t kMostBytesAhead = 1 << 20;

}  // namespace

LineQueue::LineQueue(ByteSource& source, bool is_dump)
    : source_(source),
      is_dump_(is_dump),
      reader_(source, is_dump ? kMostDumpLineBytes : kMostLineBytes) {}

bool LineQueue::next() {
  if (ahead_.empty()) return fetch(line_);
  line_ = std::move(ahead_.front());
  ahead_.pop_front();
  bytes_ahead_ -= line_.text.size();
  return true;
}

const QueuedLine* LineQueue::ahead(std::size_t distance) {
  while (distance >= ahead_.size()) {
    QueuedLine line;
    if (!can_look_further() || !fetch(line)) return nullptr;
    bytes_ahead_ += line.text.size();
    ahead_.push_back(std::move(line));
  }
  return &ahead_[distance];
}

bool LineQueue::can_look_further() const {
  return ahead_.size() < kMostLinesAhead && bytes_ahead_ < kMostBytesAhead;
}

bool LineQueue::fetch(QueuedLine& line) {
  if (!reader_.next()) {
    if (comment_line_ == 0) return false;
    throw file_error(source_.name(), line_place(comment_line_), "this /* has no closing */");
  }
  line.text = reader_.line();
  line.number = reader_.number();
  line.ended = reader_.is_ended();
  if (is_dump_) blank_block_comments(line.text);
  return true;
}

void LineQueue::blank_block_comments(std::string& text) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string_view rest = std::string_view(text).substr(at);
    if (comment_line_ == 0 && (rest.starts_with("//") || rest.starts_with('#'))) return;
    if (rest.starts_with(comment_line_ == 0 ? "/*" : "*/")) {
      comment_line_ = comment_line_ == 0 ? reader_.number() : 0;
      text[at++] = ' ';
      text[at] = ' ';
    } else if (comment_line_ != 0 || text[at] == '\f') {
      text[at] = ' ';
    }
  }
}

std::string line_place(std::uint64_t number) {
  return "line " + std::to_string(std::max<std::uint64_t>(number, 1));
}

}  // namespace castcheck
