#pragma once

#include "probe/nvidia.hpp"

#include <optional>
#include <stdexcept>
#include <string>

namespace cudaenv {

/// Why a step of the probe failed.
struct Failure : std::runtime_error {
  explicit Failure(const std::string& detail, const char* failed_call = "", int returned = 0)
      : std::runtime_error{detail}, call{failed_call}, code{returned} {}

  const char* call;
  int code;
};

/// Why a step was left out: this release or this GPU cannot do it, which is no fault.
struct NotSupported : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// An open shared library. It is never closed.
class Library {
public:
  /// One that has no function.
  Library() = default;

  /// Throws a Failure with the loader's message.
  static Library open(const std::string& name);

  /// The same library, whose statuses only that function can put into words. It may lack the function.
  Library explained_by(nvidia::Function<const char*(int)> function) const;

  explicit operator bool() const { return m_handle != nullptr; }

  /// Null if the library lacks it.
  template <typename Signature>
  Signature* find(nvidia::Function<Signature> function) const {
    return reinterpret_cast<Signature*>(symbol(function.name));
  }

  /// The function's status, or k_missing if the library lacks it.
  template <typename Signature, typename... Arguments>
  int status_of(nvidia::Function<Signature> function, Arguments... arguments) const {
    Signature* const address = find(function);
    return address != nullptr ? address(arguments...) : k_missing;
  }

  template <typename Signature, typename... Arguments>
  bool succeeds(nvidia::Function<Signature> function, Arguments... arguments) const {
    return status_of(function, arguments...) == 0;
  }

  /// Throws a Failure unless it succeeds.
  template <typename Signature, typename... Arguments>
  void call(nvidia::Function<Signature> function, Arguments... arguments) const {
    if (const int status = status_of(function, arguments...); status != 0) {
      throw failure(function.name, status);
    }
  }

  /// Says in the library's own words what a status means.
  Failure failure(const char* function, int status) const;

private:
  static constexpr int k_missing = -1;

  void* symbol(const char* name) const;

  const char* meaning_of(int status) const;

  void* m_handle = nullptr;
  std::optional<nvidia::Function<const char*(int)>> m_explain;
};

} // namespace cudaenv
