#include "harness/targets/process/process.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>

#include "harness/os/dialogue.h"
#include "harness/os/machine.h"
#include "harness/os/shared_memory.h"
#include "harness/targets/declared.h"
#include "harness/targets/patience.h"
#include "harness/targets/process/protocol.h"
#include "model/elements.h"
#include "model/text.h"

namespace castcheck {
namespace {

// Importing a large library may well take longer than a call.
constexpr double kLeastSecondsToGreet = 50;

constexpr std::size_t kMemorySize = 32 << 20;

// By repeating it, a target shows that the path led it to this very memory.
std::string write_token(std::span<char> memory) {
  constexpr std::size_t kTokenSize = 16;
  std::random_device random;
  std::string token;
  for (char& byte : memory.first(kTokenSize)) {
    byte = static_cast<char>(random());
    token += hex_digits(static_cast<std::uint8_t>(byte), 2);
  }
  return lowercase(token);
}

// Our module comes last on the path, and gives way to any other that the interpreter has.
Environment child_environment(const std::string& memory_path) {
  Environment added = {{"CASTCHECK_PROTOCOL", std::to_string(protocol::kVersion)},
                       {"CASTCHECK_MEMORY", memory_path}};
  if (const auto module = find_shipped("python")) {
    const char* const own = std::getenv("PYTHONPATH");
    added["PYTHONPATH"] = own != nullptr && *own != '\0' ? own + (':' + *module) : *module;
  }
  return added;
}

std::string start_hint(bool fell_off_the_end) {
  if (fell_off_the_end) return "; a Python script must end with castcheck.serve()";
  if (find_shipped("python")) return "";
  return "; this copy of the program has no share/castcheck beside it, so a Python script needs "
         "the castcheck package installed";
}

Fault fault_of(const Silence& silence) { return silence.timed_out ? Fault::hang : Fault::crash; }

std::string advised(const Silence& silence) {
  return silence.timed_out ? silence.what + "; " + kTimeoutAdvice : silence.what;
}

class ProcessTarget : public Target {
 public:
  ProcessTarget(std::string command, double timeout_seconds, bool in_caller)
      : command_(std::move(command)),
        timeout_seconds_(timeout_seconds),
        in_caller_(in_caller),
        greeting_(start()),
        blocks_(greeting_.blocks.settled) {
    for (const auto& [cell, offer] : greeting_.blocks.unsettled) settle(cell, offer);
  }

  std::string name() const override { return greeting_.name.empty() ? command_ : greeting_.name; }

  Support support(const Conversion& cell) const override {
    const auto* const declared = declaration_for(greeting_.offers, cell);
    if (declared == nullptr) return {};
    return {true, declared->second.front().flags, false, declared->second.size()};
  }

  std::vector<std::string> variants_in(const Conversion& cell) const override {
    std::vector<std::string> names;
    if (const auto* const declared = declaration_for(greeting_.offers, cell)) {
      for (const protocol::Offer& offer : declared->second) {
        if (!offer.name.empty()) names.push_back(offer.name);
      }
    }
    return names;
  }

  std::vector<Conversion> named_cells() const override {
    return cells_beyond_standard(greeting_.offers);
  }

  void convert(const Call& call) override {
    const std::optional<SentAhead> ahead = std::exchange(sent_ahead_, std::nullopt);
    const bool was_sent = ahead && call.counts_up && ahead->first == first_input(call);
    // Its reply to another call would put the exchange out of step.
    if (ahead && !was_sent) child_.reset();
    if (!child_) restart();
    const protocol::Memory memory = was_sent ? ahead->memory : memory_for(call);
    const protocol::Reply reply =
        ask(was_sent ? "" : request_for(call, memory), patience_.begin(call),
            [&](std::string_view bytes) { return protocol::parse_reply(bytes, call, memory); });
    patience_.finish();
    if (call.is_followed && reply.format && memory.is_used()) send_next(call, memory);
    // The exchange is still in step after these failures, so the process stays.
    protocol::store_reply(reply, call);
  }

  std::vector<BlockCell> block_cells() const override { return blocks_.cells(); }

  void convert_blocks(const BlockCall& call) override {
    protocol::store_block_reply(ask_for_blocks(call, blocks_.offer_for(call.cell)), call);
  }

  bool start_device(const DeviceSetup& setup, std::size_t /*variant*/) override {
    constexpr int kStartNumber = -1;
    return greeting_.device.starts.contains({setup.product, setup.start}) &&
           protocol::has_started(operate(protocol::start_request(setup), kStartNumber));
  }

  std::optional<Outcome> execute(const Step& step) override {
    const protocol::OperationOffer* const offer = greeting_.device.offer_for(step.operation);
    if (offer == nullptr) return std::nullopt;
    const auto number = static_cast<int>(step.operation.index());
    return protocol::outcome_of(operate(protocol::operation_request(step, *offer), number),
                                step.operation);
  }

  bool shares_our_memory() const override { return false; }

  // A round trip to another process costs as much as thousands of conversions.
  std::uint32_t least_batch() const override { return 1 << 16; }
  std::uint32_t long_batch() const override { return memory_ ? 1 << 19 : 1; }

 private:
  struct SentAhead {
    std::uint32_t first;
    protocol::Memory memory;
  };

