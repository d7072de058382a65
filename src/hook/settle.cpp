#include "hook/settle.hpp"

#include "activate/switch.hpp"
#include "layout/owner.hpp"
#include "select/request.hpp"
#include "select/resolve.hpp"
#include "util/process.hpp"
#include "verify/standing.hpp"

#include <fmt/format.h>

namespace cudaenv {
namespace {

Settled settle_unmet(const Host& host, const std::optional<Request>& request, const Error& error) {
  const std::string cudnn = request && request->cudnn ? "+cudnn" + request->cudnn->shown() : "";
  const Changes mark{.scalars = {{k_prompt_variable,
                                  fmt::format("cuda:{}{}?", request ? request->cuda.shown() : "", cudnn)}}};
  Settled settled{switch_environment(host.environment, mark, owning_root).environment};
  const auto nvcc = find_program("nvcc", settled.environment);
  settled.unmet = Error{fmt::format("{}. Meanwhile {}", error.what(),
                                    nvcc ? "nvcc is " + nvcc->string() : "there is no nvcc on PATH"),
                        Hint{error.hint()}};
  return settled;
}

} // namespace

Settled settle_on(const Host& host, const Store& store, const Pin& pin, std::optional<Selection> selection) {
  Settled settled{.origin = pin.request.origin, .warnings = pin.warnings};
  if (const auto& outranked = pin.outranked;
      outranked &&
      !(selection ? fits(selection->toolkit, outranked->cuda) : outranked->cuda.kind == Spec::Kind::system)) {
    settled.notes.push_back(
        fmt::format("this shell's {} overrides the {} of {}; 'cudaenv use --unset' follows the pin",
                    pin.request.cuda.shown(), outranked->cuda.shown(), outranked->origin));
  }
  if (!selection) {
    Switched switched = switch_environment(host.environment, {}, owning_root);
    settled.environment = std::move(switched.environment);
    settled.notes.insert(settled.notes.end(), switched.notes.begin(), switched.notes.end());
    return settled;
  }

  Activation& activation = settled.activation.emplace(activate(host, store, std::move(*selection)));
  settled.notes.insert(settled.notes.end(), activation.notes.begin(), activation.notes.end());
  const Standing standing = cached_standing(host, store, activation);
  settled.wants_probe = standing.wants_probe;
  settled.environment = activation.environment;
  if (!standing.problem.empty()) {
    settled.problem = standing.problem;
    settled.problem_is_fresh = standing.is_fresh;
    Changes marked = activation.changes;
    std::ranges::find(marked.scalars, k_prompt_variable, &Variable::first)->second += '!';
    settled.environment = switch_environment(host.environment, marked, owning_root).environment;
  }
  return settled;
}

Settled settle(const Host& host) {
  std::optional<Request> request;
  try {
    const Store store = Store::of(host);
    const Pin pin = current_request(host, store);
    request = pin.request;
    return settle_on(host, store, pin, resolve(host, store, pin.request));
  } catch (const Error& error) {
    return settle_unmet(host, request, error);
  } catch (const std::exception& error) {
    return settle_unmet(host, request, Error{error.what()});
  }
}

} // namespace cudaenv
