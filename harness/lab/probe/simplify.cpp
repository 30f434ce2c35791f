#include "harness/lab/probe/simplify.h"

#include "harness/base/support/text.h"

#include <algorithm>
#include <utility>

namespace irfarm::probe {
namespace {

using generate::Shape;

/// With the word at `place` left out, or if that is the structure, with the plainest in its place.
std::optional<Shape> simplified(Shape shape, std::size_t place) {
  Shape without = shape;
  without.words.erase(without.words.begin() + static_cast<std::ptrdiff_t>(place));
  if (generate::faultOf(without).empty())
    return without;
  if (std::exchange(shape.words[place], "seq") != "seq" && generate::faultOf(shape).empty())
    return shape;
  return std::nullopt;
}

} // namespace

Shape simplest(Shape shape, const std::function<bool(const Shape&)>& holds) {
  // From the innermost, since an inner word may need an outer one.
  for (std::size_t place = shape.words.size(); place-- > 0;)
    if (const std::optional<Shape> next = simplified(shape, place); next && holds(*next))
      shape = *next;
  return shape;
}

std::string innermostPass(const Finding& finding, std::span<const std::string> passes) {
  if (finding.causes.empty())
    return "";
  std::string innermost;
  for (const std::string& function : finding.causes.front().path) {
    // The class of "llvm::LoopSimplifyPass::run".
    const std::string owner = lowerCase(function.substr(0, function.rfind("::")));
    const std::string name = owner.substr(owner.rfind(':') + 1);
    for (const std::string& pass : passes)
      if (const std::string plain = replaced(pass, "-", "");
          name.starts_with(plain) && isAnyOf(name.substr(plain.size()), {"", "r", "er", "pass"}))
        innermost = pass;
    if (function == finding.causes.front().function)
      break;
  }
  return innermost;
}

} // namespace irfarm::probe
