#include "support/paths.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>
#include <sstream>

namespace goodput::test {
namespace {

namespace fs = std::filesystem;

std::string environment(const char* name, std::string fallback = {}) {
  const char* value = std::getenv(name);
  return value && *value ? value : fallback;
}

}  // namespace

std::string sourcePath(std::string_view name) { return fs::path(SOURCE_DIR) / name; }

std::string program(std::string_view name) { return fs::path(PROGRAM_DIR) / name; }

fs::path cacheFolder() {
  return environment("XDG_CACHE_HOME", environment("HOME") + "/.cache") + "/goodput";
}

std::optional<std::string> findTool(std::string_view name) {
  std::istringstream folders(
      fmt::format("{}:{}/tools/bin:/usr/sbin", environment("PATH"), cacheFolder().string()));
  for (std::string folder; std::getline(folders, folder, ':');) {
    const fs::path candidate = fs::path(folder) / name;
    if (access(candidate.c_str(), X_OK) == 0 && fs::is_regular_file(candidate)) return candidate;
  }
  return std::nullopt;
}

std::string tool(std::string_view name) {
  if (auto found = findTool(name)) return *found;
  throw std::runtime_error(fmt::format("{} is not installed: run scripts/install test", name));
}

std::optional<fs::path> sharedData(std::string_view name) {
  const fs::path path = fs::path(SOURCE_DIR).parent_path() / "shared/data" / name;
  if (!fs::exists(path)) return std::nullopt;
  return path;
}

}  // namespace goodput::test
