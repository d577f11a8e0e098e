#include "harness/os/dialogue.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "harness/os/caller.h"
#include "harness/os/clock.h"

namespace castcheck {

Dialogue::Dialogue(const std::string& command, const Environment& added) {
  const int errors = ::isatty(STDERR_FILENO) != 0 ? STDERR_FILENO : messages_.writer.get();
  shell_.emplace(std::vector<std::string>{"/bin/sh", "-c", command}, added,
                 Streams{requests_.reader.get(), replies_.writer.get(), errors});
  keep_our_ends();
}

Dialogue::Dialogue(const std::string& memory_path) {
  hand_to_caller("function " + memory_path, requests_.reader.get(), replies_.writer.get());
  keep_our_ends();
}

void Dialogue::keep_our_ends() {
  ::fcntl(requests_.writer.get(), F_SETFL, O_NONBLOCK);
  ::fcntl(messages_.reader.get(), F_SETFL, O_NONBLOCK);
  replies_.writer = Descriptor();
}

Dialogue::~Dialogue() { pass_on_messages(); }

// One read takes all that a pipe holds.
void Dialogue::pass_on_messages() {
  std::array<char, 65536> block;
  const ssize_t got = ::read(messages_.reader.get(), block.data(), block.size());
  if (got > 0) write_to_standard_error({block.data(), static_cast<std::size_t>(got)});
}

// The pipe is empty between two exchanges, so it takes all of it.
void Dialogue::send_ahead(std::string_view request) const {
  if (!requests_.writer.write_fully(request.data(), request.size()))
    throw os_error("cannot send a request");
}

std::optional<Silence> Dialogue::exchange(std::string_view request, std::string& received,
                                          double timeout_seconds,
                                          const std::function<bool(std::string_view)>& whole) {
  received.clear();
  std::array<char, 65536> block;
  Descriptor& output = replies_.reader;  // closed at its end
  Stopwatch watch;
  double waited = 0;
  bool answered = false;
  while (true) {
    if (!request.empty()) {
      const ssize_t put = ::write(requests_.writer.get(), request.data(), request.size());
      if (put > 0) request.remove_prefix(put);
    }
    if (answered && request.empty()) return std::nullopt;

    // What it wrote before it ended is read first. Its children may keep the pipe open.
    std::array<pollfd, 3> pipes = {{{output.get(), POLLIN, 0},
                                    {request.empty() ? -1 : requests_.writer.get(), POLLOUT, 0},
                                    {messages_.reader.get(), POLLIN, 0}}};
    ::poll(pipes.data(), pipes.size(), exit_ || !output.is_open() ? 1 : kTick.count());
    if (pipes[2].revents != 0) pass_on_messages();
    if (pipes[0].revents != 0) {
      const ssize_t got = ::read(output.get(), block.data(), block.size());
      if (got == 0) output = Descriptor();
      if (got > 0) answered = whole(received.append(block.data(), got));
      if (answered && request.empty()) return std::nullopt;
    } else if (!shell_) {
      if (!output.is_open()) throw caller_has_gone();
    } else if (exit_) {
      // A shell turns its command's death by signal n into the status 128 + n.
      const int signal = exit_->status - 128;
      return Silence{false, (signal > 0 && signal <= SIGSYS ? Exit{0, signal} : *exit_).text(),
                     exit_->is_clean()};
    } else if (exit_ = shell_->exit(); exit_) {
      continue;
    }
    waited += watch.waking_lap();
    if (waited > timeout_seconds) {
      if (!shell_) {
        requests_.writer = Descriptor();
        nudge_caller();
      }
      return Silence{true, fmt::format("no answer in {:g} s{}", timeout_seconds,
                                       output.is_open() ? "" : " (it closed its output)")};
    }
  }
}

}  // namespace castcheck
