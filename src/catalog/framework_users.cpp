#include "catalog/framework_users.hpp"

#include "catalog/file_names.hpp"
#include "catalog/table.hpp"

#include <cctype>

namespace cudaenv {
namespace {

std::vector<UserTraits> make_user_traits() {
  const Framework torch = Framework::torch;
  return {
      {.package = "torchaudio",
       .framework = torch,
       .compares_cuda = true,
       .compares_minor_before = {2, 11, 1},
       .unbound_releases = {{{2, 11, 0}, {13, 0}}, {{2, 11, 1}, {13, 2}}},
       .is_on_framework_index = true,
       .names_its_build = true},
      {.package = "torchvision",
       .framework = torch,
       .compares_cuda = true,
       .is_on_framework_index = true,
       .names_its_build = true},
      {.package = "xformers", .framework = torch, .is_on_framework_index = true},
      {.package = "vllm",
       .framework = torch,
       .own_index = "https://wheels.vllm.ai",
       .own_builds = {"cu129", "cu130"},
       .own_index_since = {0, 14}},
      {.package = "bitsandbytes",
       .framework = torch,
       .build_variables = {"CMAKE_ARGS=-DCOMPUTE_BACKEND=cuda"},
       .chooses_binary = true,
       .chooses_by_variable = "BNB_CUDA_VERSION",
       .takes_nearest_since = Version{0, 50}},
      {.package = "cuda-core", .chooses_binary = true, .chooses_by_package = "cuda-bindings"},
      {.package = "llama-cpp-python", .build_variables = {"CMAKE_ARGS=-DGGML_CUDA=on"}},
  };
}

const Table& torch_users() {
  static const Table k_table{
#include "embedded/torch-users.tsv.inc"
  };
  return k_table;
}

/// The digits that follow `word` at `at`, perhaps after a separator.
std::string_view digits_after(std::string_view name, std::size_t at, std::string_view word) {
  std::string_view rest = name.substr(at + word.size());
  if (rest.starts_with('_') || rest.starts_with('-')) {
    rest.remove_prefix(1);
  }
  return rest.substr(0, rest.find_first_not_of("0123456789"));
}

int number_in(std::string_view digits) {
  return static_cast<int>(parse_number(digits).value_or(0));
}

} // namespace

const UserTraits& user_traits_of(std::string_view package) {
  static const std::vector<UserTraits> k_rows = make_user_traits();
  static const UserTraits k_unknown;
  const auto row = std::ranges::find(k_rows, package, &UserTraits::package);
  return row != k_rows.end() ? *row : k_unknown;
}

std::optional<Framework> framework_with_library(std::string_view name) {
  if (starts_with_any(name, std::array{"libtorch.", "libtorch_", "libc10.", "libc10_", "libcaffe2"})) {
    return Framework::torch;
  }
  if (starts_with_any(name, std::array{"libtensorflow_framework.", "libtensorflow_cc."})) {
    return Framework::tensorflow;
  }
  return std::nullopt;
}

std::optional<Framework> framework_of_package(std::string_view name) {
  for (const FrameworkTraits& traits : all_frameworks()) {
    if (name == traits.package || name == traits.alias) {
      return traits.framework;
    }
  }
  if (name == "tensorflow-cpu" || name == "tf-nightly") {
    return Framework::tensorflow;
  }
  if (name.starts_with("jax-cuda")) {
    return Framework::jax;
  }
  return name.starts_with("cupy-cuda") ? std::optional{Framework::cupy} : std::nullopt;
}

bool is_framework_symbol(Framework framework, std::string_view symbol) {
  const auto has_any = [&](std::initializer_list<std::string_view> parts) {
    return std::ranges::any_of(parts, [&](std::string_view part) { return contains_text(symbol, part); });
  };
  switch (framework) {
  case Framework::torch:
    return has_any({"c10", "N2at", "K2at", "torch", "6caffe2", "THP"});
  case Framework::tensorflow:
    return has_any({"tensorflow", "N3tsl", "K3tsl", "N3xla", "4absl", "TF_"});
  default:
    return false;
  }
}

std::string releases_for_torch(std::string_view package, const Version& torch, const Version& cuda) {
  std::string later;
  for (const Table::Row& row : torch_users().rows()) {
    if (row["package"] != package) {
      continue;
    }
    const std::string first{row["first"]};
    const std::string last{row["last"]};
    if (row.version("torch") == torch.series()) {
      return first == last ? "==" + last : join({">=" + first, "<=" + last}, ",");
    }
    later = row.version("torch") < torch.series() ? ">" + last : "";
  }
  if (later.empty()) {
    return "";
  }
  // A build for a later CUDA was made with a later PyTorch, and may use what this one lacks.
  const auto& unbound = user_traits_of(package).unbound_releases;
  for (const auto& [release, built_for] : unbound) {
    if (release == unbound.front().first || built_for <= cuda) {
      later = "==" + release.text();
    }
  }
  return later;
}

Version torch_for_release(std::string_view package, const Version& release) {
  for (const Table::Row& row : torch_users().rows()) {
    if (row["package"] == package && row.version("first") <= release && release <= row.version("last")) {
      return row.version("torch");
    }
  }
  return {};
}

Version cuda_in_tag(std::string_view name) {
  for (std::size_t at = name.find("cu"); at != std::string_view::npos; at = name.find("cu", at + 1)) {
    const std::string_view digits =
        digits_after(name, at, name.substr(at).starts_with("cuda") ? "cuda" : "cu");
    const bool starts_word = at == 0 || std::isalpha(static_cast<unsigned char>(name[at - 1])) == 0;
    if (!starts_word || digits.size() < 2 || digits.size() > 3 || !digits.starts_with('1')) {
      continue;
    }
    const Version cuda{number_in(digits.substr(0, 2)), number_in(digits.substr(2))};
    return cuda.first(digits.size() - 1);
  }
  return {};
}

Version torch_in_name(std::string_view name) {
  for (std::size_t at = name.find("torch"); at != std::string_view::npos; at = name.find("torch", at + 1)) {
    if (const std::string_view digits = digits_after(name, at, "torch"); digits.size() >= 2) {
      return {number_in(digits.substr(0, 1)), number_in(digits.substr(1))};
    }
  }
  return {};
}

std::string without_wheel_hash(std::string_view name) {
  constexpr std::size_t k_hash = 8;
  const std::string_view stem = library_stem(name);
  const std::size_t mark = stem.find_last_not_of("0123456789abcdef");
  const bool has_hash = mark != std::string_view::npos && stem.size() - mark - 1 == k_hash &&
                        (stem[mark] == '-' || stem[mark] == '.');
  return has_hash ? std::string{stem.substr(0, mark)}.append(name.substr(stem.size())) : std::string{name};
}

} // namespace cudaenv
