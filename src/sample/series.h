#pragma once

#include <vector>

#include "job/history.h"
#include "sample/mean.h"

namespace gpuq::sample {

// The samples of a whole run, of which there are never more than a few hundred. Whenever there would be,
// neighbours are merged, so that a longer run is covered as evenly but more coarsely.
class Series {
 public:
  explicit Series(std::size_t cards);

  void add(const Sample& sample, Milliseconds span);

  // For the moments before the job's end, of which too little is known to make a sample of their own.
  void extend_last(const Sample& sample, Milliseconds span);

  std::vector<Sample> samples() const;

 private:
  struct CardPeriod {
    Mean utilisation{};
    Mean temperature{};
    Mean power{};
    std::optional<Bytes> memory{};
  };

  struct Period {
    Period(const Sample& sample, Milliseconds length);
    void absorb(const Period& next);
    Sample as_sample() const;

    Milliseconds span;
    Time ended;
    Mean busy_cores;
    Mean waiting_cores;
    Mean suspended;
    std::optional<Bytes> memory;
    std::vector<CardPeriod> cards;
    std::optional<double> ns_per_day;
    std::optional<double> progress;
  };

  void append(Period period);

  std::size_t capacity_;
  Milliseconds least_span_{500};
  std::vector<Period> periods_;
};

}  // namespace gpuq::sample
