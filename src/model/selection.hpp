#pragma once

#include "model/component.hpp"
#include "model/request.hpp"
#include "model/toolkit.hpp"

namespace cudaenv {

/// A request met by what is on disk. Neither the GPU nor the shell's compiler or Python has a say in it.
struct Selection {
  Toolkit toolkit;
  ByKind<Component> components;
  Components bundled; ///< the copies inside the toolkit, selected or not, of the kinds that it manages
  Request request;
  Libs libs = Libs::automatic;
};

/// "CUDA 11.2.2 + cuDNN 8.1.0 + NCCL 2.9.6"
std::string describe(const Selection& selection);

} // namespace cudaenv
