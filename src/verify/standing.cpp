#include "verify/standing.hpp"

#include "select/resolve.hpp"
#include "util/process.hpp"
#include "verify/cache.hpp"
#include "verify/verify.hpp"

#include <fmt/format.h>

namespace cudaenv {
namespace {

/// Nothing if the activation has the probe's libraries already, as it usually does.
std::optional<Activation> other_subject(const Host& host, const Store& store, const Activation& activation) {
  const Selection& selection = activation.selection;
  if (!activation.wheels_matter && selection.libs != Libs::off) {
    return std::nullopt;
  }
  // A wheel's cuDNN may have taken the place of the one that was selected.
  const auto original =
      activation.wheels_matter && selection.cudnn ? resolve(host, store, selection.request) : std::nullopt;
  return probe_subject(host, store, original.value_or(selection));
}

} // namespace

Standing cached_standing(const Host& host, const Store& store, const Activation& activation) try {
  const auto other = other_subject(host, store, activation);
  const Activation& subject = other ? *other : activation;
  const CachedVerdict cache{host, store, subject};
  const auto known = cache.recall();
  if (!known) {
    return {.wants_probe = !cache.is_claimed()};
  }
  if (!is_bad(known->verdict)) {
    return {};
  }
  return {.problem = fmt::format(
              "{} {}: {}", describe(subject.selection),
              known->verdict == Verdict::failed ? "failed its check" : "can build, cannot run", known->cause),
          .is_fresh = known->age <= std::chrono::seconds{2}};
} catch (const std::exception&) {
  return {};
}

void probe_in_background(const Host& host, const Store& store, const Activation& activation) {
  detach([&] {
    const Activation subject = other_subject(host, store, activation).value_or(activation);
    CachedVerdict{host, store, subject}.fill([&] { return verify_politely(host, store, subject); });
  });
}

} // namespace cudaenv
