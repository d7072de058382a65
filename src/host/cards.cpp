#include "host/cards.hpp"

namespace cudaenv {
namespace {

/// "10de" of a file that holds "0x10de".
std::string hexadecimal_in(const Path& file) {
  return lowercase(text_after(read_head(file, k_kib), "0x").value_or(""));
}

constexpr std::string_view k_driven = "/proc/driver/nvidia/gpus";

std::string model_in(const Path& folder) {
  return std::string{text_after(read_head(folder / "information", 4 * k_kib), "Model:").value_or("")};
}

} // namespace

Strings driven_models(const Host& host) {
  const Path driven = host.system(k_driven);
  Strings models;
  for (const std::string& address : list_names(driven)) {
    models.push_back(model_in(driven / address));
  }
  return models;
}

std::vector<Card> find_cards(const Host& host) {
  const Path bus = host.system("/sys/bus/pci/devices");
  const Path driven = host.system(k_driven);
  Strings addresses = list_names(driven);
  for (const std::string& address : list_names(bus)) {
    // Class 03 is a display or 3D controller: a card's audio function has the same vendor.
    if (!contains(addresses, address) && hexadecimal_in(bus / address / "vendor") == "10de" &&
        hexadecimal_in(bus / address / "class").starts_with("03")) {
      addresses.push_back(address);
    }
  }
  std::vector<Card> cards;
  for (const std::string& address : addresses) {
    const std::string device = hexadecimal_in(bus / address / "device");

    cards.push_back({.address = address,
                     .device = device,
                     .model = model_in(driven / address),
                     .module = read_link(bus / address / "driver").value_or(Path{}).filename(),
                     .family = family_of_device(device)});
  }
  return cards;
}

std::vector<Gpu> gpus_or_cards(const Driver& driver, const std::vector<Card>& cards) {
  if (!driver.gpus.empty()) {
    return driver.gpus;
  }
  std::vector<Gpu> gpus;
  for (const Card& card : cards) {
    if (!card.module.starts_with("vfio")) {
      const std::string kind = card.family ? card.family->name : "NVIDIA";
      gpus.push_back({.name = card.model.empty() ? kind + " card at " + card.address : card.model,
                      .capability = card.family ? card.family->capability : Version{}});
    }
  }
  return gpus;
}

} // namespace cudaenv
