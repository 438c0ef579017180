#pragma once

namespace gpuq {

// The body of `gpuq supervise`: sees one job from its start to its result, whatever becomes of the daemon.
int supervise();

}  // namespace gpuq
