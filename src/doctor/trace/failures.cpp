#include "doctor/trace/failures.hpp"

#include "catalog/file_names.hpp"
#include "catalog/kinds.hpp"
#include "doctor/libraries.hpp"

#include <set>

namespace cudaenv::doctor {
namespace {

/// Python loads a module or two to print a traceback.
constexpr std::ptrdiff_t k_loads_while_ending = 2;

/// What frameworks and NVIDIA's own libraries look for and do without: profilers, plug-ins and accelerators.
bool is_optional_library(std::string_view name) {
  constexpr std::array k_stems{"libcupti", "libnvperf",  "libnvToolsExt",    "libnvtx",      "libcufile",
                               "libnccl-", "libnvshmem", "libcudnn_engines", "libnvJitLink", "libnvidia-"};
  const ComponentKind* const kind = kind_owning_library(std::string{name});
  return starts_with_any(name, k_stems) || (kind != nullptr && kind->key == "tensorrt");
}

bool asks_for_cuda(const TracedLoad& load) {
  return std::ranges::any_of(
      load.requests, [](const TracedRequest& request) { return is_nvidia_library(leaf_of(request)); });
}

/// What the process got in the end.
struct Obtained {
  std::set<std::string_view> names;
  std::set<std::string_view> stems;

  explicit Obtained(const TracedProcess& process) {
    for (const TracedLoad& load : process.loads) {
      if (!load.succeeded) {
        continue;
      }
      for (const TracedRequest& request : load.requests) {
        names.insert(leaf_of(request));
        stems.insert(library_stem(leaf_of(request)));
      }
    }
  }
};

/// A dlopen that found no file to load.
std::optional<Weight> weigh_probe(std::string_view name, bool ended_there, const Obtained& obtained,
                                  const RunFacts& facts) {
  if (contains(facts.required, name)) {
    return ended_there ? Weight::fatal : Weight::degraded;
  }
  // Frameworks look for NCCL, cuTENSOR and their like to see what they can offer.
  const bool is_add_on = !facts.framework_folder.empty() && !name.starts_with("libcudnn") &&
                         kind_owning_library(std::string{name}) != nullptr;
  if (!is_nvidia_library(name) || is_optional_library(name) || is_add_on ||
      obtained.stems.contains(library_stem(name)) || !facts.command_failed) {
    return std::nullopt;
  }
  return ended_there ? Weight::fatal : Weight::possible;
}

/// A file was found, but what it is linked against was not there.
std::optional<Weight> weigh_broken_file(const TracedLoad& load, bool ended_there, const Obtained& obtained,
                                        const RunFacts& facts) {
  const auto unless_fatal = [&](bool matters) -> std::optional<Weight> {
    if (ended_there) {
      return Weight::fatal;
    }
    return matters ? std::optional{Weight::degraded} : std::nullopt;
  };
  if (load.error) {
    return unless_fatal(asks_for_cuda(load) || contains_text(load.error->user, "-packages/"));
  }
  const std::string name{leaf_of(load.requests.back())};
  const bool is_required = contains(facts.required, name);
  const ComponentKind* const kind = kind_owning_library(name);
  // A framework tries its modules for add-ons, as CuPy does for cuTENSOR, and does without them.
  if (kind != nullptr && !is_required && !facts.framework_folder.empty() &&
      contains_text(load.requests.front().name, facts.framework_folder)) {
    return std::nullopt;
  }
  const bool is_basic =
      is_nvidia_library(name) && !is_optional_library(name) && (kind == nullptr || kind == cudnn_kind());
  // PyTorch fails so once, loads its wheels by their paths, and goes on.
  return unless_fatal((is_required || is_basic) && !obtained.names.contains(name));
}

bool is_probe(const TracedLoad& load) {
  return !load.is_start && load.requests.size() == 1 && load.unmet() != nullptr;
}

/// Of several versions that a program is ready to use, it needs one. The first that it tries stands for all.
void add_failure(std::vector<TracedFailure>& failures, const TracedFailure& failure) {
  const std::string_view name = leaf_of(failure.load->requests.front());
  const auto same = std::ranges::find_if(failures, [&](const TracedFailure& other) {
    return *other.load == *failure.load ||
           (is_probe(*other.load) && is_probe(*failure.load) &&
            library_stem(leaf_of(other.load->requests.front())) == library_stem(name));
  });
  if (same == failures.end()) {
    failures.push_back(failure);
    return;
  }
  same->weight = std::min(same->weight, failure.weight);
  if (version_in_name(leaf_of(same->load->requests.front())).empty()) {
    same->load = failure.load; // a name with a version says more
  }
}

} // namespace

std::string_view leaf_of(const TracedRequest& request) {
  return std::string_view{request.name}.substr(request.name.rfind('/') + 1);
}

bool touches_cuda(const TracedProcess& process) {
  return std::ranges::any_of(process.loads, asks_for_cuda);
}

std::vector<TracedFailure> failures_that_matter(const TracedProcess& process, const RunFacts& facts) {
  const Obtained obtained{process};
  std::vector<TracedFailure> failures;
  std::ptrdiff_t later = std::ranges::count(process.loads, true, &TracedLoad::succeeded);
  for (auto load = process.loads.begin(); load != process.loads.end(); ++load) {
    later -= load->succeeded ? 1 : 0;
    const std::string_view name = leaf_of(load->requests.front());
    // With neither, the process was killed in the middle of the load.
    const bool has_failed = load->error || load->unmet() != nullptr;
    if (!has_failed || (!load->is_start && obtained.names.contains(name))) {
      continue;
    }
    const auto goes_on = [](const TracedLoad& other) { return other.succeeded && asks_for_cuda(other); };
    const bool ended_there = facts.command_failed && later <= k_loads_while_ending &&
                             std::none_of(load, process.loads.end(), goes_on);
    if (const auto weight = is_probe(*load) ? weigh_probe(name, ended_there, obtained, facts)
                                            : weigh_broken_file(*load, ended_there, obtained, facts)) {
      add_failure(failures, {&*load, *weight});
    }
  }
  return failures;
}

Strings never_found(const TracedProcess& process) {
  const Obtained obtained{process};
  Strings names;
  for (const TracedLoad& load : process.loads) {
    const std::string_view name = load.unmet() != nullptr ? leaf_of(*load.unmet()) : "";
    const bool got_it =
        is_probe(load) ? obtained.stems.contains(library_stem(name)) : obtained.names.contains(name);
    if (is_nvidia_library(name) && !got_it && !contains(names, name)) {
      names.emplace_back(name);
    }
  }
  return names;
}

} // namespace cudaenv::doctor
