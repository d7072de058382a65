#include "util/error.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <cstring>

namespace cudaenv {

Exit Error::status() const {
  if (m_kind == ErrorKind::usage) {
    return Exit::usage;
  }
  return m_kind == ErrorKind::check_failed ? Exit::check_failed : Exit::error;
}

Error file_error(std::string_view action, const std::filesystem::path& path) {
  const int code = errno;
  Hint hint;
  if (code == ENOSPC || code == EDQUOT) {
    hint.text = "free some space on that file system and try again";
  } else if (code == EACCES || code == EPERM || code == EROFS) {
    hint.text = "check the owner and the mode of that path and of its folder";
  }
  return Error{fmt::format("cannot {} {}: {}", action, path.string(), std::strerror(code)), hint,
               ErrorKind::file};
}

} // namespace cudaenv
