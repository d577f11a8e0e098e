#include "harness/campaign/journal_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "model/names.h"

namespace castcheck {
namespace {

std::string why_foreign(const JournalHeader& stored, const JournalHeader& wanted) {
  if (stored.target_digest != wanted.target_digest)
    return "another target, or one that has changed since";
  if (stored.plan_digest != wanted.plan_digest) return "another plan";
  if (stored.shard.index != wanted.shard.index || stored.shard.count != wanted.shard.count) {
    return fmt::format("shard {}/{}", stored.shard.index, stored.shard.count);
  }
  return "";
}

}  // namespace

JournalFile::JournalFile(const std::string& folder, const JournalHeader& header, bool resume,
                         const std::function<void(JournalEntry)>& take)
    : path_(folder + "/journal.jsonl"), first_variants_(header.variants) {
  open_locked();
  if (resume && read_entries(header, take)) return;
  if (!resume && holds_unfinished_work()) {
    std::filesystem::rename(path_, path_ + ".unfinished");
    fmt::print(stderr,
               "castcheck: starting afresh without --resume; the earlier journal is now {}\n",
               in_quotes(path_ + ".unfinished"));
    open_locked();
  }
  if (::ftruncate(file_.get(), 0) != 0) throw os_error("cannot write " + in_quotes(path_));
  append(journal_line(header));
}

// The lock belongs to the open file, so it survives reading the file by name. Workers share it, and
// die with the parent; a short wait covers those of a run that was just killed.
void JournalFile::open_locked() {
  constexpr int kTries = 20;
  file_ = Descriptor(::open(path_.c_str(), O_CREAT | O_WRONLY | O_APPEND | O_CLOEXEC, 0666));
  if (!file_.is_open()) throw os_error("cannot write " + in_quotes(path_));
  struct flock whole_file {};
  whole_file.l_type = F_WRLCK;
  for (int tries = 1; ::fcntl(file_.get(), F_OFD_SETLK, &whole_file) != 0; ++tries) {
    if (errno != EAGAIN && errno != EACCES) return;  // Some cluster file systems have no locks.
    if (tries == kTries) throw std::runtime_error("another run is writing " + in_quotes(path_));
    ::usleep(100000);
  }
}

// False if there is not even a whole header.
bool JournalFile::read_entries(const JournalHeader& header,
                               const std::function<void(JournalEntry)>& take) {
  std::ifstream lines(path_);
  std::string line;
  if (!std::getline(lines, line) || lines.eof()) return false;
  JournalHeader stored;
  try {
    stored = parse_journal_header(line);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error("cannot resume from " + in_quotes(path_) + ": " + error.what());
  }
  if (const std::string why = why_foreign(stored, header); !why.empty()) {
    throw std::runtime_error(fmt::format("cannot resume: {} is from {} (it began as: {})",
                                         in_quotes(path_), why, stored.command));
  }
  first_variants_ = stored.variants;
  std::uint64_t whole_lines = line.size() + 1;
  for (std::size_t number = 2; std::getline(lines, line) && !lines.eof(); ++number) {
    whole_lines += line.size() + 1;
    try {
      take(parse_journal_entry(line));
    } catch (const std::runtime_error& error) {
      fmt::print(stderr, "castcheck: redoing the work of line {} of {}: {}\n", number,
                 in_quotes(path_), error.what());
    }
  }
  // A kill can leave half a line.
  if (::ftruncate(file_.get(), static_cast<off_t>(whole_lines)) != 0)
    throw os_error("cannot write " + in_quotes(path_));
  return true;
}

bool JournalFile::holds_unfinished_work() const {
  std::ifstream lines(path_);
  std::string header;
  std::getline(lines, header);
  std::uint64_t entries = 0;
  for (std::string line; std::getline(lines, line);) ++entries;
  try {
    return entries > 0 && entries < parse_journal_header(header).units;
  } catch (const std::runtime_error&) {
    return true;  // Perhaps a later castcheck's.
  }
}

void JournalFile::append(const std::string& line) {
  const std::string text = line + '\n';
  if (!file_.write_fully(text.data(), text.size()))
    throw os_error("cannot write " + in_quotes(path_));
  // A killed process loses nothing that was written; this bounds what a power cut loses.
  if (Clock::now() - last_sync_ < std::chrono::seconds(10)) return;
  if (::fdatasync(file_.get()) != 0 && errno != EINVAL)
    throw os_error("cannot write " + in_quotes(path_));
  last_sync_ = Clock::now();
}

}  // namespace castcheck
