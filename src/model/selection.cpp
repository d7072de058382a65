#include "model/selection.hpp"

namespace cudaenv {

std::string describe(const Selection& selection) {
  std::string text = "CUDA " + selection.toolkit.version.text() + (selection.is_wheels ? " (wheels)" : "");
  for (const auto& [kind, component] : selection.components) {
    text += " + " + describe(component);
  }
  return text;
}

} // namespace cudaenv
