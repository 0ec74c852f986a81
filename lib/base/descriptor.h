#pragma once

#include <string>

namespace goodput::base {

/// Owns a file descriptor, or the -1 of a failed call.
class Descriptor {
 public:
  explicit Descriptor(int descriptor) : descriptor_(descriptor) {}
  Descriptor(const Descriptor&) = delete;
  ~Descriptor();

  int get() const { return descriptor_; }
  bool valid() const { return descriptor_ >= 0; }

 private:
  int descriptor_;
};

/// Throws `errno`, naming the subject.
[[noreturn]] void throwErrno(const std::string& subject);

}  // namespace goodput::base