  static std::uint32_t first_input(const Call& call) { return load_element(call.input, 4, 0); }

  protocol::Memory memory_for(const Call& call) const {
    const protocol::Memory memory{memory_ ? memory_->bytes() : std::span<char>()};
    return memory_ && memory.fits(call) ? memory : protocol::Memory{};
  }

  std::string request_for(const Call& call, const protocol::Memory& memory) const {
    const auto& declared = required_declaration(greeting_.offers, call.cell);
    return protocol::request(call, declared.first.profile, declared.second.at(call.variant),
                             memory);
  }

  // The target works on it while the last call's results are read and judged.
  void send_next(Call call, const protocol::Memory& last) {
    sent_ahead_ = {static_cast<std::uint32_t>(first_input(call) + call.count),
                   {last.bytes, !last.uses_last_quarter}};
    call.input = &sent_ahead_->first;
    child_->send_ahead(request_for(call, sent_ahead_->memory));
  }

  protocol::Greeting start() {
    // Each start gets its own, since a call that was given up may still write its results.
    memory_ = SharedMemory::of_size(kMemorySize);
    const std::string token = memory_ ? write_token(memory_->bytes()) : "";
    const std::string path = memory_ ? memory_->path() : "";
    auto child = in_caller_ ? std::make_unique<Dialogue>(path)
                            : std::make_unique<Dialogue>(command_, child_environment(path));
    // The caller may still be inside a call that was given up.
    const double seconds = in_caller_ ? HUGE_VAL : std::max(timeout_seconds_, kLeastSecondsToGreet);
    std::optional<protocol::Greeting> greeting;
    const auto whole = [&](std::string_view bytes) {
      greeting = protocol::parse_greeting(bytes);
      return greeting.has_value();
    };
    const auto silence = child->exchange("", received_, seconds, whole);
    const std::string_view printed = protocol::before_greeting(received_);
    std::fwrite(printed.data(), 1, printed.size(), stderr);
    if (silence) {
      throw TargetFailure(fault_of(*silence), in_quotes(command_) +
                                                  " sent no greeting: " + advised(*silence) +
                                                  start_hint(silence->exited_cleanly));
    }
    if (lowercase(greeting->memory_token) != token) memory_.reset();
    child_ = std::move(child);
    return std::move(*greeting);
  }

  void restart() {
    patience_ = {};
    const protocol::Greeting again = start();
    if (again.offers == greeting_.offers && again.device == greeting_.device &&
        again.blocks == greeting_.blocks)
      return;
    child_.reset();
    throw TargetFailure(Fault::bad_reply, "declared other cells or operations after a restart");
  }

  void settle(const BlockCell& declared, const protocol::BlockOffer& offer) try {
    const auto answer = [&](const BlockCall& call) { return ask_for_blocks(call, offer); };
    blocks_.add(protocol::settled_cell(declared, offer, answer), offer);
  } catch (const std::invalid_argument& error) {
    throw TargetFailure(Fault::bad_reply, error.what());
  }

  protocol::BlockReply ask_for_blocks(const BlockCall& call, const protocol::BlockOffer& offer) {
    if (!child_) restart();
    const auto parse = [&](std::string_view bytes) {
      return protocol::parse_block_reply(bytes, call);
    };
    const std::string request = protocol::block_request(call, offer);
    const protocol::BlockReply reply = ask(request, patience_.begin(call), parse);
    patience_.finish();
    return reply;
  }

  protocol::OperationReply operate(const std::string& request, int operation) {
    if (!child_) restart();
    return ask(request, patience_.begin_operation(operation), protocol::parse_operation_reply);
  }

  // Any failure here drops the process.
  template <class Parse>
  typename std::invoke_result_t<Parse, std::string_view>::value_type ask(const std::string& request,
                                                                         const Allowance& allowance,
                                                                         Parse parse) {
    std::unique_ptr<Dialogue> child = std::move(child_);
    std::invoke_result_t<Parse, std::string_view> reply;
    const auto whole = [&](std::string_view bytes) {
      reply = parse(bytes);
      return reply.has_value();
    };
    const double seconds = allowance.seconds(timeout_seconds_);
    if (const auto silence = child->exchange(request, received_, seconds, whole)) {
      if (received_.empty() || reply) throw TargetFailure(fault_of(*silence), advised(*silence));
      throw TargetFailure(Fault::bad_reply, "answered short: " + with_commas(received_.size()) +
                                                " bytes of a reply, then " + silence->what);
    }
    child_ = std::move(child);
    return *reply;
  }

  std::string command_;
  double timeout_seconds_;
  bool in_caller_;
  std::unique_ptr<Dialogue> child_;     // none after a failure
  std::optional<SharedMemory> memory_;  // none if the target does not use it
  std::optional<SentAhead> sent_ahead_;
  Patience patience_;
  std::string received_;
  protocol::Greeting greeting_;
  DeclaredBlocks<protocol::BlockOffer> blocks_;
};

}  // namespace

std::unique_ptr<Target> open_process(const std::string& command, double timeout_seconds) {
  return std::make_unique<ProcessTarget>(command, timeout_seconds, false);
}

std::unique_ptr<Target> open_in_caller(double timeout_seconds) {
  return std::make_unique<ProcessTarget>("", timeout_seconds, true);
}

}  // namespace castcheck
