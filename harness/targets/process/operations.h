// The messages for device operations and scalar helpers, in the manner of protocol.h.
#pragma once

#include <map>
#include <set>

#include "harness/targets/target.h"

namespace castcheck::protocol {

// How a target serves one operation. An empty set of types means any.
struct OperationOffer {
  std::set<std::string_view> types;
  std::set<std::string_view> to;
  bool widen = false;

  friend bool operator==(const OperationOffer&, const OperationOffer&) = default;
};

struct DeviceOffers {
  std::set<std::pair<Product, Start>> starts;
  std::map<std::string_view, OperationOffer> operations;

  // Null if the target has not declared the operation in these types.
  const OperationOffer* offer_for(const Operation& operation) const;

  friend bool operator==(const DeviceOffers&, const DeviceOffers&) = default;
};

// Whether this line of a greeting is for declare_operation.
bool declares_operation(std::string_view line);
// Throws std::invalid_argument.
void declare_operation(const std::string& line, DeviceOffers& offers);
// One that needs a device, if none is declared.
std::optional<std::string_view> operation_without_device(const DeviceOffers& offers);

std::string start_request(const DeviceSetup& setup);
std::string operation_request(const Step& step, const OperationOffer& offer);

// A view into the parsed bytes.
struct OperationReply {
  std::uint8_t kind = 0;
  std::string_view payload;
};

std::optional<OperationReply> parse_operation_reply(std::string_view bytes);

// These throw TargetFailure for an error's message.
bool has_started(const OperationReply& reply);
// Nothing if the target does not model the operation with these operands.
std::optional<Outcome> outcome_of(const OperationReply& reply, const Operation& operation);

}  // namespace castcheck::protocol
