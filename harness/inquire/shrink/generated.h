#pragma once

// A generated input shrinks by being generated smaller, so its first line still writes it.

#include "harness/define/generate/generate.h"
#include "harness/inquire/shrink/search.h"

namespace irfarm::shrink {

/// What its first line asks for, if that gives this very text. An edited file has no origin.
std::optional<generate::ShardSpec> originOf(const std::string& text);

/// Nothing if the request is not valid, or gives more than `maxBytes`.
std::optional<std::string> generateText(const generate::ShardSpec& request, std::size_t maxBytes);

// These two are for a search whose best has an origin.
void lowerSize(Search& search);
void lowerParameters(Search& search);

} // namespace irfarm::shrink
