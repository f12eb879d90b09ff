include: "workflow/Snakefile"


rule study:
    default_target: True
    input:
        plan.default_target,
