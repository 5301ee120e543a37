"""The local judge: its base model, its adapter, and the runtime. Heavy imports stay in the modules that need them."""
