#pragma once

// A *cause* is the function that accounts for a regression, or for a growth that is worse than
// linear. It is found by comparing two profiles: BASE's with HEAD's, or HEAD's at two sizes.

#include "harness/judge/comparison.h"

namespace irfarm::judge {

/// What each thread of a GPU's kernel takes.
struct KernelUsage {
  std::uint32_t registers = 0;
  std::uint32_t localBytes = 0;
};

struct Cause {
  std::string function;
  std::vector<std::string> path; ///< From the outermost caller, through it, to the hottest callee.
  std::optional<double> base;    ///< Inclusive seconds.
  std::optional<double> head;
  double share = 0; ///< Of the change, or of what the growth costs beyond linear.
  std::optional<double> exponent;
  std::array<std::optional<KernelUsage>, 2> usage; ///< If it is a kernel that the side ran.
};

/// Two profiles in one tree, in seconds for each execution.
struct CallTree {
  struct Node {
    std::uint32_t parent = 0; ///< Comes before it. Node 0 is the root.
    model::Function function;
    std::array<double, 2> own{};
    std::array<double, 2> inclusive{};
  };

  std::string label; ///< Of its case.
  std::array<std::string, 2> sides;
  std::vector<Node> nodes;
};

struct Explanation {
  std::vector<Cause> causes; ///< The most important first. Empty when none is sure.
  std::shared_ptr<const CallTree> tree;
  bool isSettled = false; ///< More samples would hardly change the first.
};

/// Null stands for none.
std::span<const Cause> causesOf(const std::shared_ptr<const Explanation>& explanation);

/// Explains the rows and ladders whose cases the run has profiled.
void addCauses(Comparison& comparison, const MeasuredSubject& base, const MeasuredSubject& head);

/// A case that is worth profiling.
struct ProfileGoal {
  model::Track track;
  model::Mode mode = model::Mode::Interleaved;
  double seconds = 0;       ///< Of CPU time, for one execution.
  bool isForGrowth = false; ///< It only gives a larger size its exponents, which takes few samples.
  bool isOnDevice = false;  ///< Its kernels are wanted, and not its call stacks.
};

/// The case that leads each regression in time, and the top sizes of its ladder or of any that
/// grows worse than linearly. With `all`, every case that ran.
std::vector<ProfileGoal> profilesWanted(const Comparison& comparison, const MeasuredSubject& head,
                                        bool all);

} // namespace irfarm::judge
