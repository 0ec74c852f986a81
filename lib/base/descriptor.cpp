#include "base/descriptor.h"

#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace goodput::base {

Descriptor::~Descriptor() {
  if (valid()) close(descriptor_);
}

void throwErrno(const std::string& subject) {
  throw std::system_error(errno, std::generic_category(), subject);
}

}  // namespace goodput::base
