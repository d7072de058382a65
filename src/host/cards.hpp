// NVIDIA's cards as the kernel lists them, with or without a driver.
#pragma once

#include "catalog/families.hpp"
#include "host/host.hpp"
#include "model/gpu.hpp"

namespace cudaenv {

struct Card {
  std::string address; ///< on the PCI bus
  std::string device;  ///< its PCI id; may be empty
  std::string model;   ///< known only while NVIDIA's module is loaded
  std::string module;  ///< the kernel module that holds it: nvidia, nouveau, vfio-pci, or none
  std::optional<GpuFamily> family;
};

std::vector<Card> find_cards(const Host& host);

/// The models of those that NVIDIA's module holds. Quicker than `find_cards`, which reads the whole bus.
Strings driven_models(const Host& host);

/// The driver's GPUs; or, where it names none, what the cards tell of their names and compute capabilities.
std::vector<Gpu> gpus_or_cards(const Driver& driver, const std::vector<Card>& cards);

} // namespace cudaenv
