// What `run` and `prove` have in common: how a campaign is shared out and resumed.
#pragma once

#include "harness/campaign/campaign.h"
#include "harness/cli/command.h"

namespace castcheck::cli {

// With --seed and --jobs.
Options campaign_options();
CampaignOptions read_campaign_options(const Arguments& arguments);

}  // namespace castcheck::cli
