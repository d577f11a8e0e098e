#include "harness/campaign/journal_file.h"

#include <fmt/format.h>

#include <filesystem>
#include <set>

#include "harness/text/lines.h"

namespace castcheck {

JournalFile::JournalFile(const std::string& folder, const JournalHeader& header, bool resume,
                         const std::function<void(JournalEntry)>& take)
    : file_(folder + "/journal.jsonl"), first_header_(header) {
  if (resume && read_entries(header, take)) return;
  if (!resume && holds_unfinished_work()) set_aside("starting afresh without --resume");
  file_.cut_to(0);
  append(journal_line(header));
}

void JournalFile::set_aside(std::string_view why) {
  const std::string kept = file_.path() + ".unfinished";
  std::filesystem::rename(file_.path(), kept);
  fmt::print(stderr, "castcheck: {}; the earlier journal is now {}\n", why, in_quotes(kept));
  file_ = LogFile(file_.path());
}

// False if the journal has to start again.
bool JournalFile::read_entries(const JournalHeader& header,
                               const std::function<void(JournalEntry)>& take) {
  const std::string path = in_quotes(file_.path());
  const Source source = file_source(file_.path());
  LineReader lines(*source);
  if (!lines.next() || !lines.is_ended()) return false;
  JournalHeader stored;
  try {
    stored = parse_journal_header(lines.line());
  } catch (const std::runtime_error& error) {
    throw std::runtime_error("cannot resume from " + path + ": " + error.what());
  }
  if (stored.division != header.division && stored.plan_digest != header.plan_digest) {
    set_aside("redoing every work unit, since another release divided this work differently");
    return false;
  }
  if (const std::string why = why_foreign(stored, header); !why.empty()) {
    throw std::runtime_error(
        fmt::format("cannot resume: {} is from {} (it began as: {})", path, why, stored.command));
  }
  first_header_ = stored;

  while (lines.next() && lines.is_ended()) {
    try {
      take(parse_journal_entry(lines.line()));
    } catch (const std::runtime_error& error) {
      fmt::print(stderr, "castcheck: redoing the work of line {} of {}: {}\n", lines.number(), path,
                 error.what());
    }
  }
  // A kill can leave half a line.
  if (!lines.is_ended())
    file_.cut_to(std::filesystem::file_size(file_.path()) - lines.line().size());
  return true;
}

bool JournalFile::holds_unfinished_work() const {
  const Source source = file_source(file_.path());
  LineReader lines(*source);
  if (!lines.next()) return false;
  const std::string header = lines.line();
  // A line starts with its unit, and a unit that was redone has two.
  std::set<std::string> units;
  while (lines.next()) units.insert(lines.line().substr(0, lines.line().find(',')));
  try {
    return !units.empty() && units.size() < parse_journal_header(header).units;
  } catch (const std::runtime_error&) {
    return true;  // Perhaps a later castcheck's.
  }
}

}  // namespace castcheck
