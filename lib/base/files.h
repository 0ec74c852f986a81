#pragma once

#include <cerrno>
#include <cstddef>
#include <optional>
#include <string>
#include <system_error>
#include <utility>

namespace goodput::base {

/// Reads until the end of the file. On failure `errno` says why: EFBIG past `maxBytes`. The -1 of a
/// failed open() fails too, and keeps that call's `errno`.
std::optional<std::string> readToEnd(int descriptor, std::size_t maxBytes);

/// The same for a file that a user named. Throws an Error that names the cause, also past 16 MiB.
template <typename Error>
std::string readUserFile(int descriptor, const std::string& name) {
  if (auto text = readToEnd(descriptor, std::size_t{16} << 20)) return std::move(*text);
  const int cause = errno;
  throw Error(cause == EFBIG
                  ? name + " is larger than 16 MiB"
                  : "cannot read " + name + ": " + std::generic_category().message(cause));
}

}  // namespace goodput::base
