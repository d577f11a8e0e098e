#include "harness/judge/causes/call_causes.h"

#include "reports/report.h"

namespace castcheck {
namespace {

constexpr std::string_view kVaries = "varies";
constexpr std::string_view kVariesText = "gives one input different answers in different calls";

Cause call_cause(const char* id, const char* text) { return {.id = id, .text = text, .story = id}; }

}  // namespace

Cause varying_cause(const std::pair<std::string, std::string>& nature) {
  const auto& [id, words] = nature;
  return {.id = std::string(kVaries),
          .text = std::string(kVariesText) + (words.empty() ? "" : "; " + words),
          .story = std::string(kVaries) + ':' + id,
          .alike = {"position:" + id, "unrepeatable", "earlier-calls", "host-mode"}};
}

Cause unrepeatable_cause() {
  return call_cause("unrepeatable",
                    "the answers vary from call to call, even if it is the same call");
}

void blame_position(Cause& cause) {
  if (cause.id != kVaries) return;
  cause.id = "position";
  cause.text.replace(0, kVariesText.size(),
                     "the result depends on the call: its length or alignment, the position in it, "
                     "or a neighbour");
  cause.story.replace(0, kVaries.size(), cause.id);
  cause.alike.clear();
}

void learn_from_replay(const FindingKey& key, const Witness& witness, Cause& cause) {
  // Random answers from a fixed seed depend on earlier calls too, but that is not the point.
  if (key.suite != Suite::conversion || !has_answer(key.fault) || cause.id == "unrepeatable")
    return;
  const bool examined = cause.examined;
  if (!witness.earlier.empty()) {
    cause = call_cause("earlier-calls", "the result depends on earlier calls");
  } else if (key.fault != Fault::position) {
    return;
  } else if (witness.right_when_repeated || witness.replayed == Replayed::not_reproduced ||
             witness.replayed == Replayed::command_only) {
    cause = unrepeatable_cause();
  } else if (witness.call && witness.call->host != HostMode::usual) {
    cause = call_cause("host-mode", "the result depends on the host's rounding mode or flushing");
  } else if (witness.replayed == Replayed::confirmed || witness.replayed == Replayed::case_only) {
    blame_position(cause);
  }
  cause.examined = examined;
}

}  // namespace castcheck
