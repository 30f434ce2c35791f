"""Runs the .mlir tests in each phase's folder. ctest passes the tools' folders and `output`."""

import os

import lit.formats

# lit defines these two before it runs this file.
config, lit_config = globals()["config"], globals()["lit_config"]

config.name = "irfarm-compiler"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir"]
config.excludes = ["execution"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = lit_config.params["output"]
