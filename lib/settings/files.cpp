#include "settings/files.h"

#include <fcntl.h>

#include <string_view>

#include "base/descriptor.h"
#include "base/files.h"
#include "base/text.h"

namespace goodput::settings {

std::string readFile(const std::string& path) {
  const base::Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  return base::readUserFile<Error>(file.get(), path);
}

std::string readValue(const std::string& path) {
  constexpr std::string_view padding = " \t\r\n\xEF\xBB\xBF";
  const std::string text = readFile(path);
  const std::string_view value = base::trimmed(text, padding);
  if (value.empty()) throw Error(path + " is empty");
  return std::string(value);
}

}  // namespace goodput::settings
