#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/descriptor.h"

namespace goodput::agent {

using base::Descriptor;
using base::throwErrno;

/// Where the host's file systems are mounted for the agent.
struct Host {
  std::string proc = "/proc";
  std::string sys = "/sys";
  std::string dev = "/dev";
  /// Goes before the paths that are probed.
  std::string root;
};

/// Absent if there is no such file. Throws if there is one that cannot be read.
std::optional<std::string> contentsIfPresent(const std::string& path);
/// Throws if the file cannot be read.
std::string contents(const std::string& path);

/// A file of /proc that depends on who reads it, as the host's first process sees it. Where that
/// is not allowed, as the agent sees it.
std::string hostView(const Host& host, const std::string& name);

/// A one-line file without its padding. Empty if it cannot be read.
std::string attribute(const std::string& path);

/// The sorted names in a folder; none if it is absent. Throws if it cannot be listed.
std::vector<std::string> entries(const std::string& folder);

/// The path with its links followed. Empty if it leads nowhere.
std::string resolved(const std::string& path);

}  // namespace goodput::agent
