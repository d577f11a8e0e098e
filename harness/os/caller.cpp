#include "harness/os/caller.h"

#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "harness/os/descriptor.h"

namespace castcheck {
namespace {

int caller_socket = -1;
pid_t caller_id = 0;

// A request is an offset and a size. The reply is a size and that many bytes.
class CallersArray : public ByteSource {
 public:
  explicit CallersArray(const std::string& name) : ByteSource(name) {
    hand_to_caller(name, requests_.reader.get(), replies_.writer.get());
    replies_.writer = Descriptor();
  }

  std::size_t read(void* data, std::size_t size) override {
    const std::array<std::uint64_t, 2> request = {position_, size};
    std::uint64_t got = 0;
    if (!requests_.writer.write_fully(request.data(), sizeof request) ||
        replies_.reader.read_fully(&got, sizeof got) != sizeof got || got > size ||
        replies_.reader.read_fully(data, got) != static_cast<std::ptrdiff_t>(got))
      throw caller_has_gone();
    position_ += got;
    return got;
  }

  void seek(std::uint64_t offset) override { position_ = offset; }

 private:
  Pipe requests_;  // its reader stays open, so that writing raises no SIGPIPE
  Pipe replies_;
  std::uint64_t position_ = 0;
};

}  // namespace

void connect_caller(int socket) {
  caller_socket = socket;
  caller_id = ::getppid();
}

bool has_caller() { return caller_socket >= 0; }

void hand_to_caller(std::string_view purpose, int its_input, int its_output) {
  const std::array ends = {its_input, its_output};
  std::string text(purpose);
  iovec content{text.data(), text.size()};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof ends)> control{};
  msghdr message{};
  message.msg_iov = &content;
  message.msg_iovlen = 1;
  message.msg_control = control.data();
  message.msg_controllen = control.size();
  cmsghdr* const rights = CMSG_FIRSTHDR(&message);
  rights->cmsg_level = SOL_SOCKET;
  rights->cmsg_type = SCM_RIGHTS;
  rights->cmsg_len = CMSG_LEN(sizeof ends);
  std::memcpy(CMSG_DATA(rights), ends.data(), sizeof ends);
  if (::sendmsg(caller_socket, &message, MSG_NOSIGNAL) < 0) throw caller_has_gone();
}

// A process that does not handle this signal ignores it.
void nudge_caller() { ::kill(caller_id, SIGURG); }

bool names_callers_array(const std::string& path) {
  return has_caller() && path.starts_with('<') && path.ends_with('>');
}

Source callers_array(const std::string& name) { return std::make_unique<CallersArray>(name); }

void tell_caller(std::string_view json) {
  Pipe outcome;
  hand_to_caller("outcome", outcome.reader.get(), Pipe().writer.get());
  outcome.reader = Descriptor();
  if (!outcome.writer.write_fully(json.data(), json.size())) throw caller_has_gone();
}

std::runtime_error caller_has_gone() {
  return std::runtime_error("the Python interpreter that started castcheck no longer answers");
}

}  // namespace castcheck
