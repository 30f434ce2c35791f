#pragma once

#include "harness/commands/commands.h"

namespace irfarm::commands {

struct ImportOptions {
  std::vector<std::string> files;
  std::string store = defaultStore;
  std::string subject;
  std::string suite;
  std::string machine;
  std::string commit;
  std::string date;
  std::string threshold = "2%";
  std::string unit;
  std::string decimal;
  std::string dateOrder;
  std::string encoding = "UTF-8";
  bool dryRun = false;
};
int importFiles(const ImportOptions& options);

struct ExportOptions {
  std::string store = defaultStore;
  std::string run;
  std::string suite;
  std::vector<std::string> subjects;
  std::vector<std::string> only;
  std::string format = "csv";
  std::string output;
};
int exportRuns(const ExportOptions& options);

} // namespace irfarm::commands
