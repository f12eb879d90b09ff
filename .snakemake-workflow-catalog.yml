usage:
  mandatory-flags:
    desc: The rules call the swarmlag library, so install it first with `pip install .` in a clone.
    flags: []
  software-stack-deployment:
    conda: true
    apptainer: false
    apptainer+conda: false
  report: true
