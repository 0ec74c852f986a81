// A read-only FUSE file system that holds one large file of zeros. SIGSTOP freezes it.
// usage: guest-bucket MOUNTPOINT
#define FUSE_USE_VERSION 31
#include <fuse.h>

#include <cerrno>
#include <cstring>
#include <string_view>

namespace {

int describe(const char* name, struct stat* status, fuse_file_info*) {
  const std::string_view path = name;
  if (path != "/" && path != "/shard") return -ENOENT;
  status->st_mode = path == "/" ? S_IFDIR | 0555 : S_IFREG | 0444;
  status->st_size = 1 << 30;
  return 0;
}

int list(const char*, void* listing, fuse_fill_dir_t add, off_t, fuse_file_info*,
         fuse_readdir_flags) {
  return add(listing, "shard", nullptr, 0, {});
}

int readZeros(const char*, char* out, std::size_t size, off_t, fuse_file_info*) {
  std::memset(out, 0, size);
  return static_cast<int>(size);
}

}  // namespace

int main(int argc, char** argv) {
  const fuse_operations operations{.getattr = describe, .read = readZeros, .readdir = list};
  return fuse_main(argc, argv, &operations, nullptr);
}
