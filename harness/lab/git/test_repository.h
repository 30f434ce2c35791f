#pragma once

#include "harness/lab/git/command.h"

namespace irfarm::git {

/// A repository for a test to fill. It also cuts the test off from the user's git settings.
class TestRepository {
public:
  explicit TestRepository(const std::vector<std::string>& origin = {"init", "-b", "main"}) {
    ::setenv("GIT_CONFIG_GLOBAL", "/dev/null", 1);
    ::setenv("GIT_CONFIG_NOSYSTEM", "1", 1);
    fs::create_directory(folder);
    std::vector<std::string> arguments = origin;
    arguments.emplace_back(".");
    git(arguments);
  }

  std::string git(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), {"-c", "user.name=Tester", "-c", "user.email=t@invalid",
                                         "-c", "protocol.file.allow=always"});
    return ask(folder, arguments);
  }

  void write(const std::string& name, std::string_view bytes) const {
    fs::create_directories((folder / name).parent_path());
    writeFile(folder / name, bytes);
  }

  /// Commits all that there is, and returns the hash.
  std::string commit(const std::string& title) const {
    git({"add", "--all"});
    git({"commit", "--allow-empty", "-m", title});
    return git({"rev-parse", "HEAD"});
  }

  std::string commitFile(const std::string& name, const std::string& bytes) const {
    write(name, bytes);
    return commit("Write " + name);
  }

  std::string url() const { return "file://" + folder.string(); }

  TempFolder temp;
  fs::path folder = fs::canonical(temp.path()) / "café $x";
};

} // namespace irfarm::git
