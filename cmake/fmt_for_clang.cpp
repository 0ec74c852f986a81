// Clang 18 and later mangle this name otherwise than the GCC that built Debian's libfmt 9.
#include <fmt/format.h>

template void fmt::detail::vformat_to<char>(buffer<char>&, string_view, format_args, locale_ref);
