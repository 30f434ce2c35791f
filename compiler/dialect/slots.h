#pragma once

#include "compiler/dialect/irf.h"

#define GET_OP_CLASSES
#include "compiler/dialect/slots.h.inc"
