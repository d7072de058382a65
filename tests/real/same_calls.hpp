// What it means for a declaration of the probe's to match one of NVIDIA's.
#pragma once

#include <type_traits>

/// Whether the two are passed alike and, unless one is opaque, point at alike things.
template <typename Ours, typename Real>
constexpr bool same_layout() {
  if constexpr (std::is_void_v<Ours> || std::is_void_v<Real>) {
    return true;
  } else if constexpr (std::is_pointer_v<Ours> && std::is_pointer_v<Real>) {
    return same_layout<std::remove_pointer_t<Ours>, std::remove_pointer_t<Real>>();
  } else {
    return sizeof(Ours) == sizeof(Real) && std::is_pointer_v<Ours> == std::is_pointer_v<Real> &&
           std::is_floating_point_v<Ours> == std::is_floating_point_v<Real>;
  }
}

template <typename OurResult, typename... Ours, typename RealResult, typename... Reals>
constexpr bool same_calls(cudaenv::nvidia::Function<OurResult(Ours...)>, RealResult (*)(Reals...)) {
  return same_layout<OurResult, RealResult>() && (same_layout<Ours, Reals>() && ...);
}
