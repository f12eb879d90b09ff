# The user's files, and the geometry that follows from the settings.


rule read_input:
    """Read a mission, formation or latency file."""
    input:
        unpack(plan.job("read_input")),
    output:
        table=result("inputs/{kind}.parquet"),
        notes=result("inputs/{kind}.txt"),
    log:
        result("logs/read_input-{kind}.log"),
    priority: 9
    conda:
        "../../envs/tables.yaml"
    shell:
        STEP


rule layout:
    """List the slots and the route."""
    input:
        unpack(plan.job("layout")),
    output:
        slots=path("slots"),
        route=path("route"),
    log:
        result("logs/layout.log"),
    conda:
        "../../envs/fly.yaml"
    shell:
        STEP
