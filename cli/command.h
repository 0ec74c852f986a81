#pragma once

#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "model/time.h"

namespace goodput::cli {

/// The call, or a file that it names, is wrong. The program exits 2.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// All that is wrong in the user's files, a line each.
struct Mistakes : UsageError {
  explicit Mistakes(std::vector<std::string> lines)
      : UsageError(lines.at(0)), each(std::move(lines)) {}

  std::vector<std::string> each;
};

/// Stores a flag's value. Throws UsageError with what is wrong with it.
using Take = std::function<void(const std::string&)>;

Take into(bool& target);
Take into(std::string& target);
Take into(std::vector<std::string>& target);
/// Refuses zero.
Take into(std::optional<model::Duration>& target);
Take into(std::optional<model::Time>& target);
/// Refuses what is negative.
Take into(std::optional<double>& target);
Take into(int& target, int least, int most);
Take intoOneOf(std::string& target, std::vector<std::string> choices);

/// A flag or an argument, described without the parser, whose header is slow to compile.
struct Flag {
  /// `Repeated` takes one value each time it is given; the last two take all that follow.
  enum class Count { Optional, Required, Repeated, Any, AtLeastOne };

  /// "-f,--filename", or a name without dashes for an argument.
  std::string names;
  /// Such as "FILE"; empty for a switch.
  std::string value;
  std::string help;
  Take take;
  Count count = Count::Optional;
};

/// kubectl's usual flags, which every command takes, before its name or after.
struct Globals {
  std::string kubeconfig;
  std::string context;
  std::string ns;
  bool allNamespaces = false;
  std::string output;

  bool wide() const { return output == "wide"; }
  bool wantsData() const { return output == "json" || output == "yaml"; }
};

struct Command {
  std::string name;
  std::string summary;
  std::vector<Flag> flags;
  /// Owns whatever the flags store into. Throws to fail.
  std::function<void(const Globals&)> run;
  /// What -o may be. With none, it names a file to write.
  std::vector<std::string> formats = {"json", "yaml", "wide"};
};

}  // namespace goodput::cli
