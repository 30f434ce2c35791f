#include "harness/cli/command_line.h"

#include "harness/base/support/error.h"
#include "harness/base/support/text.h"
#include "harness/commands/commands.h"

namespace irfarm::cli {

int CommandLine::execute(std::vector<std::string> given) {
  app.set_version_flag("--version", "irfarm " IRFARM_VERSION);
  app.require_subcommand(1);
  app.footer("Example:\n  irfarm init && irfarm run irfarm.toml -n 2\n\n"
             "Exit status: 0 fine, 1 a regression, 2 bad usage or input, 3 incomplete.");
  addJobCommands(*this);
  addShrink(*this);
  addStoreCommands(*this);
  addToolCommands(*this);

  // The words of a line that is still being typed would not parse.
  if (!given.empty() && given[0] == "complete")
    return complete(app, std::span(given).subspan(1));

  std::vector<std::string> names;
  for (const CLI::App* command : app.get_subcommands(nullptr))
    names.push_back(command->get_name());
  if (!given.empty() && !given[0].starts_with('-') && std::ranges::count(names, given[0]) == 0)
    throw InputError("there is no command '" + given[0] + "'" + suggest(given[0], names));
  arguments = given;
  try {
    std::ranges::reverse(given);
    app.parse(given);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? Fine : BadInput;
  }
  return chosen();
}

CLI::Validator wholeNumber() {
  return {[](std::string& text) -> std::string {
            const auto value = parseNumber<std::uint64_t>(text);
            if (!value)
              return "'" + text + "' is not a whole number";
            text = std::to_string(*value);
            return "";
          },
          ""};
}

void addStore(CLI::App& command, std::string& store) {
  command.add_option("--store", store, "The folder of results")
      ->type_name("DIR")
      ->capture_default_str();
}

void addOnly(CLI::App& command, std::vector<std::string>& only, const std::string& verb) {
  command
      .add_option("--only", only,
                  verb + " only matches of WORKLOAD, WORKLOAD/SIZE, WORKLOAD/FILE or FILE")
      ->type_name("GLOB")
      ->allow_extra_args(false);
}

void addFormat(CLI::App& command, std::string& format, const std::vector<std::string>& formats,
               std::string& output) {
  command.add_option("--format", format, "The format to write")
      ->check(CLI::IsMember(formats))
      ->capture_default_str();
  command.add_option("-o,--output", output, "Write here, not to standard output")
      ->type_name("FILE");
}

void addReport(CLI::App& command, commands::ReportOptions& options) {
  command.add_flag("--strict", options.strict, "Exit with 3 when inconclusive");
  command.add_flag("--all", options.all, "List every case, phase, counter and memory on its own");
  addFormat(command, options.format, {"text", "json", "markdown", "html", "junit"}, options.output);
}

} // namespace irfarm::cli
