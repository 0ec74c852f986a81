#include <CLI/CLI.hpp>

#include <cstdio>

#include "cli/commands/commands.h"
#include "cli/output/screen.h"

namespace goodput::cli {
namespace {

using Count = Flag::Count;

void declare(CLI::App& app, const Flag& flag, const std::string& group = "Options") {
  const auto take = [flag](const std::string& text) {
    try {
      flag.take(text);
    } catch (const UsageError& error) {
      throw UsageError(flag.names.substr(flag.names.find(',') + 1) + ": " + error.what());
    }
  };
  if (flag.value.empty()) {
    app.add_flag_callback(flag.names, [take] { take(""); }, flag.help)->group(group);
    return;
  }
  const auto takeAll = [take](const std::vector<std::string>& all) {
    std::ranges::for_each(all, take);
  };
  CLI::Option* option =
      flag.count >= Count::Repeated
          ? app.add_option_function<std::vector<std::string>>(flag.names, takeAll, flag.help)
          : app.add_option_function<std::string>(flag.names, take, flag.help)->take_last();
  if (flag.count == Count::Repeated) option->allow_extra_args(false);
  option->type_name(flag.value)->group(group);
  option->required(flag.count == Count::Required || flag.count == Count::AtLeastOne);
}

void declareGlobals(CLI::App& app, Globals& globals, const std::vector<std::string>& formats) {
  const std::vector<Flag> flags{
      {"-o,--output", formats.empty() ? "FILE" : "FORMAT",
       formats.empty() ? "The file to write, or - for standard output"
                       : CLI::detail::join(formats, ", "),
       into(globals.output)},
      {"-n,--namespace", "NAME", "The namespace of workloads and pods", into(globals.ns)},
      {"-A,--all-namespaces", "", "Look in every namespace", into(globals.allNamespaces)},
      {"--kubeconfig", "FILE", "Else KUBECONFIG, else ~/.kube/config", into(globals.kubeconfig)},
      {"--context", "NAME", "The kubeconfig's context", into(globals.context)}};
  for (const Flag& flag : flags) declare(app, flag, "As in kubectl");
}

/// kubectl also takes "-o=json", where the parser would keep the sign.
std::vector<std::string> argumentsLastFirst(int argc, char** argv) {
  std::vector<std::string> arguments;
  for (int i = argc - 1; i > 0; --i) {
    std::string& each = arguments.emplace_back(argv[i]);
    if (each.size() > 3 && each[0] == '-' && each[1] != '-' && each[2] == '=') each.erase(2, 1);
  }
  return arguments;
}

void dispatch(const CLI::App& app, const std::vector<Command>& all, Globals& globals) {
  std::vector<std::string> names;
  for (const Command& command : all) {
    names.push_back(command.name);
    if (!app.got_subcommand(command.name)) continue;
    if (!globals.output.empty() && !command.formats.empty() &&
        std::ranges::count(command.formats, globals.output) == 0) {
      throw UsageError("--output: \"" + globals.output + "\" is not one of " +
                       CLI::detail::join(command.formats, ", "));
    }
    command.run(globals);
    return;
  }
  throw UsageError("name a command: " + CLI::detail::join(names, ", "));
}

int refuse(const std::exception& error, int exitCode) {
  warn(error.what());
  return exitCode;
}

}  // namespace
}  // namespace goodput::cli

int main(int argc, char** argv) {
  using namespace goodput::cli;
  CLI::App app("What a GPU fleet costs, what it wastes, and why.", "kubectl goodput");
  app.set_version_flag("--version", "kubectl-goodput " GOODPUT_VERSION);
  app.require_subcommand(0, 1);
  Globals globals;
  declareGlobals(app, globals, Command().formats);
  const std::vector<Command> all = commands();
  for (const Command& command : all) {
    CLI::App& subcommand = *app.add_subcommand(command.name, command.summary);
    for (const Flag& flag : command.flags) declare(subcommand, flag);
    declareGlobals(subcommand, globals, command.formats);
  }

  try {
    app.parse(argumentsLastFirst(argc, argv));
    dispatch(app, all, globals);
    if (std::fflush(stdout) != 0) throw std::runtime_error("cannot write the output");
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::Error& error) {
    return refuse(error, 2);
  } catch (const Mistakes& mistakes) {
    std::ranges::for_each(mistakes.each, warn);
    return 2;
  } catch (const UsageError& error) {
    return refuse(error, 2);
  } catch (const std::exception& error) {
    return refuse(error, 1);
  }
}
