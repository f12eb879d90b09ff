include: "workflow/Snakefile"


rule study:
    input:
        plan.default_target,
    default_target: True
