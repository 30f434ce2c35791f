#pragma once

#include "harness/inquire/shrink/shrink.h"

namespace irfarm::shrink {

/// What became of the input, in a few lines. The arguments are what to call the two files.
std::string summaryOf(const Shrunk& result, const std::string& input, const std::string& output);

} // namespace irfarm::shrink
