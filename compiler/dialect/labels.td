include "base.td"

def Irf_SymAttr : AttrDef<Irf_Dialect, "Sym"> {
  let mnemonic = "sym";
  let summary = "labels of a value and of its fields";
  let description = [{
    Written `@name` for one public label on the whole value, and otherwise as a list such as
    `[@whole, @part field 2 private]`. The labels are kept in the order of their fields.
  }];
  let parameters = (ins ArrayRefParameter<"::irfarm::irf::Label">:$labels);
  let hasCustomAssemblyFormat = 1;
  let genVerifyDecl = 1;
}
