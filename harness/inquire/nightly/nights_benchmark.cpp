// Plays 10,000 nights, or as many as its argument says, in projects of 125.

#include "harness/inquire/nightly/simulated_nights.h"

#include <fmt/format.h>

int main(int argc, char** argv) {
  using namespace irfarm::nightly;
  constexpr std::size_t each = 125;
  const std::size_t nights = argc > 1 ? std::stoul(argv[1]) : 10'000;
  Tally all;
  for (std::uint64_t seed = 0; seed * each < nights; ++seed) {
    const Tally one = playNights(seed, std::min(each, nights - seed * each));
    for (const auto count :
         {&Tally::planted, &Tally::reported, &Tally::named, &Tally::excused, &Tally::owed})
      all.*count += one.*count;
    all.faults.insert(all.faults.end(), one.faults.begin(), one.faults.end());
  }
  fmt::print("{} lost or misplaced, of {} planted: {} reported ({} by the one commit), {} in "
             "acknowledged gaps, {} still owed\n",
             all.faults.size(), all.planted, all.reported, all.named, all.excused, all.owed);
  for (const std::string& fault : all.faults)
    fmt::print("{}\n", fault);
}
