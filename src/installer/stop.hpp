// Ending early in good order: on Ctrl-C, when cudaenv itself is gone, or when one thread has failed.
#pragma once

#include <chrono>
#include <exception>

namespace cudaenv {

/// Unwinds a thread whose work is no longer wanted.
class Stopped : public std::exception {};

/// From now on SIGINT, SIGTERM and the parent's death ask for a stop. Ten seconds later the process ends
/// anyway.
void stop_on_signals();

void request_stop();
bool stop_requested();
void throw_if_stopped();

/// Sleeps, and throws as soon as a stop is requested.
void pause_for(std::chrono::milliseconds time);

} // namespace cudaenv
