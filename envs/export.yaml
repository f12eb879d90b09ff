channels:
  - conda-forge
dependencies:
  - python=3.11
  - numpy=2.4.6
  - safetensors=0.8.0
  - onnx=1.22.0
