#pragma once

#include "harness/inquire/shrink/shrink.h"

namespace irfarm::commands {

using ShrinkOptions = irfarm::shrink::Settings;

/// Shrinks the input into the output, and prints what is left with its verdict.
int shrinkInput(ShrinkOptions options);

} // namespace irfarm::commands
