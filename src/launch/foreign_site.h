#pragma once

#include "launch/grant.h"

namespace gpuq::launch {

// Lets steps run on what another scheduler has granted. Their marks go to a temporary folder, which lasts
// as long as this does.
class ForeignSite {
 public:
  ForeignSite(const Grant& grant, const Machine& machine);
  ForeignSite(const ForeignSite&) = delete;
  ForeignSite& operator=(const ForeignSite&) = delete;
  ~ForeignSite();

  const step::Site& site() const { return site_; }

 private:
  Path folder_;
  step::Site site_;
};

}  // namespace gpuq::launch
