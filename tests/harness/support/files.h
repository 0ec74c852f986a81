#pragma once

#include <filesystem>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

namespace goodput::test {

/// Throws if the file cannot be read.
std::string readFile(const std::filesystem::path& path);

/// A new folder that is removed with the object.
class TempDir {
 public:
  TempDir();
  /// Starts with a tree of files: `TempDir host{{"proc/mdstat", "..."}, {"proc/stat", "..."}}`.
  TempDir(std::initializer_list<std::pair<std::string_view, std::string_view>> files);
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;
  ~TempDir();

  const std::filesystem::path& path() const { return path_; }
  std::string operator/(std::string_view name) const { return path_ / name; }

  /// Makes the folders on the way and returns the whole path. A concurrent reader sees the old
  /// content or the new, never a part.
  std::string write(std::string_view name, std::string_view content) const;

 private:
  std::filesystem::path path_;
};

}  // namespace goodput::test
