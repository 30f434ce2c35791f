#pragma once

#include <chrono>
#include <functional>
#include <future>
#include <string>
#include <sys/types.h>

namespace irfarm::farm {

using Seconds = std::chrono::duration<double>;

/// How long a rank may give no sign of life: IRFARM_SILENCE, or a minute. Throws InputError.
Seconds silenceLimit();

/// This process, as one word that means something on any host.
std::string ownProcess();

/// Notices a death at once, where the process is on this host.
class LocalProcess {
public:
  LocalProcess() = default;
  /// `process` is what `ownProcess` returned there.
  explicit LocalProcess(std::string_view process);

  /// False where that cannot be seen from here.
  bool isDead() const;

private:
  pid_t id = 0;
};

/// Calls `action` on another thread after each `interval`, for as long as it exists.
class Ticker {
public:
  Ticker(Seconds interval, std::function<void()> action);
  Ticker(const Ticker&) = delete;
  Ticker& operator=(const Ticker&) = delete;
  ~Ticker() { end.set_value(); }

private:
  std::promise<void> end;
  std::future<void> thread;
};

} // namespace irfarm::farm
