"""Laya's decision models, ported to ONNX Runtime. Heavy imports stay in the modules that need them."""
