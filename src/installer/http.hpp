// Transfers by libcurl, which takes its proxy from the environment.
#pragma once

#include "util/error.hpp"
#include "util/files.hpp"

#include <chrono>
#include <functional>

namespace cudaenv {

/// A transfer that failed.
class TransferError : public Error {
public:
  enum class Kind {
    missing,   ///< the server has no such file
    forbidden, ///< which is also what S3 and its like say of a file that they lack
    too_slow,  ///< bytes come, but too few for it ever to end
    silent,    ///< no answer came in time, and another try may work
    no_range,  ///< it will not start in the middle
    passing,   ///< another try may work
    lasting,
  };

  TransferError(const std::string& message, Hint hint, Kind reason, std::chrono::seconds retry_after = {},
                long status = 0)
      : Error{message, std::move(hint)}, m_reason{reason}, m_retry_after{retry_after}, m_status{status} {}

  Kind reason() const { return m_reason; }
  bool may_mean_absent() const { return m_reason == Kind::missing || m_reason == Kind::forbidden; }
  /// How long the server asked us to wait; zero if it did not.
  std::chrono::seconds retry_after() const { return m_retry_after; }
  /// HTTP's; 0 if no server answered.
  long status() const { return m_status; }

private:
  Kind m_reason;
  std::chrono::seconds m_retry_after;
  long m_status;
};

/// The pauses between tries, each twice as long as the one before, or as long as the server asks.
class BackOff {
public:
  explicit BackOff(int retries = 5) : m_retries{retries} {}

  /// Waits and returns true if the failure is worth another try. Throws if the server asks for too
  /// long a wait.
  bool wait_after(const TransferError& error);

private:
  int m_retries;
  int m_used = 0;
  bool m_was_too_slow = false;
  std::chrono::seconds m_waited_on_request{};
};

/// Bytes a second. A line that stays below it counts as stalled.
constexpr long k_least_speed = 1024;

/// Call once, before any thread starts. A try ends after `timeout` without a connection or on a stalled line.
void start_transfers(std::chrono::seconds timeout);

/// One try. Gives `receive` the bytes from `offset` on, and passes on what it throws.
/// Returns whether the server announced the length, so that a cut connection would have shown.
bool transfer(const std::string& url, std::uint64_t offset,
              const std::function<void(std::string_view)>& receive);

/// A whole file. Throws as soon as it passes `limit`.
std::string fetch_text(const std::string& url, std::size_t limit, BackOff back_off = BackOff{});

/// The size that the server announces; 0 if it does not.
std::uint64_t fetch_size(const std::string& url);

/// Asks for the address's headers, for at most a few seconds. Nothing if the server answers, even that it has
/// no such file.
std::optional<std::string> why_no_answer(const std::string& url);

/// The path of a file: address; nothing for any other.
std::optional<Path> local_path(const std::string& url);

/// The address without a user name and password.
std::string shown_url(std::string url);

} // namespace cudaenv
