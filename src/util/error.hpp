#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>

namespace cudaenv {

enum class Exit { done = 0, error = 1, usage = 2, check_failed = 3 };

/// What went wrong, for the callers that handle some errors and pass the others on.
enum class ErrorKind { other, usage, check_failed, not_installed, damaged, file };

/// What the user can do about an error.
struct Hint {
  std::string text;
};

/// The project's one exception. `main` prints it once, through `report`.
class Error : public std::runtime_error {
public:
  explicit Error(const std::string& message, Hint hint = {}, ErrorKind kind = ErrorKind::other)
      : std::runtime_error{message}, m_hint{std::move(hint.text)}, m_kind{kind} {}

  const std::string& hint() const { return m_hint; }
  ErrorKind kind() const { return m_kind; }
  Exit status() const;

private:
  std::string m_hint;
  ErrorKind m_kind;
};

/// "cannot ACTION PATH: REASON", with the reason and a fitting hint taken from errno.
Error file_error(std::string_view action, const std::filesystem::path& path);

} // namespace cudaenv
