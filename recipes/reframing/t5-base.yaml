# The baseline and ST2PG on the T5 that the paper names. Not run.
output_dir: runs/reframing-t5-base
stages:
  - include: finetune.yaml
    output_dir: "{output_dir}/baseline"
    base_model: &base google-t5/t5-base
    learning_rate: &rate 1.0e-4

  - include: multitask.yaml
    output_dir: "{output_dir}/multitask"
    base_model: *base
    learning_rate: *rate

  - include: finetune.yaml
    output_dir: "{output_dir}/ST2PG"
    two_encoders: "{output_dir}/multitask"
    flow: ST2PG
    learning_rate: *rate
