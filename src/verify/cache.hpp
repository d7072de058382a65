// Verdicts remembered per host, each until anything that it rests on changes.
#pragma once

#include "activate/activation.hpp"
#include "verify/verdict.hpp"

#include <chrono>
#include <functional>

namespace cudaenv {

struct Remembered {
  Verdict verdict = Verdict::failed;
  std::chrono::seconds age{};
  std::string cause; ///< why it is not `passed`
  std::string gpu;   ///< its name; empty if there was none
};

/// The cache's entry for a selection and the loader's variables. The activation comes from
/// `activate_for_probe`, or has the same libraries.
class CachedVerdict {
public:
  CachedVerdict(const Host& host, const Store& store, const Activation& activation);

  /// Nothing if there is none, or a library, the driver or the boot has changed since.
  std::optional<Remembered> recall() const;

  /// Tells open shells if that changes what their prompt should show. A cache that cannot be written is no
  /// error.
  void remember(const Verification& verification) const;

  /// Runs `probe` and remembers its result, unless another process gets a verdict first.
  void fill(const std::function<Verification()>& probe) const;

  /// Whether a live process is in `fill`.
  bool is_claimed() const;

private:
  std::string fingerprint(const Strings& dependencies) const;
  Strings dependencies_of(const Verification& verification) const;
  Path claim() const;

  const Host& m_host;
  const Store& m_store;
  const Activation& m_activation;
  Path m_file;
};

} // namespace cudaenv
