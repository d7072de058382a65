#include "ops/machine.hpp"

#include "catalog/kinds.hpp"
#include "fit/compat_state.hpp"
#include "host/cards.hpp"

namespace cudaenv {

MatchQuestion question_about_host(const Context& context, const Registry& registry, const Driver& driver) {
  MatchQuestion question{.driver = driver.version,
                         .cudnns = of_kind(registry.components, cudnn_kind()),
                         .compat = read_compat_state(context.host, context.store, registry.components,
                                                     request_for_any_toolkit(context.host, context.store),
                                                     driver.gpus)};
  std::erase_if(question.cudnns, [](const Component& cudnn) { return !is_file(cudnn.library); });
  for (const Gpu& gpu : gpus_or_cards(driver, find_cards(context.host))) {
    if (!gpu.capability.empty() && !contains(question.capabilities, gpu.capability)) {
      question.capabilities.push_back(gpu.capability);
    }
  }
  return question;
}

} // namespace cudaenv
