#include "catalog/families.hpp"

#include "catalog/table.hpp"

namespace cudaenv {

std::optional<GpuFamily> family_of_device(std::string_view id) {
  static const Table k_table{
#include "embedded/gpu-families.tsv.inc"
  };
  for (const Table::Row& row : k_table.rows()) {
    if (id.size() == row["first"].size() && row["first"] <= id && id <= row["last"]) {
      return GpuFamily{std::string{row["family"]}, row.version("capability"), row.version("first_driver"),
                       row.version("last_driver")};
    }
  }
  return std::nullopt;
}

Version first_cudnn_for(const Version& capability) {
  for (const auto& [major, cudnn] : {std::pair{10, Version{9, 7}}, {9, {8, 6}}, {8, {8, 0}}, {7, {7, 0}}}) {
    if (capability.major() >= major) {
      return cudnn;
    }
  }
  return {};
}

} // namespace cudaenv
