// Transfers by libcurl, which takes its proxy from the environment.
#pragma once

#include "util/error.hpp"
#include "util/files.hpp"

#include <functional>

namespace cudaenv {

/// A transfer that failed.
class TransferError : public Error {
public:
  enum class Kind {
    missing,  ///< the server has no such file
    no_range, ///< it will not start in the middle
    passing,  ///< another try may work
    lasting,
  };

  TransferError(const std::string& message, Hint hint, Kind reason)
      : Error{message, std::move(hint)}, m_reason{reason} {}

  Kind reason() const { return m_reason; }

private:
  Kind m_reason;
};

/// The pauses between tries, each twice as long as the one before.
class BackOff {
public:
  explicit BackOff(int retries = 5) : m_retries{retries} {}

  /// Waits and returns true if the failure is worth another try.
  bool wait_after(const TransferError& error);

private:
  int m_retries;
  int m_used = 0;
};

/// Call once, before any thread starts.
void start_transfers();

/// One try. Gives `receive` the bytes from `offset` on, and passes on what it throws.
/// Returns whether the server announced the length, so that a cut connection would have shown.
bool transfer(const std::string& url, std::uint64_t offset,
              const std::function<void(std::string_view)>& receive);

/// A whole file. Throws as soon as it passes `limit`.
std::string fetch_text(const std::string& url, std::size_t limit, BackOff back_off = BackOff{});

/// The size that the server announces; 0 if it does not.
std::uint64_t fetch_size(const std::string& url);

/// The path of a file: address; nothing for any other.
std::optional<Path> local_path(const std::string& url);

/// The address without a user name and password.
std::string shown_url(std::string url);

} // namespace cudaenv
