#include "support/files.h"

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <system_error>

namespace goodput::test {

namespace fs = std::filesystem;

std::string readFile(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::system_error(errno, std::generic_category(), path);
  std::ostringstream text;
  text << file.rdbuf();
  return std::move(text).str();
}

TempDir::TempDir() {
  std::string name = fs::temp_directory_path() / "goodput-XXXXXX";
  if (!mkdtemp(name.data())) throw std::system_error(errno, std::generic_category(), name);
  path_ = name;
}

TempDir::TempDir(std::initializer_list<std::pair<std::string_view, std::string_view>> files)
    : TempDir() {
  for (const auto& [name, content] : files) write(name, content);
}

TempDir::~TempDir() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string TempDir::write(std::string_view name, std::string_view content) const {
  const fs::path target = path_ / name;
  const fs::path draft = fs::path(target).concat("~");
  fs::create_directories(target.parent_path());
  if (!(std::ofstream(draft, std::ios::binary) << content << std::flush)) {
    throw std::system_error(errno, std::generic_category(), target);
  }
  fs::rename(draft, target);
  return target;
}

}  // namespace goodput::test
