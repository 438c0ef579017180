#include "job/dependency.h"

#include "job/names.h"

namespace gpuq {
namespace {

constexpr Names<Comparison::Relation, 6> relation_names{"==", "!=", "<", "<=", ">", ">="};

}  // namespace

bool Comparison::holds_for(int number) const {
  switch (relation) {
    case Relation::Equal: return number == value;
    case Relation::Unequal: return number != value;
    case Relation::Less: return number < value;
    case Relation::AtMost: return number <= value;
    case Relation::Greater: return number > value;
    case Relation::AtLeast: break;
  }
  return number >= value;
}

std::optional<Comparison::Relation> relation_named(std::string_view name) {
  return relation_names.find(name);
}

}  // namespace gpuq
