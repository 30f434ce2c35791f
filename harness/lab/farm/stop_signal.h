#pragma once

namespace irfarm::farm {

/// From now on SIGINT, SIGTERM and SIGUSR1 ask the process to stop, rather than end it. Returns a
/// descriptor that becomes readable, and stays so, once it has been asked.
int watchForStop();

/// Asks as those signals do.
void requestStop();

/// The signal that asked, or 0.
int stopSignal();

/// The job ends with work left that another job could do.
void noteInterruption();
bool wasInterrupted();

} // namespace irfarm::farm
