#include "cli/input/file.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "base/files.h"
#include "cli/command.h"

namespace goodput::cli {

std::string readInput(const std::string& path) {
  // /dev/stdin cannot be opened where a parent process passes a socket.
  const base::Descriptor file(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY));
  std::string text = base::readUserFile<UsageError>(file.get(), path);
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\r' && text[i + 1] != '\n') text[i] = '\n';
  }
  return text;
}

}  // namespace goodput::cli
