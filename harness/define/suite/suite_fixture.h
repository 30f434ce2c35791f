#pragma once

#include "harness/base/support/error.h"
#include "harness/base/support/files.h"
#include "harness/define/suite/suite.h"

#include <gmock/gmock.h>

namespace irfarm::suite {

/// The message of the InputError that `action` throws.
template <typename Action>
std::string errorOf(Action action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "(accepted)";
}

/// Loads suites from a folder whose name has a space, an accent and glob characters.
class SuiteFixture : public testing::Test {
protected:
  void write(const std::string& name, std::string_view bytes = "") const {
    fs::create_directories((folder / name).parent_path());
    writeFile(folder / name, bytes);
  }

  Suite load(std::string_view text) const {
    write("s.toml", text);
    return loadSuite(folder / "s.toml", "/opt/irfarm");
  }

  /// The error, with the folder left out.
  std::string refusal(std::string_view text) const {
    std::string message = errorOf([&] { load(text); });
    const std::string prefix = folder.string() + "/";
    for (std::size_t at = 0; (at = message.find(prefix)) != std::string::npos;)
      message.erase(at, prefix.size());
    return message;
  }

  TempFolder temp;
  fs::path folder = fs::canonical(temp.path()) / "café [1] *";
};

} // namespace irfarm::suite
