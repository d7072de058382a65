#include "diagnosis/cuda_errors.hpp"

#include "catalog/table.hpp"

#include <fmt/format.h>

#include <map>

namespace cudaenv {
namespace {

Fix fix_in_row(const Table::Row& row) {
  using step::Run;
  static const std::map<std::string_view, Fix> k_remedies{
      {"", {}},
      {"allow-jit", fix_by(step::SetVariable{"CUDA_DISABLE_PTX_JIT", ""})},
      {"match", fix_by(Run{{"cudaenv", "match"}})},
      {"reboot", fix_by(step::reboot())},
      {"reload-uvm",
       fix_by(Run{{"modprobe", "-r", "nvidia_uvm"}, true}, Run{{"modprobe", "nvidia_uvm"}, true})},
      {"restart-licence", fix_by(Run{{"systemctl", "restart", "nvidia-gridd"}, true})},
      {"start-fabric-manager", fix_by(Run{{"systemctl", "enable", "--now", "nvidia-fabricmanager"}, true})},
  };
  Fix fix = k_remedies.at(row["remedy"]);
  if (const std::string_view text = row["by_hand"]; !text.empty()) {
    fix.steps.emplace_back(step::ByHand{std::string{text}});
  }
  return fix;
}

std::vector<CudaError> read_cuda_errors() {
  const Table table{
#include "embedded/cuda-errors.tsv.inc"
  };
  std::vector<CudaError> errors;
  for (const Table::Row& row : table.rows()) {
    errors.push_back({.code = static_cast<int>(parse_number(row["code"]).value()),
                      .driver_name = row["driver"],
                      .runtime_name = row["runtime"],
                      .text = row["text"],
                      .cause = cause_with_id(row["cause"]).value(),
                      .meaning = row["meaning"],
                      .fix = fix_in_row(row)});
  }
  return errors;
}

} // namespace

const std::vector<CudaError>& cuda_errors() {
  static const std::vector<CudaError> k_errors = read_cuda_errors();
  return k_errors;
}

const CudaError* find_cuda_error(int code) {
  const auto found = std::ranges::find(cuda_errors(), code, &CudaError::code);
  return found != cuda_errors().end() ? &*found : nullptr;
}

const CudaError* find_cuda_error(std::string_view name) {
  const auto found = std::ranges::find_if(cuda_errors(), [&](const CudaError& error) {
    return !name.empty() && (error.driver_name == name || error.runtime_name == name);
  });
  return found != cuda_errors().end() ? &*found : nullptr;
}

std::string cuda_error_title(int code) {
  const CudaError* const error = find_cuda_error(code);
  if (error == nullptr) {
    return fmt::format("error {}", code);
  }
  return fmt::format("error {} ({})", code,
                     error->driver_name.empty() ? error->runtime_name : error->driver_name);
}

} // namespace cudaenv
