// From the plug-in interface back to the model, so that the built-in device can stand behind it.
#pragma once

#include "castcheck/plugin.h"
#include "model/device.h"

namespace castcheck::catalogue {

// Any operation but CASTCHECK_RESET.
Step decode_step(const castcheck_step& raw);

// Returns the status for the plug-in to return.
int encode_outcome(const Outcome& outcome, castcheck_reply& reply);

}  // namespace castcheck::catalogue
