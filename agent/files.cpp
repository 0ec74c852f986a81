#include "agent/files.h"

#include <dirent.h>
#include <fcntl.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <memory>
#include <system_error>

#include "agent/text.h"
#include "base/files.h"

namespace goodput::agent {
namespace {

constexpr std::size_t maxFileBytes = 32 << 20;

/// On failure, `errno` says why.
std::optional<std::string> tryRead(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_NONBLOCK));
  return base::readToEnd(file.get(), maxFileBytes);
}

bool wasAbsent() { return errno == ENOENT || errno == ENOTDIR; }

}  // namespace

std::optional<std::string> contentsIfPresent(const std::string& path) {
  auto text = tryRead(path);
  if (!text && !wasAbsent()) throwErrno(path);
  return text;
}

std::string contents(const std::string& path) {
  auto text = tryRead(path);
  if (!text) throwErrno(path);
  return std::move(*text);
}

std::string hostView(const Host& host, const std::string& name) {
  for (const auto* viewer : {"/1/", "/self/"}) {
    if (auto text = tryRead(host.proc + viewer + name)) return std::move(*text);
  }
  return contents(host.proc + "/" + name);
}

std::string attribute(const std::string& path) {
  return std::string(trimmed(tryRead(path).value_or("")));
}

std::vector<std::string> entries(const std::string& folder) {
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir(folder.c_str()), closedir);
  if (!listing && wasAbsent()) return {};
  if (!listing) throwErrno(folder);
  std::vector<std::string> names;
  while (const auto* entry = readdir(listing.get())) {
    if (entry->d_name[0] != '.') names.emplace_back(entry->d_name);
  }
  std::ranges::sort(names);
  return names;
}

std::string resolved(const std::string& path) {
  std::error_code nowhere;
  return std::filesystem::canonical(path, nowhere);
}

}  // namespace goodput::agent
