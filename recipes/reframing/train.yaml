# The reframing paper's baseline and four flows. Run it again to go on from where it stopped.
output_dir: runs/reframing
stages:
  - include: finetune.yaml
    output_dir: "{output_dir}/baseline"

  - include: multitask.yaml
    output_dir: "{output_dir}/multitask"

  - include: finetune.yaml
    for_each: [ST2PG, PG2ST, PG, ST]
    output_dir: "{output_dir}/{style}"
    two_encoders: "{output_dir}/multitask"
    flow: "{style}"
